// When a braked backend may wait, and what ends its wait. This runs after the commit record is
// written, so nothing here allocates or throws.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/brake/owed_wait.h"

namespace senzing_tune::core::brake {

// The postmaster signals both a backend and its process group, so a second signal may follow.
inline constexpr std::chrono::milliseconds kWaitForSecondSignal{20};
// How long a termination is put off, so that the client hears of its commit first.
inline constexpr std::chrono::milliseconds kTerminationGrace{500};

struct BackendState {
  bool is_ending = false;
  bool holds_something = false;  // a lock, an XID or a snapshot
  bool is_inside_statement = false;
  bool is_inside_procedure = false;
  bool is_cancelled = false;     // or being terminated
  bool has_server_work = false;  // a barrier or a reload to attend to
};

// A client's backend at the end of a transaction.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual BackendState state() const noexcept = 0;
  [[nodiscard]] virtual Seconds price() const noexcept = 0;
  // Returns how long it slept, which a signal can cut short.
  virtual Seconds nap(std::chrono::milliseconds length) noexcept = 0;
  // Keeps a pending cancel or termination from turning the finished statement into an error.
  virtual void protect_reply() noexcept = 0;
};

// Has the backend wait for as long as it owes, if it may now. What it does not pay stays owed,
// unless it is cancelled.
void collect(OwedWait& owed_wait, Backend& backend) noexcept;

}  // namespace senzing_tune::core::brake
