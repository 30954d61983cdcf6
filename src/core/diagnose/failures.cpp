// What the guard's log says of an old relation, and the step that gets past it. Another freeze
// would only fail in the same way.
#include <algorithm>

#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

// PostgreSQL does not translate this error.
constexpr std::string_view kFoundXmin = "found xmin ";

bool says(const Attempt& attempt, std::string_view words) {
  return attempt.detail.find(words) != std::string::npos;
}

bool went_wrong(const Attempt& attempt) {
  // A temporary table is reported as a holder.
  return attempt.outcome != guard::Outcome::kFrozen &&
         attempt.outcome != guard::Outcome::kWouldFreeze &&
         !says(attempt, "only its own session") && !says(attempt, "it was dropped");
}

bool lacked_room(const Attempt& attempt) {
  return attempt.detail.starts_with("too little room") || says(attempt, "(SQLSTATE 53100)");
}

bool was_held_back(const Attempt& attempt) { return attempt.detail.starts_with("held back by"); }

bool met_a_session(const Attempt& attempt) {
  return attempt.outcome != guard::Outcome::kFailed &&
         (says(attempt, "pinned") || says(attempt, "locked by") || says(attempt, "for a lock"));
}

// A failure that stops the work on every relation is logged only once.
const Attempt* find_general_failure(const Facts& facts, std::string_view database) {
  const auto last = std::ranges::find(facts.attempts, database, &Attempt::database);
  if (last != facts.attempts.end() && went_wrong(*last) &&
      (last->sql_relation.empty() || lacked_room(*last) || was_held_back(*last)))
    return &*last;
  return !facts.attempts.empty() && lacked_room(facts.attempts.front()) ? &facts.attempts.front()
                                                                        : nullptr;
}

// Ends a step with the SQL for it.
std::string then_run(const Facts& facts, const Attempt& failure, const std::string& sql) {
  if (is_this_database(facts, failure.database)) return "run: " + sql;
  return concat("in database \"", failure.database, "\"",
                failure.database == "template0" ? ", which only single-user mode can enter" : "",
                ", run: ", sql);
}

std::string freeze(const Attempt& failure) {
  return concat(kFreeze, " ", failure.sql_relation, ";");
}

// The rows that can still be read are marked as frozen, which takes no XID.
std::string repair_xmin(const Facts& facts, const Attempt& failure) {
  const std::string rest = failure.detail.substr(kFoundXmin.size());
  const std::string xmin = rest.substr(0, rest.find_first_not_of("0123456789"));
  const bool can_create = !writes_have_stopped(facts) ||
                          (facts.has_pg_surgery && is_this_database(facts, failure.database));
  const std::string create = "CREATE EXTENSION IF NOT EXISTS pg_surgery";
  return concat(
      "The relation is damaged. Take a backup, and stop what writes to it. ",
      can_create ? ""
                 : concat("The repair needs pg_surgery, and creating that takes an XID: if its "
                          "database lacks it, stop the server, run ",
                          create, " in single-user mode there, and start the server. "),
      "Repeat the repair for each xmin that the vacuum names; if the same one comes back, restore "
      "the relation. To repair it, ",
      then_run(facts, failure,
               concat(create, "; SELECT heap_force_freeze(", quote_literal(failure.sql_relation),
                      ", array_agg(ctid)) FROM ONLY ", failure.sql_relation, " WHERE xmin = '",
                      xmin, "'; ", freeze(failure))));
}

std::string step_after_error(const Facts& facts, const Attempt& failure) {
  if (failure.detail.starts_with(kFoundXmin) && says(failure, "from before relfrozenxid"))
    return repair_xmin(facts, failure);
  if (says(failure, "invalid page in block")) {
    return "The relation is damaged. Take a backup, and check the storage. Restore the relation if "
           "you can. Otherwise give up the rows on its damaged pages, and rebuild its indexes "
           "later. To give them up, " +
           then_run(facts, failure,
                    concat("SET zero_damaged_pages = on; ", freeze(failure),
                           " RESET zero_damaged_pages;"));
  }
  return concat(
      "Remove the cause of that error. If the relation is damaged, take a backup, and then restore "
      "it, or copy its readable rows and drop it",
      writes_have_stopped(facts) ? ", in single-user mode now that writes have stopped" : "",
      ". To see the whole error, or to freeze the relation afterwards, ",
      then_run(facts, failure, freeze(failure)));
}

// No view shows a buffer pin, but its session also has a lock on the relation.
std::string find_the_session(const Facts& facts, const Attempt& failure) {
  const std::string relation = quote_literal(failure.sql_relation) + "::regclass";
  return concat(
      "End the session that is in the way with pg_terminate_backend(), unless it is a vacuum that "
      "is advancing. ",
      facts.cluster.settings.mode == guard::Mode::kOn ? "The guard then tries again. "
                                                      : "Then turn the guard on. ",
      "To list the sessions that may be in the way, the likeliest first, ",
      then_run(facts, failure,
               concat("SELECT pid, pid IN (SELECT pid FROM pg_locks WHERE granted AND relation IN "
                      "(SELECT indexrelid FROM pg_index WHERE indrelid = ",
                      relation, " UNION SELECT ", relation,
                      ")) AS locks_it, xact_start, state, query FROM pg_stat_activity WHERE "
                      "xact_start IS NOT NULL AND pid <> pg_backend_pid() AND backend_type NOT "
                      "LIKE 'senzing_tune%' ORDER BY 2 DESC, 3 LIMIT 10;")));
}

}  // namespace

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
      (failure->outcome != guard::Outcome::kFailed || failure->sql_relation.empty()))
    return nullptr;
  return failure;
}

const Attempt* find_failure(const Facts& facts, const guard::Database& database) {
  const Ages ages = facts.cluster.ages_of(database.frozen);
  // The log has no multixact ages. A relation that was older than its database is now has been
  // frozen since, and the failure of a much younger one is out of date.
  const std::int64_t least = ages.xid >= ages.mxid ? ages.xid / 2 : 0;
  const auto found = std::ranges::find_if(facts.attempts, [&](const Attempt& attempt) {
    return attempt.database == database.name && went_wrong(attempt) &&
           !attempt.sql_relation.empty() && attempt.xid_age <= ages.xid &&
           (attempt.xid_age >= least || lacked_room(attempt));
  });
  return found != facts.attempts.end() ? &*found : find_general_failure(facts, database.name);
}

std::string quote_failure(const Facts& facts, const Attempt& failure) {
  return concat("The guard's last attempt on ",
                failure.sql_relation.empty() ? "" : failure.sql_relation + " in ", "database \"",
                failure.database, "\", ", describe(facts.now - failure.logged_at),
                " ago, was logged as ", name_of(failure.outcome), ": ", failure.detail, ".");
}

std::string step_after(const Facts& facts, const Attempt& failure) {
  if (lacked_room(failure)) {
    return concat(
        "Enlarge that volume or free space on it, but delete nothing in pg_wal: an unused "
        "replication slot or a failing archive_command may be what keeps WAL. ",
        facts.cluster.settings.mode == guard::Mode::kOn ? "The guard then resumes. "
                                                        : "Then turn the guard on. ",
        "A vacuum by hand could fill the disk and stop the server.");
  }
  if (was_held_back(failure)) {
    return concat(facts.holdup ? facts.holdup->obstacle.advice() + " " : "",
                  "The guard resumes by itself. A vacuum by hand would not give way.");
  }
  if (failure.sql_relation.empty())
    return "Find that failure in the server log, and remove its cause.";
  if (failure.outcome == guard::Outcome::kFailed) return step_after_error(facts, failure);
  if (met_a_session(failure)) return find_the_session(facts, failure);
  if (failure.outcome == guard::Outcome::kNoProgress) {
    return "Release what senzing_tune.xmin_holders shows as old, if anything, and then " +
           then_run(facts, failure, freeze(failure));
  }
  // The guard gave way or ran out of time, which a vacuum by hand does not.
  if (failure.database == "template0")
    return "Leave template0 alone until the guard has finished with it.";
  return run_in(facts, failure.database, freeze(failure));
}

}  // namespace senzing_tune::core::diagnose
