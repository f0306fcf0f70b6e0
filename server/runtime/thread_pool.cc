#include "server/runtime/thread_pool.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace engram {

ThreadPool::ThreadPool(const char* name, int threads, int niceness) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this, niceness] {
      setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + niceness);
      Work();
    });
    pthread_setname_np(threads_.back().native_handle(), name);
  }
}

void ThreadPool::Join() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void ThreadPool::Post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    queued_.store(tasks_.size(), std::memory_order_relaxed);
  }
  posted_.notify_one();
}

void ThreadPool::Work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    queued_.store(tasks_.size(), std::memory_order_relaxed);
    lock.unlock();
    task();
  }
}

}  // namespace engram
