#include "server/grpc/health_check.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/tls_certificate_verifier.h>

#include <future>

#include "grpc/health/v1/health.pb.h"
#include "proto/rpc.h"

namespace engram {
namespace {

// The certificate names the server as others see it, and the probe sends nothing secret.
std::shared_ptr<grpc::ChannelCredentials> UnverifiedTls() {
  grpc::experimental::TlsChannelCredentialsOptions options;
  options.set_verify_server_certs(false);
  options.set_check_call_host(false);
  options.set_certificate_verifier(std::make_shared<grpc::experimental::NoOpCertificateVerifier>());
  return grpc::experimental::TlsCredentials(options);
}

}  // namespace

absl::Status CheckHealth(Address address, bool tls) {
  if (address.IsWildcard()) address.host = "localhost";
  return CheckHealth(
      OpenChannel(address.ToString(), tls ? UnverifiedTls() : grpc::InsecureChannelCredentials()));
}

absl::Status CheckHealth(const std::shared_ptr<grpc::Channel>& channel) {
  using grpc::health::v1::HealthCheckRequest;
  using grpc::health::v1::HealthCheckResponse;
  const HealthCheckRequest request;
  HealthCheckResponse response;

  grpc::TemplatedGenericStub<HealthCheckRequest, HealthCheckResponse> stub(channel);
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(5));
  std::promise<grpc::Status> done;
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &response,
                 [&done](grpc::Status status) { done.set_value(std::move(status)); });
  absl::Status status = FromGrpc(done.get_future().get());
  if (status.ok() && response.status() != HealthCheckResponse::SERVING) {
    return absl::UnavailableError("the server is not ready");
  }
  return status;
}

}  // namespace engram
