#include "proto/transport.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace engram {

absl::StatusOr<Address> Address::Parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  Address address = {.host = text.substr(0, colon)};
  std::string& host = address.host;
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (colon == std::string::npos || host.empty() ||
      host.find_first_of(bracketed ? "/ " : "/ :") != std::string::npos ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port < 0 ||
      address.port > 65535) {
    return absl::InvalidArgumentError(absl::StrCat(
        "\"", text, "\" is not an address; write HOST:PORT, such as ", kDefaultServer.data()));
  }
  return address;
}

std::string Address::ToString() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return ipv6 ? absl::StrCat("[", host, "]:", port) : absl::StrCat(host, ":", port);
}

bool Address::IsLoopback() const {
  in_addr ipv4;
  if (inet_pton(AF_INET, host.c_str(), &ipv4) == 1) return ntohl(ipv4.s_addr) >> 24 == 127;
  return host == "localhost" || host == "::1";
}

bool Address::IsWildcard() const { return host == "0.0.0.0" || host == "::"; }

absl::StatusOr<std::string> ReadCredentialFile(const std::string& path) {
  if (path.empty()) return "";
  constexpr std::streamsize kMaxBytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxBytes, '\0');
  file.read(text.data(), kMaxBytes);
  if (!file.eof()) {
    const std::string cause =
        file ? "it is larger than 1 MiB" : std::generic_category().message(errno);
    return absl::InvalidArgumentError(absl::StrCat("cannot read ", path, ": ", cause));
  }
  if (file.gcount() == 0) return absl::InvalidArgumentError(absl::StrCat(path, " is empty"));
  return text.substr(0, file.gcount());
}

absl::StatusOr<std::string> CleanToken(std::string token) {
  constexpr size_t kMaxBytes = 4096;
  constexpr std::string_view kPunctuation = "-._~+/=";
  absl::StripAsciiWhitespace(&token);
  const auto allowed = [&](char c) {
    return absl::ascii_isalnum(c) || kPunctuation.find(c) != std::string_view::npos;
  };
  if (token.empty() || token.size() > kMaxBytes || !std::ranges::all_of(token, allowed)) {
    return absl::InvalidArgumentError(
        "a token is one line of up to 4,096 letters, digits and -._~+/= characters; make one "
        "with `openssl rand -hex 32`");
  }
  return token;
}

}  // namespace engram
