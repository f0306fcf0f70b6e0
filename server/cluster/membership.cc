#include "server/cluster/membership.h"

#include <spdlog/spdlog.h>

#include <utility>

namespace engram {

Membership::Membership(Leases& leases, Routes& routes, const Security& security, NodeId self,
                       std::string address, PeerOptions peer_options)
    : leases_(leases),
      routes_(routes),
      security_(security),
      self_(self),
      address_(std::move(address)),
      peer_options_(std::move(peer_options)),
      thread_([this] {
        for (; !stopping_; std::this_thread::sleep_for(kHeartbeat / 4)) {
          // The balancer renews the lease too, whenever it is not busy.
          const bool due = Clock::now() - renewed_.load() > kHeartbeat * 5 / 4;
          if (due && !Refresh().ok()) std::this_thread::sleep_for(kHeartbeat);
        }
      }) {}

Membership::~Membership() {
  stopping_ = true;
  thread_.join();
  leases_.Leave().IgnoreError();  // Otherwise the lease runs out by itself.
  routes_.Close();
  for (const auto& [id, peer] : peers_) {
    if (peer) peer->Close();
  }
}

absl::StatusOr<ClusterView> Membership::Refresh() {
  const std::lock_guard lock(mutex_);
  absl::StatusOr<ClusterView> view = leases_.Renew(address_, leaving_);
  if (view.ok()) {
    const Clock::time_point now = Clock::now();
    if (now - renewed_.exchange(now) > absl::ToChronoMilliseconds(kLeaseTime / 2)) {
      spdlog::warn("this node was out of touch with PostgreSQL, and may have lost its shards");
      settles_ = now + 5 * kHeartbeat;
    }
    Adopt(*view);
  } else if (!failing_) {
    spdlog::error("cannot renew the lease: {}", std::string(view.status().message()));
  }
  failing_ = !view.ok();
  routes_.Update(table_);
  return view;
}

bool Membership::connected() const {
  return Clock::now() - renewed_.load() < absl::ToChronoMilliseconds(kLeaseTime);
}

bool Membership::settled() const { return Clock::now() >= settles_.load(); }

void Membership::Adopt(const ClusterView& view) {
  std::erase_if(peers_, [&](const auto& peer) {
    if (view.members.contains(peer.first)) return false;
    if (peer.second) peer.second->Close();
    return true;
  });
  for (const auto& [id, member] : view.members) {
    if (id == self_ || peers_.contains(id)) continue;
    Destination& peer = peers_[id];
    // The secret must not travel where a token could not.
    const absl::StatusOr<Address> address = Address::Parse(member.address);
    const absl::Status safe = address.ok() ? security_.CheckAddress(*address) : address.status();
    if (!safe.ok()) {
      spdlog::error("cannot use a node of the cluster: {}", std::string(safe.message()));
    } else if (member.address == address_) {
      spdlog::warn(
          "another node advertises {} too. Unless that is this one's last run, which is forgotten "
          "in a moment, give each node its own --advertise-address",
          address_);
    } else {
      peer = Peer::Open(member.address, peer_options_);
      spdlog::info("found the node at {}", member.address);
    }
  }
  for (int shard = 0; shard < kShards; ++shard) {
    const ClusterView::Ownership& ownership = view.shards[shard];
    const auto peer = peers_.find(ownership.owner);
    table_[shard].reset();
    if (!ownership.serving) continue;
    if (ownership.owner == self_) table_[shard].emplace(nullptr);
    if (peer != peers_.end() && peer->second) table_[shard] = peer->second;
  }
}

}  // namespace engram
