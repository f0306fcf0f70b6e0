// One node of a cluster: a runtime on PostgreSQL that serves its share of the models, and passes
// calls for the others to their owners.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "proto/transport.h"
#include "server/runtime/runtime.h"
#include "server/security/security.h"

namespace grpc {
class Service;
}

namespace engram {

struct ClusterOptions {
  std::string postgres_url;       // Empty for no cluster.
  std::string advertise_address;  // By default, the one that the node listens on.
  // With TLS: who vouches for the nodes' certificates, and the name in them if not their hosts'.
  std::string peer_ca_file;
  std::string peer_name;
};

class Node {
 public:
  // Connects to the database. `security` must outlive the node.
  static absl::StatusOr<std::unique_ptr<Node>> Open(ClusterOptions options,
                                                    RuntimeOptions runtime_options,
                                                    const Security& security);

  virtual ~Node() = default;

  virtual Runtime& runtime() = 0;
  virtual Service& service() = 0;             // For the doors. It covers the whole cluster.
  virtual grpc::Service& peer_service() = 0;  // For the gRPC server.

  // Call it once the gRPC server listens on `address`.
  virtual absl::Status Join(Address address) = 0;

  // Whether the node is in touch with the database.
  virtual bool connected() const = 0;

  // Moves this node's shards to the others, for up to `time`, while it goes on taking calls.
  virtual void HandOver(absl::Duration time) = 0;

  // Ends the lease, and fails the calls that are still being forwarded. Shut the runtime down
  // first.
  virtual void Leave() = 0;
};

}  // namespace engram
