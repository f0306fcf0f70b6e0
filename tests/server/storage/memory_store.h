// A store in memory that fences by epoch, as a cluster's does, and whose commits a test can hold up
// or fail. ThreadSanitizer can see all of it.
#pragma once

#include <algorithm>
#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>

#include "server/storage/store.h"

namespace engram {

class MemoryStore final : public Store {
 public:
  enum class Fault { kNone, kFailBefore, kFailAfter, kFailSnapshots, kFailReads };

  struct Row {
    std::string entry;
    StoredModel model;
  };

  Lease Take(int shard) {
    const std::scoped_lock lock(mutex_);
    return {shard, ++epochs_[shard]};
  }

  void SetFault(Fault fault) {
    const std::scoped_lock lock(mutex_);
    fault_ = fault;
  }

  // While the store is paused, commits that write wait.
  void Pause(bool paused) {
    const std::scoped_lock lock(mutex_);
    paused_ = paused;
    resumed_.notify_all();
  }

  template <class Function>
  auto With(const std::string& name, Function function) {
    const std::scoped_lock lock(mutex_);
    return function(rows_.at(name));
  }

  absl::StatusOr<std::vector<int>> Commit(std::span<const Lease> leases,
                                          std::span<const Write> writes) override {
    std::unique_lock lock(mutex_);
    resumed_.wait(lock, [&] { return !paused_ || writes.empty(); });
    const bool snapshot = std::ranges::count(writes, Write::Kind::kPutSnapshot, &Write::kind) > 0;
    if (fault_ == Fault::kFailBefore || (fault_ == Fault::kFailSnapshots && snapshot)) {
      return absl::UnavailableError("the store is down");
    }
    std::vector<int> lost;
    for (const Lease& lease : leases) {
      if (lease.epoch != epochs_[lease.shard]) lost.push_back(lease.shard);
    }
    for (const Write& write : writes) {
      if (std::ranges::count(lost, ShardOf(write.name)) == 0) Apply(write);
    }
    if (fault_ == Fault::kFailAfter) return absl::UnavailableError("the store went silent");
    return lost;
  }

  absl::Status ReadCatalog(std::span<const int> shards, EntryVisitor visit) override {
    std::unique_lock lock(mutex_);
    std::map<std::string, std::string> entries;
    for (const auto& [name, row] : rows_) {
      if (std::ranges::count(shards, ShardOf(name)) > 0) entries[name] = row.entry;
    }
    lock.unlock();
    for (const auto& [name, entry] : entries) visit(name, entry);
    return absl::OkStatus();
  }

  absl::StatusOr<StoredModel> Read(std::string_view name) override {
    const std::scoped_lock lock(mutex_);
    if (fault_ == Fault::kFailReads) return absl::UnavailableError("the store is down");
    const auto found = rows_.find(std::string(name));
    return found == rows_.end() ? StoredModel() : found->second.model;
  }

  int64_t SizeBytes() override {
    const std::scoped_lock lock(mutex_);
    int64_t bytes = 0;
    for (const auto& [name, row] : rows_) {
      bytes += std::ssize(row.entry) + std::ssize(row.model.snapshot);
      for (const LogRecord& record : row.model.log) bytes += std::ssize(record.value);
    }
    return bytes;
  }

 private:
  void Apply(const Write& write) {
    Row& row = rows_[write.name];
    switch (write.kind) {
      case Write::Kind::kDelete:
        rows_.erase(write.name);
        break;
      case Write::Kind::kPutEntry:
        row.entry = write.value;
        break;
      case Write::Kind::kPutSnapshot:
        row.model.snapshot = write.value;
        row.model.snapshot_sequence = write.sequence;
        std::erase_if(row.model.log,
                      [&](const auto& old) { return old.sequence <= write.sequence; });
        break;
      case Write::Kind::kAppend:
        row.model.log.push_back({write.sequence, write.value});
        break;
    }
  }

  std::mutex mutex_;
  std::condition_variable resumed_;
  std::map<std::string, Row> rows_;
  std::array<int64_t, kShards> epochs_ = {};
  Fault fault_ = Fault::kNone;
  bool paused_ = false;
};

}  // namespace engram
