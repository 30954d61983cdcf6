// The transaction callbacks count XIDs. The wait itself runs when TopTransactionContext is freed,
// the last step of a commit, an abort and a PREPARE alike. The resource-release callbacks come too
// early: notifications are unsent, dropped files are still on disk, a prepared transaction is still
// "busy" to other sessions, and releasing an aborted transaction's snapshots can set xmin again.
#include "shim/catching.h"
#include "shim/role.h"

#include <signal.h>
#include <time.h>

#include "access/transam.h"
#include "access/xact.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

// With these, the header needs Kerberos's and OpenSSL's, which the server's development package may
// not bring. Port.user_name comes before every field that they affect.
#undef ENABLE_GSS
#undef USE_OPENSSL
#include "libpq/libpq-be.h"

#include "shim/brake/hooks.h"
#include "shim/process.h"

#if PG_VERSION_NUM < 160000
#define lock_list_is_empty SHMQueueEmpty
#else
#define lock_list_is_empty dlist_is_empty
#endif
#if PG_VERSION_NUM < 170000
#define TransamVariables ShmemVariableCache
#endif

static ShimBrake brake;
static const char* listed_roles;
// All that a commit reads while the brake is off, or on for other roles.
static bool may_be_braked;
static uint64 subtransaction_xids;
static bool wait_is_scheduled;
static bool termination_is_postponed;
static bool postmaster_is_gone;
static uint32 wait_event = PG_WAIT_EXTENSION;

// SET ROLE and SET SESSION AUTHORIZATION leave the name in the port alone.
static bool is_listed_client(void) {
  return MyBackendType == B_BACKEND && MyProcPort != NULL && MyProcPort->user_name != NULL &&
         shim_names_include(listed_roles, MyProcPort->user_name);
}

// A new backend inherits the postmaster's answer, and settles it in its first transaction.
static void assign_roles(const char* text, void* names) {
  listed_roles = names;
  may_be_braked = listed_roles != NULL;
  if (is_listed_client()) return;
  subtransaction_xids = 0;
  brake.release();
}

// Locks that outlive a transaction are in these lists. Another process adds to them only by moving
// a fast-path lock, and those went with the transaction.
static bool holds_nothing(void) {
  for (int i = 0; i < NUM_LOCK_PARTITIONS; i++) {
    if (!lock_list_is_empty(&MyProc->myProcLocks[i])) return false;
  }
  return !TransactionIdIsValid(MyProc->xid) && !TransactionIdIsValid(MyProc->xmin);
}

ShimBackendState shim_brake_read_backend(void) {
  return (ShimBackendState){
      .is_ending = proc_exit_inprogress || termination_is_postponed,
      .holds_something = !holds_nothing(),
      .is_inside_statement = ActivePortal != NULL,
      .is_inside_procedure = ActivePortal != NULL && SPI_inside_nonatomic_context(),
      .is_cancelled = QueryCancelPending || ProcDiePending || postmaster_is_gone,
      .has_server_work = ProcSignalBarrierPending || ConfigReloadPending};
}

static void after_transaction(void* unused) {
  wait_is_scheduled = false;
  brake.collect();
  // The naps may have swallowed a wake-up that was meant for other code.
  SetLatch(MyLatch);
}

static void end_transaction(void) {
  static MemoryContextCallback callback = {.func = after_transaction};
  const uint64 xids = subtransaction_xids + TransactionIdIsValid(GetTopTransactionIdIfAny());

  subtransaction_xids = 0;
  may_be_braked = is_listed_client();
  if (!may_be_braked || !brake.charge(xids) || wait_is_scheduled) return;
  wait_is_scheduled = true;
  MemoryContextRegisterResetCallback(TopTransactionContext, &callback);
}

// The grace is for reporting one commit, not for making more. Here an abort is still truthful.
static void terminate_before_writing(void) {
  if (!termination_is_postponed || !TransactionIdIsValid(GetTopTransactionIdIfAny())) return;
  (void)raise(SIGTERM);
  CHECK_FOR_INTERRUPTS();
}

static void on_transaction(XactEvent event, void* unused) {
  if (likely(!may_be_braked)) return;
  if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE)
    terminate_before_writing();
  else if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
    end_transaction();
}

static void on_subtransaction(SubXactEvent event, SubTransactionId id, SubTransactionId parent,
                              void* unused) {
  if (likely(!may_be_braked)) return;
  if (event == SUBXACT_EVENT_COMMIT_SUB || event == SUBXACT_EVENT_ABORT_SUB)
    subtransaction_xids += TransactionIdIsValid(GetCurrentTransactionIdIfAny());
}

#if PG_VERSION_NUM >= 170000
static shmem_startup_hook_type previous_startup_hook;

// Naming an event can fail, so the postmaster does it and the backends inherit the number.
static void name_wait_event(void) {
  if (previous_startup_hook != NULL) previous_startup_hook();
  wait_event = WaitEventExtensionNew("SenzingTuneBrake");
}
#endif

static const ShimError* register_callbacks(void) {
#if PG_VERSION_NUM >= 170000
  previous_startup_hook = shmem_startup_hook;
  shmem_startup_hook = name_wait_event;
#endif
  SHIM_CATCHING({
    RegisterXactCallback(on_transaction, NULL);
    RegisterSubXactCallback(on_subtransaction, NULL);
  });
}

const ShimError* shim_install_brake(const ShimSetting* roles, const ShimBrake* callbacks) {
  static char* text;
  const ShimError* error;

  brake = *callbacks;
  error = shim_define_names(roles, &text, assign_roles);
  return error != NULL || !shim_role.is_preloaded ? error : register_callbacks();
}

// Without XidGenLock, which every writer needs: each value is 32 bits, and a stale one is harmless.
void shim_read_xid_range(uint32_t* oldest, uint32_t* next) {
  *oldest = *(volatile TransactionId*)&TransamVariables->oldestXid;
  *next = (TransactionId)(*(volatile uint64*)&TransamVariables->nextXid.value);
}

// A FATAL before ReadyForQuery reads to most clients as a failed commit, and logging the duration
// or reading a Sync message would raise it. So the kernel is asked to send the signal again: unlike
// the server's own timeouts, its timer survives error recovery.
static void postpone_termination(long grace_ms) {
  struct sigevent signal = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM};
  const struct itimerspec grace = {.it_value = {grace_ms / 1000, grace_ms % 1000 * 1000000}};
  timer_t timer;

  // A wait for a synchronous standby that was cut short has silenced the backend on purpose.
  if (whereToSendOutput != DestRemote) return;
  ProcDiePending = false;
  termination_is_postponed = timer_create(CLOCK_MONOTONIC, &signal, &timer) == 0 &&
                             timer_settime(timer, 0, &grace, NULL) == 0;
  if (!termination_is_postponed) ProcDiePending = true;
}

void shim_brake_protect_reply(long second_signal_ms, long grace_ms) {
  (void)WaitLatch(NULL, WL_TIMEOUT | WL_POSTMASTER_DEATH, second_signal_ms, wait_event);
  QueryCancelPending = false;
  (void)get_timeout_indicator(STATEMENT_TIMEOUT, true);
  if (ProcDiePending) postpone_termination(grace_ms);
}

// The server stops transaction_timeout before it ends a transaction, and statement_timeout too,
// except inside a procedure. There the clock is stopped for the nap.
void shim_brake_nap(long milliseconds) {
  const bool is_timed = get_timeout_active(STATEMENT_TIMEOUT);
  const int64 time_left = get_timeout_finish_time(STATEMENT_TIMEOUT) - GetCurrentTimestamp();
  int events;

  if (is_timed) disable_timeout(STATEMENT_TIMEOUT, true);
  // Not WL_EXIT_ON_PM_DEATH: exiting here would try to abort the committed transaction.
  events =
      WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_POSTMASTER_DEATH, milliseconds, wait_event);
  ResetLatch(MyLatch);
  if (is_timed && !get_timeout_indicator(STATEMENT_TIMEOUT, false))
    enable_timeout_at(STATEMENT_TIMEOUT, GetCurrentTimestamp() + time_left);
  if (events & WL_POSTMASTER_DEATH) postmaster_is_gone = true;
}
