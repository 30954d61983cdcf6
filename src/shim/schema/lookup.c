#include "shim/catching.h"

#include "access/relation.h"
#include "access/tableam.h"
#include "access/xlog.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "shim/schema/lookup.h"

#if PG_VERSION_NUM < 160000
#define schema_aclcheck pg_namespace_aclcheck
#else
#include "catalog/pg_namespace.h"
#define schema_aclcheck(...) object_aclcheck(NamespaceRelationId, __VA_ARGS__)
#endif

static bool is_readable(Relation table) {
  const Oid oid = RelationGetRelid(table);

  return table->rd_rel->relkind == RELKIND_RELATION &&
         (RelationIsPermanent(table) || !RecoveryInProgress()) &&
         schema_aclcheck(RelationGetNamespace(table), GetUserId(), ACL_USAGE) == ACLCHECK_OK &&
         pg_class_aclcheck(oid, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
         check_enable_rls(oid, InvalidOid, true) != RLS_ENABLED;
}

static char* text_in(TupleTableSlot* row, const char* column) {
  const int number = SPI_fnumber(row->tts_tupleDescriptor, column);
  const Oid type = number > 0 ? SPI_gettypeid(row->tts_tupleDescriptor, number) : InvalidOid;
  bool is_null;
  Datum datum;

  if (type != TEXTOID && type != VARCHAROID) return NULL;
  datum = slot_getattr(row, number, &is_null);
  return is_null ? NULL : TextDatumGetCString(datum);
}

static bool meets(TupleTableSlot* row, const ShimCondition* conditions, size_t count) {
  for (size_t i = 0; i < count; i++) {
    char* value = text_in(row, conditions[i].column);
    const bool is_equal = value != NULL && strcmp(value, conditions[i].value) == 0;

    if (value != NULL) pfree(value);
    if (!is_equal) return false;
  }
  return true;
}

static const char* scan_for(Relation table, const ShimCondition* conditions, size_t count,
                            const char* column) {
  TupleTableSlot* row = table_slot_create(table, NULL);
  const char* value = NULL;
  TableScanDesc scan;

  PushActiveSnapshot(GetTransactionSnapshot());
  scan = table_beginscan_strat(table, GetActiveSnapshot(), 0, NULL, true, true);
  while (value == NULL && table_scan_getnextslot(scan, ForwardScanDirection, row)) {
    if (meets(row, conditions, count)) value = text_in(row, column);
  }
  ExecDropSingleTupleTableSlot(row);
  table_endscan(scan);
  PopActiveSnapshot();
  return value;
}

static const char* look_up(Oid oid, const ShimCondition* conditions, size_t count,
                           const char* column) {
  const char* value = NULL;
  Relation table;

  if (!ConditionalLockRelationOid(oid, AccessShareLock)) return NULL;
  table = try_relation_open(oid, NoLock);
  if (table != NULL) {
    if (is_readable(table)) value = scan_for(table, conditions, count, column);
    relation_close(table, NoLock);
  }
  UnlockRelationOid(oid, AccessShareLock);
  return value;
}

const ShimError* shim_look_up(unsigned int table, const ShimCondition* conditions, size_t count,
                              const char* column, const char** value) {
  SHIM_CATCHING(*value = look_up(table, conditions, count, column));
}
