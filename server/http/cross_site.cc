#include "server/http/cross_site.h"

#include <arpa/inet.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace engram {

absl::Status CheckSameOrigin(const std::string& host, const std::string& origin,
                             const std::string& fetch_site) {
  // "none" is an address that the visitor typed.
  const bool own_fetch = fetch_site.empty() || fetch_site == "same-origin" || fetch_site == "none";
  const bool own_origin =
      origin.empty() || origin == "http://" + host || origin == "https://" + host;
  if (own_fetch && own_origin) return absl::OkStatus();
  return absl::PermissionDeniedError("pages on other sites may not call this server");
}

absl::Status CheckHost(const std::string& host, std::span<const std::string> allowed) {
  if (host.starts_with('[')) return absl::OkStatus();  // An IPv6 address.
  const std::string name = absl::AsciiStrToLower(host.substr(0, host.find(':')));
  in_addr address;
  if (!absl::StrContains(name, '.') || inet_pton(AF_INET, name.c_str(), &address) == 1) {
    return absl::OkStatus();
  }
  for (const char* suffix : {".localhost", ".internal", ".svc", ".cluster.local"}) {
    if (name.ends_with(suffix)) return absl::OkStatus();
  }
  const auto is_name = [&](const std::string& other) {
    return absl::EqualsIgnoreCase(other, name);
  };
  if (std::ranges::any_of(allowed, is_name)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("this server does not go by that name; if it should, start it with "
                   "--http-allowed-host ",
                   absl::CHexEscape(name)));
}

}  // namespace engram
