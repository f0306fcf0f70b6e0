// Percentiles of any number of latencies, in constant memory and to within half a percent.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace engram::output {

class Latencies {
 public:
  using Microseconds = std::chrono::duration<double, std::micro>;

  void Add(Microseconds latency) {
    const double bucket = std::log(std::max(latency.count(), 1.0)) * kBucketsPerE;
    ++counts_[std::min(static_cast<size_t>(bucket), counts_.size() - 1)];
    ++total_;
    longest_ = std::max(longest_, latency);
  }

  void Merge(const Latencies& other) {
    for (size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
    total_ += other.total_;
    longest_ = std::max(longest_, other.longest_);
  }

  // The latency that `share` of all were at or under. It errs upwards.
  Microseconds Percentile(double share) const {
    const double rank = share * static_cast<double>(total_);
    int64_t seen = 0;
    for (size_t i = 0; i + 1 < counts_.size(); ++i) {
      seen += counts_[i];
      if (static_cast<double>(seen) < rank) continue;
      return std::min(longest_, Microseconds(std::exp(static_cast<double>(i + 1) / kBucketsPerE)));
    }
    return longest_;
  }

  int64_t count() const { return total_; }

 private:
  static constexpr int kBucketsPerE = 200;

  std::array<int64_t, size_t{22}* kBucketsPerE> counts_ = {};  // From 1 µs to about an hour.
  int64_t total_ = 0;
  Microseconds longest_{0};
};

}  // namespace engram::output
