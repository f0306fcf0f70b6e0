// Weighted least squares that forgets. It sums the normal equations sample by sample and solves
// them now and then, which, unlike the recursive form, stays stable on inputs that never vary.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/archive.h"
#include "core/forecast/regression_kernels.h"
#include "core/memory/aligned_vector.h"

namespace engram {

class Regression {
 public:
  // Has fewer than kMostRows inputs, and remembers about `span` samples.
  Regression(size_t inputs, double span)
      : span_(span), sums_(RowStart(inputs + 1)), weights_(inputs) {}

  static size_t Bytes(size_t inputs) {
    return sizeof(float) * RowStart(inputs + 1) + sizeof(double) * inputs;
  }

  // Both ignore any inputs past the constructor's number.
  double Predict(std::span<const float> inputs) const;
  void Learn(std::span<const float> inputs, double target, double weight);

  void Persist(Archive& archive);

 private:
  void Solve();

  double span_;
  AlignedVector<float> sums_;  // Of products of the inputs and, last, the target.
  std::vector<double> weights_;
  double samples_ = 0;
  int unsolved_ = 0;
};

}  // namespace engram
