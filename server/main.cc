// engramd: joins a store, the runtime and the doors, and serves until it is told to stop.

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <utility>

#include "absl/time/clock.h"
#include "server/cluster/node.h"
#include "server/flags.h"
#include "server/grpc/grpc_server.h"
#include "server/grpc/health_check.h"
#include "server/runtime/runtime.h"
#include "server/storage/rocks_store.h"

namespace engram {
namespace {

// For handing shards over and writing snapshots, within the 30 seconds that Kubernetes allows. A
// model left over is recovered from its log.
constexpr absl::Duration kShutdownTime = absl::Seconds(20);

template <typename T>
absl::Status MoveInto(T* out, absl::StatusOr<T> value) {
  if (!value.ok()) return value.status();
  *out = *std::move(value);
  return absl::OkStatus();
}

class Daemon {
 public:
  explicit Daemon(ServerFlags flags) : flags_(std::move(flags)) {}

  absl::Status Start() {
    // Refuse an unsafe address before anything is written to disk.
    absl::Status status = MoveInto(&security_, Security::Load(flags_.security));
    status.Update(security_.CheckAddress(flags_.grpc_address));
    status.Update(security_.CheckAddress({flags_.http.host, flags_.http.port}));
    if (status.ok()) status = flags_.cluster.postgres_url.empty() ? OpenAlone() : OpenNode();
    if (status.ok()) status = OpenDoors();
    if (status.ok() && node_) status = node_->Join({flags_.grpc_address.host, grpc_->port()});
    if (!status.ok()) return status;
    if (flags_.security.insecure && !(security_.has_tls() && security_.has_token())) {
      spdlog::warn("--insecure is set: trust every machine that can reach this one");
    }
    SetReady(true);
    spdlog::info("ready");
    return absl::OkStatus();
  }

  // Returns on one of `signals`, or with an error when the runtime can no longer serve. The process
  // then exits, since only a fresh start can tell what reached the disk.
  absl::Status Serve(const sigset_t& signals) {
    constexpr timespec kPoll = {.tv_sec = 0, .tv_nsec = 200'000'000};
    while (sigtimedwait(&signals, nullptr, &kPoll) < 0) {
      if (absl::Status health = runtime_->health(); !health.ok()) return health;
      if (node_) SetReady(node_->connected());
    }
    return absl::OkStatus();
  }

  void Stop() {
    if (!runtime_) return;
    SetReady(false);
    const absl::Time deadline = absl::Now() + kShutdownTime;
    if (node_) node_->HandOver(kShutdownTime);
    http_.reset();
    runtime_->Shutdown(deadline - absl::Now());
    if (node_) node_->Leave();
    grpc_.reset();
  }

 private:
  absl::Status OpenAlone() {
    absl::Status status = MoveInto(&store_, OpenRocksStore(flags_.data_dir));
    if (status.ok()) status = MoveInto(&alone_, Runtime::Open(store_.get(), flags_.runtime));
    if (!status.ok()) return status;
    runtime_ = alone_.get();
    spdlog::info("{} models in {}", runtime_->totals().models, flags_.data_dir);
    return absl::OkStatus();
  }

  absl::Status OpenNode() {
    absl::Status status = MoveInto(&node_, Node::Open(flags_.cluster, flags_.runtime, security_));
    if (status.ok()) runtime_ = &node_->runtime();
    return status;
  }

  absl::Status OpenDoors() {
    spdlog::info("engramd {}, memory limit {} MiB", ENGRAM_VERSION,
                 runtime_->totals().memory_limit_bytes >> 20);
    Service& service = node_ ? node_->service() : *runtime_;
    metrics_ = std::make_unique<Metrics>(*runtime_, flags_.metrics);
    absl::Status status =
        MoveInto(&grpc_, GrpcServer::Start(flags_.grpc_address, security_, service, *metrics_,
                                           node_ ? &node_->peer_service() : nullptr));
    if (!status.ok()) return status;
    status =
        MoveInto(&http_, HttpServer::Start(flags_.http, security_, service, *runtime_, *metrics_));
    if (!status.ok()) return status;
    spdlog::info("gRPC listening on {}",
                 Address{flags_.grpc_address.host, grpc_->port()}.ToString());
    spdlog::info("HTTP listening on {}", Address{flags_.http.host, http_->port()}.ToString());
    return absl::OkStatus();
  }

  void SetReady(bool ready) {
    if (std::exchange(ready_, ready) == ready) return;
    if (grpc_) grpc_->SetReady(ready);
    if (http_) http_->SetReady(ready);
  }

  const ServerFlags flags_;
  bool ready_ = false;
  Security security_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Runtime> alone_;
  std::unique_ptr<Node> node_;
  Runtime* runtime_ = nullptr;  // `alone_`, or that of `node_`.
  std::unique_ptr<Metrics> metrics_;
  std::unique_ptr<GrpcServer> grpc_;
  std::unique_ptr<HttpServer> http_;
};

absl::Status RunDaemon(ServerFlags flags) {
  // Blocked before any thread starts, so that only Serve() takes them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  spdlog::set_default_logger(spdlog::stderr_color_mt("engramd"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(flags.log_level));
  // gRPC would log each failed handshake, which anyone who can reach the port could cause.
  if (flags.log_level != "debug") setenv("GRPC_VERBOSITY", "NONE", 0);

  Daemon daemon(std::move(flags));
  absl::Status status = daemon.Start();
  if (status.ok()) status = daemon.Serve(signals);
  if (status.ok()) spdlog::info("stopping");
  daemon.Stop();
  if (status.ok()) spdlog::info("stopped");
  return status;
}

}  // namespace
}  // namespace engram

int main(int argc, char** argv) {
  absl::StatusOr<engram::ServerFlags> flags = engram::ParseServerFlags(argc, argv);
  absl::Status status;
  if (!flags.ok()) {
    status = flags.status();
  } else if (!flags->text.empty()) {
    std::cout << flags->text;
  } else if (flags->health_check) {
    status = engram::CheckHealth(flags->grpc_address, !flags->security.cert_file.empty());
  } else {
    status = engram::RunDaemon(*std::move(flags));
  }
  if (!status.ok()) std::cerr << "engramd: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
