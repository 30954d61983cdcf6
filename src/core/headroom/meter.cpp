#include "core/headroom/meter.h"

#include <algorithm>
#include <cmath>

namespace senzing_tune::core::headroom {

namespace {

// A logical slot moves only every 15 seconds or so, so a keeper's rate needs a long look.
constexpr Seconds kWindow{60};
constexpr Seconds kLoadWindow{10};
constexpr Seconds kTimeUntilStuck{30};
constexpr Seconds kLeastWindow{0.2};
constexpr Seconds kLeastGap{0.08};
// A standby answers many times a second, and the pace has to find its speed quickly.
constexpr Seconds kStandbyWindow{0.4};

// The little that an idle server writes would look like a load in a short window.
constexpr std::int64_t kStrayWalBytes = std::int64_t{64} * 1024;
constexpr std::int64_t kStrayFileBytes = 2 * kMegabyte;
constexpr Seconds kLeastTimeOfLoad{1};

double rate_of(std::int64_t bytes, Seconds time) {
  return time > Seconds(0) ? std::max(static_cast<double>(bytes) / time.count(), 0.0) : 0;
}

}  // namespace

// A backup starts at a checkpoint, and shows no position of its own.
void Meter::place_base_backups(Capacity& capacity) const {
  const auto checkpoint =
      std::ranges::find(capacity.keepers, Keeper::Kind::kCheckpoint, &Keeper::kind);
  for (Keeper& keeper : capacity.keepers) {
    if (keeper.position) continue;
    const KeeperId id{keeper.kind, keeper.name};
    if (last_ && last_->keepers.contains(id)) {
      keeper.position = last_->keepers.at(id);
    } else {
      keeper.position =
          checkpoint != capacity.keepers.end() ? checkpoint->position : capacity.wal_position;
    }
  }
}

// A slot that is polled, a replica that reconnects and an archiver that fails once all look stuck
// for a moment.
void Meter::clear_false_alarms(Capacity& capacity, const Sample& now) const {
  for (Keeper& keeper : capacity.keepers) {
    const KeeperId id{keeper.kind, keeper.name};
    const bool has_moved = std::ranges::any_of(samples_, [&](const Sample& sample) {
      const auto then = sample.keepers.find(id);
      return now.at - sample.at <= kTimeUntilStuck && then != sample.keepers.end() &&
             then->second < now.keepers.at(id);
    });
    keeper.is_stuck = keeper.is_stuck && !has_moved;
  }
}

void Meter::add(Sample sample) {
  last_ = sample;
  if (!samples_.empty() && sample.at - samples_.back().at < kLeastGap) return;
  samples_.push_back(std::move(sample));
  while (samples_.size() > 3 && samples_.back().at - samples_[1].at >= kWindow)
    samples_.pop_front();
}

Flows Meter::flows(const Capacity& capacity, const Sample& now) const {
  Flows flows{.standby_gone_at = standby_gone_at_};
  flows.drains.resize(capacity.keepers.size());
  if (samples_.empty()) return flows;
  auto start = samples_.begin();
  while (samples_.end() - start > 2 && now.at - std::next(start)->at >= kLoadWindow) ++start;
  const Sample& first = *start;
  const Sample& middle =
      *std::ranges::min_element(start, samples_.end(), {}, [&](const Sample& sample) {
        return std::chrono::abs((sample.at - first.at) - (now.at - sample.at));
      });
  // One burst, such as a checkpoint's or a copied file's, is no load that will go on.
  const auto lasting_rate = [&](std::int64_t stray_bytes, const auto& bytes_of) {
    const auto between = [&](const Sample& from, const Sample& to) {
      return rate_of(bytes_of(to) - bytes_of(from) - stray_bytes,
                     std::max(to.at - from.at, kLeastTimeOfLoad));
    };
    if (&middle == &first) return between(first, now);
    return std::min(between(first, now),
                    2 * std::min(between(first, middle), between(middle, now)));
  };
  if (now.at - first.at >= kLeastWindow) {
    flows.load =
        lasting_rate(kStrayWalBytes, [](const Sample& sample) { return sample.load_bytes; });
    if (&middle != &first && first.file_bytes && middle.file_bytes && now.file_bytes)
      flows.files = lasting_rate(kStrayFileBytes,
                                 [](const Sample& each) { return each.file_bytes.value_or(0); });
  }

  for (std::size_t index = 0; index < capacity.keepers.size(); ++index) {
    const KeeperId id{capacity.keepers[index].kind, capacity.keepers[index].name};
    const auto since = std::ranges::find_if(
        samples_, [&id](const Sample& sample) { return sample.keepers.contains(id); });
    if (since != samples_.end())
      flows.drains[index] = rate_of(now.keepers.at(id) - since->keepers.at(id), now.at - since->at);
  }

  const auto last_before = [&](Seconds time) {
    const Sample* found = &first;
    for (const Sample& sample : samples_) found = now.at - sample.at >= time ? &sample : found;
    return found;
  };
  const Sample* lately = last_before(kLeastTimeOfLoad);
  flows.lasting_load =
      std::min(flows.load.value_or(0),
               2 * rate_of(now.load_bytes - lately->load_bytes, now.at - lately->at));

  const Sample* before = last_before(kStandbyWindow);
  if (now.released_position && before->released_position) {
    flows.standby_drain = rate_of(*now.released_position - *before->released_position,
                                  std::max(now.at - before->at, kStandbyWindow));
  }
  return flows;
}

Headroom Meter::look(Capacity capacity, std::int64_t own_wal_bytes, bool has_uncounted_work) {
  if (!capacity.wal_position) return {std::move(capacity), {}};
  const std::int64_t position = *capacity.wal_position;
  // After a failover the positions are another server's.
  if (last_ && position < last_->wal_position) *this = {};
  place_base_backups(capacity);

  if (const std::int64_t kept = std::min(capacity.wal_keep_size, capacity.written_bytes);
      capacity.wal_keep_size > 0) {
    capacity.keepers.push_back(
        {Keeper::Kind::kWalKeepSize, "", position - kept, kept < capacity.wal_keep_size});
  }

  Sample now{capacity.at, position, own_wal_bytes};
  if (last_) {
    const std::int64_t of_others =
        position - last_->wal_position - (own_wal_bytes - last_->own_bytes);
    const std::int64_t as_before = std::llround(load_ * (now.at - last_->at).count());
    now.load_bytes =
        last_->load_bytes + (has_uncounted_work ? std::min(of_others, as_before) : of_others);
  }
  for (const Keeper& keeper : capacity.keepers)
    now.keepers[{keeper.kind, keeper.name}] = keeper.position.value_or(position);
  if (const auto wal = capacity.volumes.find(kWalFolder); wal != capacity.volumes.end())
    now.file_bytes = -wal->second.free_bytes - capacity.written_bytes - capacity.recycled_bytes;
  if (const std::optional<SynchronousStandby> standby = awaited_standby(capacity))
    now.released_position = standby->position;

  if (capacity.standbys_awaited == 0 || now.released_position) {
    standby_gone_at_.reset();
  } else if (!standby_gone_at_) {
    standby_gone_at_ = last_ ? last_->released_position.value_or(position) : position;
  }

  clear_false_alarms(capacity, now);
  Flows measured = flows(capacity, now);
  if (!has_uncounted_work) load_ = measured.load.value_or(0);
  add(std::move(now));
  return {std::move(capacity), std::move(measured)};
}

}  // namespace senzing_tune::core::headroom
