#include "pg/prefetch/session.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "core/oid.h"
#include "core/prefetch/backoff.h"
#include "core/prefetch/keys.h"
#include "pg/guc.h"
#include "pg/process.h"
#include "pg/shared_area.h"
#include "shim/prefetch/hooks.h"

namespace senzing_tune::pg::prefetch {

namespace {

using core::prefetch::Condition;

static_assert(static_cast<int>(Condition::Kind::kOther) == SHIM_OTHER,
              "both list the kinds in one order");

constexpr int kSenzingTables = 1;
constexpr std::size_t kMostTablesKnown = 10'000;

// PostgreSQL writes these.
int prefetch_mode = kSenzingTables;
bool backs_off = true;

struct KnownTable {
  bool is_senzings = false;
  core::prefetch::Backoff backoff{};
};

struct Known {
  std::unordered_map<core::Oid, KnownTable> tables;
  // A partition hears nothing when the table above it is renamed.
  std::unordered_set<core::Oid> partitioned;
};

// Never destroyed, since the server's exit handlers can still bring an invalidation.
Known& known() {
  static Known& all = *std::make_unique<Known>().release();
  return all;
}

constinit SharedArea<std::atomic<std::int64_t>> page_count("senzing_tune prefetch");

// Any call into the server can bring an invalidation, so nothing of `known` is held across one.
bool is_senzings(core::Oid table) {
  if (const auto found = known().tables.find(table); found != known().tables.end())
    return found->second.is_senzings;
  core::Oid root = 0;
  const char* name = nullptr;
  check(shim_find_root(table, &root, &name));
  const auto has_column = [table](std::string_view column) {
    bool has = false;
    check(shim_has_column(table, std::string(column).c_str(), &has));
    return has;
  };
  const bool verdict = name != nullptr && core::prefetch::is_senzing_table(name, has_column);
  if (known().tables.size() >= kMostTablesKnown) known() = {};
  if (root != table) known().partitioned.insert(root);
  known().tables[table] = {verdict};
  return verdict;
}

const ShimError* covers(core::Oid table, bool* is_covered) noexcept {
  return entry_point([=] { *is_covered = is_senzings(table) || prefetch_mode != kSenzingTables; });
}

int choose_keys(const ShimKeyCondition* given, int count, int unique_columns,
                bool* has_many_pages) noexcept {
  std::array<Condition, SHIM_MOST_CONDITIONS> conditions;
  std::transform(given, given + count, conditions.begin(), [](const ShimKeyCondition& each) {
    return Condition{each.column, static_cast<Condition::Kind>(each.kind)};
  });
  const core::prefetch::Keys keys =
      core::prefetch::choose_keys(std::span(conditions).first(count), unique_columns);
  *has_many_pages = keys.has_many_pages;
  return keys.leading;
}

bool should_try(core::Oid table) noexcept {
  const auto found = known().tables.find(table);
  return !backs_off || found == known().tables.end() || found->second.backoff.should_try();
}

void learn(core::Oid table, const ShimDescent* descent) noexcept {
  const std::span given(descent->rounds, descent->round_count);
  std::array<core::prefetch::Round, SHIM_MOST_ROUNDS> rounds;
  std::int64_t pages = 0;
  std::ranges::transform(given, rounds.begin(), [&pages](const ShimRound& round) {
    pages += round.pages;
    return core::prefetch::Round{round.pages, core::Seconds(round.longest_read)};
  });
  if (pages > 0 && is_preloaded())
    page_count.unlocked()->fetch_add(pages, std::memory_order_relaxed);
  if (const auto found = known().tables.find(table); found != known().tables.end())
    found->second.backoff.learn(descent->keys, std::span(rounds).first(given.size()));
}

void forget(core::Oid relation) noexcept {
  if (relation == 0 || known().partitioned.contains(relation)) {
    known().tables.clear();
    known().partitioned.clear();
  } else {
    known().tables.erase(relation);
  }
}

}  // namespace

void install() {
  const ShimSetting tables{"senzing_tune.prefetch",
                           "For which tables the pages of a statement's keys are read together.",
                           SHIM_UNIT_NONE, SHIM_SET_BY_SUPERUSER};
  check(shim_define_switch(&tables, &prefetch_mode, "senzing", "all"));
  const ShimSetting backoff{"senzing_tune.debug_prefetch_backs_off",
                            "Whether prefetching rests where it gains nothing; for tests only.",
                            SHIM_UNIT_NONE, SHIM_SET_BY_SUPERUSER};
  check(shim_define_hidden_boolean(&backoff, &backs_off));
  if (is_preloaded()) page_count.request();
  const ShimPrefetcher prefetcher{&prefetch_mode,
                                  core::prefetch::kMostKeys,
                                  core::prefetch::kMostLeavesOfKey,
                                  core::prefetch::kMostPages,
                                  covers,
                                  choose_keys,
                                  should_try,
                                  learn,
                                  forget};
  check(shim_install_prefetcher(&prefetcher));
}

std::optional<std::int64_t> pages_prefetched() {
  return is_preloaded() ? std::optional(page_count.unlocked()->load()) : std::nullopt;
}

}  // namespace senzing_tune::pg::prefetch
