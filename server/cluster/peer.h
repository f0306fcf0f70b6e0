// Another node of the cluster, to which calls can be passed.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "server/runtime/service.h"

namespace engram {

struct PeerOptions {
  std::string secret;
  std::string ca_pem;    // Empty for no TLS.
  std::string tls_name;  // Empty for the host in the node's address.
};

// Thread-safe. Calls arrive in the order in which they were made, and give Unavailable if the
// connection fails.
class Peer {
 public:
  static std::shared_ptr<Peer> Open(const std::string& address, const PeerOptions& options);

  virtual ~Peer() = default;

  // Fails all calls, those under way too. For a node that has stopped answering.
  virtual void Close() = 0;

  // `shards` are for a ListModelsRequest.
  template <typename Request, typename Response>
  void Call(const Request& request, Reply<Response> reply, std::span<const int> shards = {}) {
    Relay(Request::descriptor()->name(), request.SerializeAsString(), shards,
          [reply = std::move(reply)](const absl::StatusOr<std::string>& bytes) {
            if (!bytes.ok()) return reply(bytes.status());
            Response response;
            if (response.ParseFromString(*bytes)) return reply(std::move(response));
            reply(absl::InternalError("another node's reply cannot be read"));
          });
  }

 private:
  virtual void Relay(const std::string& type, std::string request, std::span<const int> shards,
                     Reply<std::string> reply) = 0;
};

}  // namespace engram
