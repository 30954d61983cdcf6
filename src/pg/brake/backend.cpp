#include "pg/brake/backend.h"

#include <chrono>
#include <cstdint>

#include "core/age.h"
#include "core/brake/wait.h"
#include "pg/brake/settings.h"
#include "pg/error.h"
#include "shim/brake/hooks.h"

namespace senzing_tune::pg::brake {

namespace {

class ThisBackend : public core::brake::Backend {
 public:
  [[nodiscard]] core::brake::BackendState state() const noexcept override {
    const ShimBackendState now = shim_brake_read_backend();
    return {now.is_ending,           now.holds_something, now.is_inside_statement,
            now.is_inside_procedure, now.is_cancelled,    now.has_server_work};
  }

  // From the server's own counters: it needs no lock, no catalog and no guard.
  [[nodiscard]] core::Seconds price() const noexcept override {
    std::uint32_t oldest = 0;
    std::uint32_t next = 0;
    shim_read_xid_range(&oldest, &next);
    return core::brake::price_of_xid(core::age(oldest, next), current_settings());
  }

  core::Seconds nap(std::chrono::milliseconds length) noexcept override {
    const auto start = std::chrono::steady_clock::now();
    shim_brake_nap(length.count());
    return std::chrono::steady_clock::now() - start;
  }

  void protect_reply() noexcept override {
    shim_brake_protect_reply(core::brake::kWaitForSecondSignal.count(),
                             core::brake::kTerminationGrace.count());
  }
};

ThisBackend backend;
core::brake::OwedWait owed_wait;

bool charge(std::uint64_t xids) noexcept {
  owed_wait.charge(xids, backend.price());
  return owed_wait.next_nap().count() > 0;
}

void collect() noexcept { core::brake::collect(owed_wait, backend); }

void release() noexcept { owed_wait.forgive(); }

}  // namespace

void install() {
  const ShimSetting roles = define_settings();
  const ShimBrake callbacks{charge, collect, release};
  check(shim_install_brake(&roles, &callbacks));
}

}  // namespace senzing_tune::pg::brake
