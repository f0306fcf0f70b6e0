#include "core/model/point.h"

#include <array>

namespace engram {

std::string_view StatusName(PointStatus status) {
  constexpr std::array<std::string_view, kPointStatuses> kNames = {"ok", "missing", "late",
                                                                   "duplicate"};
  return kNames[static_cast<size_t>(status)];
}

}  // namespace engram
