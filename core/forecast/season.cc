#include "core/forecast/season.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr Micros kLongestPeriod = 366 * kDay;
constexpr int kQuickCycles = 3;
constexpr int kDeviationCycles = 8;
constexpr int kSteadyCycles = 12;

}  // namespace

void Season::Fit(Micros period, Micros interval) {
  size_t count = 0;
  if (period > 0) {
    const Micros intervals = (period + interval / 2) / interval;
    const Micros per_bin = (intervals + most_bins_ - 1) / most_bins_;
    count = static_cast<size_t>(intervals / per_bin);
  }
  if (period == period_ && count == bins_.size()) return;
  std::vector<Bin> bins(count);
  if (period == period_) {
    for (size_t i = 0; i < count; ++i) bins[i] = bins_[i * bins_.size() / count];
  }
  bins_ = std::move(bins);
  period_ = period;
  open_index_ = 0;
  open_sum_ = open_count_ = 0;
}

void Season::Learn(Micros clock, double value, const Scale& scale) {
  if (bins_.empty()) return;
  const int index = Index(clock);
  if (index != open_index_ && open_count_ > 0) CloseBin(scale);
  open_index_ = index;
  open_sum_ += value;
  ++open_count_;
}

void Season::Shift(double amount) {
  for (Bin& bin : bins_) {
    for (double* value : {&bin.last, &bin.quick, &bin.steady}) {
      *value = Bound(*value + amount, -kLargestValue, kLargestValue);
    }
  }
  open_sum_ = open_count_ = 0;
}

void Season::CloseBin(const Scale& scale) {
  Bin& bin = bins_[open_index_];
  const double value = open_sum_ / open_count_;
  open_sum_ = open_count_ = 0;
  bin.last = value;
  if (bin.cycles == 0) {
    bin.quick = bin.steady = value;
    bin.cycles = 1;
    return;
  }
  bin = bin.Tamed(scale);
  const double distance = std::abs(value - bin.quick);
  // One odd cycle moves the means only a little way.
  const double reach = bin.cycles < 3 ? std::min(distance, 2 * scale.spread())
                                      : 2 * bin.deviation + scale.spread() / 50;
  bin.deviation +=
      (std::min(distance, 2 * reach) - bin.deviation) / std::min<int>(bin.cycles, kDeviationCycles);
  bin.cycles = std::min(bin.cycles + 1, kSteadyCycles);
  bin.quick += Bound(value - bin.quick, -reach, reach) / std::min<int>(bin.cycles, kQuickCycles);
  bin.steady += Bound(value - bin.steady, -reach, reach) / bin.cycles;
}

void Season::Persist(Archive& archive) {
  archive(period_, open_index_, open_sum_, open_count_);
  archive.Growing(bins_, most_bins_);
  archive.Require(bins_.empty() ? period_ == 0
                                : period_ > 0 && period_ <= kLongestPeriod && open_index_ >= 0 &&
                                      open_index_ < std::ssize(bins_));
}

}  // namespace engram
