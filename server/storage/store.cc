#include "server/storage/store.h"

#include <xxhash.h>

namespace engram {

int ShardOf(std::string_view name) {
  return static_cast<int>(XXH3_64bits(name.data(), name.size()) % kShards);
}

}  // namespace engram
