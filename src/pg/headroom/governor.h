// A working process's side of the headroom: it asks, and then follows its orders.
#pragma once

#include <functional>

#include "core/disk.h"
#include "pg/headroom/orders.h"

namespace senzing_tune::pg::headroom {

// Only while the library is being loaded.
void install();

// The launcher's verdict on work that is not about to start.
core::headroom::Verdict ask(const Claim& claim);
// Makes an autovacuum worker read its orders again.
void signal_governor(int pid);
// Those that share the order of an autovacuum: itself and its parallel workers.
int count_busy_processes(int pid);
// Has the launcher show what a job waits for.
void report_holdup(const core::headroom::Obstacle& obstacle);

// Runs the body at the pace that the launcher orders. Throws HeldBack in place of starting it, or
// after cancelling it, if the server cannot absorb it. The body must let errors through. Neither of
// these two nests.
void under_headroom(const Claim& claim, core::Writes writes,
                    const std::function<void(bool may_use_workers)>& body);
// The backstop alone, for a short statement that holds writers up and so must not be slowed.
void watching_disks(const core::Writes& writes, const std::function<void()>& body);

}  // namespace senzing_tune::pg::headroom
