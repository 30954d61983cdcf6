// apply_v4_schema(), its three parts, and revert_v4_schema().
#include "core/schema/plan.h"
#include "core/schema/summary.h"
#include "core/text.h"
#include "core/words.h"
#include "db/schema/tune.h"
#include "pg/call.h"
#include "pg/guard/lifetime.h"
#include "pg/schema/server.h"
#include "pg/session.h"

namespace senzing_tune::api::schema {

namespace {

namespace schema = core::schema;

schema::Fillfactors fillfactors(const pg::Call& call) {
  return core::parse_word("fillfactors", call.required("fillfactors"), schema::kFillfactorWords);
}

schema::IndexCleanup index_cleanup(const pg::Call& call) {
  return core::parse_word("index_cleanup", call.required("index_cleanup"),
                          schema::kIndexCleanupWords);
}

void apply(const pg::Call& call, const schema::Request& request) {
  const auto waiting = call.flag_if_declared("skip_locked") ? db::schema::Waiting::kNotForVacuums
                                                            : db::schema::Waiting::kThenFail;
  const bool dry_run = call.required<bool>("dry_run");
  const auto [before, steps] = pg::schema::tune(
      pg::schema::find_schema(call.optional("schema_name")), request, waiting, dry_run);
  call.emit_all(steps);
  pg::notice(summarize(before, request, steps));
  if (!dry_run) pg::Call::warn_if_commit_will_wait();
}

}  // namespace

SQL_FUNCTION(apply_v4_schema)(const pg::Call& call) {
  apply(call, {.fillfactors = fillfactors(call),
               .autovacuum_classes = true,
               .index_cleanup = index_cleanup(call),
               .covering_index = true,
               .feature_store = call.required<bool>("feature_store"),
               .drop_queue_index = call.flag_if_declared("drop_queue_index")});
  if (const auto warning = pg::guard::why_unguarded()) pg::warning(*warning);
}

SQL_FUNCTION(apply_fillfactors)(const pg::Call& call) {
  apply(call, {.fillfactors = fillfactors(call)});
}

SQL_FUNCTION(apply_autovacuum_classes)(const pg::Call& call) {
  apply(call, {.autovacuum_classes = true, .index_cleanup = index_cleanup(call)});
}

SQL_FUNCTION(apply_covering_index)(const pg::Call& call) { apply(call, {.covering_index = true}); }

SQL_FUNCTION(revert_v4_schema)(const pg::Call& call) {
  const bool dry_run = call.required<bool>("dry_run");
  const schema::Schema found = pg::schema::find_schema(call.optional("schema_name"));
  const auto [before, steps] = pg::schema::run(found, db::schema::revert_planner(pg::session()),
                                               db::schema::Waiting::kThenFail, dry_run);
  call.emit_all(steps);
  pg::notice(summarize_revert(before, steps));
  if (!dry_run) pg::Call::warn_if_commit_will_wait();
}

SQL_FUNCTION(admit_saved_state)(const pg::Call& call) {
  call.set_result(pg::schema::admit({call.required<core::Oid>("relation"), call.required("item"),
                                     call.optional("original"), call.optional("applied")}));
}

}  // namespace senzing_tune::api::schema
