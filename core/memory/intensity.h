// A column's activation intensity, and the learning rates that follow from it: equations 8, 10 and
// 11 of the HTM_AI paper (Niu et al., 2022).
#pragma once

#include <array>
#include <cstdint>

#include "core/base/math.h"
#include "core/memory/permanence.h"

namespace engram {

enum class IntensityForm : uint8_t {
  kNone,
  // The equations as printed. At the paper's sizes every winning column's intensity is 1, and the
  // rate falls as intensity rises.
  kPrinted,
  // What the paper's text describes. The sigmoid's argument is standardised over the step's winning
  // columns, an inhibited column has no intensity, and the rate rises with intensity.
  kServed,
};

// An intensity is kept as its sigmoid's argument, in sixteenths from -8 up to 8. That fits a byte,
// and leaves all the exponentials to one table.
using Intensity = uint8_t;
inline constexpr int kIntensitySteps = 16;  // To each unit of the argument.
inline constexpr int kHalfIntensity = 128;  // The argument 0.
inline constexpr int kFullIntensity = 255;

// The sigmoid of equation 8: a number in (0, 1).
inline double IntensityValue(Intensity intensity) {
  return Sigmoid(static_cast<double>(intensity - kHalfIntensity) / kIntensitySteps);
}

// For each intensity, the exponential that equation 10 adds up and equation 11 takes differences
// of. ReinforceByIntensity() in segment_kernels.cc does both.
using IntensityRates = std::array<Permanence, kFullIntensity + 1>;

inline IntensityRates MakeIntensityRates(IntensityForm form, double omega) {
  const double sign = form == IntensityForm::kPrinted ? -1 : 1;
  IntensityRates rates;
  for (int intensity = 0; intensity <= kFullIntensity; ++intensity) {
    const double value = IntensityValue(static_cast<Intensity>(intensity));
    rates[intensity] = ToPermanence(Exp(sign * value - omega));
  }
  return rates;
}

}  // namespace engram
