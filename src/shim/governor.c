// The handler only stores to the variables behind vacuum's cost settings. It never sleeps: a paused
// vacuum sleeps at its own next delay point, where it holds no page lock, and the next turn's
// signal ends that sleep.
//
// SIGWINCH is the signal because the server has no use for it and ignores it by default, so one
// that reaches the wrong process does no harm. The timer is the kernel's, because an error would
// disarm one of the server's timeouts, and a handler may not set one.
//
// From version 19 an autovacuum can have parallel workers. Each has a governor of its own, which
// follows the leader's order. The server also copies the leader's cost settings to them, at times
// that we cannot choose, so a worker's turn first takes out any value that is the leader's
// governor's.
#include "shim/catching.h"

#include <signal.h>
#include <time.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "commands/progress.h"
#include "commands/vacuum.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/proc.h"
#include "utils/wait_event.h"

#include "shim/backends.h"
#include "shim/governor.h"
#include "shim/guard/vacuum.h"

#if PG_VERSION_NUM < 160000
#define vacuum_cost_delay VacuumCostDelay
#endif

// No setting can have these values, so they cannot be mistaken for the configuration's. With them
// each page costs the longest sleep, four delays.
static const int pausing_page_cost = 40000;
static const double pausing_delay_ms = 275;

typedef struct Override {
  volatile int* variable;
  int saved;
  int given;
  bool is_given;
} Override;

static Override page_costs[] = {
    {&VacuumCostPageHit}, {&VacuumCostPageMiss}, {&VacuumCostPageDirty}};
static Override failsafe_ages[] = {{&vacuum_failsafe_age}, {&vacuum_multixact_failsafe_age}};

static double own_delay_ms;
static bool is_paused;
static bool has_activated_costs;

// These are set in the parallel worker of an autovacuum.
static int leader_pid;
static int configured_page_costs[lengthof(page_costs)];

static timer_t timer;
static volatile ShimTakeTurn take_turn;
static volatile sig_atomic_t is_stopping;
static volatile sig_atomic_t has_next_turn;
static volatile sig_atomic_t has_cancelled;

// Any other value than the given one is the configuration's, perhaps new from a reload, and is the
// one to restore.
static void override(Override* overrides, size_t count, bool is_wanted, int value) {
  for (Override* each = overrides; each < overrides + count; each++) {
    if (!is_wanted && !each->is_given) continue;
    if (!each->is_given || *each->variable != each->given) each->saved = *each->variable;
    *each->variable = is_wanted ? value : each->saved;
    each->given = value;
    each->is_given = is_wanted;
  }
}

static bool is_vacuuming(void) { return leader_pid != 0 || shim_vacuum_target() != InvalidOid; }

// Until its scan begins, an autovacuum may yet hand its settings to parallel workers, which would
// refuse ours as out of range.
static bool is_setting_up(void) {
  return MyBackendType == B_AUTOVAC_WORKER && MyBEEntry != NULL &&
         MyBEEntry->st_progress_param[PROGRESS_VACUUM_PHASE] == 0;
}

// Only a leader without a delay of its own is ever paused.
static void drop_leaders_overrides(void) {
  for (size_t i = 0; i < lengthof(page_costs); i++) {
    if (*page_costs[i].variable == 0 || *page_costs[i].variable == pausing_page_cost)
      *page_costs[i].variable = configured_page_costs[i];
  }
  if (vacuum_cost_delay == pausing_delay_ms && !is_paused) {
    vacuum_cost_delay = 0;
    VacuumCostActive = false;
  }
}

// A copy can reach a parallel worker after the order has ended, so its turns only grow rarer.
static double time_to_next_look(bool has_order) {
  static const double soonest = 0.01;
  static double seconds;

  seconds = has_order ? 0 : Min(Max(2 * seconds, soonest), 1);
  return seconds;
}

static bool may_pause(void) {
#if defined(USE_ASSERT_CHECKING) && PG_VERSION_NUM >= 160000
  // A reload asserts that the failsafe has left the costs off.
  if (VacuumFailsafeActive) return false;
#endif
  return is_vacuuming();
}

static void pause_vacuum(void) {
  if (vacuum_cost_delay != pausing_delay_ms) own_delay_ms = vacuum_cost_delay;
  vacuum_cost_delay = pausing_delay_ms;
  has_activated_costs = has_activated_costs || !VacuumCostActive;
  VacuumCostActive = is_paused = true;
}

static void resume_vacuum(void) {
  if (vacuum_cost_delay == pausing_delay_ms) vacuum_cost_delay = own_delay_ms;
  if (has_activated_costs) {
#if PG_VERSION_NUM >= 160000
    // A reload during the pause may have given it a throttle.
    VacuumCostActive = vacuum_cost_delay > 0 && !VacuumFailsafeActive && is_vacuuming();
#else
    VacuumCostActive = false;
#endif
  }
  VacuumCostBalance = 0;
  has_activated_costs = is_paused = false;
}

// A process that waits for a spinlock panics after 1,000 sleeps, and each turn ends one. So the
// turns of a process that keeps sleeping in that way must be rare. Version 15 does not report that
// wait.
static bool may_wait_for_spinlock(double seconds_between_turns) {
  static double cpu_seconds_before;
  static int64 pages_before;
  static int idle_turns;
  const int64 pages = pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read;
  const uint32 event = MyProc->wait_event_info;
  struct timespec cpu;
  double cpu_seconds;
  bool is_idle;

  (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  cpu_seconds = (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9;
  is_idle = event == 0 && pages == pages_before &&
            cpu_seconds - cpu_seconds_before < seconds_between_turns / 2;
#if PG_VERSION_NUM >= 160000
  is_idle = is_idle || event == WAIT_EVENT_SPIN_DELAY;
#endif
  cpu_seconds_before = cpu_seconds;
  pages_before = pages;
  idle_turns = is_idle ? Min(idle_turns + 1, 1000) : 0;
  return idle_turns > 200;
}

// A copy of the leader's settings can end a worker's pause as soon as it is awake. So turns follow
// each other closely until one finds it asleep again.
static bool must_confirm_pause(void) {
  static bool is_confirming;

  is_confirming = leader_pid != 0 && is_paused &&
                  (!is_confirming || MyProc->wait_event_info != WAIT_EVENT_VACUUM_DELAY);
  return is_confirming;
}

// On 15 an autovacuum worker restores its delay after each sleep. If this turn has ended one, the
// pause has to be renewed as soon as the worker is awake.
static double time_to_next(ShimTurn turn) {
  if (leader_pid != 0) turn.seconds += time_to_next_look(turn.seconds > 0);
  if (turn.seconds > 0 && may_wait_for_spinlock(turn.seconds)) return Max(turn.seconds, 0.15);
  if (must_confirm_pause()) return Min(turn.seconds, 0.0005);
#if PG_VERSION_NUM < 160000
  if (is_paused && MyBackendType == B_AUTOVAC_WORKER &&
      MyProc->wait_event_info == WAIT_EVENT_VACUUM_DELAY)
    return Min(turn.seconds, 0.0002);
#endif
  return turn.seconds;
}

static void follow(ShimTurn turn) {
  const bool pauses = turn.gait == SHIM_PAUSED && may_pause();
  struct itimerspec next = {{0}};
  double seconds;

  if (pauses) pause_vacuum();
  if (!pauses && is_paused) resume_vacuum();
  // With pages free of cost a vacuum never sleeps. Clearing VacuumCostActive would do that too, but
  // a reload sets it again, and restoring it could undo PostgreSQL's own failsafe.
  override(page_costs, lengthof(page_costs), pauses || turn.gait == SHIM_UNTHROTTLED,
           pauses ? pausing_page_cost : 0);
  override(failsafe_ages, lengthof(failsafe_ages), turn.skips_indexes, 0);
  if (turn.cancels) {
    has_cancelled = true;
    (void)raise(SIGINT);
  }
  seconds = time_to_next(turn);
  has_next_turn = seconds > 0;
  next.it_value.tv_sec = (time_t)seconds;
  next.it_value.tv_nsec = (long)((seconds - (double)next.it_value.tv_sec) * 1e9);
  (void)timer_settime(timer, 0, &next, NULL);
}

// With the most that padding and page headers can add, or those would count as the load's.
static int64_t wal_written(void) {
  static bool had_workers;
  static int64_t before;
  static int64_t of_workers;
  const bool has_workers = MyBackendType == B_AUTOVAC_WORKER && VacuumSharedCostBalance != NULL;
  const int64_t total = (int64_t)(pgWalUsage.wal_bytes + pgWalUsage.wal_bytes / 256) +
                        pgWalUsage.wal_records * (MAXIMUM_ALIGNOF - 1);

  // The server adds their WAL to the leader's as they end, and their own governors have counted it.
  if (had_workers && !has_workers) of_workers += total - before;
  had_workers = has_workers;
  before = total;
  return total - of_workers;
}

static ShimSelf describe_self(void) {
  return (ShimSelf){.pid = leader_pid != 0 ? leader_pid : MyProcPid,
                    .is_parallel_worker = leader_pid != 0,
                    .relation = shim_vacuum_target(),
                    .wal_bytes = wal_written(),
                    .has_throttle = VacuumCostActive && !has_activated_costs};
}

static void on_signal(int signal_number) {
  const int saved_errno = errno;

  // An exiting process gives up the shared memory that a turn reads.
  if (take_turn != NULL && !proc_exit_inprogress) {
    ShimTurn turn;

    if (leader_pid != 0) drop_leaders_overrides();
    turn = take_turn(describe_self());
    if (is_setting_up()) turn.gait = SHIM_OWN_GAIT;
    follow(is_stopping ? (ShimTurn){SHIM_OWN_GAIT} : turn);
  }
  errno = saved_errno;
}

static bool listen_for_turns(void) {
  static bool is_listening = false;
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGWINCH};

  is_listening = is_listening || (sigaction(SIGWINCH, &action, NULL) == 0 &&
                                  timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  return is_listening;
}

const ShimError* shim_start_governor(ShimTakeTurn governor) {
  SHIM_CATCHING({
    if (!listen_for_turns()) ereport(ERROR, errmsg("could not create a timer: %m"));
    is_stopping = has_cancelled = false;
    take_turn = governor;
    (void)raise(SIGWINCH);
  });
}

void shim_stop_governor(void) {
  is_stopping = true;
  (void)raise(SIGWINCH);
  take_turn = NULL;
  if (has_cancelled) QueryCancelPending = false;
}

static ShimTakeTurn autovacuum_governor;

// Its first transaction ends before it takes on any of the leader's settings.
static void govern_if_leader_is_autovacuum(void) {
  const PGPROC* leader = MyProc->lockGroupLeader;

  if (take_turn != NULL || leader == NULL || (leader->statusFlags & PROC_IS_AUTOVACUUM) == 0 ||
      !listen_for_turns())
    return;
  for (size_t i = 0; i < lengthof(page_costs); i++)
    configured_page_costs[i] = *page_costs[i].variable;
  leader_pid = leader->pid;
  take_turn = autovacuum_governor;
  (void)raise(SIGWINCH);
}

// Each relation has a transaction of its own, at whose end the vacuum has stopped reporting
// progress. A turn then undoes its orders, before the worker saves any setting for the next.
static void on_transaction(XactEvent event, void* unused) {
  if (unlikely(IsParallelWorker())) govern_if_leader_is_autovacuum();
  if (likely(MyBackendType != B_AUTOVAC_WORKER)) return;
  if (take_turn == NULL && listen_for_turns()) take_turn = autovacuum_governor;
  if (has_next_turn) (void)raise(SIGWINCH);
}

const ShimError* shim_govern_autovacuum(ShimTakeTurn governor) {
  autovacuum_governor = governor;
  SHIM_CATCHING(RegisterXactCallback(on_transaction, NULL));
}

static bool is_worker_of(const volatile PGPROC* proc, int pid) {
  const volatile PGPROC* leader = proc->lockGroupLeader;

  return leader != NULL && leader != proc && leader->pid == pid;
}

void shim_signal_governor(int pid) {
  (void)kill(pid, SIGWINCH);
  for (uint32 i = 0; i < ProcGlobal->allProcCount; i++) {
    const int worker = ProcGlobal->allProcs[i].pid;

    if (worker > 0 && is_worker_of(&ProcGlobal->allProcs[i], pid)) (void)kill(worker, SIGWINCH);
  }
}

int shim_count_busy_processes(int pid) {
  int workers = 0;
  bool only_waits = false;

  for (uint32 i = 0; i < ProcGlobal->allProcCount; i++) {
    const volatile PGPROC* proc = &ProcGlobal->allProcs[i];

    workers += is_worker_of(proc, pid);
    only_waits |= proc->pid == pid && proc->wait_event_info == WAIT_EVENT_PARALLEL_FINISH;
  }
  return Max(workers + !only_waits, 1);
}
