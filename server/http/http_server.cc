#include "server/http/http_server.h"

#include <httplib.h>

#include <chrono>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "server/http/cross_site.h"
#include "server/http/listener.h"
#include "server/http/routes.h"

namespace engram {
namespace {

// A refused body is read up to these sizes, or its sender might see a reset instead of the reason.
constexpr size_t kMaxDiscardedBytes = size_t{64} << 20;
constexpr size_t kMaxStrangerBytes = size_t{1} << 20;

int HttpStatusOf(absl::StatusCode code) {
  using Code = absl::StatusCode;
  switch (code) {
    case Code::kInvalidArgument:
    case Code::kFailedPrecondition:
    case Code::kOutOfRange:
      return 400;
    case Code::kUnauthenticated:
      return 401;
    case Code::kPermissionDenied:
      return 403;
    case Code::kNotFound:
      return 404;
    case Code::kAlreadyExists:
    case Code::kAborted:
      return 409;
    case Code::kResourceExhausted:
      return 429;
    case Code::kUnavailable:
      return 503;
    case Code::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

// Sets the response and returns `status`. `http_status` is for failures that HTTP tells apart and
// gRPC does not.
absl::Status FailRequest(const absl::Status& status, httplib::Response& response,
                         int http_status = 0) {
  response.status = http_status != 0 ? http_status : HttpStatusOf(status.code());
  response.body = ErrorJson(status);
  if (response.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  return status;
}

// The library answers some errors without reading the body, and would take that body for the next
// request: one whose every header another site's page could choose. So an error ends its
// connection, and a content provider that fails after writing is the library's only way to do that.
void CloseAfterError(const httplib::Request& request, httplib::Response& response) {
  const_cast<httplib::Request&>(request).ranges.clear();
  std::string body = std::exchange(response.body, {});
  if (body.empty()) body = ErrorJson(absl::InvalidArgumentError("the request is not valid HTTP"));
  response.set_header("Connection", "close");
  response.set_content_provider(body.size(), "application/json",
                                [body](size_t, size_t, httplib::DataSink& sink) {
                                  sink.write(body.data(), body.size());
                                  return false;
                                });
}

// Parameters such as the charset are ignored. The exception is remote write's `proto`, as refusing
// version 2.0 makes a sender fall back to 1.0.
bool HasContentType(const httplib::Request& request, const std::string& wanted) {
  const std::string type = request.get_header_value("Content-Type");
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(type.substr(0, type.find(';'))),
                                wanted) &&
         (!absl::StrContains(type, "proto=") || absl::StrContains(type, "prometheus.WriteRequest"));
}

// Keeps up to `limit` bytes in `body`. Returns the full size, or nothing if the sender broke off.
std::optional<size_t> ReadBody(httplib::Request& request, const httplib::ContentReader& reader,
                               size_t limit, std::string* body) {
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) return 0;
  // With these, the library would decompress or split what it reads.
  request.headers.erase("Content-Encoding");
  request.headers.erase("Content-Type");
  size_t size = 0;
  const bool whole = reader([&](const char* data, size_t length) {
    size += length;
    if (size <= limit) body->append(data, length);
    return size <= kMaxDiscardedBytes;
  });
  if (!whole && size <= limit) return std::nullopt;
  return size;
}

class HttpDoor : public HttpServer {
 public:
  HttpDoor(HttpOptions options, const Security& security, Service& service, const Monitor& monitor,
           Metrics& metrics)
      : options_(std::move(options)),
        security_(security),
        routes_(MakeRoutes(options_, service, monitor, metrics, ready_)) {}

  absl::Status Listen() {
    auto listener = Listener::Open(options_.host, options_.port, security_,
                                   [this](httplib::Server& server) { AddRoutes(server); });
    if (!listener.ok()) return listener.status();
    listener_ = *std::move(listener);
    return absl::OkStatus();
  }

  int port() const override { return listener_->port(); }
  void SetReady(bool ready) override { ready_ = ready; }

 private:
  void AddRoutes(httplib::Server& server) const;
  void Serve(const httplib::Request& request, const httplib::ContentReader* reader,
             httplib::Response& response) const;
  absl::Status Admit(const httplib::Request& request, Audience audience) const;
  absl::Status Receive(const Route& route, httplib::Request& request,
                       const httplib::ContentReader* reader, httplib::Response& response,
                       std::string* body) const;

  const HttpOptions options_;
  const Security& security_;
  std::atomic<bool> ready_ = false;
  const std::map<std::string, Route> routes_;
  std::unique_ptr<Listener> listener_;  // Last, so that it stops first.
};

void HttpDoor::AddRoutes(httplib::Server& server) const {
  server.set_default_headers({
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
       "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "no-referrer"},
      {"X-Content-Type-Options", "nosniff"},
  });
  server.set_error_handler(httplib::Server::HandlerWithResponse([](auto& request, auto& response) {
    CloseAfterError(request, response);
    return httplib::Server::HandlerResponse::Handled;
  }));

  // Only a handler that the library has routed to can read a body. All else is served before that.
  for (const auto& [path, route] : routes_) {
    if (route.audience != Audience::kWriters) continue;
    server.Post(
        path, [this](const httplib::Request& request, httplib::Response& response,
                     const httplib::ContentReader& reader) { Serve(request, &reader, response); });
  }
  server.set_pre_routing_handler([this](const auto& request, auto& response) {
    const auto found = routes_.find(request.path);
    if (request.method == "POST" && found != routes_.end() &&
        found->second.audience == Audience::kWriters) {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    Serve(request, nullptr, response);
    return httplib::Server::HandlerResponse::Handled;
  });
}

void HttpDoor::Serve(const httplib::Request& request, const httplib::ContentReader* reader,
                     httplib::Response& response) const {
  const auto start = std::chrono::steady_clock::now();
  // Editing the request is the only way to turn off ranges, and compression at Brotli's slowest.
  auto& editable = const_cast<httplib::Request&>(request);
  editable.ranges.clear();
  editable.headers.erase("Accept-Encoding");

  const auto found = routes_.find(request.path);
  if (found == routes_.end()) {
    FailRequest(absl::NotFoundError("no such path; try /, /metrics or /api/v1/models"), response)
        .IgnoreError();
    return;
  }
  const Route& route = found->second;
  std::string body;
  absl::Status status = Receive(route, editable, reader, response, &body);
  AllowInput(request, 0);
  if (status.ok()) {
    absl::StatusOr<std::string> content = route.handler(request.params, body);
    if (!content.ok()) {
      status = FailRequest(content.status(), response);
    } else if (route.response_type.empty()) {
      response.status = 204;
    } else {
      response.body = *std::move(content);
      response.set_header("Content-Type", route.response_type);
    }
  }
  if (route.metrics != nullptr) {
    route.metrics->Record(status.code(), std::chrono::steady_clock::now() - start);
  }
}

absl::Status HttpDoor::Admit(const httplib::Request& request, Audience audience) const {
  if (audience == Audience::kAnyone) return absl::OkStatus();
  const std::string host = request.get_header_value("Host");
  absl::Status status = CheckSameOrigin(host, request.get_header_value("Origin"),
                                        request.get_header_value("Sec-Fetch-Site"));
  // A rebound name has neither the certificate nor the token, so with either any name is safe.
  if (!security_.has_tls() && !security_.has_token()) {
    status.Update(CheckHost(host, options_.allowed_hosts));
  }
  if (security_.has_mutual_tls() && SSL_get0_peer_certificate(request.ssl) == nullptr) {
    status.Update(absl::UnauthenticatedError("this server needs a client certificate"));
  }
  status.Update(
      security_.Authorize(request.get_header_value("Authorization"),
                          audience == Audience::kWriters ? Access::kWrite : Access::kRead));
  return status;
}

// Checks all but the content, and reads the body. A failure has set the response.
absl::Status HttpDoor::Receive(const Route& route, httplib::Request& request,
                               const httplib::ContentReader* reader, httplib::Response& response,
                               std::string* body) const {
  const std::string method = route.audience == Audience::kWriters ? "POST" : "GET";
  if ((request.method == "HEAD" ? "GET" : request.method) != method) {
    response.set_header("Allow", method);
    return FailRequest(absl::InvalidArgumentError("use " + method), response, 405);
  }
  const absl::Status admission = Admit(request, route.audience);
  if (reader == nullptr) return admission.ok() ? admission : FailRequest(admission, response);

  const bool well_typed = HasContentType(request, route.request_type) &&
                          request.get_header_value("Content-Encoding") == route.request_encoding;
  const size_t limit = admission.ok() && well_typed ? route.max_request_bytes : 0;
  AllowInput(request, admission.ok() ? kMaxDiscardedBytes : kMaxStrangerBytes);
  const std::optional<size_t> size = ReadBody(request, *reader, limit, body);
  if (!admission.ok()) return FailRequest(admission, response);
  if (!well_typed) {
    const std::string& encoding = route.request_encoding;
    return FailRequest(
        absl::InvalidArgumentError(absl::StrCat(
            "send Content-Type: ", route.request_type, " and ",
            encoding.empty() ? "no Content-Encoding" : "Content-Encoding: ", encoding)),
        response, 415);
  }
  // A sender that was merely slow should try again.
  if (!size) return FailRequest(absl::UnavailableError("the body broke off"), response);
  if (*size > limit) {
    return FailRequest(absl::InvalidArgumentError(absl::StrCat("the body may take ", limit >> 20,
                                                               " MiB; split the request")),
                       response, 413);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(HttpOptions options,
                                                              const Security& security,
                                                              Service& service,
                                                              const Monitor& monitor,
                                                              Metrics& metrics) {
  auto door = std::make_unique<HttpDoor>(std::move(options), security, service, monitor, metrics);
  if (absl::Status status = door->Listen(); !status.ok()) return status;
  return door;
}

}  // namespace engram
