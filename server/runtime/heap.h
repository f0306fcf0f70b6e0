// The memory that the process really holds, which is more than its models ask for: the allocator
// rounds sizes up, and keeps what was freed.
#pragma once

#include <cstdint>

namespace engram {

int64_t ResidentBytes();

// Gives the allocator's free pages back to the system.
void TrimHeap();

// A sanitizer brings its own allocator, and so much memory of its own that the figures mean
// nothing.
bool HeapIsMeasurable();

}  // namespace engram
