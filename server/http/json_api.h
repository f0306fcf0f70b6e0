// The service's calls as JSON, by protobuf's mapping of the same messages that gRPC carries.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/runtime/service.h"

namespace engram {

using HttpQuery = std::multimap<std::string, std::string>;

// Gives the body of the response, and blocks until it has it.
using HttpHandler =
    std::function<absl::StatusOr<std::string>(const HttpQuery& query, const std::string& body)>;

struct JsonRead {
  std::string path;
  HttpHandler handler;
};

// The calls that change nothing. Their requests' fields come from the query.
std::vector<JsonRead> JsonReads(Service& service);

// A request of one batch gives that batch's error as its own, so that a script notices.
absl::StatusOr<std::string> ObserveJson(Service& service, const std::string& body);

// {"code": 3, "message": "..."}, with a gRPC status code.
std::string ErrorJson(const absl::Status& status);

}  // namespace engram
