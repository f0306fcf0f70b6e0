#include "core/anomaly/alert.h"

#include <array>

namespace engram {
namespace {

struct Wording {
  std::string_view name;
  std::string_view text;
};

constexpr std::array<Wording, 6> kWordings = {{
    {"above_forecast", "far above the forecast"},
    {"below_forecast", "far below the forecast"},
    {"out_of_range", "outside the range seen lately"},
    {"unfamiliar_pattern", "a pattern with no good precedent"},
    {"stuck", "stuck at one value"},
    {"unexpected_category", "a category that was not expected here"},
}};

}  // namespace

std::string_view ReasonName(AlertReason reason) {
  return kWordings[static_cast<size_t>(reason)].name;
}

std::string_view ReasonText(AlertReason reason) {
  return kWordings[static_cast<size_t>(reason)].text;
}

}  // namespace engram
