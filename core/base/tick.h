// Where a point falls on its model's timeline.
#pragma once

#include <cstdint>
#include <optional>

#include "absl/time/time.h"
#include "core/base/time.h"

namespace engram {

struct Tick {
  int64_t slot = 0;  // Sampling intervals since the first point.
  int steps = 1;     // Intervals since the previous point: more than 1 after a gap.
  std::optional<Micros> time;
  Micros interval = 0;  // Zero while unknown.
  Micros clock = 0;     // ClockAfter(0).
  // False for a while after a gap or a clock change, when forecasts lack their context.
  bool settled = true;
  bool retimed = false;  // The sampling interval has just changed several-fold.
  bool starts_sequence = false;
  bool learn = true;
  const absl::TimeZone* zone = nullptr;

  // The time `horizon` intervals from now, if the stream has times and that one can be spelled.
  std::optional<Micros> TimeAfter(int horizon) const {
    if (!time || interval == 0) return std::nullopt;
    const Micros later = *time + horizon * interval;
    return IsValidTime(later) ? std::optional(later) : std::nullopt;
  }

  // What a wall clock in the model's zone shows then, counted from a Monday long ago. Zero in a
  // stream without times.
  Micros ClockAfter(int horizon) const {
    if (!time) return 0;
    const Micros later = *time + horizon * interval;
    return later + zone->At(absl::FromUnixMicros(later)).offset * kSecond - kEarliestTime + kWeek;
  }
};

}  // namespace engram
