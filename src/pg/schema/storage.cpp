#include "pg/schema/storage.h"

#include "db/schema/observe.h"
#include "pg/disk.h"
#include "pg/guc.h"
#include "pg/headroom/capacity.h"
#include "pg/relation_files.h"
#include "pg/session.h"

namespace senzing_tune::pg::schema {
namespace {

std::int64_t number(const char* setting) { return read_setting<std::int64_t>(setting).value_or(0); }

}  // namespace

core::schema::Storage observe_storage() {
  core::schema::Storage storage{
      .folders = {{"", tablespace_folder(0)}},
      .temporary_folders = temporary_folders(),
      .disk_at = [](const std::string& folder) { return disk_at(folder.c_str()); },
      .bytes_of = [](core::Oid relation) { return heap_bytes(relation).value_or(0); },
      .sort_memory_bytes = number("maintenance_work_mem") * 1024,
      .sorts_in_parallel = number("max_parallel_maintenance_workers") > 0,
      .wal = core::schema::wal_of(headroom::observe_capacity(),
                                  read_setting("wal_level") != "minimal")};
  for (const auto& [sql_name, oid] : db::schema::list_tablespaces(session()))
    storage.folders[sql_name] = tablespace_folder(oid);
  return storage;
}

}  // namespace senzing_tune::pg::schema
