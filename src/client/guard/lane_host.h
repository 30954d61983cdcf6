// A lane's connection as the host of a task.
#pragma once

#include <map>

#include "client/guard/lane.h"
#include "db/guard/host.h"

namespace senzing_tune::client::guard {

class LaneHost : public db::guard::Host {
 public:
  LaneHost(RunningLane& lane, Connection& connection) : lane_(lane), connection_(connection) {}

  void log_summary() const;

  [[nodiscard]] Abilities abilities() const override { return {}; }
  [[nodiscard]] core::Instant now() const override { return client::now(); }
  db::Session& session() override { return connection_; }
  // A transaction that stayed open would hold the horizon, and each query can stand alone.
  void transaction(const Body& body) override { body(); }
  void uncancellable_transaction(const Body& body) override { lane_.without_cancel(body); }

  core::guard::Cluster observe_cluster() override;
  core::Ids next_ids() override;
  std::vector<core::guard::Relation> list_relations() override;
  std::optional<core::guard::NamedRelation> read_relation(core::Oid oid) override;
  bool may_vacuum(core::Oid relation) override;
  std::optional<std::int64_t> heap_bytes(core::Oid relation) override;
  bool is_vacuum_lock_free(core::Oid relation) override;
  std::string folder_of(core::Oid /*relation*/) override { return "base"; }
  std::vector<std::string> all_folders() override { return {"base"}; }
  void forget_small_size(core::Oid /*relation*/) override {}
  void forget_relations() override {}
  std::optional<core::guard::AgeCause> name_horizon_holder(core::Ages horizon) override;
  std::vector<core::guard::Holder> report_temp_tables(std::int64_t /*least_age*/) override {
    return {};
  }
  std::string remedy_for(const core::guard::NamedRelation& oldest, bool is_frozen_now) override;

  std::optional<core::guard::Failure> vacuum(std::span<const core::Oid> relations,
                                             const core::guard::Freezing& how) override;
  void update_database_age() override;
  bool has_room_for_a_record() override { return true; }

  std::optional<core::guard::Interruption> reason_to_leave() override {
    return lane_.reason_to_leave();
  }
  core::Seconds time_waiting() override { return {}; }
  void show_activity(const std::string& /*activity*/) override {}
  void announce(const core::guard::NamedRelation& /*relation*/) override {}
  void record(const std::string& relation, const core::guard::Result& result) override;

 private:
  // As last read. Null if it is gone.
  const Relation* find(core::Oid oid);

  RunningLane& lane_;
  Connection& connection_;
  std::map<core::Oid, Relation> relations_;
  std::int64_t small_frozen_ = 0;
};

}  // namespace senzing_tune::client::guard
