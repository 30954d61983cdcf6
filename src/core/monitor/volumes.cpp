#include "core/monitor/volumes.h"

#include <algorithm>
#include <limits>
#include <span>

namespace senzing_tune::core::monitor {

using headroom::Capacity;
using headroom::Keeper;

namespace {

using Looks = std::span<const Capacity>;

constexpr Seconds kGapBetweenLooks{0.9};
constexpr Seconds kLongTrend{300};
constexpr std::size_t kFewestLooks = 4;
constexpr std::size_t kRecentLooks = 7;
// Files come and go, so a shorter trend counts only if it would fill the volume very soon.
constexpr Seconds kEstablished{60};
constexpr double kImminentSpans = 20;
// A logical slot moves only every 15 seconds or so.
constexpr Seconds kUsualLagOfSlot{30};
constexpr std::int64_t kUsualLagInSegments = 4;
constexpr double kUnlimited = std::numeric_limits<double>::infinity();

template <typename Amount>
double rate_of(Looks looks, const Amount& amount) {
  return static_cast<double>(amount(looks.back()) - amount(looks.front())) /
         (looks.back().at - looks.front().at).count();
}

// One burst is no trend, so each third of the time must have had its share.
template <typename Amount>
double lasting_rate(Looks looks, const Amount& amount) {
  double rate = rate_of(looks, amount);
  const std::size_t steps = looks.size() - 1;
  for (std::size_t third = 0; third < 3; ++third) {
    const std::size_t first = steps * third / 3;
    const Looks part = looks.subspan(first, steps * (third + 1) / 3 - first + 1);
    rate = std::min(rate, 3 * rate_of(part, amount));
  }
  return std::max(rate, 0.0);
}

bool holds_wal(const Capacity& look, const Disk& disk) {
  const auto wal = look.volumes.find(kWalFolder);
  return wal != look.volumes.end() && wal->second.device == disk.device;
}

void measure_files(Looks looks, Filling& volume) {
  const std::string folder = volume.folder.str();
  if (!looks.front().volumes.contains(folder)) return;
  const double rate = lasting_rate(looks, [&](const Capacity& look) {
    const auto found = look.volumes.find(folder);
    const Disk& disk = found != look.volumes.end() ? found->second : volume.disk;
    return -disk.free_bytes -
           (holds_wal(look, disk) ? look.written_bytes + look.recycled_bytes : 0);
  });
  const Seconds span = looks.back().at - looks.front().at;
  const bool is_imminent =
      rate * span.count() * kImminentSpans > static_cast<double>(volume.disk.free_bytes);
  if (rate <= volume.files || (span < kEstablished && !is_imminent)) return;
  volume.files = rate;
  volume.measured_over = span;
}

std::int64_t backlog_of(const Keeper& keeper, const Capacity& look) {
  const std::int64_t position = look.wal_position.value_or(0);
  for (const Keeper& same : look.keepers) {
    if (same.kind == keeper.kind && same.name == keeper.name)
      return position - same.position.value_or(position);
  }
  return 0;
}

// How fast it keeps more WAL. A healthy one is always a little behind.
double falling_behind(const Keeper& keeper, Looks looks, double wal_rate) {
  const auto backlog = [&keeper](const Capacity& look) { return backlog_of(keeper, look); };
  const Capacity& now = looks.back();
  const Capacity& earlier = looks[looks.size() - kFewestLooks];
  const bool has_moved = backlog(now) - backlog(earlier) <
                         now.wal_position.value_or(0) - earlier.wal_position.value_or(0);
  if (keeper.is_stuck && !has_moved) return wal_rate;
  const double usual =
      std::max(static_cast<double>(kUsualLagInSegments * now.segment_bytes),
               keeper.kind == Keeper::Kind::kSlot ? wal_rate * kUsualLagOfSlot.count() : 0);
  return static_cast<double>(backlog(now)) > usual ? lasting_rate(looks, backlog) : 0;
}

void measure_wal(Looks looks, Filling& volume) {
  const Capacity& now = looks.back();
  const double rate =
      rate_of(looks, [](const Capacity& look) { return look.wal_position.value_or(0); });
  const auto present = static_cast<double>(now.written_bytes + now.recycled_bytes);
  const double between_checkpoints =
      std::min(static_cast<double>(now.max_wal_size), 2 * rate * now.checkpoint_timeout.count());
  volume.wal = rate;
  volume.recycled_bytes = static_cast<double>(now.recycled_bytes);
  volume.most_wal_growth =
      std::max(between_checkpoints + static_cast<double>(now.wal_keep_size) - present, 0.0);
  for (const Keeper& keeper : now.keepers) {
    const bool is_slot = keeper.kind == Keeper::Kind::kSlot;
    if (!is_slot && keeper.kind != Keeper::Kind::kArchiver) continue;
    Filling kept = volume;
    kept.wal = falling_behind(keeper, looks, rate);
    kept.most_wal_growth =
        is_slot && now.max_slot_wal_keep_size
            ? std::max(static_cast<double>(*now.max_slot_wal_keep_size) - present, 0.0)
            : kUnlimited;
    kept.keeper = as_obstacle(keeper);
    if (kept.wal > 0 && kept.time_to_full() <= volume.time_to_full()) volume = kept;
  }
  if (volume.measured_over == Seconds(0)) volume.measured_over = now.at - looks.front().at;
}

}  // namespace

headroom::Obstacle as_obstacle(const Keeper& keeper) {
  using Kind = headroom::Obstacle::Kind;
  return {keeper.kind == Keeper::Kind::kSlot ? Kind::kSlot : Kind::kArchiver, Name(keeper.name),
          /*fills_volume=*/true};
}

double Filling::taken_after(Seconds time) const {
  return files * time.count() +
         std::clamp(wal * time.count() - recycled_bytes, 0.0, most_wal_growth);
}

Seconds Filling::time_to_full() const {
  const auto time_for = [](double bytes, double rate) {
    return bytes <= 0 ? Seconds(0) : rate > 0 ? Seconds(bytes / rate) : kForever;
  };
  const double free = std::max(static_cast<double>(disk.free_bytes), 1.0);
  return std::min(time_for(free, files), std::max(time_for(free + recycled_bytes, files + wal),
                                                  time_for(free - most_wal_growth, files)));
}

std::vector<Filling> with_growth(std::vector<Filling> volumes, const Disk& under_tables,
                                 double bytes_per_second) {
  auto own = std::ranges::find(volumes, under_tables.device,
                               [](const Filling& volume) { return volume.disk.device; });
  if (own == volumes.end()) own = volumes.insert(own, {.folder = Name("the tables")});
  own->disk = under_tables;
  own->files = std::max(own->files, bytes_per_second);
  return volumes;
}

std::optional<Filling> first_to_fill(const std::vector<Filling>& volumes) {
  if (volumes.empty()) return std::nullopt;
  return *std::ranges::min_element(volumes, {}, &Filling::time_to_full);
}

void VolumeTrends::add(Capacity look) {
  if (!looks_.empty() && look.at - looks_.back().at < kGapBetweenLooks) return;
  looks_.push_back(std::move(look));
  while (looks_.size() > kRecentLooks && looks_.back().at - looks_[1].at >= kLongTrend)
    looks_.erase(looks_.begin());
}

std::vector<Filling> VolumeTrends::fillings() const {
  std::vector<Filling> volumes;
  if (looks_.size() < kFewestLooks) return volumes;
  const Looks all(looks_);
  const Looks recent = all.last(std::min(all.size(), kRecentLooks));
  for (const auto& [folder, disk] : all.back().volumes) {
    if (std::ranges::count(volumes, disk.device,
                           [](const Filling& volume) { return volume.disk.device; }) > 0)
      continue;
    Filling& volume = volumes.emplace_back(Filling{Name(folder), disk});
    measure_files(all, volume);
    measure_files(recent, volume);
    if (holds_wal(all.back(), disk)) measure_wal(recent, volume);
  }
  return volumes;
}

}  // namespace senzing_tune::core::monitor
