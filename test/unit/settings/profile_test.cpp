#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.h"
#include "core/load/to_do.h"
#include "settings/profile_case.h"

namespace senzing_tune::core::settings {
namespace {

using testing::HasSubstr;

TEST(ProfileHugePages, AreOnOnlyIfThePagesAreThereAndSurviveAReboot) {
  ProfileCase guide("bare_metal");
  EXPECT_EQ(guide.value("shared_buffers"), "350GB");
  EXPECT_EQ(guide.value("huge_pages"), "on");
  EXPECT_THAT(guide.row("huge_pages").reason, HasSubstr("358 pages of 1 GB"));
  guide.shared_bytes = 360 * kGB;
  EXPECT_EQ(guide.value("huge_pages"), "on");
  guide.shared_bytes = 360 * kGB + kMB;
  EXPECT_EQ(guide.value("huge_pages"), "try");
  EXPECT_THAT(guide.row("huge_pages").reason, HasSubstr("\"vm.nr_hugepages = 363\""));
  guide.set("huge_pages", "TRUE");
  EXPECT_EQ(guide.value("huge_pages"), "on");
  EXPECT_EQ(guide.row("huge_pages").risk, Risk::kHigh);

  ProfileCase by_hand("bare_metal");
  by_hand.host.huge_pages.back().at_boot = 0;
  EXPECT_EQ(by_hand.value("huge_pages"), "try");
  EXPECT_THAT(by_hand.row("huge_pages").reason, HasSubstr("\"vm.nr_hugepages = 360\""));

  ProfileCase unsure("bare_metal");
  unsure.request.memory_bytes = 64 * kGB;
  unsure.shared_bytes.reset();
  EXPECT_EQ(unsure.value("huge_pages"), "try");
  EXPECT_THAT(unsure.row("huge_pages").reason, HasSubstr("needs about"));
}

TEST(ProfileHugePages, LeaveAnotherInstanceItsShare) {
  ProfileCase second("bare_metal");
  second.host.huge_pages.back().held_by_server = 0;
  second.shared_bytes = 100 * kGB;
  EXPECT_EQ(second.value("huge_pages"), "try");
  EXPECT_THAT(second.row("huge_pages").reason, HasSubstr("\"vm.nr_hugepages = 460\""));
}

TEST(ProfileHugePages, ComeFromAPoolOfAnotherSize) {
  ProfileCase guide("bare_metal");
  guide.host.default_huge_page_bytes = 2 * kMB;
  EXPECT_EQ(guide.value("huge_pages"), "on");
  EXPECT_EQ(guide.value("huge_page_size"), "1GB");
}

TEST(ProfileHugePages, AreOffWhereTryWouldCrash) {
  ProfileCase pod("container_v2");
  pod.shared_bytes = 2200 * kMB;
  EXPECT_EQ(pod.value("huge_pages"), "off");
  EXPECT_THAT(pod.row("huge_pages").reason, HasSubstr("SIGBUS"));
  pod.host.huge_pages.at(0).free = 0;
  EXPECT_EQ(pod.value("huge_pages"), "try");
}

TEST(ProfileHugePages, StayWithinAMemoryLimitThatCountsThem) {
  ProfileCase large("bare_metal");
  large.host.memory.limit_with_huge_pages_bytes = 1024 * kGB;
  EXPECT_EQ(large.value("huge_pages"), "on");
  large.host.memory.limit_with_huge_pages_bytes = 300 * kGB;
  EXPECT_EQ(large.value("huge_pages"), "try");
  EXPECT_EQ(large.row("huge_pages").risk, Risk::kHigh);
  EXPECT_THAT(large.row("huge_pages").reason, HasSubstr("memory limit of 300 GB"));

  // The cache fits, but not once it is rounded up to a page of 1 GB.
  ProfileCase small("bare_metal");
  small.host.huge_pages.erase(small.host.huge_pages.begin());
  small.request.cpus = 2;
  small.host.memory.cgroup_limit_bytes = small.host.memory.limit_with_huge_pages_bytes = kGB;
  small.shared_bytes = 200 * kMB;
  EXPECT_EQ(small.value("huge_pages"), "off");
}

TEST(Profile, ClaimsNoGainThatTheBenchmarkDidNotFind) {
  ProfileCase each("bare_metal");
  each.set("wal_compression", "off");
  EXPECT_THAT(each.row("wal_compression").reason, HasSubstr("no more throughput"));
}

TEST(Profile, UsesIoUringOnlyWhereTheServerWouldStartWithIt) {
  const auto without = [](const auto& change) {
    ProfileCase each("bare_metal");
    EXPECT_EQ(each.value("io_method"), "io_uring");
    change(each);
    EXPECT_EQ(each.value("io_method"), "worker");
    return each.row("io_method").reason;
  };
  EXPECT_THAT(without([](auto& c) { c.host.io_uring = {false, "no"}; }), HasSubstr("but no."));
  EXPECT_THAT(without([](auto& c) { c.host.io_uring = {{}, "unsure"}; }), HasSubstr("unsure"));
  EXPECT_THAT(without([](auto& c) { c.host.open_files->soft = 1024; }), HasSubstr("of 2130"));
  EXPECT_THAT(without([](auto& c) { c.host.locked_bytes->soft = 8 * kMB; }), HasSubstr("MEMLOCK"));
  EXPECT_THAT(without([](auto& c) { c.server.settings["io_method"].choices.pop_back(); }),
              HasSubstr("built without"));
}

TEST(ProfileOnZfs, OnlyAdvisesDurableToTurnFullPageWritesOffAndOnlyWhereThatIsSafe) {
  const auto is_safe = [](const auto& change) {
    ProfileCase each("zfs");
    change(each);
    const bool safe = each.profile().full_page_writes_off_is_safe;
    EXPECT_EQ(each.value("full_page_writes"), "on");
    EXPECT_EQ(each.value("zfs:full_page_writes"), safe ? "off" : "");
    load::ToDo to_do;
    to_do.add_unwritten_rows(each.profile());
    EXPECT_THAT(to_do.message().detail, testing::Not(HasSubstr("full_page_writes")));
    each.request.goal = Goal::kBulkLoad;
    EXPECT_EQ(each.row("full_page_writes").can_lose_data(), !safe);
    return safe;
  };
  EXPECT_TRUE(is_safe([](auto&) {}));
  EXPECT_FALSE(is_safe([](auto& c) { c.host.tablespaces[1].filesystem = "ext4"; }));
  EXPECT_FALSE(is_safe([](auto& c) { c.host.tablespaces[1].space->block_bytes = 4096; }));
  EXPECT_FALSE(is_safe([](auto& c) { c.host.tablespaces[1].space.reset(); }));
  EXPECT_FALSE(is_safe([](auto& c) { c.set("block_size", "32768"); }));
  EXPECT_FALSE(is_safe([](auto& c) { c.server.standbys = 1; }));
  EXPECT_FALSE(is_safe([](auto& c) { c.server.physical_slots = 1; }));
  EXPECT_FALSE(is_safe([](auto& c) { c.server.archiving = true; }));
  EXPECT_FALSE(is_safe([](auto& c) {
    c.host = host::Tree("bare_metal").host();
    c.request.filesystem = Filesystem::kZfs;
  }));
}

TEST(ProfileOnZfs, GivesAdviceThatIsNeverWritten) {
  ProfileCase zfs("zfs");
  EXPECT_EQ(zfs.value("wal_init_zero"), "off");
  EXPECT_EQ(zfs.value("wal_recycle"), "off");
  EXPECT_EQ(zfs.row("zfs:recordsize").current_value, "128k");
  EXPECT_THAT(zfs.row("zfs:recordsize").reason, HasSubstr("zfs set recordsize=32k 'tank/pg data'"));
  EXPECT_EQ(zfs.value("zfs:logbias"), "latency");
  EXPECT_EQ(zfs.row("kernel:swappiness").current_value, "60");
  for (const Change& change : zfs.profile().changes()) {
    EXPECT_TRUE(zfs.server.settings.contains(change.name)) << change.name;
  }
  EXPECT_EQ(ProfileCase("bare_metal").value("zfs:recordsize"), "");
}

TEST(ProfileThrottle, IsLiftedOnlyWhereNothingElseNeedsTheWal) {
  const auto throttle = [](const auto& change) {
    ProfileCase each("bare_metal");
    change(each);
    return each.value("autovacuum_vacuum_cost_delay") + " " +
           each.value("autovacuum_vacuum_cost_limit");
  };
  EXPECT_EQ(throttle([](auto&) {}), "0 10000");
  EXPECT_EQ(throttle([](auto& c) { c.server.standbys = 1; }), "2ms -1");
  EXPECT_EQ(throttle([](auto& c) { c.server.physical_slots = 1; }), "2ms -1");
  EXPECT_EQ(throttle([](auto& c) { c.server.logical_slots = 1; }), "2ms -1");
  EXPECT_EQ(throttle([](auto& c) { c.server.archiving = true; }), "2ms -1");
  EXPECT_EQ(throttle([](auto& c) { c.set("synchronous_standby_names", "away"); }), "2ms -1");
}

TEST(ProfileThrottle, OnACrampedDiskIsLiftedOnlyWithThePreload) {
  ProfileCase each("bare_metal");
  each.request.disk_bytes = 256 * kMB;
  EXPECT_EQ(each.value("autovacuum_vacuum_cost_delay"), "2ms");
  each.set("shared_preload_libraries", "senzing_tune");
  EXPECT_EQ(each.value("autovacuum_vacuum_cost_delay"), "0");
}

TEST(ProfileThrottle, GoesBackToWhatTheServerHadBeforeItWasLifted) {
  ProfileCase each("bare_metal");
  each.server.archiving = true;
  each.set("autovacuum_vacuum_cost_delay", "10ms");
  EXPECT_EQ(each.value("autovacuum_vacuum_cost_delay"), "10ms");
  each.set("autovacuum_vacuum_cost_delay", "0");
  EXPECT_EQ(each.value("autovacuum_vacuum_cost_delay"), "2ms");
  each.server.settings["autovacuum_vacuum_cost_delay"].earlier = "5ms";
  EXPECT_EQ(each.value("autovacuum_vacuum_cost_delay"), "5ms");
}

TEST(Profile, FollowsTheStorage) {
  EXPECT_EQ(ProfileCase("container_v1").value("random_page_cost"), "4");
  EXPECT_EQ(ProfileCase("container_v1").value("wal_recycle"), "off");
  EXPECT_THAT(ProfileCase("container_v2").row("random_page_cost").reason,
              HasSubstr("could not be detected"));
}

TEST(Profile, MergesThePreloadLibraries) {
  ProfileCase each("zfs");
  each.server.configured_libraries = {"citus", "$libdir/senzing_tune.so", R"(/a, "b"/c)", ""};
  each.server.running_libraries = {"gone", "loaded", "citus"};
  each.server.installed_libraries = {"loaded", "senzing_tune"};
  const Recommendation row = each.row("shared_preload_libraries");
  EXPECT_EQ(row.value, R"(citus, $libdir/senzing_tune.so, "/a, ""b""/c", loaded)");
  EXPECT_THAT(row.reason, HasSubstr("\"pg_stat_statements\" is left out"));
}

TEST(Profile, PassesOverNumbersInTheFilesThatNoSettingCanHave) {
  const ProfileCase stock("bare_metal");
  for (const char* name : {"max_connections", "max_worker_processes", "work_mem"}) {
    for (const char* number : {"1e18", "-1e18"}) {
      ProfileCase each = stock;
      each.server.settings[name].configured = number;
      EXPECT_EQ(each.profile().changes(), stock.profile().changes()) << name << " = " << number;
    }
  }
}

TEST(Profile, AsksForWhatItCannotDetectAndRefusesWhatCannotWork) {
  ProfileCase each("zfs");
  each.host = {};
  EXPECT_THROW((void)each.profile(), Error);
  each.request = {.memory_bytes = kGB, .cpus = 1};
  EXPECT_EQ(each.value("shared_buffers"), "256MB");
  each.request.connections = 1000;
  EXPECT_THROW((void)each.profile(), Error);
  each.request.connections = 50;
  EXPECT_EQ(each.value("max_connections"), "70");
  each.server.in_recovery = true;
  EXPECT_THROW((void)each.profile(), Error);

  each.request.connections.reset();
  each.server.settings["max_connections"].configured = "1000";
  EXPECT_EQ(each.value("max_connections"), "1000");
  EXPECT_EQ(each.row("max_connections").risk, Risk::kHigh);
}

}  // namespace
}  // namespace senzing_tune::core::settings
