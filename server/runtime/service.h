// The one interface behind every door. The runtime implements it, and so does the cluster's
// forwarder, so gRPC, HTTP and remote write need not know where a model lives.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "engram/v1/model_service.pb.h"
#include "engram/v1/prediction_service.pb.h"

namespace engram {

// Called exactly once, on any thread, perhaps before the call returns. It must not block.
template <class Response>
using Reply = std::function<void(absl::StatusOr<Response>)>;

// Thread-safe, and no call blocks. Calls for one model take effect in the order in which they were
// made, and a reply tells only of what is on disk. Unavailable means that the call should be made
// again, and may have taken effect; after any other error nothing has changed.
class Service {
 public:
  virtual ~Service() = default;

  virtual void CreateModel(v1::CreateModelRequest request, Reply<v1::Model> reply) = 0;
  virtual void GetModel(v1::GetModelRequest request, Reply<v1::Model> reply) = 0;
  virtual void ListModels(v1::ListModelsRequest request, Reply<v1::ListModelsResponse> reply) = 0;
  virtual void UpdateModel(v1::UpdateModelRequest request, Reply<v1::Model> reply) = 0;
  virtual void DeleteModel(v1::DeleteModelRequest request,
                           Reply<google::protobuf::Empty> reply) = 0;

  // For these two, `chunk` holds the whole model file.
  virtual void ExportModel(v1::ExportModelRequest request,
                           Reply<v1::ExportModelResponse> reply) = 0;
  virtual void ImportModel(v1::ImportModelRequest request, Reply<v1::Model> reply) = 0;

  // Each batch has its own status. The call itself fails only if the request is past a limit.
  virtual void Observe(v1::ObserveRequest request, Reply<v1::ObserveResponse> reply) = 0;

  virtual void Forecast(v1::ForecastRequest request, Reply<v1::ForecastResponse> reply) = 0;
  virtual void ListAlerts(v1::ListAlertsRequest request, Reply<v1::ListAlertsResponse> reply) = 0;
  virtual void GetHistory(v1::GetHistoryRequest request, Reply<v1::GetHistoryResponse> reply) = 0;
};

// Makes a call and waits for its reply: Await(service, &Service::GetModel, request).
template <class Request, class Response>
absl::StatusOr<Response> Await(Service& service, void (Service::*call)(Request, Reply<Response>),
                               Request request) {
  auto promise = std::make_shared<std::promise<absl::StatusOr<Response>>>();
  auto future = promise->get_future();
  (service.*call)(std::move(request), [promise](absl::StatusOr<Response> response) {
    promise->set_value(std::move(response));
  });
  return future.get();
}

}  // namespace engram
