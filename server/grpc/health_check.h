// Asks a server whether it is ready, through gRPC's health service.
#pragma once

#include <memory>

#include "absl/status/status.h"
#include "proto/transport.h"

namespace grpc {
class Channel;
}

namespace engram {

// `address` is the one that a server on this machine listens on.
absl::Status CheckHealth(Address address, bool tls);
absl::Status CheckHealth(const std::shared_ptr<grpc::Channel>& channel);

}  // namespace engram
