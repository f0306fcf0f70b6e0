// The service that a node's doors call. It sends each call to the node that owns its model.
#pragma once

#include <memory>

#include "server/cluster/routes.h"
#include "server/runtime/runtime.h"

namespace engram {

// Both arguments must outlive the forwarder and its calls.
std::unique_ptr<Service> MakeForwarder(Runtime& runtime, Routes& routes);

}  // namespace engram
