// The frame around a saved model: a magic number and a version before it, a checksum after.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace engram {

// Starts a snapshot. Append the body, then seal it.
std::string BeginSnapshot();
void SealSnapshot(std::string* snapshot);

// The body of a whole, undamaged snapshot whose version this build reads.
absl::StatusOr<std::string_view> SnapshotBody(std::string_view snapshot);

}  // namespace engram
