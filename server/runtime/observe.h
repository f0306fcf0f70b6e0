// An Observe call: a job for each batch, and one reply when the last of them has finished.
#pragma once

#include <memory>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "server/runtime/service.h"
#include "server/runtime/slot.h"

namespace engram {

// `quick` is set for a job that is the whole call, and has so few points that it is best run by
// the calling thread.
using JobSink =
    absl::FunctionRef<void(std::string_view name, std::unique_ptr<Job> job, bool quick)>;

void StartObserve(v1::ObserveRequest request, Reply<v1::ObserveResponse> reply, bool auto_create,
                  JobSink submit);

}  // namespace engram
