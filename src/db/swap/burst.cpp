#include "db/swap/burst.h"

#include <algorithm>

namespace senzing_tune::db::swap {

namespace {

using core::headroom::Capacity;

constexpr std::int64_t kFirstBurst = core::kMegabyte;
constexpr core::Seconds kLongestDelay{0.6};
// The WAL writer holds back the page that is being filled.
constexpr std::int64_t kBytesHeldBack = std::int64_t{2} * 8192;

// A message that is rolled back leaves nothing but WAL, and logical decoding drops it. The commit
// that follows has the WAL writer send it.
void write_burst(Host& host, Session& session, std::int64_t bytes) {
  host.transaction([&] {
    try {
      session.subtransaction([&] {
        session.query(
            "SELECT count(pg_logical_emit_message(true, 'senzing_tune', repeat(' ', 65536))) "
            "FROM generate_series(1, $1::bigint / 65536)",
            bytes);
        throw core::Error(core::sqlstate::kSuccessfulCompletion, {"the burst is rolled back"});
      });
    } catch (const core::Error& error) {
      if (error.sqlstate() != core::sqlstate::kSuccessfulCompletion) throw;
    }
  });
}

bool is_taken_in_time(Host& host) {
  const Capacity first = host.observe_capacity();
  for (Capacity now = first; now.at - first.at <= kLongestDelay; now = host.observe_capacity()) {
    const auto standby = core::headroom::awaited_standby(now);
    if (standby && standby->position + kBytesHeldBack >= first.wal_position) return true;
    host.pause(core::Seconds(0.02));
  }
  return false;
}

}  // namespace

std::int64_t prove_burst(Host& host, Session& session, std::int64_t wanted_bytes) {
  // A standby that is behind already would only be set back further.
  if (!is_taken_in_time(host)) return 0;
  std::int64_t proven = 0;
  while (proven < wanted_bytes) {
    const std::int64_t bytes = std::min(std::max(2 * proven, kFirstBurst), wanted_bytes);
    // With the standby left out, the pace is what a second may take of the other limits.
    const core::headroom::Demand burst{.work = core::headroom::Work::kSwap,
                                       .wal_bytes = bytes,
                                       .proven_burst_bytes = std::int64_t{1} << 40};
    if (host.ask(burst).pace < static_cast<double>(bytes)) break;
    write_burst(host, session, bytes);
    if (!is_taken_in_time(host)) break;
    proven = bytes;
  }
  return proven;
}

}  // namespace senzing_tune::db::swap
