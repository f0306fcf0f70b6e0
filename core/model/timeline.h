// Puts points in order: tracks the sampling interval, and tells new points from late and repeated
// ones.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/archive.h"
#include "core/base/tick.h"
#include "core/model/point.h"

namespace engram {

inline constexpr Micros kMaxInterval = 3660 * kDay;

class Timeline {
 public:
  // An `interval` of zero is tracked.
  explicit Timeline(Micros interval) : fixed_(interval != 0), interval_(interval) {}

  // Judges a point by its time and a digest of its values. If it is `kOk`, moves on to it and fills
  // in `tick`, which comes with its `starts_sequence`, `learn` and `zone`.
  PointStatus Advance(std::optional<Micros> time, uint64_t digest, Tick* tick);

  std::optional<Micros> latest() const { return timed_ ? std::optional(latest_) : std::nullopt; }
  Micros interval() const { return interval_; }

  void Persist(Archive& archive);

 private:
  // A stretch that the stream skipped, either in an outage or because its clock went wrong.
  struct Jump {
    Micros from = 0;
    Micros to = 0;
    int64_t points_before = 0;

    void Persist(Archive& archive);
  };

  bool Resume(Micros time);
  bool OutnumbersTheStart(Micros time);
  void TrackInterval(Micros gap);
  void MoveTo(Micros time);
  void Settle(bool early, Tick& tick);

  bool fixed_;
  Micros interval_;
  std::vector<Micros> gaps_;  // Between the latest points, oldest first.
  bool timed_ = false;
  Micros earliest_ = 0;
  Micros latest_ = 0;
  uint64_t digest_ = 0;
  int64_t slot_ = 0;
  int64_t points_ = 0;
  std::vector<Jump> jumps_;  // The latest few, oldest first.
  Jump abandoned_;           // The times of a wrong clock that the stream has come back from.
  Micros early_time_ = 0;    // The end of a rising run of points before `earliest_`.
  int64_t early_points_ = 0;
  Micros clock_offset_ = 0;  // Of the wall clock from the latest time.
  int unsettled_ = 0;
};

}  // namespace engram
