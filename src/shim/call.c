#include "shim/invoke.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "replication/syncrep.h"
#include "replication/walsender.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/tuplestore.h"

#include "shim/catching.h"

struct ShimResult {
  Oid type;
  Datum value;
  bool has_value;
  ReturnSetInfo* set;  // NULL unless the function returns a set
  AttInMetadata* columns;
  MemoryContext row_memory;
};

// Input arguments come first in every function here.
static void read_arguments(FunctionCallInfo fcinfo, ShimCall* call) {
  HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
  const char** values = palloc0(sizeof(char*) * PG_NARGS());
  const char** names = palloc(sizeof(char*) * PG_NARGS());
  Oid* types;
  char** declared_names;
  char* modes;

  if (!HeapTupleIsValid(function))
    elog(ERROR, "cache lookup failed for function %u", fcinfo->flinfo->fn_oid);
  call->argument_count = get_func_arg_info(function, &types, &declared_names, &modes);
  call->argument_count = Min(call->argument_count, PG_NARGS());
  ReleaseSysCache(function);
  for (int i = 0; i < call->argument_count; i++) {
    Oid output;
    bool is_varlena;

    names[i] = declared_names != NULL ? declared_names[i] : "";
    if (PG_ARGISNULL(i)) continue;
    getTypeOutputInfo(types[i], &output, &is_varlena);
    values[i] = OidOutputFunctionCall(output, PG_GETARG_DATUM(i));
  }
  call->argument_names = names;
  call->arguments = values;
}

static void prepare_set(FunctionCallInfo fcinfo, ShimCall* call) {
  ShimResult* result = call->result;
  const char** names;

  InitMaterializedSRF(fcinfo, 0);
  result->set = (ReturnSetInfo*)fcinfo->resultinfo;
  result->columns = TupleDescGetAttInMetadata(result->set->setDesc);
  result->row_memory =
      AllocSetContextCreate(CurrentMemoryContext, "senzing_tune row", ALLOCSET_SMALL_SIZES);
  call->column_count = result->set->setDesc->natts;
  call->column_names = names = palloc(sizeof(char*) * call->column_count);
  for (int i = 0; i < call->column_count; i++)
    names[i] = NameStr(TupleDescAttr(result->set->setDesc, i)->attname);
}

Datum shim_invoke(FunctionCallInfo fcinfo, ShimFunction function) {
  ShimResult result = {.type = get_func_rettype(fcinfo->flinfo->fn_oid)};
  const bool can_commit = fcinfo->context != NULL && IsA(fcinfo->context, CallContext) &&
                          !castNode(CallContext, fcinfo->context)->atomic;
  ShimCall call = {.result = &result, .can_commit = can_commit};
  const ShimError* error;

  read_arguments(fcinfo, &call);
  if (fcinfo->flinfo->fn_retset) prepare_set(fcinfo, &call);
  error = function(&call);
  if (error != NULL) shim_raise(error);
  if (result.set != NULL || result.type == VOIDOID) PG_RETURN_VOID();
  if (!result.has_value) PG_RETURN_NULL();
  return result.value;
}

static void add_row(ShimResult* result, const char* const* cells) {
  MemoryContext caller;

  if (result->set == NULL)
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("function is not declared to return a set, but the senzing_tune library does"));
  caller = MemoryContextSwitchTo(result->row_memory);
  tuplestore_puttuple(result->set->setResult,
                      BuildTupleFromCStrings(result->columns, (char**)cells));
  MemoryContextSwitchTo(caller);
  MemoryContextReset(result->row_memory);
}

const ShimError* shim_call_add_row(const ShimCall* call, const char* const* cells) {
  SHIM_CATCHING(add_row(call->result, cells));
}

static void set_result(ShimResult* result, const char* value) {
  Oid input;
  Oid parameter;

  result->has_value = value != NULL;
  if (!result->has_value) return;
  getTypeInputInfo(result->type, &input, &parameter);
  result->value = OidInputFunctionCall(input, (char*)value, parameter, -1);
}

const ShimError* shim_call_set_result(const ShimCall* call, const char* value) {
  SHIM_CATCHING(set_result(call->result, value));
}

const ShimError* shim_call_lacks_standby(bool* lacks_standby) {
  SyncRepStandbyData* standbys;

  SHIM_CATCHING(*lacks_standby = TransactionIdIsValid(GetTopTransactionIdIfAny()) &&
                                 SyncRepRequested() && SyncRepConfig != NULL &&
                                 SyncRepGetCandidateStandbys(&standbys) < SyncRepConfig->num_sync);
}

const ShimError* shim_call_commit(bool awaits_standbys) {
  SHIM_CATCHING({
    if (!awaits_standbys && SyncRepRequested())
      (void)set_config_option("synchronous_commit", "local", PGC_USERSET, PGC_S_SESSION,
                              GUC_ACTION_LOCAL, true, 0, false);
    SPI_connect_ext(SPI_OPT_NONATOMIC);
    SPI_commit();
    SPI_finish();
  });
}
