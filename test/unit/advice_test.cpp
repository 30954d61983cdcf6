#include "core/advice.h"

#include <gtest/gtest.h>

namespace senzing_tune::core {
namespace {

const Advice kBoth{
    .steps = {Call{Operation::kApplyOptions, "it's", {{"index_cleanup", "auto"}}}, "VACUUM t;"},
    .runner = {{"senzing"}}};
const Reader kMonitor{false, "watcher", {"watcher", "pg_monitor"}};

TEST(Advice, SqlCanBePastedByWhoeverMayRunIt) {
  const Wording wording = render(kBoth, {false, "member", {"member", "senzing"}});
  EXPECT_EQ(wording.words, "");
  EXPECT_EQ(wording.sql,
            "SELECT * FROM senzing_tune.apply_autovacuum_classes('it''s', index_cleanup => "
            "'auto'); VACUUM t;");
}

TEST(Advice, AnyoneElseIsToldWhomToAsk) {
  EXPECT_EQ(render(kBoth, kMonitor).words, "Ask role \"senzing\" or a superuser to run: ");
  EXPECT_EQ(render({.steps = {"CHECKPOINT;"}, .purpose = "then"}, kMonitor).text(),
            "Then, ask a superuser to run: CHECKPOINT;");
}

TEST(Advice, TheCommandSpeaksOfItself) {
  set_front_end(FrontEnd::kCommand);
  EXPECT_EQ(
      render(kBoth).text(),
      "Run `senzing-tune apply --schema='it'\\''s' --index-cleanup=auto`, and then run: VACUUM t;");
  EXPECT_EQ(mention_setting("rescue_age"), "--rescue-age");
  set_front_end(FrontEnd::kSql);
}

}  // namespace
}  // namespace senzing_tune::core
