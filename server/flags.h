// The options of engramd, from its command line and its environment.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "proto/transport.h"
#include "server/cluster/node.h"
#include "server/http/http_server.h"
#include "server/metrics/metrics.h"
#include "server/runtime/options.h"
#include "server/security/security.h"

namespace engram {

struct ServerFlags {
  // If not empty, print this and exit: it is the help or the version.
  std::string text;
  bool health_check = false;
  std::string log_level = "info";

  Address grpc_address;
  std::string data_dir = "engram-data";
  SecurityOptions security;
  RuntimeOptions runtime;
  MetricsOptions metrics;
  HttpOptions http;
  ClusterOptions cluster;
};

absl::StatusOr<ServerFlags> ParseServerFlags(int argc, char** argv);

}  // namespace engram
