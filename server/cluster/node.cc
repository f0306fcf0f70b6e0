#include "server/cluster/node.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <optional>
#include <random>
#include <thread>
#include <utility>

#include "server/cluster/balancer.h"
#include "server/cluster/forwarder.h"
#include "server/cluster/peer_service.h"
#include "server/storage/postgres_store.h"

namespace engram {
namespace {

NodeId RandomNodeId() {
  std::random_device device;
  return std::uniform_int_distribution<NodeId>(1)(device);
}

std::string HostName() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

// A self-signed certificate that all nodes share vouches for itself.
absl::StatusOr<std::string> PeerAuthority(const ClusterOptions& options, const Security& security) {
  if (!security.has_tls()) return "";
  if (!options.peer_ca_file.empty()) return ReadCredentialFile(options.peer_ca_file);
  return security.cert_pem();
}

class RunningNode final : public Node {
 public:
  RunningNode(ClusterOptions options, const Security& security, std::unique_ptr<Database> database)
      : options_(std::move(options)),
        security_(security),
        database_(std::move(database)),
        store_(MakePostgresStore(*database_)),
        leases_(*database_, self_) {}

  ~RunningNode() override { Leave(); }

  absl::Status Prepare(RuntimeOptions runtime_options) {
    const absl::StatusOr<std::string> secret = leases_.Secret();
    if (!secret.ok()) return secret.status();
    const absl::StatusOr<std::string> authority = PeerAuthority(options_, security_);
    if (!authority.ok()) return authority.status();
    peer_options_ = {*secret, *authority, options_.peer_name};

    runtime_options.clustered = true;
    absl::StatusOr<std::unique_ptr<Runtime>> runtime = Runtime::Open(store_.get(), runtime_options);
    if (!runtime.ok()) return runtime.status();
    runtime_ = *std::move(runtime);
    forwarder_ = MakeForwarder(*runtime_, routes_);
    peer_service_ = MakePeerService(*runtime_, *secret);
    return absl::OkStatus();
  }

  Runtime& runtime() override { return *runtime_; }
  Service& service() override { return *forwarder_; }
  grpc::Service& peer_service() override { return *peer_service_; }

  absl::Status Join(Address address) override {
    if (address.IsWildcard()) address.host = HostName();
    const std::string advertised =
        options_.advertise_address.empty() ? address.ToString() : options_.advertise_address;
    spdlog::info("joining the cluster as {}", advertised);
    membership_.emplace(leases_, routes_, security_, self_, advertised, peer_options_);
    if (absl::Status status = membership_->Refresh().status(); !status.ok()) return status;
    balancer_.emplace(leases_, *membership_, *runtime_, self_);
    Balance();
    thread_ = std::thread([this] {
      for (; !stopping_; std::this_thread::sleep_for(kHeartbeat)) Balance();
    });
    return absl::OkStatus();
  }

  bool connected() const override { return membership_ && membership_->connected(); }

  void HandOver(absl::Duration time) override {
    StopBalancing();
    if (balancer_) balancer_->HandOverAll(time);
  }

  void Leave() override {
    StopBalancing();
    balancer_.reset();
    membership_.reset();
    routes_.Close();
  }

 private:
  void Balance() {
    const absl::Status status = balancer_->Step();
    if (!status.ok()) spdlog::warn("cannot move shards: {}", std::string(status.message()));
  }

  void StopBalancing() {
    stopping_ = true;
    if (thread_.joinable()) thread_.join();
  }

  const ClusterOptions options_;
  const Security& security_;
  const NodeId self_ = RandomNodeId();
  const std::unique_ptr<Database> database_;
  const std::unique_ptr<Store> store_;
  Leases leases_;
  PeerOptions peer_options_;
  Routes routes_;
  std::unique_ptr<Runtime> runtime_;
  std::unique_ptr<Service> forwarder_;
  std::shared_ptr<grpc::Service> peer_service_;
  std::optional<Membership> membership_;
  std::optional<Balancer> balancer_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Node>> Node::Open(ClusterOptions options,
                                                 RuntimeOptions runtime_options,
                                                 const Security& security) {
  absl::StatusOr<std::unique_ptr<Database>> database = Database::Open(options.postgres_url);
  if (!database.ok()) return database.status();
  auto node = std::make_unique<RunningNode>(std::move(options), security, *std::move(database));
  if (absl::Status status = node->Prepare(runtime_options); !status.ok()) return status;
  return node;
}

}  // namespace engram
