// What the runtime needs to know about the machine, or the container, that it runs in.
#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/time/clock.h"
#include "core/base/time.h"

namespace engram {

// The machine's memory, or the lowest limit on this process's control groups if that is less.
// `root` holds proc/ and sys/.
int64_t AvailableMemory(const std::filesystem::path& root = "/");

// The cores that this process may run on.
int AvailableCores();

inline Micros WallTime() { return absl::GetCurrentTimeNanos() / 1000; }

}  // namespace engram
