#include "server/cluster/balancer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>

#include "absl/time/clock.h"

namespace engram {
namespace {

// Calls wait while a shard moves, so a move takes about as many models as can be saved in its time.
// Any that are left are recovered from their logs.
constexpr absl::Duration kMoveSnapshotTime = absl::Seconds(2);
constexpr absl::Duration kMoveTime = absl::Seconds(3);  // With the wait before the snapshots.
constexpr int64_t kModelsPerMove = 256;
constexpr int64_t kFewestShardsPerMove = 8;

}  // namespace

absl::Status Balancer::Step() {
  const absl::StatusOr<ClusterView> view = membership_.Refresh();
  if (!view.ok()) return absl::OkStatus();  // The membership has logged it.
  const Holdings now = Survey(*view);
  if (!now.dropped.empty()) {
    spdlog::warn("reloading {} shards after a failure of the database", now.dropped.size());
    return Take(now.dropped, kShards);
  }
  if (!now.hidden.empty()) return leases_.SetServing(now.hidden, true);
  if (!membership_.settled() || !view->members.contains(self_)) return absl::OkStatus();
  const int excess = static_cast<int>(now.held.size()) - view->Quota(self_);
  if (excess > 0) return HandOver(now.held, std::min<int64_t>(excess, MoveSize(now.held)));
  if (excess < 0 && !now.free.empty()) return Take(now.free, -excess);
  return absl::OkStatus();
}

void Balancer::HandOverAll(absl::Duration time) {
  const absl::Time deadline = absl::Now() + time;
  membership_.StartLeaving();
  while (absl::Now() < deadline) {
    const absl::StatusOr<ClusterView> view = membership_.Refresh();
    if (!view.ok()) return;
    const std::vector<int> held = Survey(*view).held;
    const bool alone =
        std::ranges::all_of(view->members, [](const auto& node) { return node.second.leaving; });
    if (alone) return;
    if (held.empty()) {
      // The calls that wait here should find their new owners before the doors close.
      const auto is_served = [](const auto& shard) { return shard.owner != 0 && shard.serving; };
      if (std::ranges::all_of(view->shards, is_served)) return;
      std::this_thread::sleep_for(kHeartbeat / 4);
      continue;
    }
    // Larger moves leave more logs to replay, which is better than not to finish.
    const int64_t moves = std::max<int64_t>(1, (deadline - absl::Now()) / kMoveTime - 1);
    const int64_t count = std::max(MoveSize(held), (std::ssize(held) + moves - 1) / moves);
    if (!HandOver(held, count).ok()) return;
  }
}

Balancer::Holdings Balancer::Survey(const ClusterView& view) {
  Holdings holdings;
  for (int shard = 0; shard < kShards; ++shard) {
    const ClusterView::Ownership& ownership = view.shards[shard];
    if (ownership.epoch != epochs_[shard]) runtime_.Drop(shard);
    if (runtime_.Holds(shard)) {
      holdings.held.push_back(shard);
      if (!ownership.serving) holdings.hidden.push_back(shard);
    } else if (ownership.owner == self_) {
      holdings.dropped.push_back(shard);
    } else if (ownership.owner == 0) {
      holdings.free.push_back(shard);
    }
  }
  return holdings;
}

absl::Status Balancer::Take(const std::vector<int>& shards, int count) {
  const absl::StatusOr<std::vector<Lease>> leases = leases_.Claim(shards, count);
  if (!leases.ok() || leases->empty()) return leases.status();
  if (absl::Status status = runtime_.Acquire(*leases); !status.ok()) return status;
  std::vector<int> taken;
  for (const Lease& lease : *leases) {
    epochs_[lease.shard] = lease.epoch;
    taken.push_back(lease.shard);
  }
  spdlog::info("took {} shards", taken.size());
  absl::Status status = leases_.SetServing(taken, true);
  status.Update(membership_.Refresh().status());
  return status;
}

int64_t Balancer::MoveSize(const std::vector<int>& held) const {
  const int64_t models = std::max<int64_t>(1, runtime_.totals().models);
  return std::max(kFewestShardsPerMove, kModelsPerMove * std::ssize(held) / models);
}

absl::Status Balancer::HandOver(std::vector<int> shards, int64_t count) {
  shards.resize(std::min(std::ssize(shards), count));
  // The shards are still served while every node learns to hold their calls back.
  if (absl::Status status = leases_.SetServing(shards, false); !status.ok()) return status;
  std::this_thread::sleep_for(5 * kHeartbeat / 2);
  runtime_.Release(shards, kMoveSnapshotTime);
  spdlog::info("handed over {} shards", shards.size());
  return leases_.Free(shards);
}

}  // namespace engram
