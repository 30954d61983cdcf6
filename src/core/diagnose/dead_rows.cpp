// What vacuums leave behind. Behind a held horizon no vacuum can do better, so the holder is
// reported in place of the symptom.
#include <algorithm>
#include <cstdlib>

#include "core/diagnose/checks.h"
#include "core/schema/index_match.h"
#include "core/schema/option_value.h"

namespace senzing_tune::core::diagnose {
namespace {

constexpr std::int64_t kFewestDeadRows = 10'000;
constexpr double kBloatedPct = 20;
constexpr Seconds kLongHold{60};
constexpr double kStaleMapPct = 50;
constexpr std::int64_t kSmallestMappedBytes = std::int64_t{1} << 20;

double dead_pct(const TableHealth& table) {
  return percent_of(table.dead_rows, table.live_rows + table.dead_rows);
}

bool is_bloated(const TableHealth& table) {
  return table.dead_rows >= kFewestDeadRows && dead_pct(table) >= kBloatedPct;
}

bool reaches_these_tables(const Facts& facts, const guard::Holder& holder) {
  // A slot with a database is logical, and holds back only catalogs.
  if (holder.kind == guard::HolderKind::kReplicationSlot) return !holder.database;
  if (holder.kind != guard::HolderKind::kSnapshot)
    return holder.kind != guard::HolderKind::kTempTable;
  return is_this_database(facts, holder.database.value_or(""));
}

// Under load some transaction is always open, so one counts only if it has lasted.
const guard::Holder* find_holder(const Facts& facts, const TableHealth& table) {
  const double rate = facts.rates().value_or(Rates{}).xid;
  for (const guard::Holder& holder : facts.holders) {
    if (holder.age <= 0 || !reaches_these_tables(facts, holder)) continue;
    const bool has_lasted =
        holder.since ? facts.now - *holder.since >= kLongHold || holder.since < table.last_vacuum
                     : static_cast<double>(holder.age) > rate * kLongHold.count();
    if (has_lasted) return &holder;
  }
  return nullptr;
}

std::vector<std::string> tables_held_by(const Facts& facts, const guard::Holder& holder) {
  std::vector<std::string> held;
  for (const Store& store : facts.stores) {
    for (const TableHealth& table : store.tables) {
      if (is_bloated(table) && find_holder(facts, table) == &holder)
        held.push_back(concat(table.sql_name, " (", percent(dead_pct(table)), " dead)"));
    }
  }
  return held;
}

double option_or(const schema::Relation& relation, std::string_view name, double otherwise) {
  const auto found = relation.options.find(name);
  return found == relation.options.end() ? otherwise : std::strtod(found->second.c_str(), nullptr);
}

// The word is a valid boolean, which may be abbreviated: "f", "of", "no".
bool is_false(const std::string& value) {
  const std::string word = lowercase(value);
  return word.starts_with('f') || word.starts_with("of") || word.starts_with('n') || word == "0";
}

struct Trigger {
  double dead_rows = 0;
  std::vector<std::string> enabling{};  // a statement for each partition with autovacuum off
};

Trigger trigger_of(const Autovacuum& autovacuum, const Store& store, const TableHealth& health) {
  Trigger trigger;
  const schema::Table* table = store.datastore.find(health.name);
  if (table == nullptr) return trigger;
  const auto leaves = std::ranges::count(table->relations, false, &schema::Relation::partitioned);
  for (const schema::Relation& leaf : table->relations) {
    if (leaf.partitioned) continue;
    const double rows = static_cast<double>(health.live_rows) / static_cast<double>(leaves);
    const double due =
        option_or(leaf, "autovacuum_vacuum_threshold", autovacuum.threshold) +
        rows * option_or(leaf, "autovacuum_vacuum_scale_factor", autovacuum.scale_factor);
    const double most =
        option_or(leaf, "autovacuum_vacuum_max_threshold", autovacuum.max_threshold);
    trigger.dead_rows += most < 0 ? due : std::min(due, most);
    const auto enabled = leaf.options.find("autovacuum_enabled");
    if (enabled != leaf.options.end() && is_false(enabled->second))
      trigger.enabling.push_back(
          concat("ALTER TABLE ", leaf.sql_name, " RESET (autovacuum_enabled); "));
  }
  return trigger;
}

Finding bloat_of(const Facts& facts, const Store& store, const TableHealth& table) {
  const Trigger trigger = trigger_of(facts.autovacuum, store, table);
  Finding finding{
      kInfo, table.sql_name,
      concat(percent(dead_pct(table)), " of its rows are dead (", table.dead_rows,
             "), and no lasting holder of the horizon is in sight. "),
      run(concat(join(trigger.enabling, ""), "VACUUM (INDEX_CLEANUP on) ", table.sql_name, ";"),
          owner_of(store, table.name)),
      cause_of_failure_on(facts, store, table.name)};
  const Seconds a_round = 3 * facts.cluster.settings.autovacuum_naptime;
  if (table.vacuum_pid) {
    finding.evidence += concat("Process ", *table.vacuum_pid, " is vacuuming it.");
    if (!table.skips_index_cleanup) finding.action = {"Let that vacuum finish."};
  } else if (!trigger.enabling.empty() || !facts.autovacuum.is_on) {
    finding.severity = kWarning;
    finding.evidence += "Autovacuum is off for it.";
  } else if (static_cast<double>(table.dead_rows) <= trigger.dead_rows) {
    finding.evidence +=
        concat("Measured in dead rows, autovacuum is due at ", fixed(trigger.dead_rows, 0), ".");
  } else if (table.last_vacuum && facts.now - *table.last_vacuum < a_round) {
    finding.evidence +=
        concat("It was vacuumed ", describe(facts.now - *table.last_vacuum), " ago.");
  } else {
    finding.severity = kWarning;
    finding.evidence += concat(
        "Measured in dead rows, autovacuum was due at ", fixed(trigger.dead_rows, 0),
        ". No vacuum of it is running, and ",
        table.last_vacuum
            ? concat("the last that ended was ", describe(facts.now - *table.last_vacuum), " ago")
            : "none is on record",
        ". The server log shows whether one has failed or been cancelled.");
  }
  if (table.skips_index_cleanup) {
    finding.evidence +=
        " With vacuum_index_cleanup = off, other vacuums leave the dead rows' pointers and index "
        "entries. The vacuum in the action removes them, but has to read every index.";
  }
  return finding;
}

bool has_covering_key(const schema::Datastore& datastore, const std::string& name) {
  const schema::Table* table = datastore.find(name);
  const auto target = std::ranges::find(schema::v4_tables(), name, &schema::TableTarget::name);
  if (table == nullptr || target == schema::v4_tables().end()) return false;
  return std::ranges::any_of(target->indexes, [table](const schema::IndexTarget& index) {
    return index.primary &&
           std::ranges::any_of(match_index(*table, index), [](const schema::IndexMatch& match) {
             return match.finding == schema::Finding::kTuned;
           });
  });
}

Finding stale_map_of(const Facts& facts, const Store& store, const TableHealth& table, double pct) {
  Finding finding{kInfo, table.sql_name,
                  concat("Only ", percent(pct),
                         " of its pages are all-visible, so lookups through the covering key still "
                         "read the heap. "),
                  run(concat("VACUUM (INDEX_CLEANUP on) ", table.sql_name, ";"), owner_of(store)),
                  cause_of_failure_on(facts, store, table.name)};
  // Rows written since the last vacuum say nothing about its options.
  const double new_pct = percent_of(table.inserts_since_vacuum, table.live_rows);
  const bool was_vacuumed = table.last_vacuum && pct + new_pct < kStaleMapPct;
  if (const guard::Holder* holder = find_holder(facts, table)) {
    finding.evidence += concat("No vacuum can mark pages that are newer than ",
                               guard::as_cause(*holder).description.str(), ".");
    finding.action = {"Once that holder has released the horizon, vacuum the table."};
    if (finding.cause.empty()) finding.cause = cause_key(*holder);
  } else if (table.skips_index_cleanup && was_vacuumed && table.updates + table.deletes > 0) {
    finding.severity = kWarning;
    const schema::Relation& leaf = store.datastore.tables.at(table.name).relations.back();
    finding.is_chosen = store.saved.find(leaf.oid, schema::kIndexCleanupOption) != nullptr;
    finding.evidence +=
        "It has had updates or deletes, and has vacuum_index_cleanup = off: a vacuum cannot mark a "
        "page whose dead rows are "
        "still in the indexes. Cleaning the indexes makes vacuums take longer.";
    finding.action.steps.insert(
        finding.action.steps.begin(),
        Call{Operation::kApplyOptions, store.datastore.schema.name, {{"index_cleanup", "auto"}}});
  } else {
    finding.evidence += "A changed page is not all-visible again until the next vacuum";
    finding.evidence +=
        table.skips_index_cleanup
            ? ", and with vacuum_index_cleanup = off, a page with dead rows never is."
            : ".";
  }
  return finding;
}

}  // namespace

Findings check_horizon(const Facts& facts) {
  Findings findings;
  for (const guard::Holder& holder : facts.holders) {
    const bool stops_freezing = holder.age >= facts.cluster.thresholds.freeze.xid;
    const std::vector<std::string> tables = tables_held_by(facts, holder);
    if (!stops_freezing && tables.empty()) continue;
    Finding finding{
        kWarning, holder.name,
        concat(holder.kind == guard::HolderKind::kTempTable ? "Its database's age" : "The horizon",
               " is held at age ", holder.age, " by ", guard::as_cause(holder).description.str(),
               holder.since ? concat(", for ", describe(facts.now - *holder.since)) : "", "."),
        release(facts, holder), cause_key(holder)};
    if (!tables.empty()) {
      finding.evidence +=
          concat(" Until it is released, no vacuum can remove newer dead rows from ",
                 join(tables, ", "), ".");
    }
    if (holder.pid && std::ranges::count(facts.index_builders, *holder.pid) > 0) {
      finding.severity = kInfo;
      finding.action = {"Let its index build finish; the horizon then moves by itself."};
    } else {
      finding.evidence +=
          " The action ends or drops this holder, so first make sure that nobody needs it.";
    }
    findings.push_back(finding);
  }
  return findings;
}

Findings check_bloat(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    for (const TableHealth& table : store.tables) {
      if (is_bloated(table) && find_holder(facts, table) == nullptr)
        findings.push_back(bloat_of(facts, store, table));
    }
  }
  return findings;
}

Findings check_visibility_map(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    for (const TableHealth& table : store.tables) {
      const double pct = table.all_visible_pct.value_or(100);
      if (pct < kStaleMapPct && table.heap_bytes >= kSmallestMappedBytes &&
          has_covering_key(store.datastore, table.name))
        findings.push_back(stale_map_of(facts, store, table, pct));
    }
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
