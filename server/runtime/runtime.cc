#include "server/runtime/runtime.h"

#include <numeric>

#include "absl/strings/str_cat.h"
#include "server/runtime/calls.h"
#include "server/runtime/jobs.h"
#include "server/runtime/listing.h"
#include "server/runtime/machine.h"
#include "server/runtime/observe.h"
#include "server/runtime/registry.h"
#include "server/runtime/sweeper.h"

namespace engram {
namespace {

std::vector<int> EveryShard() {
  std::vector<int> shards(kShards);
  std::iota(shards.begin(), shards.end(), 0);
  return shards;
}

absl::Status ShuttingDown() {
  return absl::UnavailableError("the server is shutting down; try again");
}

class LocalRuntime final : public Runtime {
 public:
  LocalRuntime(Store* store, RuntimeOptions options)
      : options_(options),
        residency_(options_, &counters_),
        parts_{*store, counters_, residency_, committer_},
        registry_(parts_, scheduler_),
        committer_(store, &counters_,
                   [this](Shard& shard, const absl::Status& cause) { Lose(shard, cause); }),
        scheduler_(parts_, options_.workers > 0 ? options_.workers : AvailableCores(),
                   options_.snapshot_points),
        sweeper_(parts_, registry_, scheduler_, options_.sweep_interval) {}

  ~LocalRuntime() override {
    registry_.Close(ShuttingDown());
    registry_.DropAll();
    committer_.Flush();  // It may be dropping a shard of its own accord.
  }

  void CreateModel(v1::CreateModelRequest request, Reply<v1::Model> reply) override {
    const std::string name = request.model().name();
    Call(name, Job::Needs::kLoader, std::move(request), std::move(reply));
  }

  void GetModel(v1::GetModelRequest request, Reply<v1::Model> reply) override {
    Call(request.name(), Job::Needs::kModel, request, std::move(reply));
  }

  void ListModels(v1::ListModelsRequest request, Reply<v1::ListModelsResponse> reply) override {
    ListShards(std::move(request), EveryShard(), std::move(reply));
  }

  void UpdateModel(v1::UpdateModelRequest request, Reply<v1::Model> reply) override {
    Call(request.model().name(), Job::Needs::kModel, request, std::move(reply));
  }

  void DeleteModel(v1::DeleteModelRequest request, Reply<google::protobuf::Empty> reply) override {
    Call(request.name(), Job::Needs::kLoader, request, std::move(reply));
  }

  void ExportModel(v1::ExportModelRequest request, Reply<v1::ExportModelResponse> reply) override {
    Call(request.name(), Job::Needs::kLoader, request, std::move(reply));
  }

  void ImportModel(v1::ImportModelRequest request, Reply<v1::Model> reply) override {
    constexpr int64_t kBytesPerPoint = 1024;
    const std::string name = request.name();
    const int64_t weight = 1 + std::ssize(request.chunk()) / kBytesPerPoint;
    Call(name, Job::Needs::kLoader, std::move(request), std::move(reply), weight);
  }

  void Observe(v1::ObserveRequest request, Reply<v1::ObserveResponse> reply) override {
    StartObserve(std::move(request), std::move(reply), options_.auto_create,
                 [this](std::string_view name, std::unique_ptr<Job> job, bool quick) {
                   registry_.Submit(name, std::move(job), quick);
                 });
  }

  void Forecast(v1::ForecastRequest request, Reply<v1::ForecastResponse> reply) override {
    Call(request.model(), Job::Needs::kModel, request, std::move(reply));
  }

  void ListAlerts(v1::ListAlertsRequest request, Reply<v1::ListAlertsResponse> reply) override {
    Call(request.model(), Job::Needs::kModel, request, std::move(reply));
  }

  void GetHistory(v1::GetHistoryRequest request, Reply<v1::GetHistoryResponse> reply) override {
    Call(request.model(), Job::Needs::kModel, request, std::move(reply));
  }

  Totals totals() const override {
    Totals totals = counters_.Read();
    totals.memory_limit_bytes = residency_.memory_limit();
    totals.storage_bytes = parts_.store.SizeBytes();
    for (int shard = 0; shard < kShards; ++shard) totals.shards += Holds(shard) ? 1 : 0;
    return totals;
  }

  void ForEachModel(Visitor visit) const override {
    ModelSummary summary;
    for (int index = 0; index < kShards; ++index) {
      const std::shared_ptr<Shard> shard = registry_.Find(index);
      if (!shard) continue;
      for (const SlotPointer& slot : shard->AllSlots()) {
        std::unique_lock lock(slot->mutex);
        summary = slot->summary;
        lock.unlock();
        if (summary.uid != 0) visit(slot->name, summary);
      }
    }
  }

  absl::Status health() const override { return registry_.health(); }

  void Shutdown(absl::Duration snapshot_time) override {
    registry_.Close(ShuttingDown());
    registry_.Release(EveryShard(), snapshot_time);
  }

  absl::Status Acquire(std::span<const Lease> leases) override { return registry_.Acquire(leases); }

  void Release(std::span<const int> shards, absl::Duration snapshot_time) override {
    registry_.Release(shards, snapshot_time);
  }

  void Drop(int shard) override {
    if (const std::shared_ptr<Shard> held = registry_.Find(shard)) registry_.Drop(*held);
  }

  bool Holds(int shard) const override { return registry_.Find(shard) != nullptr; }

  void ListShards(v1::ListModelsRequest request, std::span<const int> shards,
                  Reply<v1::ListModelsResponse> reply) override {
    std::vector<std::shared_ptr<Shard>> held;
    for (const int shard : shards) {
      held.push_back(shard >= 0 && shard < kShards ? registry_.Find(shard) : nullptr);
      if (!held.back()) return reply(registry_.NotHeld());
    }
    lister_.Post([this, request = std::move(request), held, reply = std::move(reply)] {
      absl::StatusOr<v1::ListModelsResponse> page = ListPage(request, held, WallTime());
      if (page.ok() && !committer_.Confirm(held)) page = registry_.NotHeld();
      reply(std::move(page));
    });
  }

 private:
  template <class Request, class Response>
  void Call(std::string_view name, Job::Needs needs, Request request, Reply<Response> reply,
            int64_t weight = 1) {
    auto run = [request = std::move(request)](Turn& turn) { return calls::Run(request, turn); };
    registry_.Submit(name, MakeJob(needs, std::move(run), std::move(reply), weight));
  }

  void Lose(Shard& shard, const absl::Status& cause) {
    if (options_.clustered) return registry_.Drop(shard);
    registry_.Close(absl::UnavailableError(
        absl::StrCat("storage has failed, and the server must be restarted: ", cause.message())));
    registry_.DropAll();
  }

  // The members with threads come last, each after those that its threads use.
  const RuntimeOptions options_;
  Counters counters_;
  Residency residency_;
  const Parts parts_;
  Registry registry_;
  Committer committer_;
  Scheduler scheduler_;
  Sweeper sweeper_;
  ThreadPool lister_{"engram-lister", 1};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Runtime>> Runtime::Open(Store* store, RuntimeOptions options) {
  std::vector<Lease> leases;
  for (int shard = 0; shard < kShards && !options.clustered; ++shard) leases.push_back({shard, 0});
  std::unique_ptr<Runtime> runtime = std::make_unique<LocalRuntime>(store, options);
  if (leases.empty()) return runtime;
  if (absl::Status status = runtime->Acquire(leases); !status.ok()) return status;
  return runtime;
}

}  // namespace engram
