// Helpers are background workers that read the pages which a vacuum will need next, and write out
// those that it has finished with as they reuse the buffers. So the reads, the checksums and the
// writes all leave the vacuum's own process.
//
// Protocol
//
// 1. The launcher writes a HelperTask with a new ID into a free slot of AssistState::helpers, and
//    starts a worker with the slot's number. Only the launcher writes a slot. It changes `index`
//    and `count` as a vacuum's helpers come and go, and clears the slot to dismiss the helper.
// 2. The helper works out once how its vacuum began (core/guard/read_ahead.h). Then, for each
// batch,
//    it reads its slot and the vacuum's progress, picks pages by the visibility map, and reads
//    them.
// 3. It exits when the slot has another ID, or when that vacuum stops scanning the heap. The
//    launcher reuses the slot only after the worker has stopped, and backs off if it stopped
//    unasked.
//
// Invariants
//
// - A helper changes no page, and the vacuum knows nothing of it. So a helper may end at any
// moment,
//   and a page that is read twice or not at all costs only time.
// - It pins a page only for a vacuum that is certain to be aggressive. Any other leaves a pinned
// page
//   unfrozen, and one such page keeps relfrozenxid where it was. For those it only asks the kernel
//   to read. An aggressive vacuum waits for the pin if it must, and the pin lasts for one batch at
//   most.
// - It reads what the vacuum will read, as of the vacuum's start. In doubt it reads less: it cannot
//   see a session's own settings, or how old the multixacts were then.
// - It never queues for its relation's lock, holds that lock for one batch at most, and has no XID.
//   It has no snapshot while it reads or sleeps, so it does not hold the horizon.
// - It uses a ring of its own, so it does not push the load's pages out of shared_buffers.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/guard/assist.h"
#include "core/guard/backoff.h"
#include "pg/process.h"

namespace senzing_tune::workers::guard {

// The launcher's side of the helpers.
class Helpers {
 public:
  // Dismisses those that an earlier launcher started.
  Helpers() { dismiss_all(); }

  static void dismiss_all();

  // Starts and dismisses helpers until each vacuum has its number, as far as worker slots are free.
  void follow(const std::vector<core::guard::Outlook>& outlooks,
              const core::guard::Cluster& cluster);

  // With those that are on their way out.
  [[nodiscard]] int running() const;

 private:
  struct Helper {
    pg::DynamicWorker worker;
    int vacuum_pid;
    core::Oid relation;
    bool is_dismissed = false;
  };

  void reap(const std::vector<core::guard::Outlook>& outlooks, core::Instant now);
  bool start(const core::guard::Outlook& outlook, const core::guard::Cluster& cluster);
  void share_out(const core::guard::Outlook& outlook);
  [[nodiscard]] std::vector<std::size_t> slots_serving(const core::guard::Outlook& outlook) const;

  std::array<std::optional<Helper>, core::guard::kMostExtraWorkers> helpers_;
  core::guard::Backoff after_failure_;
};

}  // namespace senzing_tune::workers::guard
