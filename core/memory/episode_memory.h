// The streaming form of TPL_LA. That rule learns each step of a sequence once, at a location of its
// own, so its memory is a chain; here the chain is a ring of steps. Recall searches every location:
//
//   mismatch[now][j] = fade * mismatch[now - 1][j - 1] + (bits of the input that step j lacks)
//
// An input is a run of bits for each channel, so a step stores only where its runs start, and the
// bits that two runs do not share are the distance between the starts, up to the run's width.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/base/tick.h"
#include "core/memory/aligned_vector.h"
#include "core/memory/episode_kernels.h"

namespace engram {

inline constexpr int kMostMatches = 16;

struct EpisodeConfig {
  int steps = 8192;     // Remembered. More recall rarer situations, and each costs time.
  int precedents = 10;  // Recalled by each view. More smooth out noise, and are less alike.

  template <class F>
  void ForEachParameter(F f) {
    f("steps", steps, 32, kMostEpisodeSteps);
    f("precedents", precedents, 1, kMostMatches);
  }
};

// One way of comparing the present with the past.
struct View {
  struct Term {
    int channel = 0;
    int width = 1;      // Of the channel's run of bits.
    double weight = 1;  // The weights of a view sum to 1.
  };

  std::vector<Term> terms;
  int fade_bits = 2;       // The context is about 2^fade_bits steps long.
  double day_weight = 0;   // Added to the mismatch of a step at another time of day.
  double week_weight = 0;  // Added to that of a step on another day of the week.
  // While not learning, a step that continues no precedent drops its context, as a bursting column
  // does, so that one wrong step is one surprise.
  bool bursts = false;
};

// A remembered step that the present resembles.
struct Episode {
  int location = 0;
  double mismatch = 0;  // From 0, for the same context, to about 1.

  // How much it counts beside the best match, which counts 1.
  double Weight(const Episode& best) const {
    const double ratio = (best.mismatch + 0.002) / (mismatch + 0.002);
    return (ratio * ratio) * (ratio * ratio);
  }

  void Persist(Archive& archive) {
    archive(location, mismatch);
    archive.Require(mismatch >= 0 && mismatch <= 1);
  }
};

class EpisodeMemory {
 public:
  static constexpr int kLargestCode = 16000;  // Either side of zero.

  EpisodeMemory(const EpisodeConfig& config, int channels, std::vector<View> views);

  // Finds the precedents of `codes`, one for each channel. If the tick learns, also remembers this
  // step with its `value`, in place of the oldest.
  void Step(std::span<const int16_t> codes, double value, const Tick& tick);

  // Best first.
  std::span<const Episode> matches(int view) const { return recalls_[view].matches; }
  // The best match's mismatch, leaving the clock aside.
  double least_mismatch(int view) const { return double{1} * recalls_[view].least / kFullMismatch; }
  // Whether the latest input is what followed one of the best precedents of the step before.
  bool continued(int view) const { return recalls_[view].continued; }

  double value(int location) const { return values_[location]; }
  std::optional<Micros> time(int location) const;
  // Where the stream was `horizon` intervals after `location`, if that is remembered.
  std::optional<int> Following(int location, int horizon) const {
    const int later = location + horizon;
    if (horizon <= Age(location) && later < size_ &&
        slots_[later] - slots_[location] == static_cast<uint32_t>(horizon)) {
      return later;
    }
    return FollowingAcrossGaps(location, horizon);
  }

  // Moves a channel's remembered codes to `code * gain + shift`, when its encoding changes.
  void Recode(int channel, double gain, double shift);
  // Makes a category's code match nothing, before it is given to another.
  void Forget(int channel, int16_t code);

  static size_t FullBytes(const EpisodeConfig& config, size_t channels, size_t views);
  void Persist(Archive& archive);

 private:
  using Row = AlignedVector<int16_t>;

  struct Recall {
    Row mismatches;  // For each location, after a block of padding.
    std::vector<Episode> matches;
    int16_t least = 0;
    bool continued = false;
  };

  void Search(const View& view, std::span<const int16_t> codes, const Tick& tick, Recall& recall);
  void StartSequence(Recall& recall) const;
  void Remember(std::span<const int16_t> codes, double value, const Tick& tick);
  std::optional<int> FollowingAcrossGaps(int location, int horizon) const;
  void Resize(int steps);
  int Age(int location) const { return next_ - 1 - location + (location < next_ ? 0 : size_); }

  int capacity_;
  int most_matches_;
  std::vector<View> views_;
  int size_ = 0;
  int next_ = 0;  // The location of the next step.
  uint32_t last_slot_ = 0;
  bool broken_ = true;      // The next step to be remembered does not follow the last one.
  std::vector<Row> codes_;  // For each channel and location.
  Row day_phases_;
  Row week_phases_;
  std::vector<double> values_;
  std::vector<uint32_t> slots_;  // They wrap around, and leap at the start of a sequence.
  std::vector<Micros> times_;
  std::vector<Recall> recalls_;
  std::vector<EpisodeQuery::Term> terms_;  // Scratch.
};

}  // namespace engram
