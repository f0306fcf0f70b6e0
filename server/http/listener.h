// A cpp-httplib server on a thread of its own, with its sockets, threads and TLS set up for
// long-lived senders. It knows nothing of routes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "server/security/security.h"

namespace httplib {
struct Request;
class Server;
}  // namespace httplib

namespace engram {

// Each takes a thread. Further connections wait for one to close.
inline constexpr size_t kMaxHttpConnections = 512;

// cpp-httplib buffers headers without bound, before any token is checked. Strangers can only come
// over TLS, so there a connection is cut once it sends more than it was allowed. This allows
// `bytes` from now on, in place of any earlier allowance, and the headers of one more request.
void AllowInput(const httplib::Request& request, size_t bytes);

class Listener {
 public:
  // `add_routes` runs before the first request is read.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(
      const std::string& host, int port, const Security& security,
      const std::function<void(httplib::Server&)>& add_routes);

  Listener(std::unique_ptr<httplib::Server> bound_server, int port);
  ~Listener();  // Waits for the requests in progress.

  int port() const { return port_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::thread thread_;
};

}  // namespace engram
