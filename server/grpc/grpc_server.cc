#include "server/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <future>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engram/v1/model_service.grpc.pb.h"
#include "engram/v1/prediction_service.grpc.pb.h"
#include "proto/rpc.h"
#include "proto/rules.h"
#include "server/grpc/door.h"
#include "server/grpc/health_check.h"
#include "server/grpc/observe.h"
#include "server/grpc/transfer.h"

namespace engram {
namespace {

using CallContext = grpc::CallbackServerContext;
using UnaryReactor = grpc::ServerUnaryReactor;

// Passes a unary call to one method of the service.
template <typename Request, typename Response>
class UnaryMethod {
 public:
  using Method = void (Service::*)(Request, Reply<Response>);

  UnaryMethod(Door& door, const char* name, Access access, Method method)
      : door_(door), metrics_(door.metrics.Method(name)), access_(access), method_(method) {}

  UnaryReactor* operator()(CallContext* context, const Request* request, Response* response) const {
    UnaryReactor* reactor = context->DefaultReactor();
    const CallTimer timer(metrics_);
    if (const absl::Status admitted = door_.Admit(*context, access_); !admitted.ok()) {
      reactor->Finish(timer.Stop(admitted));
      return reactor;
    }
    (door_.service.*method_)(*request, [=](absl::StatusOr<Response> reply) {
      if (reply.ok()) response->Swap(&*reply);
      reactor->Finish(timer.Stop(reply.status()));
    });
    return reactor;
  }

 private:
  Door& door_;
  MethodMetrics& metrics_;
  Access access_;
  Method method_;
};

class ModelCalls final : public v1::ModelService::CallbackService {
 public:
  explicit ModelCalls(Door& door)
      : door_(door),
        create_(door, "CreateModel", Access::kWrite, &engram::Service::CreateModel),
        get_(door, "GetModel", Access::kRead, &engram::Service::GetModel),
        list_(door, "ListModels", Access::kRead, &engram::Service::ListModels),
        update_(door, "UpdateModel", Access::kWrite, &engram::Service::UpdateModel),
        delete_(door, "DeleteModel", Access::kWrite, &engram::Service::DeleteModel),
        export_metrics_(door.metrics.Method("ExportModel")),
        import_metrics_(door.metrics.Method("ImportModel")) {}

  UnaryReactor* CreateModel(CallContext* context, const v1::CreateModelRequest* request,
                            v1::Model* response) override {
    return create_(context, request, response);
  }
  UnaryReactor* GetModel(CallContext* context, const v1::GetModelRequest* request,
                         v1::Model* response) override {
    return get_(context, request, response);
  }
  UnaryReactor* ListModels(CallContext* context, const v1::ListModelsRequest* request,
                           v1::ListModelsResponse* response) override {
    return list_(context, request, response);
  }
  UnaryReactor* UpdateModel(CallContext* context, const v1::UpdateModelRequest* request,
                            v1::Model* response) override {
    return update_(context, request, response);
  }
  UnaryReactor* DeleteModel(CallContext* context, const v1::DeleteModelRequest* request,
                            google::protobuf::Empty* response) override {
    return delete_(context, request, response);
  }
  grpc::ServerWriteReactor<v1::ExportModelResponse>* ExportModel(
      CallContext* context, const v1::ExportModelRequest* request) override {
    return StartExport(door_, export_metrics_, context, *request);
  }
  grpc::ServerReadReactor<v1::ImportModelRequest>* ImportModel(CallContext* context,
                                                               v1::Model* response) override {
    return StartImport(door_, import_metrics_, context, response);
  }

 private:
  Door& door_;
  UnaryMethod<v1::CreateModelRequest, v1::Model> create_;
  UnaryMethod<v1::GetModelRequest, v1::Model> get_;
  UnaryMethod<v1::ListModelsRequest, v1::ListModelsResponse> list_;
  UnaryMethod<v1::UpdateModelRequest, v1::Model> update_;
  UnaryMethod<v1::DeleteModelRequest, google::protobuf::Empty> delete_;
  MethodMetrics& export_metrics_;
  MethodMetrics& import_metrics_;
};

using Predictions = v1::PredictionService;
using PredictionBase =
    Predictions::WithRawCallbackMethod_Observe<Predictions::WithRawCallbackMethod_ObserveStream<
        Predictions::WithCallbackMethod_Forecast<Predictions::WithCallbackMethod_ListAlerts<
            Predictions::WithCallbackMethod_GetHistory<Predictions::Service>>>>>;

class PredictionCalls final : public PredictionBase {
 public:
  explicit PredictionCalls(Door& door)
      : door_(door),
        observe_metrics_(door.metrics.Method("Observe")),
        stream_metrics_(door.metrics.Method("ObserveStream")),
        forecast_(door, "Forecast", Access::kRead, &engram::Service::Forecast),
        alerts_(door, "ListAlerts", Access::kRead, &engram::Service::ListAlerts),
        history_(door, "GetHistory", Access::kRead, &engram::Service::GetHistory) {}

  UnaryReactor* Observe(CallContext* context, const grpc::ByteBuffer* request,
                        grpc::ByteBuffer* response) override {
    return StartObserve(door_, observe_metrics_, context, *request, response);
  }
  grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* ObserveStream(
      CallContext* context) override {
    return StartObserveStream(door_, stream_metrics_, context);
  }
  UnaryReactor* Forecast(CallContext* context, const v1::ForecastRequest* request,
                         v1::ForecastResponse* response) override {
    return forecast_(context, request, response);
  }
  UnaryReactor* ListAlerts(CallContext* context, const v1::ListAlertsRequest* request,
                           v1::ListAlertsResponse* response) override {
    return alerts_(context, request, response);
  }
  UnaryReactor* GetHistory(CallContext* context, const v1::GetHistoryRequest* request,
                           v1::GetHistoryResponse* response) override {
    return history_(context, request, response);
  }

 private:
  Door& door_;
  MethodMetrics& observe_metrics_;
  MethodMetrics& stream_metrics_;
  UnaryMethod<v1::ForecastRequest, v1::ForecastResponse> forecast_;
  UnaryMethod<v1::ListAlertsRequest, v1::ListAlertsResponse> alerts_;
  UnaryMethod<v1::GetHistoryRequest, v1::GetHistoryResponse> history_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Security& security) {
  if (!security.has_tls()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(security.has_mutual_tls()
                                                ? GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY
                                                : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  options.pem_root_certs = security.client_ca_pem();
  options.pem_key_cert_pairs.push_back({security.key_pem(), security.cert_pem()});
  return grpc::SslServerCredentials(options);
}

void SetTransportOptions(grpc::ServerBuilder* builder) {
  builder->SetMaxReceiveMessageSize(kMaxMessageBytes);
  // gRPC inflates a compressed message whole before it checks the size.
  builder->SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder->SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  // Otherwise a second server on the same port would silently take half the connections.
  builder->AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder->AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, static_cast<int>(2 * kMaxStreams));
  builder->AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 6 * kKeepaliveMillis);
  builder->AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 6 * kKeepaliveTimeoutMillis);
  builder->AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder->AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder->AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
}

class RunningGrpcServer final : public GrpcServer {
 public:
  RunningGrpcServer(const Security& security, Service& service, Metrics& metrics)
      : door_{.service = service, .security = security, .metrics = metrics},
        models_(door_),
        predictions_(door_) {}

  ~RunningGrpcServer() override {
    if (!server_) return;
    stop_.set_value();
    waker_.join();
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(250));
  }

  absl::Status Listen(const Address& address, grpc::Service* peers) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    SetTransportOptions(&builder);
    builder.AddListeningPort(address.ToString(), CredentialsOf(door_.security), &port_);
    builder.RegisterService(&models_).RegisterService(&predictions_);
    if (peers != nullptr) builder.RegisterService(peers);
    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::FailedPreconditionError(
          absl::StrCat("cannot listen on ", address.ToString(),
                       ": it is in use or not this machine's; choose another --grpc-address"));
    }
    SetReady(false);
    waker_ = std::thread([this] { KeepAwake(); });
    return absl::OkStatus();
  }

  int port() const override { return port_; }

  void SetReady(bool ready) override {
    for (const char* name :
         {"", v1::ModelService::service_full_name(), Predictions::service_full_name()}) {
      server_->GetHealthCheckService()->SetServingStatus(name, ready);
    }
  }

 private:
  // In gRPC 1.51 a callback thread that has had no event for a second sleeps for a tenth of one,
  // and a slow feed's points would wait for it.
  void KeepAwake() {
    const std::shared_ptr<grpc::Channel> channel = server_->InProcessChannel({});
    const std::future<void> stop = stop_.get_future();
    while (stop.wait_for(std::chrono::milliseconds(500)) == std::future_status::timeout) {
      CheckHealth(channel).IgnoreError();
    }
  }

  Door door_;
  ModelCalls models_;
  PredictionCalls predictions_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
  std::promise<void> stop_;
  std::thread waker_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const Address& address,
                                                              const Security& security,
                                                              Service& service, Metrics& metrics,
                                                              grpc::Service* peers) {
  auto server = std::make_unique<RunningGrpcServer>(security, service, metrics);
  absl::Status status = security.CheckAddress(address);
  if (status.ok()) status = server->Listen(address, peers);
  if (!status.ok()) return status;
  return server;
}

}  // namespace engram
