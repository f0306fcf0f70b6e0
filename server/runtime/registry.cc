#include "server/runtime/registry.h"

#include <algorithm>
#include <future>

#include "absl/strings/str_cat.h"
#include "server/runtime/catalog.h"
#include "server/runtime/jobs.h"
#include "server/runtime/limits.h"
#include "server/runtime/machine.h"

namespace engram {

absl::Status Registry::Acquire(std::span<const Lease> leases) {
  const Micros now = WallTime();
  std::array<std::shared_ptr<Shard>, kShards> fresh;
  std::vector<int> indexes;
  for (const Lease& lease : leases) {
    if (Find(lease.shard) || fresh[lease.shard]) {
      return absl::FailedPreconditionError(absl::StrCat("shard ", lease.shard, " is already held"));
    }
    fresh[lease.shard] = std::make_shared<Shard>(lease, now);
    indexes.push_back(lease.shard);
  }
  absl::Status status =
      parts_.store.ReadCatalog(indexes, [&](std::string_view name, std::string_view bytes) {
        const auto slot = std::make_shared<Slot>(name, fresh[ShardOf(name)]);
        CatalogEntry entry = DecodeEntry(name, bytes);
        slot->summary = std::move(entry.summary);
        slot->has_log = entry.has_log;
        if (!slot->summary.damage.ok()) parts_.counters.ReportStorageError(slot->summary.damage);
        parts_.residency.Account(slot);
        slot->shard->slots.emplace_hint(slot->shard->slots.end(), slot->name, slot);
      });
  if (status.ok()) {
    const std::scoped_lock lock(mutex_);
    status = health_;
    for (const int index : indexes) {
      if (status.ok()) shards_[index] = fresh[index];
    }
  }
  for (const int index : indexes) {
    if (!status.ok()) Drop(*fresh[index]);
  }
  return status;
}

void Registry::Release(std::span<const int> shards, absl::Duration snapshot_time) {
  const absl::Time deadline = absl::Now() + snapshot_time;
  std::vector<std::shared_ptr<Shard>> held;
  for (const int index : shards) {
    if (std::shared_ptr<Shard> shard = Find(index)) {
      const std::scoped_lock lock(shard->mutex);
      shard->open = false;
      held.push_back(shard);
    }
  }
  std::vector<std::pair<Micros, SlotPointer>> slots;
  for (const std::shared_ptr<Shard>& shard : held) {
    for (const SlotPointer& slot : shard->AllSlots()) {
      const std::scoped_lock lock(slot->mutex);
      if (slot->claimed || slot->has_log || slot->entry_stale) {
        slots.emplace_back(slot->usage.last, slot);
      }
    }
  }
  // The latest used go first: they are in memory, until loading the others evicts them.
  std::ranges::sort(slots, std::greater());

  const auto all_done = std::make_shared<std::promise<void>>();
  const std::future<void> done = all_done->get_future();
  {
    // Each job holds a share, so this fires when the last is finished and destroyed.
    const std::shared_ptr<void> share(nullptr, [all_done](void*) { all_done->set_value(); });
    for (const auto& [used, slot] : slots) {
      scheduler_.Submit(slot, MakeChore(Job::Needs::kLoader, [share, deadline](Turn& turn) {
                          if (absl::Now() < deadline) turn.Checkpoint();
                          turn.RefreshEntry();
                        }));
    }
  }
  done.wait();
  parts_.committer.Flush();
  for (const std::shared_ptr<Shard>& shard : held) Drop(*shard);
}

void Registry::Drop(Shard& shard) {
  std::shared_ptr<Shard> keep_alive;
  {
    const std::scoped_lock lock(mutex_);
    if (shard.dropped.exchange(true)) return;
    if (shards_[shard.lease.shard].get() == &shard) keep_alive.swap(shards_[shard.lease.shard]);
  }
  decltype(shard.slots) slots;
  {
    const std::scoped_lock lock(shard.mutex);
    shard.open = false;
    slots.swap(shard.slots);
  }
  for (const auto& [name, slot] : slots) scheduler_.Discard(slot);
}

void Registry::DropAll() {
  for (int index = 0; index < kShards; ++index) {
    if (const std::shared_ptr<Shard> shard = Find(index)) Drop(*shard);
  }
}

std::shared_ptr<Shard> Registry::Find(int shard) const {
  const std::scoped_lock lock(mutex_);
  return shards_[shard];
}

void Registry::Submit(std::string_view name, std::unique_ptr<Job> job, bool quick) {
  if (absl::Status status = CheckModelName(name); !status.ok()) return job->Finish(status);
  const std::shared_ptr<Shard> shard = Find(ShardOf(name));
  if (!shard) return job->Finish(NotHeld());

  std::unique_lock lock(shard->mutex);
  const auto found = shard->slots.find(name);
  SlotPointer slot = found == shard->slots.end() ? nullptr : found->second;
  const bool full = parts_.counters.pending_points >= kMaxPending ||
                    (slot && slot->pending >= kMaxPendingPerModel);
  if (!shard->open || full) {
    lock.unlock();
    if (!full) return job->Finish(NotHeld());
    return job->Finish(
        absl::UnavailableError("too many points are waiting; slow down, and send them again"));
  }
  if (!slot) {
    slot = std::make_shared<Slot>(name, shard);
    shard->slots.emplace(slot->name, slot);
  }
  const bool claimed = scheduler_.Enqueue(*slot, std::move(job));
  lock.unlock();
  if (!claimed) return;
  quick ? scheduler_.RunHere(slot) : scheduler_.Start(slot);
}

void Registry::Close(const absl::Status& reason) {
  const std::scoped_lock lock(mutex_);
  health_.Update(reason);
}

absl::Status Registry::health() const {
  const std::scoped_lock lock(mutex_);
  return health_;
}

absl::Status Registry::NotHeld() const {
  absl::Status status = health();
  status.Update(absl::UnavailableError("this node does not hold the model now; try again"));
  return status;
}

}  // namespace engram
