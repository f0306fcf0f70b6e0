#include "server/runtime/committer.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "absl/container/flat_hash_map.h"

namespace engram {
namespace {

// A sync costs as much processor time as several points, which matters when the workers are busy.
constexpr std::chrono::milliseconds kGatherTime{1};

absl::Status LeaseLost() { return absl::UnavailableError("another node has taken the shard"); }

// Leaves out each entry that a later one replaces, and all that a later deletion undoes.
void DropSuperseded(std::vector<Write>& writes) {
  absl::flat_hash_map<std::string, bool> deleted;  // Has each name with a later entry or deletion.
  auto kept = writes.rbegin();
  for (auto write = writes.rbegin(); write != writes.rend(); ++write) {
    const bool entry = write->kind == Write::Kind::kPutEntry;
    const bool deletion = write->kind == Write::Kind::kDelete;
    const auto later = deleted.empty() ? deleted.end() : deleted.find(write->name);
    if (later != deleted.end() && (later->second || entry)) continue;
    if (entry || deletion) deleted[write->name] = deletion;
    if (kept != write) *kept = std::move(*write);
    ++kept;
  }
  writes.erase(writes.begin(), kept.base());
}

}  // namespace

Committer::Committer(Store* store, Counters* counters, LossHandler lose)
    : store_(store), counters_(counters), lose_(std::move(lose)), thread_([this] { Work(); }) {
  pthread_setname_np(thread_.native_handle(), "engram-commit");
}

Committer::~Committer() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  submitted_.notify_one();
  thread_.join();
}

int64_t Committer::Submit(SlotPointer slot, std::vector<Write> writes, std::unique_ptr<Job> job,
                          bool more_coming) {
  std::unique_lock lock(mutex_);
  queue_.push_back({std::move(slot), std::move(writes), std::move(job)});
  const int64_t ticket = ++last_ticket_;
  const bool wake = queue_.size() == 1 || (!more_coming && !urgent_);
  urgent_ = urgent_ || !more_coming;
  lock.unlock();
  if (wake) submitted_.notify_one();
  return ticket;
}

void Committer::Wait(int64_t ticket) {
  std::unique_lock lock(mutex_);
  committed_.wait(lock, [&] { return committed_ticket_ >= ticket; });
}

void Committer::Flush() {
  std::unique_lock lock(mutex_);
  committed_.wait(lock, [this, ticket = last_ticket_] { return committed_ticket_ >= ticket; });
}

bool Committer::Confirm(std::span<const std::shared_ptr<Shard>> shards) {
  Flush();
  std::vector<Lease> leases;
  for (const std::shared_ptr<Shard>& shard : shards) leases.push_back(shard->lease);
  const absl::StatusOr<std::vector<int>> lost = store_->Commit(leases, {});
  if (!lost.ok()) return false;
  for (const std::shared_ptr<Shard>& shard : shards) {
    if (std::ranges::count(*lost, shard->lease.shard) > 0) lose_(*shard, LeaseLost());
  }
  return std::ranges::none_of(shards, [](const auto& shard) { return shard->dropped.load(); });
}

void Committer::CommitSnapshot(Shard& shard, int64_t ticket, const Write& snapshot) {
  Wait(ticket);
  if (shard.dropped) return;
  const absl::StatusOr<std::vector<int>> lost = store_->Commit({&shard.lease, 1}, {&snapshot, 1});
  if (!lost.ok()) return counters_->ReportStorageError(lost.status());
  if (!lost->empty()) return lose_(shard, LeaseLost());
  ++counters_->snapshots;
}

void Committer::Work() {
  std::vector<Item> items;
  std::unique_lock lock(mutex_);
  for (;;) {
    submitted_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    submitted_.wait_for(lock, kGatherTime, [this] { return stopping_ || urgent_; });
    urgent_ = false;
    items.swap(queue_);
    const int64_t ticket = last_ticket_;
    lock.unlock();
    Commit(items);
    for (Item& item : items) Finish(item);
    items.clear();
    lock.lock();
    committed_ticket_ = ticket;
    committed_.notify_all();
  }
}

void Committer::Commit(std::vector<Item>& items) {
  // A shard is dropped before it is acquired again, so at most one of its tenures is live here.
  std::array<Shard*, kShards> shards = {};
  std::vector<Lease> leases;
  std::vector<Write> writes;
  writes.reserve(items.size());
  int64_t bytes = 0;
  for (Item& item : items) {
    Shard* shard = item.slot->shard.get();
    if (shards[shard->lease.shard] != shard) {
      if (shard->dropped) continue;
      shards[shard->lease.shard] = shard;
      leases.push_back(shard->lease);
    }
    for (Write& write : item.writes) {
      bytes += std::ssize(write.value);
      writes.push_back(std::move(write));
    }
  }
  if (leases.empty()) return;
  DropSuperseded(writes);

  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<std::vector<int>> lost = store_->Commit(leases, writes);
  if (!lost.ok()) {
    counters_->ReportStorageError(lost.status());
    for (const Lease& lease : leases) lose_(*shards[lease.shard], lost.status());
    return;
  }
  for (const int shard : *lost) lose_(*shards[shard], LeaseLost());
  const auto elapsed = std::chrono::steady_clock::now() - start;
  if (!writes.empty()) counters_->AddCommit(elapsed / std::chrono::microseconds(1), bytes);
}

void Committer::Finish(Item& item) {
  // The room is given back first, because the reply may bring the next call at once.
  item.slot->pending -= item.job->weight();
  counters_->pending_points -= item.job->weight();
  item.job->Finish(item.slot->shard->dropped
                       ? absl::UnavailableError("the server stopped serving the model before it "
                                                "could answer; send the request again")
                       : absl::OkStatus());
}

}  // namespace engram
