// Keeps a node in the cluster: renews its lease, and points the routes at the shards' owners.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "server/cluster/leases.h"
#include "server/cluster/routes.h"
#include "server/security/security.h"

namespace engram {

// How often a node renews its lease and looks at the cluster.
inline constexpr std::chrono::milliseconds kHeartbeat(200);

// Thread-safe. It has a thread of its own, so that moving shards cannot make the lease run out.
class Membership {
 public:
  // The references must outlive it.
  Membership(Leases& leases, Routes& routes, const Security& security, NodeId self,
             std::string address, PeerOptions peer_options);

  // Ends the lease, and fails the calls that wait or that other nodes have not answered.
  ~Membership();

  // Renews the lease and brings the routes up to date, now.
  absl::StatusOr<ClusterView> Refresh();

  // Tells the others to take this node's shards as it frees them.
  void StartLeaving() { leaving_ = true; }

  // Whether the database has answered within the time of a lease.
  bool connected() const;

  // False just after this node was out of touch. The others may have been so too, and should get
  // the chance to renew before they are taken for dead.
  bool settled() const;

 private:
  using Clock = std::chrono::steady_clock;

  void Adopt(const ClusterView& view);

  Leases& leases_;
  Routes& routes_;
  const Security& security_;
  const NodeId self_;
  const std::string address_;
  const PeerOptions peer_options_;
  std::atomic<bool> leaving_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<Clock::time_point> renewed_ = Clock::now();
  std::atomic<Clock::time_point> settles_ = Clock::now();

  std::mutex mutex_;  // Held for a whole refresh, so that views are adopted in order.
  std::map<NodeId, Destination> peers_;  // Null for one that must not be called.
  Routes::Table table_;
  bool failing_ = false;

  std::thread thread_;
};

}  // namespace engram
