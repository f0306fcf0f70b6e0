#include "server/grpc/door.h"

#include "absl/strings/str_cat.h"
#include "proto/rpc.h"

namespace engram {

grpc::Status CallTimer::Stop(const absl::Status& status) const {
  metrics_->Record(status.code(), std::chrono::steady_clock::now() - start_);
  return ToGrpc(status);
}

absl::Status Door::Admit(const grpc::CallbackServerContext& context, Access access) const {
  // The handshake refuses a bad certificate but lets none through, for health checks and peers.
  if (security.has_mutual_tls() &&
      context.auth_context()->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME).empty()) {
    return absl::UnauthenticatedError(
        "this server needs a client certificate; give the engram command --tls-cert and --tls-key");
  }
  if (!security.has_token()) return absl::OkStatus();
  return security.Authorize(MetadataOf(context, "authorization"), access);
}

absl::Status Door::AdmitStream(const grpc::CallbackServerContext& context, Access access,
                               Claim* place) const {
  absl::Status status = Admit(context, access);
  if (status.ok() && place->Add(1) > kMaxStreams) {
    return absl::ResourceExhaustedError(absl::StrCat("the server has its limit of ", kMaxStreams,
                                                     " streams; one can carry many models"));
  }
  return status;
}

}  // namespace engram
