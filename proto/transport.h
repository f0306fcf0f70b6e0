// Addresses and secrets, as both ends of a connection read them.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace engram {

inline constexpr std::string_view kDefaultServer = "127.0.0.1:50051";

struct Address {
  std::string host;  // An IPv6 address has no brackets here.
  int port = 0;

  // Takes "HOST:PORT" or "[IPV6]:PORT".
  static absl::StatusOr<Address> Parse(const std::string& text);

  std::string ToString() const;

  // Only "localhost" and literal addresses count: where another name leads can change.
  bool IsLoopback() const;
  bool IsWildcard() const;
};

// Reads a certificate, key or token. An empty path gives an empty string.
absl::StatusOr<std::string> ReadCredentialFile(const std::string& path);

// Drops the white space around a bearer token, and checks that it has only the characters that
// RFC 6750 allows. The error does not quote it.
absl::StatusOr<std::string> CleanToken(std::string token);

}  // namespace engram
