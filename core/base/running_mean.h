// A mean that weighs its first values equally and then forgets at a steady rate.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/archive.h"

namespace engram {

class RunningMean {
 public:
  // `span` is about how many values it remembers.
  explicit RunningMean(double span) : span_(span) {}

  void Add(double value) {
    count_ = std::min(count_ + 1, span_);
    mean_ += (value - mean_) / count_;
    if (std::abs(mean_) < 1e-200) mean_ = 0;  // Subnormal numbers are slow.
  }

  // Adds a value, taken as no further than `reach` from the mean unless it is the first.
  void AddWithin(double value, double reach) {
    Add(empty() ? value : std::max(mean_ - reach, std::min(value, mean_ + reach)));
  }

  void Set(double mean) { mean_ = mean; }
  void Clear() { count_ = mean_ = 0; }
  double mean() const { return mean_; }
  double count() const { return count_; }  // Up to the span.
  bool empty() const { return count_ == 0; }

  void Persist(Archive& archive) {
    archive(mean_, count_);
    archive.Require(count_ >= 0);
  }

 private:
  double span_;
  double mean_ = 0;
  double count_ = 0;
};

}  // namespace engram
