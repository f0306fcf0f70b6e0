// The receiver for Prometheus Remote-Write 1.0, which feeds one model for each series.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "server/runtime/service.h"

namespace engram {

inline constexpr size_t kMaxCompressedWriteBytes = size_t{8} << 20;
inline constexpr size_t kMaxWriteBytes = size_t{32} << 20;  // Of a request, once decompressed.
inline constexpr size_t kMaxSeriesBytes = size_t{1} << 20;

// Takes a request's compressed body, and blocks until its samples are on disk. A new series gets a
// model like `spec`. Unavailable asks the sender to send it all again, which learns nothing twice.
// After InvalidArgument it must not, and the series that were valid have been taken.
absl::Status ReceiveRemoteWrite(std::string_view body, const v1::Model& spec, Service& service);

}  // namespace engram
