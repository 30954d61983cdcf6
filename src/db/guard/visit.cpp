#include <algorithm>
#include <functional>
#include <string_view>

#include "core/guard/classify.h"
#include "core/text.h"
#include "db/guard/ages.h"
#include "db/guard/small_freezer.h"
#include "db/guard/tasks.h"

namespace senzing_tune::db::guard {

using namespace core::guard;

namespace {

using core::concat;

class Visitor {
 public:
  Visitor(const LaneTask& task, Host& host, TaskReport& report)
      : task_(task), host_(host), report_(report) {}

  void run() {
    host_.transaction([this] {
      list_relations();
      skip_temp_tables();
    });
    if_possible("read the storage options",
                [this] { read_own_freeze_max_ages(host_.session(), found_.large); });
    report_.large_relations = rescue_candidates(found_, under_autovacuum_, horizons_.next);
    report_.has_listed = true;
    if_possible("size the indexes", [this] {
      for (VacuumedRelation& each : vacuumed_) {
        each.index_bytes = index_bytes_to_clean(host_.session(), each.relation.oid);
        each.dead_rows = dead_rows(host_.session(), each.relation.oid);
      }
    });
    for (const VacuumedRelation& each : vacuumed_) report_.vacuumed.add(each);
    // A younger temporary table is left out, since no visit would come to remove it again.
    if_possible("list the temporary tables",
                [this] { temp_tables_ = host_.report_temp_tables(task_.thresholds.watch.xid); });
    if_possible("name what holds the horizon", [this] { report_held_horizon(); });
    SmallFreezer freezer(task_, horizons_, host_, report_);
    if (task_.observe_only) {
      host_.transaction([this] {
        for (const auto& small : found_.to_freeze) record(small.relation, {Outcome::kWouldFreeze});
      });
    } else {
      host_.show_activity(
          concat("freezing ", core::counted(std::ssize(found_.to_freeze), "small relation")));
      freezer.freeze(found_.to_freeze);
      if (host_.reason_to_leave()) return;
    }
    host_.uncancellable_transaction([&] { name_oldest_relation(freezer.frozen()); });
    // Do this even if nothing was frozen: autovacuum does it only at the end of its whole list.
    if (!task_.observe_only) update_database_age(!freezer.frozen().empty());
    report_.completed = true;
  }

 private:
  // Its one small WAL record may come out of the reserve only if it completes work that did fit.
  void update_database_age(bool has_frozen) {
    if (has_frozen || host_.has_room_for_a_record()) {
      host_.update_database_age();
    } else if (report_.held_work.size() == 0) {
      report_.held_work.add({core::headroom::Obstacle::volume(core::kWalFolder)});
    }
  }

  // For the steps that run SQL. Planning it reads catalogs that freezing does not need, such as
  // pg_statistic, and damage there must not keep the whole database from being frozen.
  void if_possible(std::string_view purpose, const std::function<void()>& step) {
    try {
      host_.transaction(step);
    } catch (const core::Error& error) {
      if (error.sqlstate() == core::sqlstate::kQueryCanceled) throw;
      Result result = explain(error);
      result.detail = concat("could not ", purpose, ": ", result.detail);
      host_.record("", result);
    }
  }

  void list_relations() {
    relations_ = host_.list_relations();
    const Cluster cluster = host_.observe_cluster();
    horizons_ = cluster.horizons;
    report_.listed_at = next_ = horizons_.next;
    horizon_ages_ = core::ages(horizons_.oldest(), next_);
    for (const RunningVacuum& vacuum : cluster.vacuums) {
      const auto named =
          vacuum.database == task_.database ? host_.read_relation(vacuum.relation) : std::nullopt;
      if (!named || named->relation.is_temporary) continue;
      if (vacuum.is_autovacuum) under_autovacuum_.insert(vacuum.relation);
      if (!vacuum.lane)
        vacuumed_.push_back({vacuum.pid, named->relation, core::QualifiedName(named->name),
                             host_.abilities().encoding});
    }

    std::vector<Relation> reachable = relations_;
    std::vector<Relation> left_until_forced;
    std::erase_if(reachable, [&](const Relation& relation) {
      if (!host_.may_vacuum(relation.oid)) return true;
      if (!would_be_misplanned(relation)) return false;
      left_until_forced.push_back(relation);
      return true;
    });
    int sized = 0;
    found_ = classify(std::move(reachable), task_, horizons_, host_.now(), [&](core::Oid relation) {
      if (++sized % 5000 == 0) {
        if (host_.reason_to_leave())
          throw core::Error(core::sqlstate::kQueryCanceled, {"told to leave"});
        host_.forget_relations();
      }
      return host_.heap_bytes(relation);
    });
    report_.oldest_left = found_.oldest_left;
    for (const Relation& relation : left_until_forced)
      report_.oldest_left.add_until_forced(relation);
    for (const SmallRelation& small : found_.backing_off) report_.retries.add(small.as_retry());
  }

  // A host that cannot take back a vacuum's record of a nearly empty table leaves that table until
  // stock PostgreSQL would vacuum it too.
  bool would_be_misplanned(const Relation& relation) {
    const core::Ages ages = core::ages(relation.frozen, next_);
    return relation.is_unmeasured && !host_.abilities().can_forget_sizes &&
           core::reached(ages, task_.thresholds.watch) &&
           !core::reached(ages, task_.thresholds.forced) &&
           host_.heap_bytes(relation.oid) < kBytesAssumedOfUnmeasured;
  }

  void record(const Relation& relation, Result result) {
    const std::optional<NamedRelation> named = host_.read_relation(relation.oid);
    result.age_before = core::age(relation.frozen.xid, next_.xid);
    if (named) host_.record(named->name, result);
  }

  void skip_temp_tables() {
    for (SmallRelation& table : found_.temporary) {
      record(table.relation,
             {Outcome::kSkipped, "only its own session can vacuum a temporary table",
              Trouble::kOutOfReach});
      table.backoff.fail(host_.now());
      report_.retries.add(table.as_retry());
    }
  }

  void report_held_horizon() {
    const bool is_held = core::reached(horizon_ages_, task_.thresholds.freeze);
    if (!is_held && found_.held.empty()) return;
    const std::optional<AgeCause> cause = host_.name_horizon_holder(horizon_ages_);
    if (is_held) report_.horizon_holder = cause;
    const std::string detail =
        "the horizon is held" + (cause ? " by " + cause->description.str() : "");
    if (task_.freeze_now_call != 0) {
      for (const Relation& relation : found_.held) record(relation, {Outcome::kNoProgress, detail});
    } else if (!found_.held.empty()) {
      // Log one row for all of them, or each visit would push everything else out of the log.
      record(
          found_.held.front(),
          {Outcome::kNoProgress,
           concat(detail, "; ", core::counted(std::ssize(found_.held), "relation"), " waiting")});
    }
  }

  void name_oldest_relation(const std::set<core::Oid>& frozen) {
    const Relation oldest = relation_to_name(relations_, frozen, next_);
    if (oldest.is_temporary && !temp_tables_.empty()) {
      report_.oldest_relation = as_cause(temp_tables_.front());
      return;
    }
    const std::optional<NamedRelation> named = host_.read_relation(oldest.oid);
    if (!named) return;
    const std::string size = core::describe_bytes(host_.heap_bytes(oldest.oid).value_or(0));
    const std::string remedy = host_.remedy_for(*named, frozen.contains(oldest.oid));
    report_.oldest_relation = {core::Detail(concat("relation ", named->name, " (", size, ")")),
                               core::Detail(remedy), core::ages(oldest.frozen, next_).greater(),
                               frozen.contains(oldest.oid)};
  }

  const LaneTask& task_;
  Host& host_;
  TaskReport& report_;
  std::vector<Relation> relations_;
  std::set<core::Oid> under_autovacuum_;
  std::vector<VacuumedRelation> vacuumed_;
  Horizons horizons_;
  core::Ids next_;
  core::Ages horizon_ages_;
  Classified found_;
  std::vector<Holder> temp_tables_;
};

}  // namespace

void visit(const LaneTask& task, Host& host, TaskReport& report) {
  Visitor(task, host, report).run();
}

}  // namespace senzing_tune::db::guard
