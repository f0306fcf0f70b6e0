#include "server/cluster/peer.h"

#include <spdlog/spdlog.h>

#include <map>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "engram/cluster/v1/peer.grpc.pb.h"
#include "proto/convert.h"
#include "proto/rpc.h"
#include "server/cluster/frame_stream.h"

namespace engram {
namespace {

// One stream to a peer. It keeps itself alive until gRPC has finished with it.
class Uplink final : public FrameStream<grpc::ClientBidiReactor<Frame, Frame>> {
 public:
  static std::shared_ptr<Uplink> Start(cluster::v1::PeerService::Stub& stub,
                                       const std::string& address, const std::string& secret) {
    auto link = std::make_shared<Uplink>();
    link->self_ = link;
    link->address_ = address;
    link->context_.AddMetadata(kSecretHeader, secret);
    stub.async()->Relay(&link->context_, link.get());
    link->AddHold();
    link->Listen();
    link->StartCall();
    return link;
  }

  // False, with nothing sent and `reply` untouched, if the stream is over.
  bool Call(Frame& request, Reply<std::string>& reply) {
    {
      const std::lock_guard lock(calls_mutex_);
      if (!end_.ok()) return false;
      request.set_call(++last_call_);
      calls_[last_call_] = std::move(reply);
    }
    Send(std::move(request));
    return true;
  }

  void Cancel() { context_.TryCancel(); }

  // Why the stream is over, or OK.
  absl::Status end() {
    const std::lock_guard lock(calls_mutex_);
    return end_;
  }

  void OnDone(const grpc::Status& status) override {
    const std::shared_ptr<Uplink> keep_alive = std::move(self_);
    std::unique_lock lock(calls_mutex_);
    end_ = absl::UnavailableError(absl::StrCat("the node at ", address_, " did not answer (",
                                               status.error_message(), "); try again"));
    const auto unanswered = std::exchange(calls_, {});
    lock.unlock();
    for (const auto& [call, reply] : unanswered) reply(end_);
  }

 private:
  void OnMessage(Frame message) override {
    std::unique_lock lock(calls_mutex_);
    const auto call = calls_.extract(message.call());
    lock.unlock();
    if (call.empty()) return;
    if (message.has_error()) return call.mapped()(FromProto(message.error()));
    call.mapped()(std::move(*message.mutable_payload()));
  }

  void OnEnded() override { RemoveHold(); }

  std::shared_ptr<Uplink> self_;
  std::string address_;
  grpc::ClientContext context_;

  std::mutex calls_mutex_;
  std::map<uint64_t, Reply<std::string>> calls_;
  uint64_t last_call_ = 0;
  absl::Status end_;
};

class GrpcPeer final : public Peer {
 public:
  GrpcPeer(const std::string& address, const PeerOptions& options)
      : address_(address),
        secret_(options.secret),
        stub_(OpenChannel(address,
                          options.ca_pem.empty() ? grpc::InsecureChannelCredentials()
                                                 : grpc::SslCredentials({options.ca_pem, "", ""}),
                          options.tls_name)) {}

  ~GrpcPeer() override { Close(); }

  void Close() override {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    if (link_) link_->Cancel();
  }

 private:
  void Relay(const std::string& type, std::string request, std::span<const int> shards,
             Reply<std::string> reply) override {
    Frame frame;
    frame.set_type(type);
    frame.set_payload(std::move(request));
    frame.mutable_shards()->Add(shards.begin(), shards.end());
    const std::shared_ptr<Uplink> link = CurrentLink();
    if (!link) return reply(absl::UnavailableError("the model's node has gone; try again"));
    if (!link->Call(frame, reply)) reply(link->end());
  }

  std::shared_ptr<Uplink> CurrentLink() {
    const std::lock_guard lock(mutex_);
    if (closed_) return nullptr;
    const absl::Status end = link_ ? link_->end() : absl::OkStatus();
    if (!end.ok() && !std::exchange(warned_, true)) spdlog::warn("{}", std::string(end.message()));
    if (!link_ || !end.ok()) link_ = Uplink::Start(stub_, address_, secret_);
    return link_;
  }

  const std::string address_;
  const std::string secret_;
  cluster::v1::PeerService::Stub stub_;

  std::mutex mutex_;
  std::shared_ptr<Uplink> link_;
  bool closed_ = false;
  bool warned_ = false;
};

}  // namespace

std::shared_ptr<Peer> Peer::Open(const std::string& address, const PeerOptions& options) {
  return std::make_shared<GrpcPeer>(address, options);
}

}  // namespace engram
