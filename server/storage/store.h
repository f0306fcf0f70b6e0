// Where models are kept. For each name a store holds a catalogue entry, at most one snapshot, and
// the log of what came after it. All three are opaque bytes to the store.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace engram {

// The number of shards and the hash are part of the disk format.
inline constexpr int kShards = 256;
int ShardOf(std::string_view name);

// The right to serve a shard. Each new owner has a higher epoch than the last. A store that only
// one process can open has no need of epochs, and ignores them.
struct Lease {
  int shard = 0;
  int64_t epoch = 0;

  bool operator==(const Lease&) const = default;
};

struct Write {
  enum class Kind : uint8_t {
    kDelete,       // Removes the entry, the snapshot and the log.
    kPutEntry,     // Adds or replaces the catalogue entry.
    kPutSnapshot,  // Replaces the snapshot, and trims the log up to and including `sequence`.
    kAppend,       // Adds the log record numbered `sequence`, which counts from 1.
  };

  Kind kind = Kind::kAppend;
  std::string name;
  int64_t sequence = 0;
  std::string value;
};

struct LogRecord {
  int64_t sequence = 0;
  std::string value;

  bool operator==(const LogRecord&) const = default;
};

struct StoredModel {
  std::string snapshot;  // Empty if there is none.
  int64_t snapshot_sequence = 0;
  std::vector<LogRecord> log;  // The records after the snapshot, in order.
};

// Thread-safe, and every call blocks. Snapshots and reads come from other threads than the log's
// commits, which should not have to wait for them.
class Store {
 public:
  using EntryVisitor = absl::FunctionRef<void(std::string_view name, std::string_view entry)>;

  virtual ~Store() = default;

  // Checks `leases`, and makes the writes under those that still hold durable, all or none.
  // Returns the shards whose leases are lost; their writes are skipped. After an error the outcome
  // is unknown. With no writes this only confirms ownership, as every read needs.
  //
  // `leases` has one lease for the shard of each write, and may have more. A name has at most one
  // write of each kind but kAppend, and its kDelete comes before its other writes. No call runs
  // at the same time as one that deletes the same name or puts its snapshot, except to append
  // later records or to put its entry.
  virtual absl::StatusOr<std::vector<int>> Commit(std::span<const Lease> leases,
                                                  std::span<const Write> writes) = 0;

  // Visits the entry of every model in `shards`, in any order.
  virtual absl::Status ReadCatalog(std::span<const int> shards, EntryVisitor visit) = 0;

  // An unknown name gives an empty model. DataLoss means that this model is damaged, and any other
  // error that the call may be tried again. No snapshot of `name` is put meanwhile.
  virtual absl::StatusOr<StoredModel> Read(std::string_view name) = 0;

  // Roughly the space in use. Called for each scrape of the metrics.
  virtual int64_t SizeBytes() = 0;
};

}  // namespace engram
