// Observe and ObserveStream. They take bytes, so that a request is counted before it is parsed,
// and a reply that waits for a slow client is held in its smallest form.
#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include "server/grpc/door.h"

namespace engram {

grpc::ServerUnaryReactor* StartObserve(Door& door, MethodMetrics& metrics,
                                       grpc::CallbackServerContext* context,
                                       const grpc::ByteBuffer& request, grpc::ByteBuffer* response);

// The reactor deletes itself.
grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* StartObserveStream(
    Door& door, MethodMetrics& metrics, grpc::CallbackServerContext* context);

}  // namespace engram
