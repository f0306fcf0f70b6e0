// A connection to an Engram server or cluster. To feed points at full speed, see writer.h.
//
//   absl::StatusOr<engram::Client> client = engram::Client::Connect({.servers = {"host:50051"}});
//   absl::StatusOr<engram::Result> result = client->Observe("taxi", {.values = {10844.0}});
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/model/point.h"
#include "engram/v1/model_service.pb.h"
#include "engram/v1/prediction_service.pb.h"
#include "proto/transport.h"

namespace engram {

struct ClientOptions {
  // Each is HOST:PORT. When one fails, the next is tried.
  std::vector<std::string> servers = {std::string(kDefaultServer)};

  // TLS is used if `tls` or any of these PEM files is set. Without `ca_file`, the system's
  // authorities vouch for the server.
  bool tls = false;
  std::string ca_file = {};
  std::string cert_file = {};  // With `key_file`, for mutual TLS.
  std::string key_file = {};

  // Without TLS it is sent to loopback addresses only, unless `insecure` is set.
  std::string token = {};
  bool insecure = false;

  // How long to go on trying while no server answers: before the first answer, and after it.
  absl::Duration connect_timeout = absl::Seconds(2);
  absl::Duration retry_timeout = absl::Minutes(1);
};

class Connection;

// Thread-safe. Copies share the connection. Calls block, and are retried while that is safe.
class Client {
 public:
  // Checks the options and reads their files. The first call reaches the server.
  static absl::StatusOr<Client> Connect(ClientOptions options = {});

  // Feeds the model, which is created if need be. If the server fails during the call, the result
  // is UNAVAILABLE and the points may have been learned; a Writer settles that by itself.
  absl::StatusOr<Result> Observe(std::string_view model, const Point& point) const;
  absl::StatusOr<v1::ObserveResponse> Observe(const v1::ObserveRequest& request) const;

  absl::StatusOr<v1::ForecastResponse> Forecast(std::string_view model,
                                                bool precedents = false) const;
  absl::StatusOr<v1::ListAlertsResponse> ListAlerts(std::string_view model) const;
  absl::StatusOr<v1::GetHistoryResponse> GetHistory(std::string_view model) const;

  absl::StatusOr<v1::Model> CreateModel(const v1::Model& model) const;
  absl::StatusOr<v1::Model> GetModel(std::string_view name) const;
  absl::StatusOr<v1::ListModelsResponse> ListModels(const v1::ListModelsRequest& request) const;
  absl::StatusOr<v1::Model> UpdateModel(const v1::UpdateModelRequest& request) const;
  absl::Status DeleteModel(std::string_view name) const;

  // These give and take the bytes of a model file.
  absl::StatusOr<std::string> ExportModel(std::string_view name) const;
  absl::StatusOr<v1::Model> ImportModel(std::string_view name, std::string_view file,
                                        bool replace = false) const;

 private:
  friend class Writer;

  explicit Client(std::shared_ptr<Connection> connection);

  std::shared_ptr<Connection> connection_;
};

}  // namespace engram
