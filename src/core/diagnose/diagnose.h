// From facts to findings, by one table of rules. A rule states only what its facts show.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/advice.h"
#include "core/diagnose/facts.h"
#include "core/words.h"

namespace senzing_tune::core::diagnose {

enum class Severity : std::uint8_t { kInfo, kWarning, kCritical };
inline constexpr std::array<Word<Severity>, 3> kSeverities{{{"info", Severity::kInfo},
                                                            {"warning", Severity::kWarning},
                                                            {"critical", Severity::kCritical}}};

struct Finding {
  Severity severity = Severity::kInfo;
  std::string object{};  // empty for the whole server
  std::string evidence{};
  Advice action{};  // its caveats go in the evidence
  // Findings with the same cause become one. The earliest rule's leads, and lists the others.
  std::string cause{};
  bool is_chosen = false;         // on purpose for the load, so only a note while that runs
  std::string_view check_name{};  // set by diagnose()
};

using Findings = std::vector<Finding>;

struct Rule {
  enum Trait : std::uint8_t {
    kCuredOnPrimary = 1,
    kCuredByWriting = 2,  // which takes an XID
    kCureFillsDisk = 4,
    kCurbsLoad = 8,  // while it warns, more load would not help
    kInvitesLoad = 16
  };

  std::string_view name;
  Findings (*check)(const Facts&);
  unsigned traits = 0;

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
};

std::span<const Rule> rules();

// Worst first, and within a severity in the order of the rules.
Findings diagnose(const Facts& facts, std::span<const Rule> checked = rules());

}  // namespace senzing_tune::core::diagnose
