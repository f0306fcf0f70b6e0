// Inside the client library: the channels to the servers, and the rules for trying again.
#pragma once

#include <grpcpp/client_context.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/lib/client.h"
#include "engram/v1/model_service.grpc.pb.h"
#include "engram/v1/prediction_service.grpc.pb.h"

namespace engram {

struct Endpoint {
  std::string address;
  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<v1::ModelService::Stub> models;
  std::unique_ptr<v1::PredictionService::Stub> predictions;
};

// One run of failures: how long it has lasted, and how long to pause before the next try.
class Backoff {
 public:
  void Pause();
  absl::Duration elapsed() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  absl::Duration pause_ = absl::Milliseconds(10);
};

// Thread-safe.
class Connection {
 public:
  using Attempt = absl::FunctionRef<grpc::Status(const Endpoint&, grpc::ClientContext*)>;

  // What to do when a call was sent and gave Unavailable, so that it may have taken effect.
  enum class Resend : uint8_t {
    kNever,
    kFreely,
    kWithNote,  // A second try can fail because the first worked, and its error should say so.
  };

  static absl::StatusOr<std::shared_ptr<Connection>> Open(ClientOptions options);

  absl::Status Call(Resend resend, Attempt attempt);

  // Tries each server once, starting with the one in use. Unavailable if none takes a connection.
  absl::StatusOr<const Endpoint*> Reach();

  // Moves on from a server that failed. One that is still connected is given a moment first: it may
  // only be waiting for a failover, and the next on the list may be the node that hangs.
  void Avoid(const Endpoint& endpoint, const Backoff& backoff);

  // Pauses before another try, or returns false if it is time to give up.
  bool KeepTrying(Backoff* backoff) const;

  // A context that carries the token.
  std::unique_ptr<grpc::ClientContext> NewContext() const;

 private:
  void MoveOn(const Endpoint& endpoint);
  absl::Status Unreachable() const;

  ClientOptions options_;
  std::vector<Endpoint> endpoints_;
  std::atomic<size_t> current_ = 0;
  std::atomic<bool> reached_ = false;
};

// Whether the status of a call tells of a server that failed or is going away.
bool IsTransient(const absl::Status& status);

}  // namespace engram
