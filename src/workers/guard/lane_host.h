// A lane's worker as the host of a task. The launcher cancels a lane only while one of its vacuums
// runs, so that no cancel can hit the next one, or the work that records a result.
#pragma once

#include "db/guard/host.h"
#include "workers/guard/task_log.h"

namespace senzing_tune::workers::guard {

class LaneHost : public db::guard::Host {
 public:
  LaneHost(std::size_t slot, const core::guard::LaneTask& task, TaskLog& log)
      : slot_(slot), task_(task), log_(log) {}

  [[nodiscard]] Abilities abilities() const override;
  [[nodiscard]] core::Instant now() const override;
  db::Session& session() override;
  void transaction(const Body& body) override;
  void uncancellable_transaction(const Body& body) override;

  core::guard::Cluster observe_cluster() override;
  core::Ids next_ids() override;
  std::vector<core::guard::Relation> list_relations() override;
  std::optional<core::guard::NamedRelation> read_relation(core::Oid oid) override;
  bool may_vacuum(core::Oid /*relation*/) override { return true; }
  std::optional<std::int64_t> heap_bytes(core::Oid relation) override;
  bool is_vacuum_lock_free(core::Oid relation) override;
  std::string folder_of(core::Oid relation) override;
  std::vector<std::string> all_folders() override;
  void forget_small_size(core::Oid relation) override;
  void forget_relations() override;
  std::optional<core::guard::AgeCause> name_horizon_holder(core::Ages horizon) override;
  std::vector<core::guard::Holder> report_temp_tables(std::int64_t least_age) override;
  std::string remedy_for(const core::guard::NamedRelation& oldest, bool is_frozen_now) override;

  std::optional<core::guard::Failure> vacuum(std::span<const core::Oid> relations,
                                             const core::guard::Freezing& how) override;
  void update_database_age() override;
  bool has_room_for_a_record() override;

  std::optional<core::guard::Interruption> reason_to_leave() override;
  core::Seconds time_waiting() override;
  void show_activity(const std::string& activity) override;
  void announce(const core::guard::NamedRelation& relation) override;
  void record(const std::string& relation, const core::guard::Result& result) override {
    log_.record(relation, result);
  }

 private:
  std::size_t slot_;
  const core::guard::LaneTask& task_;
  TaskLog& log_;
  std::uint64_t vacuums_ = 0;
  bool has_temp_tables_ = false;
};

}  // namespace senzing_tune::workers::guard
