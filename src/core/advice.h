// Advice is words, plain SQL, or a named operation with arguments. It becomes a sentence only at
// the very end, in the terms of SQL or of the command, and for the role that reads it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace senzing_tune::core {

// A process speaks in one of these for its whole life. The command says so before its first thread.
enum class FrontEnd : std::uint8_t { kSql, kCommand };
void set_front_end(FrontEnd front_end);
bool is_command();

enum class Operation : std::uint8_t {
  kApply,
  kApplyIndexes,
  kApplyOptions,
  kSwap,
  kRebuild,
  kPrepareLoad,
  kFinishLoad,
  kStartGuard,
  kFreezeNow,
  kClearCrashes,
  kDiagnose,
  kForecast,
  kSettings
};

// By its name in SQL. Without a word it is a flag that is on.
struct Argument {
  std::string_view name;
  std::string word{};
};

struct Call {
  Operation operation;
  std::optional<std::string> schema{};
  std::vector<Argument> arguments{};
};

// "senzing_tune.diagnose()", or "`senzing-tune diagnose`".
std::string mention(Operation operation);
// "index_cleanup => 'auto'", or "--index-cleanup=auto". One without a word is only named.
std::string mention(const Argument& argument);
// "senzing_tune.rescue_age", or "--rescue-age".
std::string mention_setting(std::string_view name);
// The command has no views, and shows what they would in its diagnosis.
std::string mention_views(const std::vector<std::string_view>& names);

// Who can run a step. A superuser always can.
struct Runner {
  // Any role with the privileges of one of these. Advice names the first.
  std::vector<std::string> roles{};
  bool takes_members = true;

  static Runner superuser() { return {}; }
  static Runner monitor() { return {{"pg_monitor"}}; }
};

struct Reader {
  bool is_superuser = true;
  std::string name{};
  std::set<std::string> roles{};  // whose privileges it has

  [[nodiscard]] bool may_be(const Runner& runner) const;
};

struct Advice {
  using Step = std::variant<std::string, Call>;  // the text is SQL

  std::string words{};  // whole sentences, which come first
  std::vector<Step> steps{};
  Runner runner{};
  // These lead up to the steps: "to repair it" and "in database "g2"".
  std::string purpose{};
  std::string place{};
};

struct Wording {
  std::string words{};
  std::string sql{};  // it can be pasted

  [[nodiscard]] std::string text() const { return words + sql; }
};

// A reader that may not run the steps is told whom to ask.
Wording render(const Advice& advice, const Reader& reader = {});

}  // namespace senzing_tune::core
