// A fixed number of threads that run tasks in the order in which they were posted.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace engram {

class ThreadPool {
 public:
  // `name`, of up to 15 characters, shows in top and perf. The threads run `niceness` below the
  // caller's priority.
  ThreadPool(const char* name, int threads, int niceness = 0);

  ~ThreadPool() { Join(); }

  // Runs the tasks that are left, and ends the threads.
  void Join();

  void Post(std::function<void()> task);

  // Whether a task waits for a thread.
  bool backlogged() const { return queued_.load(std::memory_order_relaxed) > 0; }

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  std::atomic<size_t> queued_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace engram
