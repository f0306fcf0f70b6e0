// The gRPC door: the public services, with health and reflection.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "proto/transport.h"
#include "server/metrics/metrics.h"
#include "server/runtime/service.h"
#include "server/security/security.h"

namespace grpc {
class Service;
}

namespace engram {

class GrpcServer {
 public:
  // Port 0 takes any free port. `peers`, if given, is served too, and checks its own callers.
  // Every argument but the address must outlive the server.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const Address& address,
                                                           const Security& security,
                                                           Service& service, Metrics& metrics,
                                                           grpc::Service* peers = nullptr);

  // Gives replies a moment to leave, cancels what remains, and waits for the service to answer
  // the calls that it has accepted.
  virtual ~GrpcServer() = default;

  virtual int port() const = 0;

  // What health checks are told. A server starts as not ready.
  virtual void SetReady(bool ready) = 0;
};

}  // namespace engram
