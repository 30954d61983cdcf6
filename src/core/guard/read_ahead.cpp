#include "core/guard/read_ahead.h"

#include <algorithm>

namespace senzing_tune::core::guard {

namespace {

// PostgreSQL's SKIP_PAGES_THRESHOLD: a vacuum reads through any shorter run that it could skip.
constexpr std::uint32_t kShortestSkippedRun = 32;
constexpr std::uint32_t kMostStripePages = 128;
constexpr std::uint32_t kMostPagesWaiting = 4096;
// Where little is to be read, these bound one batch's work and how stale the map can be by the time
// that the vacuum arrives.
constexpr int kMostStripesInBatch = 64;
constexpr std::uint32_t kFarthestLead = 128 * 1024;

}  // namespace

Reading reading_for(const VacuumStart& start) {
  if (start.says_disable_page_skipping) return {PageState::kBeyondAll, true};
  // PostgreSQL caps every freeze_table_age here, so no setting or option can matter beyond it.
  const std::int64_t cap = start.freeze_max_age * 95 / 100;
  if (start.is_ours || start.says_freeze || start.least_age >= cap)
    return {PageState::kFrozen, true};

  const bool has_own = start.is_autovacuum && start.own_table_age;
  if (start.least_age < (has_own ? *start.own_table_age : start.table_age)) return {};
  // A session can have set its own value, and a reload can have changed the server's. The option
  // cannot change while the vacuum holds its lock.
  return {PageState::kFrozen, has_own || (start.is_autovacuum && !start.has_reloaded)};
}

bool should_pin(Reading reading, std::span<const std::uint32_t> batch, bool uses_direct_io) {
  if (!reading.may_pin || batch.empty()) return false;
  // What slows a vacuum of scattered pages is the wait for each read, and the kernel takes all the
  // requests at once. That measured faster than reading them here, with or without asking first.
  const bool is_scattered = batch.size() * 2 <= batch.back() - batch.front();
  return !is_scattered || uses_direct_io;
}

ReadAhead::ReadAhead(PageState skips_from, std::uint32_t ring_pages)
    : skips_from_(skips_from),
      ring_pages_(ring_pages),
      stripe_pages_(std::clamp(ring_pages / 8, 1U, kMostStripePages)) {}

void ReadAhead::add_stripe(std::uint64_t stripe, std::uint32_t total, const Map& map,
                           std::vector<std::uint32_t>& batch) const {
  const std::uint64_t first = stripe * stripe_pages_;
  const std::uint64_t end = std::min<std::uint64_t>(first + stripe_pages_, total);
  // With this much on each side, a run that reaches into the stripe shows whether it is skipped.
  const std::uint64_t from = first - std::min<std::uint64_t>(first, kShortestSkippedRun);
  const std::uint64_t to = std::min<std::uint64_t>(end + kShortestSkippedRun, total);
  const std::vector<PageState> states =
      map(static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to - from));
  if (states.size() != to - from) return;

  // A vacuum always reads the last page.
  const auto can_skip = [&](std::uint64_t page) {
    return page < to && page + 1 < total && states[page - from] >= skips_from_;
  };
  for (std::uint64_t page = from; page < end;) {
    std::uint64_t run_end = page;
    while (can_skip(run_end)) ++run_end;
    if (run_end - page >= kShortestSkippedRun) page = run_end;
    for (; page <= run_end; ++page) {
      if (page >= first && page < end) batch.push_back(static_cast<std::uint32_t>(page));
    }
  }
}

std::optional<std::vector<std::uint32_t>> ReadAhead::next_batch(Scan scan, Share share,
                                                                const Map& map) {
  // Beyond what the vacuum is reading itself, so that it seldom has to wait for this process.
  const std::uint64_t nearest = std::uint64_t{scan.position} + ring_pages_ / 4;
  const std::uint64_t farthest = std::min<std::uint64_t>(nearest + kFarthestLead, scan.total);
  while (!waiting_.empty() && waiting_.front() < nearest) waiting_.pop_front();
  // Well within the ring, so that the vacuum has had a page before its buffer is reused. The lead
  // counts pages that are read, since a vacuum passes those that it skips in no time.
  const std::size_t most_waiting = std::min(ring_pages_ / 2, kMostPagesWaiting / share.count);
  if (waiting_.size() + stripe_pages_ > std::max<std::size_t>(most_waiting, stripe_pages_))
    return std::nullopt;

  std::uint64_t stripe = std::max(next_stripe_, nearest / stripe_pages_ + 1);
  stripe += (share.index + share.count - stripe % share.count) % share.count;
  if (stripe * stripe_pages_ >= farthest) return std::nullopt;
  // Scattered pages are gathered from many stripes, so that the storage gets them all at once.
  std::vector<std::uint32_t> batch;
  for (int taken = 0; taken < kMostStripesInBatch && batch.size() < stripe_pages_ &&
                      stripe * stripe_pages_ < farthest;
       ++taken, stripe += share.count) {
    add_stripe(stripe, scan.total, map, batch);
    next_stripe_ = stripe + 1;
  }
  waiting_.insert(waiting_.end(), batch.begin(), batch.end());
  return batch;
}

}  // namespace senzing_tune::core::guard
