// When a load will end, and whether the disk and the XIDs will last until then.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/cell.h"
#include "core/forecast/relation.h"
#include "core/guard/cluster.h"
#include "core/guard/holders.h"
#include "core/headroom/holdups.h"
#include "core/monitor/rows.h"
#include "core/words.h"

namespace senzing_tune::core::forecast {

struct Facts {
  Timestamp now{};
  std::optional<std::int64_t> target{};  // in records
  std::optional<monitor::LoadProgress> load{};
  bool has_guard = false;
  guard::Cluster cluster{};
  Oid database = 0;
  bool storage_grows = false;  // by itself, as Aurora's does

  std::vector<Observed> relations{};
  std::int64_t records_counted = 0;  // in the time that the relations' counts cover
  // As measured, in bytes of heap a second, frozen ones too.
  std::optional<double> vacuum_speed{};
  double total_vacuum_speed = 0;  // of all that run now
  double autovacuum_budget = 0;   // bytes a second that its throttle allows; 0 for none
  double vacuum_memory = 64 * kMegabyte;
  bool wal_leaves_server = false;

  std::vector<guard::Holder> holders{};       // oldest first
  std::optional<std::int64_t> failing_age{};  // of a relation that the guard cannot freeze
  std::optional<headroom::Holdup> holdup{};
  double paced_speed = headroom::kAnyPace;  // of the vacuums that it slows, together
};

enum class Verdict : std::uint8_t { kUnknown, kFinished, kOk, kAtRisk, kDiskFull, kWraparound };
inline constexpr std::array<Word<Verdict>, 6> kVerdicts{{{"unknown", Verdict::kUnknown},
                                                         {"finished", Verdict::kFinished},
                                                         {"ok", Verdict::kOk},
                                                         {"at_risk", Verdict::kAtRisk},
                                                         {"disk_full", Verdict::kDiskFull},
                                                         {"wraparound", Verdict::kWraparound}}};

struct Forecast {
  Verdict verdict = Verdict::kUnknown;
  std::string advice{};
  std::optional<std::int64_t> target{};
  std::optional<std::int64_t> records_loaded{};
  std::optional<Timestamp> finish_at{};
  std::optional<std::int64_t> bytes_at_finish{};
  std::optional<bool> disk_lasts{};
  std::optional<std::int64_t> peak_xid_age{};

  // What the verdict rests on.
  Seconds time_to_outage = kForever;
  Seconds time_to_stop = kForever;
  std::optional<monitor::Filling> full_volume{};
  std::optional<guard::Holder> holder{};
  bool has_failing_relation = false;

  [[nodiscard]] Columns columns() const {
    return {{"records_loaded", records_loaded},
            {"finish_at", finish_at},
            {"bytes_at_finish", bytes_at_finish},
            {"disk_lasts", disk_lasts},
            {"peak_xid_age", peak_xid_age},
            {"verdict", word_for(verdict, kVerdicts)},
            {"advice", advice}};
  }
};

Forecast forecast(const Facts& facts);

}  // namespace senzing_tune::core::forecast
