// What all calls share: the checks at the door, and limits on what callers may make us hold.
#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <chrono>
#include <cstdint>

#include "absl/status/status.h"
#include "server/metrics/metrics.h"
#include "server/runtime/service.h"
#include "server/security/security.h"

namespace engram {

inline constexpr int64_t kMaxStreams = 1024;
// The files of all imports and exports under way.
inline constexpr int64_t kMaxTransferBytes = int64_t{1} << 30;
// The replies that all streams' clients have yet to take. Past it, each has one request at a time.
inline constexpr int64_t kMaxBacklogBytes = int64_t{64} << 20;

// One holder's part of a total, which is given back on destruction. The total is thread-safe.
class Claim {
 public:
  explicit Claim(std::atomic<int64_t>& total) : total_(total) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { total_ -= held_; }

  // Returns the new total.
  int64_t Add(int64_t amount) {
    held_ += amount;
    return total_ += amount;
  }

  int64_t held() const { return held_; }

 private:
  std::atomic<int64_t>& total_;
  int64_t held_ = 0;
};

// Times a call, from construction.
class CallTimer {
 public:
  explicit CallTimer(MethodMetrics& metrics) : metrics_(&metrics) {}

  // Records the outcome, and gives it back for gRPC.
  grpc::Status Stop(const absl::Status& status) const;

 private:
  MethodMetrics* metrics_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Door {
  // Checks the caller's certificate and token.
  absl::Status Admit(const grpc::CallbackServerContext& context, Access access) const;

  // The same for a stream, which is counted in `place`, a claim on `streams`.
  absl::Status AdmitStream(const grpc::CallbackServerContext& context, Access access,
                           Claim* place) const;

  Service& service;
  const Security& security;
  Metrics& metrics;
  std::atomic<int64_t> streams = 0;
  std::atomic<int64_t> transfer_bytes = 0;
  std::atomic<int64_t> backlog_bytes = 0;
};

}  // namespace engram
