// What the runtime refuses. The limits on a config are in core/model/config.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/model/config.h"

namespace engram {

inline constexpr int kMaxModelNameBytes = 256;
inline constexpr int kMaxLabels = 64;
inline constexpr int kMaxLabelBytes = 16 << 10;  // Of all a model's names and values together.
inline constexpr int64_t kDefaultMaxModels = 200'000;
inline constexpr size_t kMaxImportBytes = kMaxModelBytes + (size_t{1} << 20);

inline constexpr int kDefaultPageSize = 100;
inline constexpr int kMaxPageSize = 1000;
inline constexpr int kHistoryPoints = 256;

// Of one Observe request. Each batch counts as at least one point.
inline constexpr int kMaxRequestPoints = 16'384;
inline constexpr size_t kMaxReplyBytes = size_t{4} << 20;

// Points and calls that were accepted and are not answered yet. More give ResourceExhausted, so a
// stream should stop reading while it has kMaxRequestPoints of its own outstanding.
inline constexpr int64_t kMaxPendingPerModel = 65'536;
inline constexpr int64_t kMaxPending = 1 << 20;

// The results that a model keeps for a writer that has not received them: the latest that fit.
inline constexpr size_t kResendWindowBytes = size_t{16} << 20;

}  // namespace engram
