// What the guard's tasks need of the process that runs them: a lane's worker, or the command.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/guard/freezing.h"
#include "core/guard/holders.h"
#include "db/session.h"

namespace senzing_tune::db::guard {

class Host {
 public:
  using Body = std::function<void()>;

  struct Abilities {
    // Otherwise it cannot tell which relation of a list an error concerns.
    bool vacuums_lists = false;
    bool can_forget_sizes = false;
    int encoding = 0;
  };

  virtual ~Host() = default;

  [[nodiscard]] virtual Abilities abilities() const = 0;
  [[nodiscard]] virtual core::Instant now() const = 0;
  virtual Session& session() = 0;
  virtual void transaction(const Body& body) = 0;
  // For the record of work that is done. The body may run more than once.
  virtual void uncancellable_transaction(const Body& body) = 0;

  // These need a transaction, and wait for no relation.
  virtual core::guard::Cluster observe_cluster() = 0;
  virtual core::Ids next_ids() = 0;
  virtual std::vector<core::guard::Relation> list_relations() = 0;
  virtual std::optional<core::guard::NamedRelation> read_relation(core::Oid oid) = 0;
  virtual bool may_vacuum(core::Oid relation) = 0;
  // The heap that a vacuum of it has to go through.
  virtual std::optional<std::int64_t> heap_bytes(core::Oid relation) = 0;
  virtual bool is_vacuum_lock_free(core::Oid relation) = 0;
  virtual std::string folder_of(core::Oid relation) = 0;
  virtual std::vector<std::string> all_folders() = 0;
  // Has the planner treat a nearly empty table as one that was never vacuumed.
  virtual void forget_small_size(core::Oid relation) = 0;
  // Frees what the host has cached on the relations that it has touched.
  virtual void forget_relations() = 0;
  virtual std::optional<core::guard::AgeCause> name_horizon_holder(core::Ages horizon) = 0;
  // Returns this database's temporary tables of that age or more, oldest first.
  virtual std::vector<core::guard::Holder> report_temp_tables(std::int64_t least_age) = 0;
  // What a user can do about the oldest relation, in sentences.
  virtual std::string remedy_for(const core::guard::NamedRelation& oldest, bool is_frozen_now) = 0;

  // These start their own transactions. The vacuum works under the headroom, stops at the first
  // error, and skips what is locked or gone without a word.
  virtual std::optional<core::guard::Failure> vacuum(std::span<const core::Oid> relations,
                                                     const core::guard::Freezing& how) = 0;
  virtual void update_database_age() = 0;
  // Whether one small WAL record fits beside the reserve.
  virtual bool has_room_for_a_record() = 0;

  // Why the launcher wants the whole task to end, if it does.
  virtual std::optional<core::guard::Interruption> reason_to_leave() = 0;
  virtual core::Seconds time_waiting() = 0;
  virtual void show_activity(const std::string& activity) = 0;
  // Tells the launcher what is about to be rescued, so that it can be assisted from the start.
  virtual void announce(const core::guard::NamedRelation& relation) = 0;
  // An empty name stands for the whole database.
  virtual void record(const std::string& relation, const core::guard::Result& result) = 0;
};

}  // namespace senzing_tune::db::guard
