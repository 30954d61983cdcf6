// Which pages a helper reads ahead of a vacuum, and whether it may pin them. The protocol and the
// invariants are in workers/guard/helpers.h.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace senzing_tune::core::guard {

// What can be found out, from another process, about how a running vacuum began. PostgreSQL decides
// at that moment whether the vacuum is aggressive, and shows the decision to nobody.
struct VacuumStart {
  bool is_ours = false;
  bool is_autovacuum = false;
  bool says_freeze = false;
  bool says_disable_page_skipping = false;
  std::int64_t least_age = 0;                   // the relation was at least this old
  std::optional<std::int64_t> own_table_age{};  // its option autovacuum_freeze_table_age
  std::int64_t table_age = 0;                   // vacuum_freeze_table_age, as it is now
  bool has_reloaded = false;                    // since the vacuum's process started
  std::int64_t freeze_max_age = 0;              // autovacuum_freeze_max_age
};

// What the visibility map says of a page, in rising order. No page is kBeyondAll: from there, none
// is skipped.
enum class PageState : std::uint8_t { kChanged, kVisible, kFrozen, kBeyondAll };

struct Reading {
  PageState skips_from = PageState::kVisible;
  bool may_pin = false;

  bool operator==(const Reading&) const = default;
};

Reading reading_for(const VacuumStart& start);

// Whether a batch goes into shared buffers. Otherwise the kernel is only asked to read it.
bool should_pin(Reading reading, std::span<const std::uint32_t> batch, bool uses_direct_io);

struct Scan {
  std::uint32_t position = 0;  // in pages
  std::uint32_t total = 0;
};

// Of a vacuum's `count` helpers, this one takes every `count`th stripe.
struct Share {
  int index = 0;
  int count = 1;
};

// One helper's way through one relation.
class ReadAhead {
 public:
  // Gives the states of `count` pages from `first`, or nothing if they cannot be had now.
  using Map = std::function<std::vector<PageState>(std::uint32_t first, std::uint32_t count)>;

  ReadAhead(PageState skips_from, std::uint32_t ring_pages);

  // The pages to read now, in order. Nothing if the helper is far enough ahead.
  std::optional<std::vector<std::uint32_t>> next_batch(Scan scan, Share share, const Map& map);

 private:
  void add_stripe(std::uint64_t stripe, std::uint32_t total, const Map& map,
                  std::vector<std::uint32_t>& batch) const;

  PageState skips_from_;
  std::uint32_t ring_pages_;
  std::uint32_t stripe_pages_;
  std::uint64_t next_stripe_ = 0;
  std::deque<std::uint32_t>
      waiting_;  // the pages that were read and that the vacuum has yet to reach
};

}  // namespace senzing_tune::core::guard
