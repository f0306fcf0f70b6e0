// The embedded store: RocksDB for the catalogue and the logs, and a file for each snapshot.
// docs/storage.md gives the format.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/storage/store.h"

namespace rocksdb {
class Env;
}

namespace engram {

// Creates `directory` if need be, and locks it until the store is destroyed. After one failed
// write to the database, every commit fails. All file access goes through `env`, if it is given.
absl::StatusOr<std::unique_ptr<Store>> OpenRocksStore(const std::string& directory,
                                                      rocksdb::Env* env = nullptr);

}  // namespace engram
