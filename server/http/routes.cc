#include "server/http/routes.h"

#include <utility>

#include "proto/convert.h"
#include "proto/rules.h"
#include "server/http/remote_write.h"
#include "web/assets.h"

namespace engram {
namespace {

constexpr char kJsonType[] = "application/json";

using RouteTable = std::map<std::string, Route>;

void AddApiRoutes(const HttpOptions& options, Service& service, RouteTable* routes) {
  for (JsonRead& read : JsonReads(service)) {
    (*routes)[read.path] = {Audience::kReaders, kJsonType, std::move(read.handler)};
  }
  (*routes)["/api/v1/observe"] = {
      .audience = Audience::kWriters,
      .response_type = kJsonType,
      .handler = [&service](const HttpQuery&,
                            const std::string& body) { return ObserveJson(service, body); },
      .request_type = kJsonType,
      .max_request_bytes = kMaxMessageBytes};

  v1::Model spec;
  *spec.mutable_config() = options.series_config;
  if (options.series_expiry > absl::ZeroDuration()) {
    ToProto(absl::ToInt64Microseconds(options.series_expiry), spec.mutable_idle_expiry());
  }
  const auto write = [&service, spec](const HttpQuery&,
                                      const std::string& body) -> absl::StatusOr<std::string> {
    if (absl::Status status = ReceiveRemoteWrite(body, spec, service); !status.ok()) return status;
    return "";
  };
  (*routes)["/api/v1/write"] = {.audience = Audience::kWriters,
                                .response_type = "",
                                .handler = write,
                                .request_type = "application/x-protobuf",
                                .request_encoding = "snappy",
                                .max_request_bytes = kMaxCompressedWriteBytes};
}

Route HealthRoute(std::function<bool()> passes, const char* failure) {
  return {Audience::kAnyone, "text/plain",
          [passes = std::move(passes), failure](const HttpQuery&,
                                                const std::string&) -> absl::StatusOr<std::string> {
            if (!passes()) return absl::UnavailableError(failure);
            return "ok\n";
          }};
}

Route AssetRoute(const std::string& name, const std::string& type) {
  return {Audience::kAnyone, type + "; charset=utf-8",
          [name](const HttpQuery&, const std::string&) { return std::string(web::Asset(name)); }};
}

}  // namespace

RouteTable MakeRoutes(const HttpOptions& options, Service& service, const Monitor& monitor,
                      Metrics& metrics, const std::atomic<bool>& ready) {
  RouteTable routes;
  AddApiRoutes(options, service, &routes);
  routes["/metrics"] = {
      Audience::kReaders, "text/plain; version=0.0.4; charset=utf-8",
      [&metrics](const HttpQuery&, const std::string&) { return metrics.Scrape(); }};
  for (auto& [path, route] : routes) route.metrics = &metrics.Method(path);

  // The cause of a failure is in the log: it may name files, and anyone may ask.
  routes["/healthz"] = HealthRoute([&monitor] { return monitor.health().ok(); },
                                   "storage has failed, or the server is stopping");
  routes["/readyz"] = HealthRoute([&monitor, &ready] { return ready && monitor.health().ok(); },
                                  "the server is starting, stopping or unhealthy");

  routes["/"] = AssetRoute("page.html", "text/html");
  routes["/icon.svg"] = AssetRoute("icon.svg", "image/svg+xml");
  for (const std::string name : {"uplot", "chart", "page"}) {
    routes["/" + name + ".css"] = AssetRoute(name + ".css", "text/css");
    routes["/" + name + ".js"] = AssetRoute(name + ".js", "text/javascript");
  }
  return routes;
}

}  // namespace engram
