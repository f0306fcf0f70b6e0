// A folder of numbered files that are written once. Snapshots stay out of the database so that
// they never delay the log, are never rewritten by compaction, and are damaged one at a time.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "rocksdb/env.h"

namespace engram {

// Thread-safe once it is open.
class SnapshotFiles {
 public:
  SnapshotFiles(rocksdb::Env* env, std::string folder) : env_(env), folder_(std::move(folder)) {}

  // Removes the files that are not `in_use`, which a crash may have left.
  absl::Status Open(const absl::flat_hash_set<uint64_t>& in_use);

  // Returns the number of a new file that is durable.
  absl::StatusOr<uint64_t> Add(std::string_view bytes);

  // DataLoss if the file is gone or has another size.
  absl::StatusOr<std::string> Read(uint64_t number, uint64_t size) const;

  // A file that cannot be removed is left for the next Open().
  void Remove(uint64_t number);

 private:
  std::string Path(uint64_t number) const;
  rocksdb::Status WriteFile(uint64_t number, std::string_view bytes);

  rocksdb::Env* env_;
  std::string folder_;
  std::unique_ptr<rocksdb::Directory> directory_;
  std::atomic<uint64_t> last_number_ = 0;
};

}  // namespace engram
