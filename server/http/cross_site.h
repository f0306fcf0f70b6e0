// Keeps pages on other sites from using a visitor's browser to reach a server that trusts it.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"

namespace engram {

// PermissionDenied if the Origin or Sec-Fetch-Site header shows that another site's page made the
// request. Programs send neither.
absl::Status CheckSameOrigin(const std::string& host, const std::string& origin,
                             const std::string& fetch_site);

// A site can point its own name at this machine (DNS rebinding), and then its pages are of the same
// origin as ours. So the Host header must be one that no site can own: an IP address, a name with
// no dot as in Compose, one under .localhost, .internal, .svc or .cluster.local, or one of
// `allowed`.
absl::Status CheckHost(const std::string& host, std::span<const std::string> allowed);

}  // namespace engram
