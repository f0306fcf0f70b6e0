// Group commit. While one synced write is under way, the workers go on computing and their writes
// gather for the next. Every job ends here, reads too, so no reply tells of a change that is not
// durable or comes from a shard that has a new owner.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/runtime/counters.h"
#include "server/runtime/slot.h"
#include "server/storage/store.h"

namespace engram {

class Committer {
 public:
  // Must drop the shard before it returns.
  using LossHandler = std::function<void(Shard& shard, const absl::Status& cause)>;

  Committer(Store* store, Counters* counters, LossHandler lose);

  // Finishes the jobs that were submitted.
  ~Committer();

  // Commits `writes` after all earlier ones, then finishes `job`. Returns a ticket for Wait().
  // With `more_coming`, the commit may wait a millisecond for other jobs to share its sync.
  int64_t Submit(SlotPointer slot, std::vector<Write> writes, std::unique_ptr<Job> job,
                 bool more_coming);

  // Returns once the ticket's writes are durable, or their shard is dropped.
  void Wait(int64_t ticket);

  // The same for all that has been submitted.
  void Flush();

  // Whether `shards` are still held, once all that has been submitted is durable. Blocks.
  bool Confirm(std::span<const std::shared_ptr<Shard>> shards);

  // Commits a snapshot on the calling thread, once the ticket's writes are durable. A failure loses
  // nothing, because the log stays.
  void CommitSnapshot(Shard& shard, int64_t ticket, const Write& snapshot);

 private:
  struct Item {
    SlotPointer slot;
    std::vector<Write> writes;
    std::unique_ptr<Job> job;
  };

  void Work();
  void Commit(std::vector<Item>& items);
  void Finish(Item& item);

  Store* const store_;
  Counters* const counters_;
  const LossHandler lose_;

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable committed_;
  std::vector<Item> queue_;
  int64_t last_ticket_ = 0;
  int64_t committed_ticket_ = 0;
  bool urgent_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace engram
