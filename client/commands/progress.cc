#include "client/commands/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/commands/io.h"
#include "client/output/format.h"

namespace engram::commands {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";

}  // namespace

Progress::~Progress() {
  if (drawn_ != start_) PrintToStderr(kEraseLine);
}

void Progress::Update(int64_t rows, int64_t alerts) {
  const Clock::time_point now = Clock::now();
  if (now - drawn_ < std::chrono::milliseconds(100) || rows == 0) return;
  drawn_ = now;
  std::string line = output::Counted(rows, "row") + ", " + output::Counted(alerts, "alert");
  if (total_) {
    constexpr int kBarWidth = 24;
    const double done = std::min(1.0, static_cast<double>(rows) / static_cast<double>(*total_));
    const double seconds_left =
        std::chrono::duration<double>(now - start_).count() * (1 / done - 1);
    line = absl::StrFormat("[%-*s] %3.0f%%  %s, %s left", kBarWidth,
                           std::string(static_cast<size_t>(done * kBarWidth), '='), 100 * done,
                           line, output::DurationText(std::llround(seconds_left + 0.5) * kSecond));
  }
  // A line that wraps could not be erased.
  winsize window = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    line = line.substr(0, window.ws_col - 1);
  }
  PrintToStderr(kEraseLine + line);
}

}  // namespace engram::commands
