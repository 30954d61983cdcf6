// How near the cluster is to its stop limit, and the one thing that keeps it there.
#include "core/diagnose/checks.h"

namespace senzing_tune::core::diagnose {
namespace {

constexpr Seconds kLittleTimeLeft = std::chrono::hours(6);
constexpr Seconds kHardlyAnyTimeLeft = std::chrono::hours(1);

bool has_lanes(const Facts& facts) { return facts.guard && !facts.cluster.is_standby; }

Advice freeze_now(std::int64_t age) {
  return run(Call{Operation::kFreezeNow, std::nullopt, {{"min_age", concat(age / 2)}}});
}

// Needs no extension. Any vacuum makes PostgreSQL work out the database's age anew, so one tiny
// catalog is always among them.
Advice freeze_by_hand(std::int64_t age) {
  return run(concat(
      "SELECT 'VACUUM (FREEZE, INDEX_CLEANUP off, TRUNCATE off, PROCESS_TOAST off, SKIP_LOCKED) ' "
      "|| oid::regclass FROM pg_class WHERE relkind IN ('r', 'm', 't') AND relpersistence <> 't' "
      "AND (greatest(age(relfrozenxid), mxid_age(relminmxid)) > ",
      age / 2, " OR oid = 'pg_am'::regclass) ORDER BY relpages \\gexec"));
}

Cause relation_cause(const Facts& facts, const OldRelation& relation) {
  Cause cause{relation.sql_name,
              concat("The oldest relation is ", relation.sql_name, " (",
                     relation.sql_toast_parent.empty()
                         ? ""
                         : concat("the TOAST table of ", relation.sql_toast_parent, ", "),
                     describe_bytes(relation.bytes), "), at age ", relation.age, "."),
              run(concat(kFreeze, " ", relation.sql_name, ";"),
                  relation.owner.empty() ? Runner::superuser() : Runner{{relation.owner}}),
              "the age"};
  if (const Attempt* failure = find_failure(facts, relation)) {
    cause.evidence += " " + quote_failure(facts, *failure);
    cause.action = step_after(facts, *failure);
    cause.key = cause_key(facts, *failure);
  } else if (relation.vacuum_pid) {
    cause.evidence += concat(" Process ", *relation.vacuum_pid, " is vacuuming it.");
    cause.action = hurry(facts, relation, *relation.vacuum_pid);
    cause.key = cause_key(*relation.vacuum_pid);
  } else if (relation.bytes <= facts.cluster.settings.small_relation_bytes) {
    // Many small relations are about equally old, so freezing only one gains nothing.
    cause.action = has_lanes(facts) ? freeze_now(relation.age) : freeze_by_hand(relation.age);
  }
  return cause;
}

Cause database_cause(const Facts& facts, const guard::Database& database, std::int64_t age) {
  if (database.oid == facts.database) {
    return {database.name,
            "No relation is that old any more, but PostgreSQL updates the database's age only "
            "after a vacuum.",
            freeze_by_hand(age), "the age"};
  }
  if (const Attempt* failure = find_failure(facts, database)) {
    return {failure->sql_relation.empty() ? database.name : failure->sql_relation,
            quote_failure(facts, *failure), step_after(facts, *failure),
            cause_key(facts, *failure)};
  }
  const std::string evidence = "Its relations cannot be seen from this database.";
  Advice action = run_in(facts, database.name, freeze_by_hand(age));
  if (database.name == "template0") {
    action = has_lanes(facts) ? freeze_now(age)
             : is_command()
                 ? Advice{"Only autovacuum reaches template0, so see that it has a free worker."}
                 : run(Call{Operation::kStartGuard});
  }
  return {database.name, evidence, action, "the age"};
}

Cause cause_in_oldest(const Facts& facts) {
  const guard::Database& database = facts.cluster.databases.front();
  const Ages ages = facts.cluster.ages_of(database.frozen);
  return find_cause(facts, database, ages.greater(),
                    ages.xid == ages.greater() ? facts.holders : facts.multixact_holders,
                    facts.oldest_relation);
}

}  // namespace

Cause find_cause(const Facts& facts, const guard::Database& database, std::int64_t age,
                 const std::vector<guard::Holder>& holders,
                 const std::optional<OldRelation>& relation) {
  // Freezing is no use if a holder keeps the relations nearly as old. A temporary table holds back
  // no other relation, so it is the cause only if it is the oldest.
  for (const guard::Holder& holder : holders) {
    const bool is_table = holder.kind == guard::HolderKind::kTempTable;
    if (holder.age <= 0 || holder.age < (is_table ? age - age / 100 : age / 2)) continue;
    return {holder.name,
            concat(holder.age >= age - age / 100 ? "The cause is " : "No vacuum can get past ",
                   guard::as_cause(holder).description.str(), ", at age ", holder.age,
                   ". The action ends or drops this holder."),
            release(facts, holder), cause_key(holder)};
  }
  if (relation && relation->age >= age - age / 100) return relation_cause(facts, *relation);
  return database_cause(facts, database, age);
}

std::optional<Severity> severity_of(Level level, Seconds left, bool are_vacuums_due) {
  if (level == Level::kPanic || (level == Level::kAlert && left < kHardlyAnyTimeLeft))
    return kCritical;
  if (level == Level::kAlert || (left < kLittleTimeLeft && are_vacuums_due)) return kWarning;
  return std::nullopt;
}

std::string cause_of_age(const Facts& facts) {
  return facts.cluster.databases.empty() ? "" : cause_in_oldest(facts).key;
}

Findings check_wraparound(const Facts& facts) {
  const guard::Cluster& cluster = facts.cluster;
  if (cluster.databases.empty()) return {};
  const guard::Database& database = cluster.databases.front();
  const Ages ages = cluster.ages_of(database.frozen);
  const Level level = level_of(ages.greater());
  const std::optional<Rates> rates = facts.rates();
  const Seconds left = time_until(kStopAge, cluster.oldest_ages(), rates.value_or(Rates{}));
  // Ignore a burst of XIDs in a young cluster: its vacuums are not due yet.
  const std::optional<Severity> severity =
      severity_of(level, left, reached(ages, cluster.thresholds.forced));
  if (!severity) return {};

  const Cause cause = cause_in_oldest(facts);
  return {{*severity, cause.object,
           concat("Database \"", database.name, "\" is at ", describe_wraparound(ages), " (level ",
                  name_of(level), "). ", describe_time_left(cluster.oldest_ages(), rates), " ",
                  cause.evidence),
           cause.action, cause.key}};
}

}  // namespace senzing_tune::core::diagnose
