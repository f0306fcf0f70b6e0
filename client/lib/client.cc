#include "client/lib/client.h"

#include <utility>

#include "client/lib/connection.h"
#include "proto/convert.h"
#include "proto/rules.h"

namespace engram {
namespace {

using Resend = Connection::Resend;
using ModelStub = v1::ModelService::Stub;
using PredictionStub = v1::PredictionService::Stub;

template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> Unary(Connection& connection, Resend resend,
                               grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                            Response*),
                               const Request& request) {
  Response response;
  const absl::Status status =
      connection.Call(resend, [&](const Endpoint& endpoint, grpc::ClientContext* context) {
        if constexpr (std::is_same_v<Stub, ModelStub>) {
          return (*endpoint.models.*method)(context, request, &response);
        } else {
          return (*endpoint.predictions.*method)(context, request, &response);
        }
      });
  if (!status.ok()) return status;
  return response;
}

template <typename Request>
Request RequestFor(std::string_view model) {
  Request request;
  if constexpr (requires { request.name(); }) {
    request.set_name(std::string(model));
  } else {
    request.set_model(std::string(model));
  }
  return request;
}

}  // namespace

Client::Client(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

absl::StatusOr<Client> Client::Connect(ClientOptions options) {
  absl::StatusOr<std::shared_ptr<Connection>> connection = Connection::Open(std::move(options));
  if (!connection.ok()) return connection.status();
  return Client(*std::move(connection));
}

absl::StatusOr<Result> Client::Observe(std::string_view model, const Point& point) const {
  v1::ObserveRequest request;
  v1::Batch* batch = request.add_batches();
  batch->set_model(std::string(model));
  ToProto(point, batch->add_points());
  const absl::StatusOr<v1::ObserveResponse> response = Observe(request);
  if (!response.ok()) return response.status();
  const v1::BatchResult& answer = response->batches(0);
  if (answer.has_error()) return FromProto(answer.error());
  if (answer.results_size() != 1) return absl::InternalError("the server sent no result");
  Result result;
  FromProto(answer.results(0), &result);
  return result;
}

absl::StatusOr<v1::ObserveResponse> Client::Observe(const v1::ObserveRequest& request) const {
  auto response = Unary(*connection_, Resend::kNever, &PredictionStub::Observe, request);
  if (response.ok() && response->batches_size() != request.batches_size()) {
    return absl::InternalError("the server did not answer every batch");
  }
  return response;
}

absl::StatusOr<v1::ForecastResponse> Client::Forecast(std::string_view model,
                                                      bool precedents) const {
  auto request = RequestFor<v1::ForecastRequest>(model);
  request.set_precedents(precedents);
  return Unary(*connection_, Resend::kFreely, &PredictionStub::Forecast, request);
}

absl::StatusOr<v1::ListAlertsResponse> Client::ListAlerts(std::string_view model) const {
  return Unary(*connection_, Resend::kFreely, &PredictionStub::ListAlerts,
               RequestFor<v1::ListAlertsRequest>(model));
}

absl::StatusOr<v1::GetHistoryResponse> Client::GetHistory(std::string_view model) const {
  return Unary(*connection_, Resend::kFreely, &PredictionStub::GetHistory,
               RequestFor<v1::GetHistoryRequest>(model));
}

absl::StatusOr<v1::Model> Client::CreateModel(const v1::Model& model) const {
  v1::CreateModelRequest request;
  *request.mutable_model() = model;
  return Unary(*connection_, Resend::kWithNote, &ModelStub::CreateModel, request);
}

absl::StatusOr<v1::Model> Client::GetModel(std::string_view name) const {
  return Unary(*connection_, Resend::kFreely, &ModelStub::GetModel,
               RequestFor<v1::GetModelRequest>(name));
}

absl::StatusOr<v1::ListModelsResponse> Client::ListModels(
    const v1::ListModelsRequest& request) const {
  return Unary(*connection_, Resend::kFreely, &ModelStub::ListModels, request);
}

absl::StatusOr<v1::Model> Client::UpdateModel(const v1::UpdateModelRequest& request) const {
  return Unary(*connection_, Resend::kFreely, &ModelStub::UpdateModel, request);
}

absl::Status Client::DeleteModel(std::string_view name) const {
  return Unary(*connection_, Resend::kWithNote, &ModelStub::DeleteModel,
               RequestFor<v1::DeleteModelRequest>(name))
      .status();
}

absl::StatusOr<std::string> Client::ExportModel(std::string_view name) const {
  std::string file;
  const absl::Status status = connection_->Call(
      Resend::kFreely, [&](const Endpoint& endpoint, grpc::ClientContext* context) {
        file.clear();
        const auto reader =
            endpoint.models->ExportModel(context, RequestFor<v1::ExportModelRequest>(name));
        for (v1::ExportModelResponse part; reader->Read(&part);) file += part.chunk();
        return reader->Finish();
      });
  if (!status.ok()) return status;
  return file;
}

absl::StatusOr<v1::Model> Client::ImportModel(std::string_view name, std::string_view file,
                                              bool replace) const {
  v1::Model model;
  auto part = RequestFor<v1::ImportModelRequest>(name);
  part.set_replace(replace);
  const absl::Status status = connection_->Call(
      Resend::kWithNote, [&](const Endpoint& endpoint, grpc::ClientContext* context) {
        const auto writer = endpoint.models->ImportModel(context, &model);
        size_t sent = 0;
        do {
          part.set_chunk(std::string(file.substr(sent, kChunkBytes)));
          sent += kChunkBytes;
        } while (writer->Write(part) && sent < file.size());
        writer->WritesDone();
        return writer->Finish();
      });
  if (!status.ok()) return status;
  return model;
}

}  // namespace engram
