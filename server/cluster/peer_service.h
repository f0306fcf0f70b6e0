// The door for other nodes. It leads to this node's runtime alone, so forwarding cannot loop.
#pragma once

#include <memory>
#include <string>

#include "server/runtime/runtime.h"

namespace grpc {
class Service;
}

namespace engram {

// Callers must show `secret`. `runtime` must outlive the service.
std::shared_ptr<grpc::Service> MakePeerService(Runtime& runtime, std::string secret);

}  // namespace engram
