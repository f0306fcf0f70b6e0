// Where each shard's calls go. While a shard is between owners its calls wait here, in order, so
// that a handover costs clients a moment and no error.
#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "server/cluster/peer.h"
#include "server/storage/store.h"

namespace engram {

using Destination = std::shared_ptr<Peer>;  // Null for this node.

// Thread-safe.
class Routes {
 public:
  // Empty for a shard that no node serves now.
  using Table = std::array<std::optional<Destination>, kShards>;
  // Gets Unavailable if the shard found no owner in time.
  using Dispatch = std::function<void(absl::StatusOr<Destination>)>;

  // The shards whose calls need not wait. All calls made before have been dispatched.
  std::shared_ptr<const Table> Open() const;

  // Runs `dispatch` now, or when the shard has an owner. `weight` is in points, or in KiB.
  void Route(int shard, int64_t weight, Dispatch dispatch);

  // Dispatches the calls that can go, and fails those that have waited too long. One thread at a
  // time may call these.
  void Update(const Table& table);
  // Fails the calls that wait, and lets no more wait.
  void Close();

 private:
  struct Waiting {
    std::chrono::steady_clock::time_point deadline;
    int64_t weight = 0;
    Dispatch dispatch;
  };

  mutable std::mutex mutex_;
  // Has no route for a shard with waiting calls.
  std::shared_ptr<const Table> open_ = std::make_shared<Table>();
  std::array<std::deque<Waiting>, kShards> waiting_;
  int64_t waiting_weight_ = 0;
  bool closed_ = false;
};

}  // namespace engram
