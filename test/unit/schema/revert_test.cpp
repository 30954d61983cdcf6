#include "core/schema/revert.h"

#include "core/schema/blockers.h"
#include "core/schema/index_plan.h"
#include "core/schema/option_value.h"
#include "core/schema/summary.h"
#include "datastores.h"

namespace senzing_tune::core::schema {
namespace {

TEST(SavedState, TakesEveryValueThatTheTuningSets) {
  for (const Step& step :
       plan(stock_datastore(), {Fillfactors::kRevised, true, IndexCleanup::kAuto, true})) {
    ASSERT_FALSE(step.saves.empty());
    for (const SavedValue& value : step.saves) EXPECT_NO_THROW(require_valid(value)) << value.item;
  }
}

TEST(SavedState, ReadsNumbersAsPostgresDoes) {
  for (const char* seventy : {"70", " 70 ", "+70", "0106", "0x46", "7e1", "70.4"}) {
    EXPECT_TRUE(same_value("fillfactor", seventy, "70")) << seventy;
  }
  for (const char* wrong : {"", " ", "9", "101", "70%", "70 1", "1e999"}) {
    EXPECT_FALSE(is_valid_option("fillfactor", wrong)) << wrong;
  }
  EXPECT_FALSE(is_valid_option("autovacuum_vacuum_scale_factor", "nan"));
}

TEST(SavedState, KeepsTheFirstOriginalUntilItIsForgotten) {
  SavedState saved;
  saved.add(saved.entry_for({1, "fillfactor", "55", "70"}));
  const SavedValue second = saved.entry_for({1, "fillfactor", "70", "100"});
  EXPECT_EQ(second, (SavedValue{1, "fillfactor", "55", "100", 2}));
  saved.add(forgotten(second));
  saved.add(second);
  EXPECT_EQ(saved.entry_for({1, "fillfactor", {}, "70"}),
            (SavedValue{1, "fillfactor", {}, "70", 4}));
}

TEST(SchemaRevert, LeavesToTheSwapOnlyTheIndexesThatWereReplaced) {
  Datastore datastore = stock_datastore();
  datastore.schema.name = "it's";
  Table& table = datastore.tables["res_feat_ekey"];
  table.heap_bytes = kLargestRebuildBytes + 1;
  table.relations[0].indexes[0].sql_included = {"obs_ent_cnt"};
  const IndexTarget back = reversed(v4_tables().at(3).indexes.at(0));
  SavedState saved;
  EXPECT_TRUE(matches_to_revert(table, back, saved).empty());
  saved.add({table.root().oid, "covering_key", "stock", "tuned", 1});
  EXPECT_EQ(matches_to_revert(table, back, saved).size(), 1U);
  EXPECT_EQ(summarize_revert(datastore, plan_revert(datastore, saved)).hint,
            "To rebuild the deferred indexes online, run: "
            "CALL senzing_tune.swap_covering_index('it''s', revert => true);");
}

TEST(SchemaRevert, SaysWhatItLeft) {
  Datastore datastore = stock_datastore();
  Relation& relation = datastore.tables["res_ent"].relations[0];
  relation.options = {{"fillfactor", "60"}};
  SavedState saved;
  saved.add({relation.oid, "fillfactor", {}, "90", 1});
  EXPECT_EQ(summarize_revert(datastore, plan_revert(datastore, saved)).detail,
            "Left fillfactor of s.res_ent at 60: it was changed after the tuning.");
}

TEST(Blockers, OnlyTheFirstFewAreNamed) {
  const std::string text = describe_blockers(
      std::vector<Blocker>(7, {.pid = 12, .prevents_wraparound = true, .mode = "M"}));
  EXPECT_TRUE(text.starts_with("Process 12 (an autovacuum to prevent wraparound) holds M. "));
  EXPECT_TRUE(text.ends_with("Others in the way: 2."));
}

}  // namespace
}  // namespace senzing_tune::core::schema
