// A progress bar on standard error, redrawn in place.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace engram::commands {

// Erases itself when it is destroyed. A run that is over in a moment never shows it.
class Progress {
 public:
  explicit Progress(std::optional<int64_t> total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Update(int64_t rows, int64_t alerts);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<int64_t> total_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace engram::commands
