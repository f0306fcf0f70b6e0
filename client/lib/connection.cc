#include "client/lib/connection.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "proto/rpc.h"

namespace engram {
namespace {

bool UsesTls(const ClientOptions& options) {
  return options.tls || !options.ca_file.empty() || !options.cert_file.empty() ||
         !options.key_file.empty();
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> LoadCredentials(
    const ClientOptions& options) {
  if (!UsesTls(options)) return grpc::InsecureChannelCredentials();
  if (options.cert_file.empty() != options.key_file.empty()) {
    return absl::InvalidArgumentError("give both a client certificate and its key, or neither");
  }
  const absl::StatusOr<std::string> ca = ReadCredentialFile(options.ca_file);
  const absl::StatusOr<std::string> key = ReadCredentialFile(options.key_file);
  const absl::StatusOr<std::string> cert = ReadCredentialFile(options.cert_file);
  for (const auto* file : {&ca, &key, &cert}) {
    if (!file->ok()) return file->status();
  }
  return grpc::SslCredentials({*ca, *key, *cert});
}

absl::Status CheckServer(const std::string& server, const ClientOptions& options) {
  const absl::StatusOr<Address> address = Address::Parse(server);
  if (!address.ok()) return address.status();
  if (options.token.empty() || UsesTls(options) || options.insecure || address->IsLoopback()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the token would travel to ", server,
      " in the clear; turn on TLS (--tls or --tls-ca), or pass --insecure on a trusted network"));
}

bool AwaitConnected(grpc::Channel& channel, std::chrono::seconds patience) {
  const auto start = std::chrono::system_clock::now();
  while (true) {
    const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
    if (state == GRPC_CHANNEL_READY) return true;
    // A channel that has failed tries again by itself, but only while someone waits on it.
    const std::chrono::milliseconds wait =
        state == GRPC_CHANNEL_TRANSIENT_FAILURE ? std::chrono::milliseconds(50) : patience;
    if (!channel.WaitForStateChange(state, start + wait)) return false;
  }
}

}  // namespace

void Backoff::Pause() {
  absl::SleepFor(pause_);
  pause_ = std::min(2 * pause_, absl::Milliseconds(200));
}

absl::Duration Backoff::elapsed() const {
  return absl::FromChrono(std::chrono::steady_clock::now() - start_);
}

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(ClientOptions options) {
  if (options.servers.empty()) return absl::InvalidArgumentError("name at least one server");
  if (!options.token.empty()) {
    absl::StatusOr<std::string> token = CleanToken(options.token);
    if (!token.ok()) return token.status();
    options.token = *std::move(token);
  }
  const auto credentials = LoadCredentials(options);
  if (!credentials.ok()) return credentials.status();

  auto connection = std::make_shared<Connection>();
  for (const std::string& server : options.servers) {
    if (absl::Status status = CheckServer(server, options); !status.ok()) return status;
    const std::shared_ptr<grpc::Channel> channel = OpenChannel(server, *credentials);
    connection->endpoints_.push_back({server, channel, v1::ModelService::NewStub(channel),
                                      v1::PredictionService::NewStub(channel)});
  }
  connection->options_ = std::move(options);
  return connection;
}

absl::Status Connection::Call(Resend resend, Attempt attempt) {
  Backoff backoff;
  bool sent_before = false;
  while (true) {
    const absl::StatusOr<const Endpoint*> endpoint = Reach();
    absl::Status status = endpoint.status();
    if (endpoint.ok()) {
      status = FromGrpc(attempt(**endpoint, NewContext().get()));
      if (sent_before && resend == Resend::kWithNote &&
          (absl::IsNotFound(status) || absl::IsAlreadyExists(status))) {
        return {status.code(), absl::StrCat(status.message(),
                                            " (perhaps by an earlier try, whose reply was lost)")};
      }
      if (!IsTransient(status)) return status;
      if (resend == Resend::kNever) {
        MoveOn(**endpoint);
        return absl::UnavailableError(status.message());
      }
      Avoid(**endpoint, backoff);
      sent_before = true;
    }
    if (!KeepTrying(&backoff)) return status;
  }
}

absl::StatusOr<const Endpoint*> Connection::Reach() {
  const std::chrono::seconds patience(endpoints_.size() > 1 ? 2 : 10);
  const size_t first = current_;
  for (size_t i = 0; i < endpoints_.size(); ++i) {
    const size_t index = (first + i) % endpoints_.size();
    if (AwaitConnected(*endpoints_[index].channel, patience)) {
      current_ = index;
      reached_ = true;
      return &endpoints_[index];
    }
  }
  return Unreachable();
}

void Connection::Avoid(const Endpoint& endpoint, const Backoff& backoff) {
  const bool connected = endpoint.channel->GetState(false) == GRPC_CHANNEL_READY;
  if (!connected || backoff.elapsed() > absl::Seconds(1)) MoveOn(endpoint);
}

void Connection::MoveOn(const Endpoint& endpoint) {
  size_t index = &endpoint - endpoints_.data();
  current_.compare_exchange_strong(index, (index + 1) % endpoints_.size());
}

bool Connection::KeepTrying(Backoff* backoff) const {
  if (backoff->elapsed() >= (reached_ ? options_.retry_timeout : options_.connect_timeout)) {
    return false;
  }
  backoff->Pause();
  return true;
}

std::unique_ptr<grpc::ClientContext> Connection::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  if (!options_.token.empty()) context->AddMetadata("authorization", "Bearer " + options_.token);
  return context;
}

absl::Status Connection::Unreachable() const {
  // A channel tells why it is down only by failing a call.
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(100));
  v1::Model unused;
  const grpc::Status probe = endpoints_[current_].models->GetModel(&context, {}, &unused);
  std::string cause = "no answer";
  if (probe.error_code() == grpc::StatusCode::UNAVAILABLE) cause = probe.error_message();
  if (const size_t colon = cause.rfind(": "); colon != std::string::npos) cause.erase(0, colon + 2);
  return absl::UnavailableError(absl::StrCat(
      "cannot reach ", absl::StrJoin(options_.servers, " or "), " (", cause,
      "); check that engramd is running there, and ",
      UsesTls(options_) ? "that it has a TLS certificate for that name, from the CA given"
                        : "whether it needs TLS"));
}

bool IsTransient(const absl::Status& status) {
  // A server that shuts down cancels the calls that remain.
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

}  // namespace engram
