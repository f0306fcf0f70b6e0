// Short ways to feed a runtime and to compare what comes back.
#pragma once

#include <cmath>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "gtest/gtest.h"
#include "server/runtime/runtime.h"
#include "tests/server/storage/memory_store.h"

namespace engram::harness {

// Each result as its bytes on the wire.
using Results = std::vector<std::string>;

inline v1::Point PointAt(int64_t seconds, double value) {
  v1::Point point;
  point.mutable_time()->set_seconds(1'700'000'000 + seconds);
  point.set_value(value);
  return point;
}

// Points `begin` to `end` of a simulated half-hourly series, for a compact model.
inline v1::Batch Plain(const std::string& name, int64_t begin, int64_t end) {
  v1::Batch batch;
  batch.set_model(name);
  batch.mutable_spec()->mutable_config()->set_preset("compact");
  for (int64_t i = begin; i < end; ++i) {
    const auto value = static_cast<double>(100 + 5 * std::abs(i % 48 - 24) + i * 7919 % 11);
    *batch.add_points() = PointAt(i * 1800, value);
  }
  return batch;
}

// The same from a writer that may send it again, and has the results before `received`.
inline v1::Batch Resumable(const std::string& name, int64_t begin, int64_t end, int64_t received,
                           uint64_t writer = 7) {
  v1::Batch batch = Plain(name, begin, end);
  batch.set_offset(begin);
  batch.set_received(received);
  batch.set_writer(writer);
  return batch;
}

inline std::future<v1::ObserveResponse> Start(Service& service,
                                              const std::vector<v1::Batch>& batches) {
  v1::ObserveRequest request;
  for (const v1::Batch& batch : batches) *request.add_batches() = batch;
  const auto promise = std::make_shared<std::promise<v1::ObserveResponse>>();
  std::future<v1::ObserveResponse> future = promise->get_future();
  service.Observe(std::move(request), [promise](absl::StatusOr<v1::ObserveResponse> response) {
    promise->set_value(std::move(response).value());
  });
  return future;
}

inline v1::BatchResult Send(Service& service, const v1::Batch& batch) {
  return Start(service, {batch}).get().batches(0);
}

inline absl::StatusCode CodeOf(const v1::BatchResult& result) {
  return static_cast<absl::StatusCode>(result.error().code());
}

inline Results ResultsOf(const v1::BatchResult& batch) {
  EXPECT_FALSE(batch.has_error()) << batch.error().message();
  Results results;
  for (const v1::Result& result : batch.results()) results.push_back(result.SerializeAsString());
  return results;
}

inline Results Feed(Service& service, const v1::Batch& batch) {
  return ResultsOf(Send(service, batch));
}

// The results of points `begin` to `end` in a run that nothing interrupts.
inline Results Expected(int64_t begin, int64_t end) {
  MemoryStore store;
  const Results all = Feed(*Runtime::Open(&store, {}).value(), Plain("reference", 0, end));
  return {all.begin() + begin, all.end()};
}

// Makes a call whose request needs only the model's name.
template <class Request, class Response>
absl::StatusOr<Response> Ask(Service& service, void (Service::*call)(Request, Reply<Response>),
                             const std::string& name) {
  Request request;
  if constexpr (requires { request.set_name(name); }) {
    request.set_name(name);
  } else {
    request.set_model(name);
  }
  return Await(service, call, request);
}

inline absl::StatusOr<v1::Model> Get(Service& service, const std::string& name) {
  return Ask(service, &Service::GetModel, name);
}

inline absl::StatusOr<v1::ListModelsResponse> List(Service& service,
                                                   const v1::ListModelsRequest& request = {}) {
  return Await(service, &Service::ListModels, request);
}

inline std::string Export(Service& service, const std::string& name) {
  return Ask(service, &Service::ExportModel, name).value().chunk();
}

inline absl::StatusOr<v1::Model> Import(Service& service, const std::string& name,
                                        const std::string& file, bool replace = false) {
  v1::ImportModelRequest request;
  request.set_name(name);
  request.set_replace(replace);
  request.set_chunk(file);
  return Await(service, &Service::ImportModel, request);
}

template <class Condition>
bool Eventually(Condition condition) {
  const absl::Time deadline = absl::Now() + absl::Seconds(60);
  while (!condition()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(2));
  }
  return true;
}

// A runtime on a store that outlives it.
class RuntimeTest : public testing::Test {
 protected:
  RuntimeTest() {
    options_.limit_whole_process = false;
    Crash();
  }

  // Both start a new runtime with the options as they are now.
  void Crash() {
    runtime_.reset();
    runtime_ = Runtime::Open(&store_, options_).value();
  }
  void Restart() {
    runtime_->Shutdown(absl::InfiniteDuration());
    Crash();
  }

  Runtime& runtime() { return *runtime_; }
  MemoryStore& store() { return store_; }
  RuntimeOptions& options() { return options_; }

  size_t LogSize(const std::string& name) {
    return store_.With(name, [](const MemoryStore::Row& row) { return row.model.log.size(); });
  }

  ModelSummary SummaryOf(const std::string& wanted) {
    ModelSummary found;
    runtime_->ForEachModel([&](std::string_view name, const ModelSummary& summary) {
      if (name == wanted) found = summary;
    });
    return found;
  }

 private:
  MemoryStore store_;
  RuntimeOptions options_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace engram::harness
