// Takes and gives up shards until this node has its even share. Every node works that share out
// from the same table, so there is no leader.
#pragma once

#include <array>
#include <vector>

#include "server/cluster/membership.h"
#include "server/runtime/runtime.h"

namespace engram {

// Not thread-safe. The references must outlive it.
class Balancer {
 public:
  Balancer(Leases& leases, Membership& membership, Runtime& runtime, NodeId self)
      : leases_(leases), membership_(membership), runtime_(runtime), self_(self) {}

  // Makes one move. After an error the next step mends whatever was left half done.
  absl::Status Step();

  // Gives all shards to the nodes that stay, if there are any, for as long as `time` allows.
  void HandOverAll(absl::Duration time);

 private:
  struct Holdings {
    std::vector<int> held;
    std::vector<int> hidden;   // Of those, the ones that are not marked as being served.
    std::vector<int> dropped;  // This node's in the database, but not in the runtime.
    std::vector<int> free;
  };

  // Also drops the shards that another node has claimed.
  Holdings Survey(const ClusterView& view);
  absl::Status Take(const std::vector<int>& shards, int count);
  int64_t MoveSize(const std::vector<int>& held) const;
  absl::Status HandOver(std::vector<int> shards, int64_t count);

  Leases& leases_;
  Membership& membership_;
  Runtime& runtime_;
  const NodeId self_;
  std::array<int64_t, kShards> epochs_ = {};  // Under which the runtime holds each shard.
};

}  // namespace engram
