// Who may reach the server and what they may do. gRPC and HTTP share these rules.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "proto/transport.h"

namespace engram {

enum class Access : uint8_t { kRead, kWrite };

// Every member may be empty.
struct SecurityOptions {
  std::string cert_file = {};  // PEM, as are the next two.
  std::string key_file = {};
  std::string client_ca_file = {};  // Turns on mutual TLS.
  std::string token = {};
  std::string read_token = {};
  bool insecure = false;
};

// Immutable, and so thread-safe. By default there is no TLS and no token.
class Security {
 public:
  // Reads the files, and checks that they and the tokens fit together.
  static absl::StatusOr<Security> Load(SecurityOptions options);

  // FailedPrecondition if listening there would expose the server without TLS and a token.
  absl::Status CheckAddress(const Address& address) const;

  // Takes the value of an Authorization header, empty if there is none. Gives Unauthenticated for
  // an absent or wrong token, and PermissionDenied for a write with the read-only token.
  absl::Status Authorize(std::string_view authorization, Access access) const;

  bool has_tls() const { return !cert_pem_.empty(); }
  bool has_mutual_tls() const { return !client_ca_pem_.empty(); }
  bool has_token() const { return !options_.token.empty(); }

  const SecurityOptions& options() const { return options_; }
  const std::string& cert_pem() const { return cert_pem_; }
  const std::string& key_pem() const { return key_pem_; }
  const std::string& client_ca_pem() const { return client_ca_pem_; }

 private:
  SecurityOptions options_;
  std::string cert_pem_;
  std::string key_pem_;
  std::string client_ca_pem_;
};

// Compares in a time that tells nothing about `secret`. Nothing equals an empty secret.
bool MatchesSecret(std::string_view offered, std::string_view secret);

}  // namespace engram
