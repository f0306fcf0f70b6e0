// What the watch on one field makes of one point.
#pragma once

#include "core/anomaly/alert.h"

namespace engram {

struct Finding {
  double oddness = 0;   // About 1 at an ordinary point. The anomaly score comes from this.
  double strength = 0;  // Of the strongest sign, in its usual peaks. Alerts come from this.
  AlertReason reason = AlertReason::kAboveForecast;
  double value = 0;                        // Of a number.
  double expected = 0;                     // A number, or a category's id.
  Direction direction = Direction::kBoth;  // Both, if it has no clear one.
};

}  // namespace engram
