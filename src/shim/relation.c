#include "shim/catching.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/catalog.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "storage/sinvaladt.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "shim/list.h"
#include "shim/relation.h"

static ShimRelation facts_of(const FormData_pg_class* form) {
  return (ShimRelation){.oid = form->oid,
                        .frozen_xid = form->relfrozenxid,
                        .frozen_mxid = form->relminmxid,
                        .is_shared = form->relisshared,
                        .is_catalog = IsCatalogRelationOid(form->oid),
                        .is_temporary = form->relpersistence == RELPERSISTENCE_TEMP,
                        .is_unmeasured = form->reltuples < 0 &&
                                         form->relkind != RELKIND_TOASTVALUE &&
                                         !IsCatalogRelationOid(form->oid)};
}

static void list_relations(ShimRelation** relations, size_t* count) {
  Relation catalog = table_open(RelationRelationId, AccessShareLock);
  TableScanDesc scan = table_beginscan_catalog(catalog, 0, NULL);
  HeapTuple tuple;

  while ((tuple = heap_getnext(scan, ForwardScanDirection)) != NULL) {
    const FormData_pg_class* form = (Form_pg_class)GETSTRUCT(tuple);

    if (RELKIND_HAS_TABLE_AM(form->relkind) && TransactionIdIsNormal(form->relfrozenxid))
      SHIM_APPEND(*relations, *count, facts_of(form));
  }
  table_endscan(scan);
  table_close(catalog, AccessShareLock);
}

const ShimError* shim_list_relations(ShimRelation** relations, size_t* count) {
  *count = 0;
  SHIM_CATCHING(list_relations(relations, count));
}

static void read_relation(Oid oid, ShimRelation* relation, const char** name) {
  HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(oid));
  const FormData_pg_class* form;

  relation->oid = InvalidOid;
  if (!HeapTupleIsValid(tuple)) return;
  form = (Form_pg_class)GETSTRUCT(tuple);
  *relation = facts_of(form);
  *name =
      quote_qualified_identifier(get_namespace_name(form->relnamespace), NameStr(form->relname));
  ReleaseSysCache(tuple);
}

const ShimError* shim_read_relation(uint32_t oid, ShimRelation* relation, const char** name) {
  SHIM_CATCHING(read_relation(oid, relation, name));
}

static const char* relation_path(Oid oid) {
  LOCAL_FCINFO(call, 1);
  Datum path;

  InitFunctionCallInfoData(*call, NULL, 1, InvalidOid, NULL, NULL);
  call->args[0] = (NullableDatum){.value = ObjectIdGetDatum(oid)};
  path = pg_relation_filepath(call);
  return call->isnull ? NULL : TextDatumGetCString(path);
}

const ShimError* shim_relation_path(uint32_t oid, const char** path) {
  SHIM_CATCHING(*path = relation_path(oid));
}

int64_t shim_segment_bytes(void) { return (int64_t)RELSEG_SIZE * BLCKSZ; }

static int temporary_schema_owner(Oid schema) {
  const PGPROC* owner;

  if (checkTempNamespaceStatus(schema) != TEMP_NAMESPACE_IN_USE) return 0;
#if PG_VERSION_NUM >= 170000
  owner = ProcNumberGetProc(GetTempNamespaceProcNumber(schema));
#else
  owner = BackendIdGetProc(GetTempNamespaceBackendId(schema));
#endif
  return owner != NULL ? owner->pid : 0;
}

const ShimError* shim_temporary_schema_owner(uint32_t schema, int* pid) {
  SHIM_CATCHING(*pid = temporary_schema_owner(schema));
}

const ShimError* shim_forget_relations(void) { SHIM_CATCHING(InvalidateSystemCaches()); }
