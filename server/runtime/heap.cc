#include "server/runtime/heap.h"

#include <unistd.h>

#include <fstream>

#include "absl/strings/str_cat.h"

#ifdef ENGRAM_JEMALLOC
#include <jemalloc/jemalloc.h>
#endif

namespace engram {

int64_t ResidentBytes() {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

#ifdef ENGRAM_JEMALLOC

void TrimHeap() {
  mallctl(absl::StrCat("arena.", MALLCTL_ARENAS_ALL, ".purge").c_str(), nullptr, nullptr, nullptr,
          0);
}

bool HeapIsMeasurable() { return true; }

#else

void TrimHeap() {}

bool HeapIsMeasurable() { return false; }

#endif

}  // namespace engram
