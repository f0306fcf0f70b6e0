// What every user of gRPC here shares: statuses, headers and channels.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace engram {

// Each end pings a silent connection this often, and gives it up if no answer comes in time.
inline constexpr int kKeepaliveMillis = 5000;
inline constexpr int kKeepaliveTimeoutMillis = 5000;

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

// The value of a header of the call, or "" if it has none.
std::string_view MetadataOf(const grpc::ServerContextBase& context, const char* key);

// A channel with a connection of its own, which reconnects within a second of the server's return.
// If `tls_name` is not empty, the server's certificate must bear it instead of the host's name.
std::shared_ptr<grpc::Channel> OpenChannel(
    const std::string& address, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
    const std::string& tls_name = "");

}  // namespace engram
