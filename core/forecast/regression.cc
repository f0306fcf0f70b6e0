#include "core/forecast/regression.h"

#include <algorithm>
#include <array>

#include "core/base/math.h"

namespace engram {
namespace {

constexpr int kMostUnsolved = 64;
constexpr double kPriorSamples = 3;  // How hard each weight is pulled to zero.

}  // namespace

double Regression::Predict(std::span<const float> inputs) const {
  // Four sums in a fixed order are quicker than one, and the same on every CPU.
  std::array<double, 4> sums = {};
  const size_t whole = weights_.size() / sums.size() * sums.size();
  for (size_t i = 0; i < whole; i += sums.size()) {
    for (size_t j = 0; j < sums.size(); ++j) sums[j] += weights_[i + j] * inputs[i + j];
  }
  for (size_t i = whole; i < weights_.size(); ++i) sums[0] += weights_[i] * inputs[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void Regression::Learn(std::span<const float> inputs, double target, double weight) {
  alignas(64) std::array<float, kMostRows> sample{};
  std::copy_n(inputs.begin(), weights_.size(), sample.begin());
  sample[weights_.size()] = static_cast<float>(target);
  AddOuterProduct(sums_.data(), weights_.size() + 1, sample.data(),
                  static_cast<float>(Bound(weight, 0, 1e12)));
  ++samples_;
  if (++unsolved_ >= std::min<double>(samples_ / 16, kMostUnsolved)) Solve();
}

// The ridge is as if a few more samples had each varied one input alone, by as much as that input
// and the target do, and seen no effect.
void Regression::Solve() {
  const auto diagonal = [&](size_t i) { return Bound(sums_[RowStart(i) + i], 0, 1e38); };
  std::array<double, kMostRows> ridge{};
  for (size_t i = 0; i < weights_.size(); ++i) {
    ridge[i] =
        (diagonal(i) + diagonal(weights_.size())) * std::max(kPriorSamples / samples_, 1e-4) +
        1e-30;
  }
  const double fade = span_ / (span_ + unsolved_);
  SolveNormalEquations(sums_.data(), weights_.size() + 1, ridge.data(), static_cast<float>(fade),
                       weights_.data());
  samples_ *= fade;
  unsolved_ = 0;
}

void Regression::Persist(Archive& archive) {
  archive(sums_, weights_, samples_, unsolved_);
  archive.Require(samples_ >= 0 && unsolved_ >= 0 && unsolved_ < kMostUnsolved);
}

}  // namespace engram
