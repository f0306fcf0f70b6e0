// Who is in the cluster and who owns which shard, as PostgreSQL records it and by its clock.
//
// A lease that runs out only lets another node claim the shard. What makes that safe is the epoch,
// which each claim raises and each commit checks, so no clock or pause can cause two writers.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/storage/postgres_database.h"
#include "server/storage/store.h"

namespace engram {

using NodeId = int64_t;  // Positive, and new at each start of a node.

// A dead node's shards wait this long. Shorter, and a busy node would lose its own.
inline constexpr absl::Duration kLeaseTime = absl::Seconds(3);

struct ClusterView {
  struct Member {
    std::string address;
    bool leaving = false;
  };
  struct Ownership {
    NodeId owner = 0;  // Zero if the shard is free, or its owner's lease has run out.
    int64_t epoch = 0;
    bool serving = false;  // False while the owner loads the shard, or is about to give it up.
  };

  // How many shards a node should own for an even spread.
  int Quota(NodeId node) const;

  std::map<NodeId, Member> members;  // Those whose leases hold.
  std::array<Ownership, kShards> shards;
};

// One node's statements. Thread-safe.
class Leases {
 public:
  Leases(Database& database, NodeId self) : database_(database), self_(self) {}

  // What nodes show to each other.
  absl::StatusOr<std::string> Secret();

  // Joins, or extends the lease on all this node's shards, and then looks at the cluster.
  absl::StatusOr<ClusterView> Renew(const std::string& address, bool leaving);

  // Takes up to `count` of `shards` under new epochs: those that are free, have a dead owner, or
  // are this node's already.
  absl::StatusOr<std::vector<Lease>> Claim(std::span<const int> shards, int count);

  // These leave alone any shard that is no longer this node's.
  absl::Status SetServing(std::span<const int> shards, bool serving);
  absl::Status Free(std::span<const int> shards);

  // Ends the lease at once.
  absl::Status Leave();

 private:
  absl::Status UpdateOwn(std::span<const int> shards, NodeId owner, bool serving);

  Database& database_;
  const NodeId self_;
};

}  // namespace engram
