// What the runtime refuses, beyond the limits on a config in core/model/config.h and those that
// clients share in proto/rules.h.
#pragma once

#include <cstdint>

namespace engram {

inline constexpr int kMaxModelNameBytes = 256;
inline constexpr int kMaxLabels = 64;
inline constexpr int kMaxLabelBytes = 16 << 10;  // Of all a model's names and values together.
inline constexpr int64_t kDefaultMaxModels = 200'000;
inline constexpr int kHistoryPoints = 256;
inline constexpr int kCompactHistoryPoints = 128;  // So that a compact model stays within 64 KiB.

// Points and calls that were accepted and are not answered yet. More give Unavailable, so a stream
// should stop reading while it has kMaxRequestPoints of its own outstanding.
inline constexpr int64_t kMaxPendingPerModel = 65'536;
inline constexpr int64_t kMaxPending = 1 << 20;

}  // namespace engram
