// The clues from which a number is forecast: what the field did lately, what it usually does, and
// what followed the precedents that the episode memory recalls.
#pragma once

#include <array>
#include <span>

#include "core/base/math.h"
#include "core/base/tick.h"
#include "core/encoding/scale.h"
#include "core/forecast/trace.h"
#include "core/memory/episode_memory.h"

namespace engram {

inline constexpr int kViews = 3;  // Of the episode memory, for a number.

// Each is in units of the field's spread, and zero when there is nothing to go by.
struct Clues {
  static constexpr int kOwn = 33;
  static constexpr int kPerView = 4;
  static constexpr int kMostFromOthers = 8;
  static constexpr int kMost = kOwn + kViews * kPerView + kMostFromOthers;
  static constexpr int kDoubts = 2 + kViews + 1;

  static int Count(bool episodes, int others) {
    return kOwn + (episodes ? kViews * kPerView : 0) + others;
  }

  Micros clock;  // At the forecast's time.
  // To the change between the latest value and the one forecast.
  std::array<float, kMost> changes;
  // To the size of the forecast's error.
  std::array<float, kDoubts> doubts;
};

// `episodes` may be null. `others` are the latest surprises of other fields.
Clues GatherClues(const Trace& trace, const Scale& scale, const EpisodeMemory* episodes,
                  std::span<const float> others, const Tick& tick, int horizon);

// A number of spreads, held to a size that a float and a regression can bear. Adding and taking
// away 2^22 rounds it to a multiple of 2^-31, so that no product of two is subnormal, which is
// slow.
inline float Bearable(double spreads) {
  return static_cast<float>((Bound(spreads, -kAbsurdSpreads, kAbsurdSpreads) + 0x1p22) - 0x1p22);
}

inline float InSpreads(double x, double spread) { return Bearable(x / spread); }

}  // namespace engram
