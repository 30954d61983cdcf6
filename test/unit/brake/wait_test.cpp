#include "core/brake/wait.h"

#include <gtest/gtest.h>

namespace senzing_tune::core::brake {
namespace {

// Owes a second. Its state becomes `later` after the first nap.
struct Client : Backend {
  explicit Client(BackendState first, BackendState later = {}) : now(first), next(later) {
    owed_wait.charge(1, kFullPrice);
    collect(owed_wait, *this);
  }

  [[nodiscard]] BackendState state() const noexcept override { return now; }
  [[nodiscard]] Seconds price() const noexcept override { return kFullPrice; }
  Seconds nap(std::chrono::milliseconds length) noexcept override {
    now = next;
    slept += length;
    return length;
  }
  void protect_reply() noexcept override { is_protected = true; }

  BackendState now;
  BackendState next;
  OwedWait owed_wait;
  Seconds slept{0};
  bool is_protected = false;
};

constexpr BackendState kInProcedure{.is_inside_statement = true, .is_inside_procedure = true};

TEST(Wait, IsPaidBetweenStatementsAndInProcedures) {
  EXPECT_NEAR(Client({}).slept.count(), 1, 0.002);
  EXPECT_NEAR(Client(kInProcedure, kInProcedure).slept.count(), 1, 0.002);
}

TEST(Wait, StaysOwedWhereItWouldHoldSomethingUp) {
  for (const BackendState state : {BackendState{.is_ending = true},
                                   {.holds_something = true},
                                   {.is_inside_statement = true},
                                   {.has_server_work = true}}) {
    const Client client(state);
    EXPECT_EQ(client.slept, Seconds(0));
    EXPECT_EQ(client.owed_wait.owed(), kFullPrice);
  }
}

TEST(Wait, IsForgivenByACancelWhichOnlyAProcedureStillGets) {
  const Client between({}, {.is_cancelled = true});
  EXPECT_TRUE(between.is_protected && between.slept == kLongestNap &&
              between.owed_wait.owed() == Seconds(0));
  const Client inside(
      kInProcedure,
      {.is_inside_statement = true, .is_inside_procedure = true, .is_cancelled = true});
  EXPECT_TRUE(!inside.is_protected && inside.owed_wait.owed() == Seconds(0));
}

}  // namespace
}  // namespace senzing_tune::core::brake
