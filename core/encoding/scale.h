// Tracks where a number field's values lie, so that nobody has to give a range, and tames values
// that are absurdly far from there.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/base/archive.h"
#include "core/base/math.h"
#include "core/base/random.h"

namespace engram {

// Magnitudes from here up are never believed, which leaves room to square and sum the rest.
inline constexpr double kLargestValue = 1e100;
inline constexpr double kSmallestSpread = 1e-100;
inline constexpr double kAbsurdSpreads = 1000;  // From the range.

class Scale {
 public:
  // Keeps `samples` values, which span about eight times as many points.
  explicit Scale(int samples) : capacity_(static_cast<size_t>(samples)) {}

  // Takes a finite value and returns it, unless it is absurdly far from the others: then a recent
  // value stands in for it. Such a value is believed when it comes twice running.
  double Observe(double value, bool learn);

  // `x`, or the middle of the range if it is absurd. State passes through this when it is read, and
  // so heals once a wild spell is over.
  double Tame(double x) const { return x >= floor_ && x <= ceiling_ ? x : low_ + spread_ / 2; }

  // The range that holds nearly all values. It moves only in noticeable steps, because every move
  // changes what encodings mean.
  double low() const { return low_; }
  double spread() const { return spread_; }
  double median() const { return median_; }

  // A value's place from 0 to 1, with a margin that keeps values just outside the range apart from
  // those just inside.
  double Position(double value) const {
    return Bound(((value - low_) / spread_ + 0.15) / 1.3, 0, 1);
  }

  bool whole() const { return whole_; }  // Whether all values so far were whole numbers.
  bool nonnegative() const { return nonnegative_; }

  void Persist(Archive& archive);

 private:
  void Sample(double value, bool surprising);
  void Measure();

  size_t capacity_;
  std::vector<double> samples_;
  Random random_{1};
  int until_measure_ = 0;
  std::array<double, 2> previous_ = {};
  double low_ = 0;
  double spread_ = 1;
  double median_ = 0;
  double floor_ = 0;
  double ceiling_ = 0;
  bool flat_ = true;  // All sampled values are equal.
  bool whole_ = true;
  bool nonnegative_ = true;
};

}  // namespace engram
