// ExportModel and ImportModel, which carry a model file in chunks. The reactors delete themselves.
#pragma once

#include <grpcpp/support/server_callback.h>

#include "server/grpc/door.h"

namespace engram {

grpc::ServerWriteReactor<v1::ExportModelResponse>* StartExport(
    Door& door, MethodMetrics& metrics, grpc::CallbackServerContext* context,
    const v1::ExportModelRequest& request);

grpc::ServerReadReactor<v1::ImportModelRequest>* StartImport(Door& door, MethodMetrics& metrics,
                                                             grpc::CallbackServerContext* context,
                                                             v1::Model* response);

}  // namespace engram
