// A cluster with a fake clock, for the real GuardPolicy and classify() to work on. bench/README.md
// lists its assumptions, and how it is checked against real loads.
#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "core/forecast/relation.h"
#include "core/guard/policy.h"

namespace senzing_tune::core::forecast {

using namespace guard;  // NOLINT: the whole model is in its terms

inline constexpr std::int64_t kMillion = 1'000'000;

struct Table {
  Oid database = 0;
  Relation relation{};
  double bytes = 8192;
  double bytes_per_xid = 0;
  Seconds index_stall{0};  // added to every index pass
  bool is_locked = false;
  // Of the heap that the last vacuum saw, the share that is no longer frozen at the next.
  double reread_share = 1;
  bool has_dead_rows = true;  // otherwise a vacuum bypasses its indexes
  bool cleans_indexes = true;
  double index_bytes_per_byte = 1;
  AutovacuumOptions options{};
  double rows = 0;
  Rows per_xid{};

  Rows since_vacuum{};
  double bytes_at_last_vacuum = 0;
  double bytes_frozen_early = 0;     // by rescues that gave up
  bool has_dead_items_left = false;  // their pages cannot be frozen
};

struct Machine {
  double xids_per_second = 20'100;
  double vacuum_speed = 100e6;   // bytes of heap a second, for each vacuum
  double autovacuum_budget = 0;  // bytes a second, shared by the workers; 0 is no throttle
  double disk_speed = std::numeric_limits<double>::infinity();  // for all vacuums together
  double read_ahead_gain = 1;
  double dead_rows_per_pass = std::numeric_limits<double>::infinity();
  // What the headroom lets the lanes and the assisted vacuums do together.
  double paced_speed = headroom::kAnyPace;
};

enum class Actor { kAutovacuum, kLane, kCleanup, kPerson };

struct Vacuum {
  Actor actor;
  int pid;
  std::size_t table;
  std::uint32_t cutoff;
  Instant started;
  double heap_bytes;
  double scan_bytes;  // the part of the heap that it must read
  double index_bytes;
  double done_bytes = 0;
  bool is_throttled = false;
  bool skipped_indexes = false;
  Outlook assist{};
  double pace = headroom::kAnyPace;  // of a lane

  [[nodiscard]] bool sleeps() const { return is_throttled && !assist.lifts_throttle; }
};

// One attempt of a lane on a relation.
struct Attempt {
  Instant at;
  Lane lane;
  std::size_t table;
  bool gained;
};

class World {
 public:
  World(std::uint32_t first_xid, std::uint32_t seed);

  // The table starts frozen. Its database is created with its first table.
  std::size_t add(Table table);
  // The guard makes a check once a naptime has passed, and hands out tasks whenever a lane ends.
  void step(Seconds time);
  void step() { step(cluster.settings.naptime); }
  void delay_first_check() { next_check_ = cluster.now + cluster.settings.naptime; }
  // `share_done` is for a vacuum that was under way when the model began.
  void start_manual_vacuum(std::size_t table, double share_done = 0);
  void set_age(std::size_t table, std::int64_t age);

  [[nodiscard]] std::int64_t age() const { return cluster.oldest_ages().xid; }
  [[nodiscard]] std::int64_t age_of(const Table& table) const {
    return cluster.ages_of(table.relation.frozen).xid;
  }

  Machine machine;
  Cluster cluster;
  // It is taken to hold for a whole step, and each byte that is vacuumed to be a byte of WAL.
  headroom::Headroom headroom;
  std::vector<Table> tables;

  std::int64_t xids_used = 0;
  std::int64_t peak_age = 0;
  std::int64_t checks = 0;
  std::int64_t visits = 0;
  double bytes_vacuumed = 0;
  double wal_of_lanes = 0;
  double wal_of_others = 0;
  std::int64_t index_passes_skipped = 0;  // by the failsafe or a rescue
  std::int64_t cleanups = 0;
  std::vector<LogEntry> assists;
  std::vector<Attempt> attempts;
  std::vector<Actor> cancelled;
  std::vector<Message> warnings;

 private:
  struct Worker {
    int pid;
    Oid database;
    std::deque<std::size_t> list;
  };

  struct RescueLane {
    int pid;
    LaneTask task;
    bool is_extra;
  };

  void use_xids(Seconds time);
  void advance_vacuums(Seconds time);
  void finish(const Vacuum& vacuum);
  void run_autovacuum(Seconds time);
  bool continue_list(Worker& worker, Seconds time);
  void observe();
  void visit(const LaneTask& task);
  void rescue(const LaneTask& task, bool is_extra);
  void hand_out_tasks();
  void clean_up();
  void end_cleanup(Outcome outcome);
  void assist();
  void pace_lanes();
  void check_failsafe(Vacuum& vacuum, double step) const;
  [[nodiscard]] double own_speed(const Vacuum& vacuum) const;
  [[nodiscard]] int extra_lanes() const;

  void start_vacuum(Actor actor, int pid, std::size_t table);
  void update_database_age(Oid database);
  [[nodiscard]] const Vacuum* vacuum_on(std::size_t table) const;
  [[nodiscard]] bool is_forced(const Table& table) const;
  [[nodiscard]] bool is_due(const Table& table) const;
  [[nodiscard]] std::uint32_t horizon_of(const Table& table) const;
  [[nodiscard]] double awake_share(const Vacuum& vacuum) const;

  GuardPolicy policy_;
  std::vector<Vacuum> vacuums_;
  std::vector<Worker> workers_;
  std::vector<RescueLane> lanes_;
  std::optional<std::pair<LaneTask, CleanupResult>> cleanup_;
  Instant next_check_{};
  Instant next_worker_{};
  std::size_t workers_started_ = 0;
  int last_pid_ = 0;
  std::uint32_t random_;
};

}  // namespace senzing_tune::core::forecast
