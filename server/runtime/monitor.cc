#include "server/runtime/monitor.h"

#include <algorithm>

namespace engram {

void RecentPeak::Add(Micros now, double score) {
  const int64_t elapsed = std::clamp<int64_t>(now / kMinute - minute_, 0, std::ssize(peaks_));
  std::copy_backward(peaks_.begin(), peaks_.end() - elapsed, peaks_.end());
  std::fill_n(peaks_.begin(), elapsed, 0.0);
  minute_ = now / kMinute;
  peaks_[0] = std::max(peaks_[0], score);
}

double RecentPeak::At(Micros now) const {
  RecentPeak aged = *this;
  aged.Add(now, 0);
  return std::ranges::max(aged.peaks_);
}

double ModelSummary::PeakScore(Micros now) const { return std::max(anomaly_score, peak.At(now)); }

}  // namespace engram
