// The highest age of the rest of a load, from the guard's own policy at work on the model.
#pragma once

#include <string>

#include "core/forecast/forecast.h"

namespace senzing_tune::core::forecast {

struct Rest {
  Seconds duration{};
  double xids_per_second = 0;
  double growth = 0;  // as a share of the present size
  double records = 0;
};

struct Peak {
  std::int64_t age = 0;
  Seconds time_to_stop = kForever;
};

// With the horizon free, and every relation sound.
Peak find_peak(const Facts& facts, const Rest& rest);

// The one change that lowers that peak most, in a sentence.
std::string best_change(const Facts& facts, const Rest& rest, std::int64_t peak);

}  // namespace senzing_tune::core::forecast
