// What is served at each path, and who may ask for it. Nothing here depends on the HTTP library.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>

#include "server/http/http_server.h"
#include "server/http/json_api.h"

namespace engram {

enum class Audience : uint8_t {
  kAnyone,  // The response tells nothing about any model.
  kReaders,
  kWriters,  // These routes are POST, and all others GET.
};

struct Route {
  Audience audience = Audience::kReaders;
  std::string response_type;  // Empty for no content.
  HttpHandler handler;

  // What the body of a POST must be.
  std::string request_type = {};
  std::string request_encoding = {};
  size_t max_request_bytes = 0;

  MethodMetrics* metrics = nullptr;  // Null for a route that is not measured.
};

// By path. The references must outlive the routes.
std::map<std::string, Route> MakeRoutes(const HttpOptions& options, Service& service,
                                        const Monitor& monitor, Metrics& metrics,
                                        const std::atomic<bool>& ready);

}  // namespace engram
