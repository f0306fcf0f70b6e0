// Turns RocksDB's errors into ours.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "rocksdb/status.h"

namespace engram {

// `action` completes "could not ...".
inline absl::Status FromRocks(const rocksdb::Status& status, const char* action) {
  if (status.ok()) return absl::OkStatus();
  return {status.IsCorruption() ? absl::StatusCode::kDataLoss : absl::StatusCode::kUnavailable,
          absl::StrCat("could not ", action, ": ", status.ToString())};
}

}  // namespace engram
