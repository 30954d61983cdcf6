// The values come from Senzing's guide, github.com/Senzing/postgresql-performance-v4. The revised
// fillfactors are those of its revision for Senzing 4.4.3.
#include "core/schema/v4.h"

namespace senzing_tune::core::schema {
namespace {

// The three classes trigger on row counts in place of percentages, so that tables that grow
// together do not all fall due together.
AutovacuumClass insert_only(std::string_view inserts, std::string_view freeze_min_age = "0") {
  return {"insert_only",
          {{"autovacuum_vacuum_insert_scale_factor", "0"},
           {"autovacuum_vacuum_insert_threshold", inserts},
           {"autovacuum_freeze_min_age", freeze_min_age}}};
}

AutovacuumClass insert_and_delete(std::string_view inserts, std::string_view dead_rows,
                                  std::string_view freeze_min_age = "0") {
  std::vector<Option> options = insert_only(inserts, freeze_min_age).options;
  options.push_back({"autovacuum_vacuum_scale_factor", "0"});
  options.push_back({"autovacuum_vacuum_threshold", dead_rows});
  return {"insert_and_delete", options};
}

// A row that is about to be updated again is not worth freezing at once.
AutovacuumClass high_update(std::string_view inserts, std::string_view dead_rows) {
  return {"high_update", insert_and_delete(inserts, dead_rows, "5000000").options};
}

std::vector<IndexTarget> res_feat_ekey_indexes() {
  const std::vector<std::string> key{"lib_feat_id", "res_ent_id", "utype_code"};
  return {{.primary = true,
           .stock_name = "res_feat_ekey_pkey",
           .stock_keys = key,
           .keys = key,
           .included = {"obs_ent_cnt"}},
          {.stock_name = "res_feat_ekey_sk",
           .stock_keys = {"res_ent_id"},
           .keys = {"res_ent_id", "ftype_id"}}};
}

}  // namespace

IndexTarget reversed(const IndexTarget& target) {
  return {target.primary,    target.stock_name, target.keys,
          target.stock_keys, target.excluded,   target.included};
}

const std::vector<TableTarget>& v4_tables() {
  constexpr bool kSetsIndexCleanup = true;
  // clang-format off
  static const std::vector<TableTarget> tables{
      // table          needed columns                fillfactors  autovacuum
      {"lib_feat",      {"lib_feat_id", "feat_hash"}, {}, {},      insert_only("50000000")},
      {"res_ent_okey",  {"obs_ent_id", "res_ent_id"}, 70, 100,     insert_only("20000000")},
      {"dsrc_record",   {"record_id", "dsrc_id"},     70, 90,      insert_only("20000000")},
      {"res_feat_ekey", {"lib_feat_id", "res_ent_id", "utype_code", "obs_ent_cnt", "ftype_id"},
                                                      70, 100,     insert_and_delete("50000000", "5000000"),
                        kSetsIndexCleanup, res_feat_ekey_indexes()},
      {"res_rel_ekey",  {"res_ent_id", "rel_ent_id"}, 70, 100,     insert_and_delete("20000000", "2000000")},
      {"res_ent",       {"res_ent_id"},               90, 90,      high_update("20000000", "2000000")},
      {"obs_ent",       {"obs_ent_id"},               80, 80,      high_update("20000000", "2000000")},
      {"res_feat_stat", {"lib_feat_id"},              70, 70,      high_update("50000000", "5000000"),
                        kSetsIndexCleanup},
      {"res_relate",    {"res_rel_id"},               70, 90,      high_update("20000000", "2000000")},
      {"sys_eval_queue", {"msg_id"},                  70, 100,     {"queue", {{"autovacuum_vacuum_scale_factor", "0.005"}}}},
  };
  // clang-format on
  return tables;
}

std::vector<std::string> tables_without_cleanup() {
  std::vector<std::string> names;
  for (const TableTarget& target : v4_tables()) {
    if (target.sets_index_cleanup) names.push_back(target.name);
  }
  return names;
}

}  // namespace senzing_tune::core::schema
