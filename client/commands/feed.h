// A simulated sensor: taxi passengers or road traffic, with daily and weekly cycles and incidents.
#pragma once

#include <cstdint>
#include <string_view>

#include "client/commands/options.h"
#include "core/base/time.h"

namespace engram::commands {

struct Reading {
  double value = 0;
  std::string_view incident;  // "surge", "drop", "stuck" or empty.
};

// A reading depends on the seed, the sensor and the time alone, so a restarted feed carries on.
class Feed {
 public:
  Feed(const SimulateOptions& options, int sensor);

  Reading At(Micros time) const;

 private:
  double Usual(Micros time) const;
  double Draw(uint64_t purpose, int64_t index) const;

  Scenario scenario_;
  Micros day_length_;
  uint64_t seed_;
};

}  // namespace engram::commands
