#include "client/commands/remote.h"

#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <cstdlib>

#include "client/commands/io.h"
#include "client/output/format.h"
#include "proto/convert.h"

namespace engram::commands {

absl::StatusOr<Client> ConnectTo(const ServerOptions& options) {
  ClientOptions client = {.tls = options.tls,
                          .ca_file = options.ca_file,
                          .cert_file = options.cert_file,
                          .key_file = options.key_file,
                          .insecure = options.insecure};
  if (!options.servers.empty()) client.servers = options.servers;
  if (options.connect_timeout)
    client.connect_timeout = absl::Microseconds(*options.connect_timeout);
  if (options.retry_timeout) client.retry_timeout = absl::Microseconds(*options.retry_timeout);
  if (!options.token_file.empty()) {
    absl::StatusOr<std::string> token = ReadCredentialFile(options.token_file);
    if (!token.ok()) return token.status();
    client.token = *std::move(token);
  } else if (const char* token = std::getenv("ENGRAM_TOKEN")) {
    client.token = token;
  }
  return Client::Connect(std::move(client));
}

absl::StatusOr<RemoteModel> ReadRemoteModel(const v1::Model& model) {
  const absl::StatusOr<Config> config = FromProto(model.config());
  const absl::StatusOr<Settings> settings = FromProto(model.settings());
  if (!config.ok() || !settings.ok()) return config.ok() ? settings.status() : config.status();
  return RemoteModel{*config, *settings, Labels(model.labels().begin(), model.labels().end()),
                     FromProto(model.stats())};
}

v1::Model ModelSpec(const std::string& name, const ModelOptions& options) {
  v1::Model spec;
  spec.set_name(name);
  spec.mutable_labels()->insert(options.labels.begin(), options.labels.end());
  ToProto(options.config, spec.mutable_config());
  ToProto(options.settings.AppliedTo({}), spec.mutable_settings());
  spec.set_counter(options.counter);
  if (options.idle_expiry > 0) ToProto(*options.idle_expiry, spec.mutable_idle_expiry());
  return spec;
}

ListFormat ChosenFormat(const ManageOptions& options) {
  return options.format.value_or(isatty(STDOUT_FILENO) != 0 ? ListFormat::kTable
                                                            : ListFormat::kCsv);
}

absl::Status PrintGrid(const output::Grid& grid, ListFormat format) {
  return Print(format == ListFormat::kTable ? output::Aligned(grid) : output::AsCsv(grid));
}

absl::Status PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(message, &json, options).ok()) {
    return absl::InternalError("the server's reply cannot be written as JSON");
  }
  return Print(json);
}

NumberSpelling SpellingFor(ListFormat format) {
  return format == ListFormat::kTable ? output::Rounded : output::Exact;
}

}  // namespace engram::commands
