// An alert, and the settings that decide when one is raised.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/time.h"

namespace engram {

enum class Direction : uint8_t { kBoth, kUp, kDown };

struct AlertSettings {
  double sensitivity = 0.5;                // From 0, the fewest alerts, to 1, the most.
  Direction direction = Direction::kBoth;  // Which side of the expected value may alert.
  double min_deviation = 0;                // From the expected value, in the field's own units.

  bool operator==(const AlertSettings&) const = default;
};

enum class AlertReason : uint8_t {
  kAboveForecast,
  kBelowForecast,
  kOutOfRange,
  kUnfamiliarPattern,
  kStuck,
  kUnexpectedCategory,
};

// A short name for programs, such as "above_forecast", and a phrase for people.
std::string_view ReasonName(AlertReason reason);
std::string_view ReasonText(AlertReason reason);

// The start of an incident.
struct Alert {
  std::optional<Micros> time;
  int64_t index = 0;  // How many points with the status `ok` came before this one.
  AlertReason reason = AlertReason::kAboveForecast;
  int field = 0;  // The field most to blame, as an index into Config::fields.
  double score = 0;
  double value = 0;  // Of that field, if it is a number.
  double expected = 0;
  std::string category;  // Of that field, if it is a category.
  std::string expected_category;

  bool operator==(const Alert&) const = default;
};

}  // namespace engram
