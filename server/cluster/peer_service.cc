#include "server/cluster/peer_service.h"

#include <utility>
#include <vector>

#include "engram/cluster/v1/peer.grpc.pb.h"
#include "proto/convert.h"
#include "proto/rpc.h"
#include "server/cluster/frame_stream.h"
#include "server/security/security.h"

namespace engram {
namespace {

// One peer's stream. Unanswered calls share it, so it may outlive the connection.
class Downlink final : public FrameStream<grpc::ServerBidiReactor<Frame, Frame>> {
 public:
  explicit Downlink(Runtime& runtime) : runtime_(runtime) {}

  static Downlink* Start(Runtime& runtime, bool admitted) {
    const auto link = std::make_shared<Downlink>(runtime);
    link->self_ = link;
    if (admitted) {
      link->Listen();
    } else {
      link->Finish({grpc::StatusCode::UNAUTHENTICATED, "only this cluster's nodes may call this"});
    }
    return link.get();
  }

  void OnDone() override { const std::shared_ptr<Downlink> last_use = std::move(self_); }

 private:
  void OnEnded() override { Finish(grpc::Status::OK); }

  void OnMessage(Frame frame) override {
    const bool known = Try(frame, &Service::Observe) || Try(frame, &Service::Forecast) ||
                       Try(frame, &Service::ListAlerts) || Try(frame, &Service::GetHistory) ||
                       Try(frame, &Service::CreateModel) || Try(frame, &Service::GetModel) ||
                       Try(frame, &Service::ListModels) || Try(frame, &Service::UpdateModel) ||
                       Try(frame, &Service::DeleteModel) || Try(frame, &Service::ExportModel) ||
                       Try(frame, &Service::ImportModel);
    if (!known) Refuse(frame.call(), absl::UnimplementedError("the model's node needs an upgrade"));
  }

  // Makes the call, if the frame holds a request for `method`.
  template <typename Request, typename Response>
  bool Try(const Frame& frame, void (Service::*method)(Request, Reply<Response>)) {
    if (frame.type() != Request::descriptor()->name()) return false;
    Reply<Response> reply = [self = self_, call = frame.call()](absl::StatusOr<Response> response) {
      if (!response.ok()) return self->Refuse(call, response.status());
      Frame answer;
      answer.set_call(call);
      answer.set_payload(response->SerializeAsString());
      self->Send(std::move(answer));
    };
    Request request;
    if (!request.ParseFromString(frame.payload())) {
      reply(absl::InvalidArgumentError("the request holds text that is not UTF-8"));
    } else if constexpr (std::is_same_v<Request, v1::ListModelsRequest>) {
      const std::vector<int> shards(frame.shards().begin(), frame.shards().end());
      runtime_.ListShards(std::move(request), shards, std::move(reply));
    } else {
      (runtime_.*method)(std::move(request), std::move(reply));
    }
    return true;
  }

  void Refuse(uint64_t call, const absl::Status& status) {
    Frame answer;
    answer.set_call(call);
    ToProto(status, answer.mutable_error());
    Send(std::move(answer));
  }

  Runtime& runtime_;
  std::shared_ptr<Downlink> self_;
};

class PeerCalls final : public cluster::v1::PeerService::CallbackService {
 public:
  PeerCalls(Runtime& runtime, std::string secret) : runtime_(runtime), secret_(std::move(secret)) {}

  grpc::ServerBidiReactor<Frame, Frame>* Relay(grpc::CallbackServerContext* context) override {
    return Downlink::Start(runtime_, MatchesSecret(MetadataOf(*context, kSecretHeader), secret_));
  }

 private:
  Runtime& runtime_;
  const std::string secret_;
};

}  // namespace

std::shared_ptr<grpc::Service> MakePeerService(Runtime& runtime, std::string secret) {
  return std::make_shared<PeerCalls>(runtime, std::move(secret));
}

}  // namespace engram
