// A row of senzing_tune.prepared_load: the arguments that prepare_load() remembers.
#pragma once

#include <optional>
#include <string>

#include "core/settings/request.h"

namespace senzing_tune::core::load {

struct Prepared {
  std::string schema{};
  settings::Arguments arguments{};
  bool is_finished = false;
};

// What is left out keeps its earlier value, so that a second call resizes nothing.
inline settings::Arguments with_remembered(settings::Arguments given,
                                           const settings::Arguments& server,
                                           const std::optional<Prepared>& earlier) {
  const auto fill = [&](auto member) {
    if (!(given.*member)) given.*member = server.*member;
  };
  using settings::Arguments;
  for (const auto text :
       {&Arguments::memory, &Arguments::storage, &Arguments::filesystem, &Arguments::disk})
    fill(text);
  for (const auto count : {&Arguments::cpus, &Arguments::connections}) fill(count);
  if (!given.records && earlier) given.records = earlier->arguments.records;
  return given;
}

}  // namespace senzing_tune::core::load
