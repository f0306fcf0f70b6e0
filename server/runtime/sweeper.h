// Goes round the models, a few shards at a time, to expire the idle ones and to bring catalogue
// entries up to date. It also measures the process when no load does.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "absl/time/time.h"
#include "server/runtime/registry.h"
#include "server/runtime/scheduler.h"

namespace engram {

class Sweeper {
 public:
  // `interval` is the time for a round.
  Sweeper(const Parts& parts, const Registry& registry, Scheduler& scheduler,
          absl::Duration interval);
  ~Sweeper();

 private:
  void Work(absl::Duration interval);
  void Sweep(Shard& shard);

  const Parts& parts_;
  const Registry& registry_;
  Scheduler& scheduler_;
  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace engram
