#include "core/encoding/scale.h"

#include <cmath>

namespace engram {
namespace {

constexpr double kFarSpreads = 8;    // Values that stay this far out move the range at once.
constexpr double kRangeSlack = 0.2;  // The share of the spread that an end must move by.
constexpr int kSampleEvery = 8;
constexpr int kMostPointsBetweenMeasures = 256;

}  // namespace

double Scale::Observe(double value, bool learn) {
  if (std::abs(value) >= kLargestValue) return Tame(previous_[0]);
  if (samples_.empty()) previous_ = {value, value};
  const double believed =
      Bound(value, std::min(previous_[0], previous_[1]), std::max(previous_[0], previous_[1]));
  previous_ = {value, previous_[0]};
  if (learn || samples_.empty()) {
    const bool far = std::abs(believed - low_) > kFarSpreads * spread_;
    Sample(value, far || (flat_ && value != low_));
  }

  floor_ = std::min(low_ - kAbsurdSpreads * spread_, believed);
  ceiling_ = std::max(low_ + kAbsurdSpreads * spread_, believed);
  whole_ = whole_ && value == std::floor(value);
  nonnegative_ = nonnegative_ && value >= 0;
  return value >= floor_ && value <= ceiling_ ? value : believed;
}

void Scale::Sample(double value, bool surprising) {
  if (samples_.size() < capacity_) {
    samples_.push_back(value);
  } else if (surprising || random_.Below(kSampleEvery) == 0) {
    samples_[random_.Below(static_cast<uint32_t>(capacity_))] = value;
  }
  if (--until_measure_ > 0 && !surprising) return;
  until_measure_ = samples_.size() < capacity_ ? static_cast<int>(samples_.size() / 8)
                                               : kMostPointsBetweenMeasures;
  Measure();
}

// The range leaves out the 2% most extreme samples at each end. If the rest are all equal, as in
// a count that is mostly zero, it reaches to the typical exception.
void Scale::Measure() {
  std::ranges::sort(samples_);
  median_ = samples_[(samples_.size() - 1) / 2];
  const size_t trimmed = samples_.size() < 5 ? 0 : 1 + samples_.size() / 50;
  const double low = samples_[trimmed];
  double spread = samples_[samples_.size() - 1 - trimmed] - low;
  if (spread == 0) {
    const auto [first, last] = std::equal_range(samples_.begin(), samples_.end(), low);
    if (last != samples_.end()) {
      spread = last[(samples_.end() - last - 1) / 2] - low;
    } else if (first != samples_.begin()) {
      spread = low - first[-1 - (first - samples_.begin() - 1) / 2];
    }
  }
  flat_ = spread == 0;
  if (flat_) spread = low == 0 ? 1 : std::abs(low);
  spread = std::max(spread, kSmallestSpread);
  const double moved = std::max(std::abs(low - low_), std::abs(low + spread - low_ - spread_));
  if (flat_ || moved > kRangeSlack * std::min(spread, spread_)) {
    low_ = low;
    spread_ = spread;
  }
}

void Scale::Persist(Archive& archive) {
  archive.Growing(samples_, capacity_);
  archive(random_, until_measure_, previous_, low_, spread_, median_, floor_, ceiling_, flat_,
          whole_, nonnegative_);
  archive.Require(until_measure_ >= 0 && spread_ >= kSmallestSpread && floor_ <= ceiling_);
}

}  // namespace engram
