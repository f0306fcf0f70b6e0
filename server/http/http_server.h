// The HTTP door: metrics, health checks, the JSON API, Prometheus remote write and the page.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "engram/v1/model.pb.h"
#include "server/metrics/metrics.h"
#include "server/runtime/monitor.h"
#include "server/runtime/service.h"
#include "server/security/security.h"

namespace engram {

struct HttpOptions {
  std::string host = "127.0.0.1";
  int port = 0;  // Zero for any that is free.

  // More names by which a server with neither TLS nor a token may be reached. See CheckHost().
  std::vector<std::string> allowed_hosts;

  // For the models that remote write creates.
  absl::Duration series_expiry = absl::Hours(30 * 24);
  v1::Config series_config;
};

// Destroying the server answers the requests in progress first.
class HttpServer {
 public:
  // Listens at once. The references must outlive the server.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(HttpOptions options,
                                                           const Security& security,
                                                           Service& service, const Monitor& monitor,
                                                           Metrics& metrics);

  virtual ~HttpServer() = default;

  virtual int port() const = 0;

  // /readyz fails until this is set. Thread-safe.
  virtual void SetReady(bool ready) = 0;
};

}  // namespace engram
