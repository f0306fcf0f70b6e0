// Feeds one or many models through a pipelined stream. After any fault it reconnects and resends,
// so each point is learned once and each result is delivered once.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "client/lib/client.h"
#include "core/model/point.h"

namespace engram {

// One thread at a time may call a Writer, and a model may have one Writer at a time.
class Writer {
 public:
  // Takes the points of one Write() and their results. Runs on the writer's own thread, in the
  // order of the writes, and must not call the writer. It is not run for a write that failed.
  using OnResults = std::function<void(std::span<const Point>, std::span<const Result>)>;

  explicit Writer(const Client& client);
  // Abandons whatever is unanswered, so call Flush() first.
  ~Writer();

  // Optional, before a model's first Write(): says how to create the model called `spec.name()`.
  // If it exists, what is set in the config must match, or its writes fail.
  void Declare(v1::Model spec);

  // Queues any number of points, and blocks while too many are unanswered. Whatever is queued is
  // sent at once, so a slow feed has no delay and a fast one gets large batches. A failure shows
  // in a later Write() for that model, and in Flush(). It stops that model alone, unless no server
  // could be reached.
  absl::Status Write(std::string_view model, std::vector<Point> points, OnResults on_results = {});

  // Waits for all results. Gives the first failure, if there has been one.
  absl::Status Flush();

 private:
  class Pipeline;

  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace engram
