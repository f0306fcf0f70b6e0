#include "server/cluster/forwarder.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>
#include <vector>

#include "proto/convert.h"
#include "proto/rules.h"
#include "server/runtime/limits.h"

namespace engram {
namespace {

// A part of a call that spans shards: all that goes to one node, or all that waits for one shard.
struct Share {
  int shard = 0;  // Any of its shards.
  std::optional<Destination> destination;
  std::vector<int> items = {};
};

// Divides the items 0 to `count` - 1 into shares.
template <typename ShardOfItem>
std::vector<Share> Divide(const Routes& routes, int count, ShardOfItem shard_of) {
  const std::shared_ptr<const Routes::Table> table = routes.Open();
  std::vector<Share> shares;
  std::array<int, kShards> share_of;
  share_of.fill(-1);
  for (int item = 0; item < count; ++item) {
    const int shard = shard_of(item);
    if (share_of[shard] < 0) {
      const std::optional<Destination>& route = (*table)[shard];
      const auto same =
          route ? std::ranges::find(shares, route, &Share::destination) : shares.end();
      share_of[shard] = static_cast<int>(same - shares.begin());
      if (same == shares.end()) shares.push_back({shard, route});
    }
    shares[share_of[shard]].items.push_back(item);
  }
  return shares;
}

int64_t PointsOf(const v1::ObserveRequest& request) {
  int64_t points = 0;
  for (const v1::Batch& batch : request.batches()) points += std::max(1, batch.points_size());
  return points;
}

class Forwarder final : public Service {
 public:
  Forwarder(Runtime& runtime, Routes& routes) : runtime_(runtime), routes_(routes) {}

  void CreateModel(v1::CreateModelRequest request, Reply<v1::Model> reply) override {
    Forward(&Service::CreateModel, request.model().name(), request, reply);
  }
  void GetModel(v1::GetModelRequest request, Reply<v1::Model> reply) override {
    Forward(&Service::GetModel, request.name(), request, reply);
  }
  void UpdateModel(v1::UpdateModelRequest request, Reply<v1::Model> reply) override {
    Forward(&Service::UpdateModel, request.model().name(), request, reply);
  }
  void DeleteModel(v1::DeleteModelRequest request, Reply<google::protobuf::Empty> reply) override {
    Forward(&Service::DeleteModel, request.name(), request, reply);
  }
  void ExportModel(v1::ExportModelRequest request, Reply<v1::ExportModelResponse> reply) override {
    Forward(&Service::ExportModel, request.name(), request, reply);
  }
  void ImportModel(v1::ImportModelRequest request, Reply<v1::Model> reply) override {
    Forward(&Service::ImportModel, request.name(), request, reply);
  }
  void Forecast(v1::ForecastRequest request, Reply<v1::ForecastResponse> reply) override {
    Forward(&Service::Forecast, request.model(), request, reply);
  }
  void ListAlerts(v1::ListAlertsRequest request, Reply<v1::ListAlertsResponse> reply) override {
    Forward(&Service::ListAlerts, request.model(), request, reply);
  }
  void GetHistory(v1::GetHistoryRequest request, Reply<v1::GetHistoryResponse> reply) override {
    Forward(&Service::GetHistory, request.model(), request, reply);
  }

  // A list is whole or it fails: it never leaves out a shard.
  void ListModels(v1::ListModelsRequest request, Reply<v1::ListModelsResponse> reply) override {
    const std::vector<Share> shares = Divide(routes_, kShards, [](int shard) { return shard; });
    const auto list = std::make_shared<SplitList>();
    list->request = std::move(request);
    list->reply = std::move(reply);
    list->pages.resize(shares.size());
    list->unanswered = shares.size();
    for (size_t i = 0; i < shares.size(); ++i) {
      Send(shares[i], 1, [this, list, i, shards = shares[i].items](auto destination) {
        Reply<v1::ListModelsResponse> take = [list, i](auto page) {
          list->Take(i, std::move(page));
        };
        if (!destination.ok()) return take(destination.status());
        if (*destination) return (*destination)->Call(list->request, std::move(take), shards);
        runtime_.ListShards(list->request, shards, std::move(take));
      });
    }
  }

  void Observe(v1::ObserveRequest request, Reply<v1::ObserveResponse> reply) override {
    const int64_t points = PointsOf(request);
    // The runtime's answer to these depends on no model.
    if (points == 0 || points > kMaxRequestPoints) {
      return runtime_.Observe(std::move(request), std::move(reply));
    }
    std::vector<Share> shares = Divide(routes_, request.batches_size(),
                                       [&](int i) { return ShardOf(request.batches(i).model()); });
    const auto call = std::make_shared<SplitObserve>();
    call->reply = std::move(reply);
    call->unanswered = shares.size();
    for (int i = 0; i < request.batches_size(); ++i) call->response.add_batches();

    // No node sees all the results, so each gets room for its share of the points. A writer has
    // been told each model's `result_bytes` and keeps within the room by itself.
    const bool from_writer = std::ranges::all_of(request.batches(), &v1::Batch::writer);
    const int64_t room = ResultRoom(request);
    for (Share& share : shares) {
      v1::ObserveRequest part;
      for (const int i : share.items) part.add_batches()->Swap(request.mutable_batches(i));
      const int64_t weight = PointsOf(part);
      part.set_max_result_bytes(from_writer ? room : std::max<int64_t>(1, room * weight / points));
      Reply<v1::ObserveResponse> take = [call, items = std::move(share.items)](auto response) {
        call->Take(items, std::move(response));
      };
      Send(share, weight, Delivery(&Service::Observe, std::move(part), std::move(take)));
    }
  }

 private:
  // In these two, each share writes only its own part, and the last to answer replies.
  struct SplitList {
    void Take(size_t index, absl::StatusOr<v1::ListModelsResponse> page) {
      pages[index] = std::move(page);
      if (--unanswered > 0) return;
      std::vector<v1::ListModelsResponse> all;
      for (auto& each : pages) {
        if (!each.ok()) return reply(each.status());
        all.push_back(*std::move(each));
      }
      reply(MergePages(request, std::move(all)));
    }

    v1::ListModelsRequest request;
    Reply<v1::ListModelsResponse> reply;
    std::vector<absl::StatusOr<v1::ListModelsResponse>> pages;
    std::atomic<size_t> unanswered = 0;
  };

  struct SplitObserve {
    void Take(const std::vector<int>& items, absl::StatusOr<v1::ObserveResponse> part) {
      if (part.ok() && part->batches_size() != std::ssize(items)) {
        part = absl::InternalError("another node did not answer every batch");
      }
      for (int i = 0; i < std::ssize(items); ++i) {
        v1::BatchResult* result = response.mutable_batches(items[i]);
        part.ok() ? result->Swap(part->mutable_batches(i))
                  : ToProto(part.status(), result->mutable_error());
      }
      if (--unanswered == 0) reply(std::move(response));
    }

    Reply<v1::ObserveResponse> reply;
    v1::ObserveResponse response;
    std::atomic<size_t> unanswered = 0;
  };

  template <typename Request, typename Response>
  using Method = void (Service::*)(Request, Reply<Response>);

  template <typename Request, typename Response>
  Routes::Dispatch Delivery(Method<Request, Response> method, Request request,
                            Reply<Response> reply) {
    return [&runtime = runtime_, method, request = std::move(request),
            reply = std::move(reply)](const absl::StatusOr<Destination>& destination) mutable {
      if (!destination.ok()) return reply(destination.status());
      if (*destination) return (*destination)->Call(request, std::move(reply));
      (runtime.*method)(std::move(request), std::move(reply));
    };
  }

  // Takes `request` and `reply`, once it has read `name`, which is a part of the request.
  template <typename Request, typename Response>
  void Forward(Method<Request, Response> method, const std::string& name, Request& request,
               Reply<Response>& reply) {
    const int shard = ShardOf(name);
    const auto weight = static_cast<int64_t>(1 + request.ByteSizeLong() / 1024);
    routes_.Route(shard, weight, Delivery(method, std::move(request), std::move(reply)));
  }

  void Send(const Share& share, int64_t weight, Routes::Dispatch dispatch) {
    if (share.destination) return dispatch(*share.destination);
    routes_.Route(share.shard, weight, std::move(dispatch));
  }

  Runtime& runtime_;
  Routes& routes_;
};

}  // namespace

std::unique_ptr<Service> MakeForwarder(Runtime& runtime, Routes& routes) {
  return std::make_unique<Forwarder>(runtime, routes);
}

}  // namespace engram
