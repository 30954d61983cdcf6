#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "client/interrupt.h"

namespace senzing_tune::client {

namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A guard must outlive whatever reads its log.
  std::signal(SIGPIPE, SIG_IGN);
}

bool is_interrupted() { return interrupted; }

core::Error interruption() { return {core::sqlstate::kQueryCanceled, {"interrupted"}}; }

core::Instant now() { return std::chrono::steady_clock::now(); }

void sleep_for(core::Seconds time) {
  for (const core::Instant until = now() + time; now() < until && !interrupted;)
    std::this_thread::sleep_for(std::min(until - now(), core::Seconds(0.05)));
}

}  // namespace senzing_tune::client
