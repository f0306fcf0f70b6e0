#include "server/cluster/routes.h"

#include <utility>

#include "server/runtime/limits.h"

namespace engram {
namespace {

constexpr std::chrono::seconds kLongestWait(5);

absl::Status NoOwner() {
  return absl::UnavailableError("no node serves the model at the moment; try again");
}

}  // namespace

std::shared_ptr<const Routes::Table> Routes::Open() const {
  const std::lock_guard lock(mutex_);
  return open_;
}

void Routes::Route(int shard, int64_t weight, Dispatch dispatch) {
  std::unique_lock lock(mutex_);
  const std::optional<Destination> destination = (*open_)[shard];
  if (!destination && !closed_ && waiting_weight_ < kMaxPending) {
    waiting_weight_ += weight;
    waiting_[shard].push_back(
        {std::chrono::steady_clock::now() + kLongestWait, weight, std::move(dispatch)});
    return;
  }
  lock.unlock();
  destination ? dispatch(*destination) : dispatch(NoOwner());
}

void Routes::Update(const Table& table) {
  const auto now = std::chrono::steady_clock::now();
  // New calls queue behind those being dispatched, until a round finds nothing to do.
  while (true) {
    std::vector<std::pair<int, Dispatch>> due;
    std::unique_lock lock(mutex_);
    const auto open = std::make_shared<Table>(table);
    for (int shard = 0; shard < kShards; ++shard) {
      std::deque<Waiting>& queue = waiting_[shard];
      if (!queue.empty()) (*open)[shard].reset();
      while (!queue.empty() && (table[shard] || closed_ || queue.front().deadline <= now)) {
        waiting_weight_ -= queue.front().weight;
        due.emplace_back(shard, std::move(queue.front().dispatch));
        queue.pop_front();
      }
    }
    open_ = open;
    lock.unlock();
    if (due.empty()) return;
    for (const auto& [shard, dispatch] : due) {
      table[shard] ? dispatch(*table[shard]) : dispatch(NoOwner());
    }
  }
}

void Routes::Close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  Update({});
}

}  // namespace engram
