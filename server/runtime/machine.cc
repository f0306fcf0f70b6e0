#include "server/runtime/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"

namespace engram {

int64_t AvailableMemory(const std::filesystem::path& root) {
  int64_t least = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // "0::/path" in version 2, and "N:memory:/path" in version 1.
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3 || (!parts[1].empty() && parts[1] != "memory")) continue;
    const char* file = parts[1].empty() ? "memory.max" : "memory.limit_in_bytes";
    // A parent's limit binds too, and a container sees its own group at the top.
    for (auto group = std::filesystem::path(parts[2]).relative_path();;
         group = group.parent_path()) {
      int64_t limit = 0;
      if (std::ifstream(root / "sys/fs/cgroup" / parts[1] / group / file) >> limit) {
        least = std::min(least, limit);
      }
      if (group.empty()) break;
    }
  }
  return least;
}

int AvailableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

}  // namespace engram
