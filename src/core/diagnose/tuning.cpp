// The Senzing tables' options, indexes and feature store.
#include <algorithm>
#include <set>

#include "core/diagnose/checks.h"
#include "core/schema/option_value.h"
#include "core/schema/v4.h"

namespace senzing_tune::core::diagnose {
namespace {

using schema::Step;

constexpr std::int64_t kFewestUpdates = 10'000;
constexpr std::int64_t kFewestInserts = 100'000;
constexpr double kCrowdedPct = 30;
constexpr double kRarelyUpdatedPct = 5;
constexpr int kRoomyFillfactor = 80;
constexpr std::int64_t kFewestEntities = 1000;

// What the tuning set on a relation, or on another partition if this one has been added since.
std::optional<std::string> applied_value(const Store& store, const Step& step,
                                         std::string_view item) {
  std::optional<std::string> applied;
  for (const schema::Relation& relation : store.datastore.tables.at(step.table).relations) {
    const schema::SavedValue* saved = store.saved.find(relation.oid, item);
    if (saved != nullptr && (!applied || relation.sql_name == step.relation))
      applied = saved->applied;
  }
  return applied;
}

std::optional<Finding> index_drift(const Facts& facts, const Store& store, const Step& step) {
  if (!applied_value(store, step, word_for(step.action, schema::kActions))) return std::nullopt;
  Finding finding{
      kWarning, step.relation,
      concat("It has lost the ",
             step.action == schema::Action::kCoveringKey ? "covering key" : "secondary index",
             " that the tuning built."),
      on_tables(facts, store,
                {Call{step.status == schema::Status::kDeferred ? Operation::kSwap
                                                               : Operation::kApplyIndexes,
                      store.datastore.schema.name}})};
  if (step.obstacle) {
    finding.evidence += " " + step.obstacle->detail;
    finding.action = {step.obstacle->hint};
  }
  return finding;
}

// A step that is missing now has drifted if the saved state shows that it was once applied.
std::optional<Finding> drift_of(const Facts& facts, const Store& store, const Step& step) {
  if (step.option_changes.empty()) return index_drift(facts, store, step);
  std::vector<std::string> differences;
  std::vector<std::string> assignments;
  for (const schema::OptionChange& change : step.option_changes) {
    const std::optional<std::string> applied = applied_value(store, step, change.name);
    if (!applied || (change.before && schema::same_value(change.name, *change.before, *applied)))
      continue;
    differences.push_back(concat(change.name, " is ", change.before.value_or("unset"),
                                 " where the tuning set ", *applied));
    assignments.push_back(concat(change.name, " = ", quote_literal(*applied)));
  }
  if (assignments.empty()) return std::nullopt;
  return Finding{kWarning, step.relation, concat("Its ", join(differences, ", and "), "."),
                 run(concat("ALTER TABLE ", step.relation, " SET (", join(assignments, ", "), ");"),
                     owner_of(store, step.table))};
}

bool is_leftover(const InvalidIndex& index) {
  return index.is_half_dropped || index.name.starts_with(schema::kSwapIndexPrefix) ||
         schema::is_reindex_copy(index.name);
}

std::optional<Finding> fillfactor_of(const TableHealth& table) {
  const auto finding = [&table](const std::string& evidence, std::string_view direction) {
    return Finding{kInfo,
                   table.sql_name,
                   concat("At fillfactor ", table.fillfactor, ", ", evidence,
                          " One snapshot cannot give the right value: these counts depend on the "
                          "fillfactor itself, and a lower one also means more cache misses."),
                   {concat("Compare a fresh load at a ", direction,
                           " fillfactor before you change it: look at the HOT updates, the reads "
                           "per record and the size. "
                           "A new value does not repack existing pages.")}};
  };
  if (table.updates >= kFewestUpdates) {
    // This table's counts are in the covering key, so their updates cannot be HOT however much room
    // there is.
    const bool room_helps = table.name != schema::kCoveredTable;
    const double cold_pct = 100 - table.hot_pct.value_or(100);
    if (room_helps && table.newpage_pct >= kCrowdedPct) {
      return finding(concat(percent(table.newpage_pct.value_or(0)), " of ", table.updates,
                            " updates found their page full."),
                     "lower");
    }
    if (room_helps && !table.newpage_pct && cold_pct >= 2 * kCrowdedPct) {
      return finding(concat(percent(cold_pct), " of ", table.updates,
                            " updates were not HOT; this PostgreSQL version does not tell whether "
                            "their page was full."),
                     "lower");
    }
  }
  if (table.fillfactor <= kRoomyFillfactor && table.inserts >= kFewestInserts &&
      percent_of(table.updates, table.inserts) <= kRarelyUpdatedPct) {
    return finding(
        concat(100 - table.fillfactor, "% of each page is kept for updates, but ", table.inserts,
               " inserts saw only ", counted(table.updates, "update"), "."),
        "higher");
  }
  return std::nullopt;
}

std::optional<Finding> feature_store_of(const Store& store) {
  const schema::Table* table = store.datastore.find(schema::kFeatureStoreTable);
  if (table == nullptr || store.tuning.not_v4) return std::nullopt;
  const std::string& name = table->root().sql_name;
  if (!table->columns.contains(schema::kFeatureStoreColumn)) {
    return Finding{
        kInfo, name,
        "The feature store is absent. With Senzing 4.4 or later, adding its column is "
        "the best way to cut the reads per record. Adding it blocks the table for 2 s at most.",
        run(concat("BEGIN; SET LOCAL lock_timeout = '2s'; ALTER TABLE ", name,
                   " ADD COLUMN features pg_catalog.text; COMMIT;"),
            owner_of(store, schema::kFeatureStoreTable))};
  }
  const auto health = std::ranges::find(store.tables, name, &TableHealth::sql_name);
  if (health == store.tables.end() || health->live_rows < kFewestEntities) return std::nullopt;
  if (!store.features_null_pct) {
    const std::string unknown = "How full the feature store is cannot be told: ";
    if (store.may_read_features) {
      return Finding{kInfo, name, unknown + "its column has no statistics yet.",
                     run(concat("ANALYZE ", name, " (features);"),
                         owner_of(store, schema::kFeatureStoreTable))};
    }
    return Finding{kInfo,
                   name,
                   unknown + "this role may not see its column's statistics.",
                   {concat("Have a superuser run ", mention(Operation::kDiagnose),
                           ", or a role that may also read that column.")}};
  }
  const double empty_pct = *store.features_null_pct;
  if (empty_pct < 10) return std::nullopt;
  return Finding{empty_pct < 90 ? kInfo : kWarning,
                 name,
                 concat("The feature store was unfilled for ", percent(empty_pct),
                        " of the entities at the last ANALYZE, so their features are recomputed."),
                 {"See that every engine is Senzing 4.4 or later, has ENABLE_RES_ENT_FEATURE_CACHE "
                  "= 1, and was started after the column was added."}};
}

bool is_loading(const Facts& facts) {
  static constexpr double kFewestRowsASecond = 20;
  return std::ranges::any_of(facts.stores, [](const Store& store) {
    return store.load.lately.rows_per_second >= kFewestRowsASecond;
  });
}

}  // namespace

std::string cause_of_small_cache(const Facts& facts) {
  const Findings untuned = check_untuned_server(facts);
  return untuned.empty() ? "" : untuned.front().cause;
}

Findings check_untuned_server(const Facts& facts) {
  if (is_loading(facts) && !facts.awaiting_restart.empty()) {
    const bool has_cache = std::ranges::count(facts.awaiting_restart, "shared_buffers") > 0;
    return {
        {kWarning, "",
         concat("A load is running, and these settings wait for a restart: ",
                join(facts.awaiting_restart, ", "), "."),
         with_restart(
             facts,
             {concat("Pause the loaders, ",
                     is_command()
                         ? ""
                         : "have a superuser see that senzing_tune.preflight() has no \"fail\", ",
                     "and restart the server.")}),
         has_cache ? kSettingsCause : ""}};
  }
  if (is_loading(facts) && facts.has_initdbs_cache) {
    return {{kWarning, "",
             "A load is running, and shared_buffers is no larger than the 128 MB that initdb sets.",
             with_restart(facts, settings::tune_the_server()), kSettingsCause}};
  }
  const auto fault =
      facts.standby_settings ? describe_untuned(*facts.standby_settings) : std::nullopt;
  if (!fault || !std::ranges::any_of(facts.stores, &schema::Tuning::has_options, &Store::tuning))
    return {};
  return {{kWarning, "", *fault, with_restart(facts, settings::tune_the_server())}};
}

Findings check_drift(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    for (const Step& step : store.tuning.missing) {
      if (const auto finding = drift_of(facts, store, step)) findings.push_back(*finding);
    }
  }
  return findings;
}

Findings check_tuning_missing(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    const schema::Tuning& tuning = store.tuning;
    if (tuning.not_v4) {
      findings.push_back({kInfo,
                          tuning.schema.sql_name,
                          "The v4 tuning does not fit it. " + tuning.not_v4->detail,
                          {"Leave it untuned, or bring it to Senzing's v4 schema."}});
    }
    std::set<std::string> parts;
    std::optional<Message> obstacle;
    for (const Step& step : tuning.missing) {
      if (!drift_of(facts, store, step)) parts.emplace(word_for(step.action, schema::kActions));
      if (!obstacle) obstacle = step.obstacle;
    }
    if (parts.empty()) continue;
    findings.push_back(
        {kInfo, tuning.schema.sql_name,
         concat("It lacks these parts of the v4 tuning: ", join({parts.begin(), parts.end()}, ", "),
                ".", obstacle ? " " + obstacle->detail : ""),
         obstacle ? Advice{obstacle->hint} : on_tables(facts, store, tuning.remedy)});
  }
  return findings;
}

Findings check_invalid_indexes(const Facts& facts) {
  Findings findings;
  for (const InvalidIndex& index : facts.invalid_indexes) {
    Finding finding{kWarning,
                    index.sql_name,
                    concat("This index of ", index.sql_table, " is invalid, so no query uses it"),
                    {},
                    index.sql_name};
    if (index.is_partitioned) {
      finding.evidence += ": a partition has no index attached to it.";
      finding.action = {
          "Build the missing partitions' indexes, and attach each with ALTER INDEX ... ATTACH "
          "PARTITION."};
    } else {
      finding.evidence += concat(", but it takes ", describe_bytes(index.bytes),
                                 " and writes may still maintain it. ");
      finding.evidence +=
          is_leftover(index)
              ? "Its name or its state is that of one which an interrupted command left behind."
              : "If it is unique, a rebuild fails while there are duplicates.";
      finding.action = run(concat(is_leftover(index) ? "DROP" : "REINDEX", " INDEX CONCURRENTLY ",
                                  index.sql_name, ";"),
                           index.owner.empty() ? Runner::superuser() : Runner{{index.owner}});
    }
    if (facts.cluster.is_standby) {
      finding.severity = kInfo;
      finding.evidence += " A build that is still running on the primary looks the same.";
    }
    findings.push_back(finding);
  }
  return findings;
}

Findings check_sparse_indexes(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    std::int64_t bytes = 0;
    std::int64_t saved = 0;
    double misses = 0;
    for (const monitor::IndexHealth& index : store.indexes) {
      if (index.rebuild_saves_bytes() == 0) continue;
      bytes += index.bytes;
      saved += index.rebuild_saves_bytes();
      misses += index.cache_miss_pct.value_or(0);
    }
    if (saved == 0) continue;
    findings.push_back(
        {kInfo, store.datastore.schema.sql_name,
         concat("A rebuild would shrink its indexes on lib_feat_id from ", describe_bytes(bytes),
                " to about ", describe_bytes(bytes - saved), ", and would last. They have ",
                percent(misses), " of the Senzing tables' cache misses."),
         on_tables(facts, store, {Call{Operation::kRebuild, store.datastore.schema.name}})});
  }
  return findings;
}

Findings check_fillfactors(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    for (const TableHealth& table : store.tables) {
      if (const auto finding = fillfactor_of(table)) findings.push_back(*finding);
    }
  }
  return findings;
}

Findings check_feature_store(const Facts& facts) {
  Findings findings;
  for (const Store& store : facts.stores) {
    if (const auto finding = feature_store_of(store)) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace senzing_tune::core::diagnose
