// What the guard's log says of a relation, and the step that gets past it. Another vacuum would
// only fail in the same way.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

using guard::Outcome;
using guard::Trouble;

bool went_wrong(const Attempt& attempt) {
  // A temporary table is reported as a holder.
  return attempt.outcome != Outcome::kFrozen && attempt.outcome != Outcome::kWouldFreeze &&
         attempt.trouble != Trouble::kOutOfReach && attempt.trouble != Trouble::kUnrecorded;
}

bool lacked_room(const Attempt& attempt) { return attempt.trouble == Trouble::kNoRoom; }

// A failure that stops the work on every relation is logged only once.
const Attempt* find_general_failure(const Facts& facts, std::string_view database) {
  const auto last = std::ranges::find(facts.attempts, database, &Attempt::database);
  if (last != facts.attempts.end() && went_wrong(*last) &&
      (last->sql_relation.empty() || lacked_room(*last) || last->trouble == Trouble::kHeldBack))
    return &*last;
  return !facts.attempts.empty() && lacked_room(facts.attempts.front()) ? &facts.attempts.front()
                                                                        : nullptr;
}

std::string freeze(const Attempt& failure) {
  return concat(kFreeze, " ", failure.sql_relation, ";");
}

// The rows that can still be read are marked as frozen, which takes no XID.
Advice repair_xmin(const Facts& facts, const Attempt& failure) {
  const bool can_create = !writes_have_stopped(facts) ||
                          (facts.has_pg_surgery && is_this_database(facts, failure.database));
  const std::string create = "CREATE EXTENSION IF NOT EXISTS pg_surgery";
  return {
      .words = concat(
          "The relation is damaged. Take a backup, and stop what writes to it. ",
          can_create ? ""
                     : concat("The repair needs pg_surgery, and creating that takes an XID: if its "
                              "database lacks it, stop the server, run ",
                              create, " in single-user mode there, and start the server. "),
          "Repeat the repair for each xmin that the vacuum names; if the same one comes back, "
          "restore the relation."),
      .steps = {concat(create, "; SELECT heap_force_freeze(", quote_literal(failure.sql_relation),
                       ", array_agg(ctid)) FROM ONLY ", failure.sql_relation, " WHERE xmin = '",
                       failure.xid, "';"),
                freeze(failure)},
      .purpose = "to repair it"};
}

Advice step_after_error(const Facts& facts, const Attempt& failure) {
  if (failure.trouble == Trouble::kOldXmin) return repair_xmin(facts, failure);
  if (failure.trouble == Trouble::kBadIndex) return run(freeze(failure));
  if (failure.trouble == Trouble::kDamagedPage) {
    return {.words =
                "The relation is damaged. Take a backup, and check the storage. Restore the "
                "relation if you can. Otherwise give up the rows on its damaged pages, and "
                "rebuild its indexes later.",
            .steps = {concat("SET zero_damaged_pages = on; ", freeze(failure),
                             " RESET zero_damaged_pages;")},
            .purpose = "to give them up"};
  }
  return {
      .words = concat(
          "Remove the cause of that error. If the relation is damaged, take a "
          "backup, and then restore it, or copy its readable rows and drop it",
          writes_have_stopped(facts) ? ", in single-user mode now that writes have stopped." : "."),
      .steps = {freeze(failure)},
      .purpose = "to see the whole error, or to freeze the relation afterwards"};
}

// No view shows a buffer pin, but its session also has a lock on the relation.
Advice find_the_session(const Facts& facts, const Attempt& failure) {
  const std::string relation = quote_literal(failure.sql_relation) + "::regclass";
  return {.words =
              concat("Have the session that is in the way ended, unless it is a vacuum that "
                     "is advancing. ",
                     facts.cluster.settings.mode == guard::Mode::kOn ? "The guard then tries again."
                                                                     : "Then turn the guard on."),
          .steps = {concat(
              "SELECT pid, pid IN (SELECT pid FROM pg_locks WHERE granted AND relation IN "
              "(SELECT indexrelid FROM pg_index WHERE indrelid = ",
              relation, " UNION SELECT ", relation,
              ")) AS locks_it, xact_start, state, usename, application_name FROM pg_stat_activity "
              "WHERE xact_start IS NOT NULL AND pid <> pg_backend_pid() AND backend_type NOT "
              "LIKE 'senzing_tune%' ORDER BY 2 DESC, 3 LIMIT 10;")},
          .purpose = "to list the sessions that may be in the way, the likeliest first"};
}

Advice step_in_its_database(const Facts& facts, const Attempt& failure) {
  if (failure.outcome == Outcome::kFailed) return step_after_error(facts, failure);
  if (failure.trouble == Trouble::kSessionInTheWay) return find_the_session(facts, failure);
  if (failure.outcome == Outcome::kNoProgress) {
    return {.words = concat("Release what ", mention_views({"xmin_holders"}),
                            " shows as old, if anything."),
            .steps = {freeze(failure)},
            .purpose = "after that"};
  }
  // The guard gave way or ran out of time, which a vacuum by hand does not.
  if (failure.database == "template0")
    return {"Leave template0 alone until the guard has finished with it."};
  return run(freeze(failure));
}

Advice rebuild_indexes(const FailedVacuum& failed) {
  const std::string& name = failed.attempt.sql_relation;
  return {.words = "Check the storage if the error is one of damage.",
          .steps = {concat("REINDEX TABLE ", failed.is_catalog ? "" : "CONCURRENTLY ", name, ";"),
                    concat("VACUUM (INDEX_CLEANUP on) ", name, ";")},
          .runner = failed.owner.empty() ? Runner::superuser() : Runner{{failed.owner}},
          .purpose = "to build its indexes anew"};
}

}  // namespace

std::vector<FailedVacuum> list_failed_vacuums(const std::vector<Attempt>& log) {
  std::vector<FailedVacuum> failures;
  for (const Attempt& attempt : log) {
    const auto earlier = std::ranges::find_if(failures, [&attempt](const FailedVacuum& each) {
      return each.attempt.database == attempt.database &&
             each.attempt.sql_relation == attempt.sql_relation;
    });
    const bool has_failed = attempt.outcome == Outcome::kFailed && went_wrong(attempt) &&
                            !lacked_room(attempt) && !attempt.sql_relation.empty();
    const bool has_passed =
        attempt.outcome == Outcome::kFrozen || attempt.outcome == Outcome::kCleaned;
    if (earlier != failures.end()) {
      const bool went_around = earlier->attempt.trouble == Trouble::kBadIndex &&
                               attempt.trouble == Trouble::kIndexesLeft;
      earlier->last_attempt = attempt.logged_at;
      if (has_failed || (has_passed && !went_around)) failures.erase(earlier);
    }
    if (has_failed) failures.push_back({attempt, attempt.logged_at});
  }
  return failures;
}

const Attempt* find_failure(const Facts& facts, const OldRelation& relation) {
  const auto own = std::ranges::find_if(facts.attempts, [&](const Attempt& attempt) {
    return attempt.sql_relation == relation.sql_name && is_this_database(facts, attempt.database);
  });
  const Attempt* failure = nullptr;
  if (own != facts.attempts.end() && went_wrong(*own) && relation.last_vacuum < own->logged_at) {
    failure = &*own;
  } else if (const guard::Database* here = facts.cluster.find_database(facts.database)) {
    failure = find_general_failure(facts, here->name);
  }
  // A running vacuum has passed any lock or pin, so only damage can still stop it.
  if (failure != nullptr && relation.vacuum_pid &&
      (failure->outcome != Outcome::kFailed || failure->sql_relation.empty()))
    return nullptr;
  return failure;
}

const Attempt* find_failure(const Facts& facts, const guard::Database& database) {
  const Ages ages = facts.cluster.ages_of(database.frozen);
  // The log has no multixact ages. A relation that was older than its database is now has been
  // frozen since, and the failure of a much younger one is out of date.
  const std::int64_t least = ages.xid >= ages.mxid ? ages.xid / 2 : 0;
  const auto found = std::ranges::find_if(facts.attempts, [&](const Attempt& attempt) {
    const std::int64_t age = attempt.age_before.value_or(0);
    return attempt.database == database.name && went_wrong(attempt) &&
           !attempt.sql_relation.empty() && age <= ages.xid &&
           (age >= least || lacked_room(attempt));
  });
  return found != facts.attempts.end() ? &*found : find_general_failure(facts, database.name);
}

std::string quote_failure(const Facts& facts, const Attempt& failure) {
  return concat("The guard's attempt on ",
                failure.sql_relation.empty() ? "" : failure.sql_relation + " in ", "database \"",
                failure.database, "\", ", describe(facts.now - failure.logged_at),
                " ago, was logged as ", name_of(failure.outcome), ": ", failure.detail, ".");
}

std::string cause_key(const Facts& facts, const Attempt& failure) {
  if (facts.holdup && (lacked_room(failure) || failure.trouble == Trouble::kHeldBack))
    return cause_key(facts.holdup->obstacle);
  return "the failure on " + failure.sql_relation;
}

std::string cause_of_failure_on(const Facts& facts, const Store& store, std::string_view table) {
  const schema::Table* found = store.datastore.find(table);
  for (const FailedVacuum& failed : facts.failed_vacuums) {
    if (found != nullptr && std::ranges::count(found->relations, failed.attempt.sql_relation,
                                               &schema::Relation::sql_name) > 0)
      return cause_key(facts, failed.attempt);
  }
  return "";
}

Advice step_after(const Facts& facts, const Attempt& failure) {
  if (lacked_room(failure)) {
    return {concat(facts.holdup && facts.holdup->obstacle.fills_volume
                       ? facts.holdup->obstacle.advice()
                       : "Enlarge that volume or free space on it, but delete nothing in pg_wal.",
                   facts.cluster.settings.mode == guard::Mode::kOn ? " The guard then resumes. "
                                                                   : " Then turn the guard on. ",
                   "A vacuum by hand could fill the disk and stop the server.")};
  }
  if (failure.trouble == Trouble::kHeldBack) {
    return {concat(facts.holdup ? facts.holdup->obstacle.advice() + " " : "",
                   "The guard resumes by itself. A vacuum by hand would not give way.")};
  }
  if (failure.sql_relation.empty())
    return {"Find that failure in the server log, and remove its cause."};
  return run_in(facts, failure.database, step_in_its_database(facts, failure));
}

Findings check_failed_vacuums(const Facts& facts) {
  Findings findings;
  for (const FailedVacuum& failed : facts.failed_vacuums) {
    const bool is_index = failed.attempt.trouble == Trouble::kBadIndex;
    findings.push_back({kWarning, failed.attempt.sql_relation,
                        concat(quote_failure(facts, failed.attempt),
                               is_index ? " That was in an index, and no vacuum has been seen to "
                                          "get through its indexes since."
                                        : " No vacuum of it has ended since."),
                        !is_index                    ? step_after(facts, failed.attempt)
                        : writes_have_stopped(facts) ? after_the_emergency()
                                                     : rebuild_indexes(failed),
                        cause_key(facts, failed.attempt)});
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
