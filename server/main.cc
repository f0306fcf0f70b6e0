// engramd: joins a store, the runtime and the doors, and serves until it is told to stop.

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <iostream>
#include <memory>
#include <utility>

#include "server/flags.h"
#include "server/grpc/grpc_server.h"
#include "server/runtime/runtime.h"
#include "server/storage/rocks_store.h"

namespace engram {
namespace {

// Within the 30 seconds that Kubernetes allows. A model left over is recovered from its log.
constexpr absl::Duration kShutdownSnapshotTime = absl::Seconds(20);

template <typename T>
absl::Status MoveInto(T* out, absl::StatusOr<T> value) {
  if (value.ok()) *out = *std::move(value);
  return value.status();
}

class Daemon {
 public:
  explicit Daemon(ServerFlags flags) : flags_(std::move(flags)) {}

  absl::Status Start() {
    // Refuse an unsafe address before anything is written to disk.
    absl::Status status = MoveInto(&security_, Security::Load(flags_.security));
    status.Update(security_.CheckAddress(flags_.grpc_address));
    status.Update(security_.CheckAddress({flags_.http.host, flags_.http.port}));
    if (status.ok()) status = OpenModels();
    if (status.ok()) status = OpenDoors();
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
    }
    return absl::OkStatus();
  }

  void Stop() {
    if (!runtime_) return;
    SetReady(false);
    http_.reset();
    runtime_->Shutdown(kShutdownSnapshotTime);
    grpc_.reset();
  }

 private:
  absl::Status OpenModels() {
    absl::Status status = MoveInto(&store_, OpenRocksStore(flags_.data_dir));
    if (status.ok()) status = MoveInto(&runtime_, Runtime::Open(store_.get(), flags_.runtime));
    if (!status.ok()) return status;
    const Totals totals = runtime_->totals();
    spdlog::info("engramd {}: {} models in {}, memory limit {} MiB", ENGRAM_VERSION, totals.models,
                 flags_.data_dir, totals.memory_limit_bytes >> 20);
    return absl::OkStatus();
  }

  absl::Status OpenDoors() {
    Service& service = *runtime_;
    metrics_ = std::make_unique<Metrics>(*runtime_, flags_.metrics);
    absl::Status status =
        MoveInto(&grpc_, GrpcServer::Start(flags_.grpc_address, security_, service, *metrics_));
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
    if (grpc_) grpc_->SetReady(ready);
    if (http_) http_->SetReady(ready);
  }

  const ServerFlags flags_;
  Security security_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Runtime> runtime_;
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
