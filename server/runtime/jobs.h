// A job made from a function.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "server/runtime/service.h"
#include "server/runtime/slot.h"

namespace engram {

// `body` takes the Turn and returns a StatusOr, which `done` gets once that is safe to tell.
template <class Body, class Done>
std::unique_ptr<Job> MakeJob(Job::Needs needs, Body body, Done done, int64_t weight = 1) {
  class FunctionJob final : public Job {
   public:
    FunctionJob(Needs needs, int64_t weight, Body body, Done done)
        : Job(needs, weight), body_(std::move(body)), done_(std::move(done)) {}

    void Run(Turn& turn) override { result_ = body_(turn); }

    void Finish(const absl::Status& committed) override {
      if (!committed.ok()) result_ = committed;
      done_(std::move(result_));
    }

   private:
    Body body_;
    Done done_;
    std::invoke_result_t<Body&, Turn&> result_;
  };
  return std::make_unique<FunctionJob>(needs, weight, std::move(body), std::move(done));
}

// A job of the runtime's own, which nobody waits for.
template <class Body>
std::unique_ptr<Job> MakeChore(Job::Needs needs, Body body) {
  const auto run = [body](Turn& turn) {
    body(turn);
    return absl::OkStatus();
  };
  return MakeJob(
      needs, run, [](const absl::Status&) {}, /*weight=*/0);
}

}  // namespace engram
