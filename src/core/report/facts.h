// What the report shows. All text is UTF-8, and none of it is trusted.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/advice.h"
#include "core/age.h"
#include "core/forecast/forecast.h"
#include "core/members.h"
#include "core/time.h"

namespace senzing_tune::core::report {

struct Finding {
  std::string severity;
  std::string check_name;
  std::string object;
  std::string finding;
  Wording action;
};

// Covers the `span` that ends `at`.
struct Sample {
  Timestamp at{};
  Seconds span{};
  Ages ages{};
  double workers_busy = 0;
  double workers_max = 0;
  double relations_frozen = 0;
  // Average backends on the CPU, I/O, locks, lightweight locks, the client, and anything else.
  std::array<std::optional<double>, 6> backends{};
  double records = 0;
  std::optional<std::int64_t> size_bytes{};
  double vacuums = 0;
  double vacuums_assisted = 0;
  bool is_after_restart = false;
};

// An entry of the guard's log.
struct Action {
  Timestamp at{};
  std::string outcome;
};

struct Guard {
  bool is_running = false;
  std::string mode{};
  std::optional<double> xids_per_second{};
  std::optional<Seconds> time_to_stop{};
  std::optional<int> workers_busy{};
  int workers_max = 0;
};

// kDuration takes seconds, and kTime seconds since 1970.
enum class Format { kText, kName, kSql, kCount, kDecimal, kPercent, kBytes, kDuration, kTime };

struct Column {
  std::string heading;
  Format format = Format::kText;
};

struct Table {
  std::string title{};
  std::string if_empty{};  // without it, an empty table is left out
  std::vector<Column> columns{};
  std::vector<std::vector<std::optional<std::string>>> rows{};
  bool has_more_rows = false;
};

struct Facts {
  Timestamp now{};
  std::string cluster_name{};
  std::string database{};
  std::string server_version{};
  bool is_standby = false;
  Ages ages{};
  std::optional<Guard> guard{};     // empty unless it is started
  std::vector<Finding> findings{};  // worst first
  std::vector<Sample> history{};    // oldest first
  std::vector<Action> actions{};
  std::vector<Table> tables{};
  std::optional<MemberSpace> members{};
  std::string host{};
  std::string port{};
  forecast::Forecast forecast{};
};

}  // namespace senzing_tune::core::report
