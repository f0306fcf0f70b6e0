// Turns the fields' surprises into one anomaly score, and incidents into one alert each.
#pragma once

#include <cstdint>
#include <optional>

#include "core/anomaly/alert.h"
#include "core/base/archive.h"

namespace engram {

struct DetectorConfig {
  int warm_up = 100;
  int alerts_kept = 64;

  template <class F>
  void ForEachParameter(F f) {
    f("warm_up", warm_up, 0, 1'000'000);
    f("alerts_kept", alerts_kept, 1, 1024);
  }
};

}  // namespace engram
