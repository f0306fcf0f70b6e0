#include "server/flags.h"

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/model/config.h"

namespace engram {
namespace {

// What is given as text, and becomes part of ServerFlags once it is checked.
struct RawFlags {
  std::string grpc_address = std::string(kDefaultServer);
  std::string http_address = "127.0.0.1:9464";
  std::string token_file;
  std::string read_token_file;
  std::string series_expiry = "720h";
  std::string series_preset = "default";
  bool no_auto_create = false;
};

// Adds options to one section of the help, each with its environment variable.
class FlagGroup {
 public:
  FlagGroup(CLI::App& app, const char* title) : app_(app), title_(title) {}

  template <typename T>
  CLI::Option* Add(const std::string& name, const char* type, T& value, const char* help) {
    return Finish(name, app_.add_option("--" + name, value, help))->type_name(type);
  }

  void Add(const std::string& name, bool& value, const char* help) {
    Finish(name, app_.add_flag("--" + name, value, help));
  }

 private:
  CLI::Option* Finish(const std::string& name, CLI::Option* option) {
    return option->group(title_)->envname(
        "ENGRAM_" + absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}})));
  }

  CLI::App& app_;
  const char* title_;
};

CLI::Validator Between(int64_t least, int64_t most) {
  return CLI::Range(least, most).description("");
}

void AddServingFlags(CLI::App& app, ServerFlags& flags, RawFlags& raw) {
  FlagGroup group(app, "Serving");
  group.Add("grpc-address", "HOST:PORT", raw.grpc_address, "For the API; port 0 takes a free one")
      ->capture_default_str();
  group.Add("http-address", "HOST:PORT", raw.http_address, "For metrics, JSON and the page")
      ->capture_default_str();
  group.Add("data-dir", "DIR", flags.data_dir, "Where models are kept")->capture_default_str();
  group
      .Add("memory-limit", "SIZE", flags.runtime.memory_limit,
           "For models, such as 512MiB; by default half of the container's or machine's")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""));
  group.Add("max-models", "N", flags.runtime.max_models, "The most models on this server")
      ->check(Between(1, 1'000'000'000))
      ->capture_default_str();
  group.Add("no-auto-create", raw.no_auto_create, "Refuse points for models that do not exist");
  group.Add("workers", "N", flags.runtime.workers, "Threads that learn; by default one a core")
      ->check(Between(1, 1024));
  group.Add("log-level", "LEVEL", flags.log_level, "debug, info, warning or error")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}).description(""))
      ->capture_default_str();
}

void AddSecurityFlags(CLI::App& app, ServerFlags& flags, RawFlags& raw) {
  FlagGroup group(app, "Security");
  SecurityOptions& security = flags.security;
  group.Add("tls-cert", "FILE", security.cert_file, "The server's certificate chain, as PEM");
  group.Add("tls-key", "FILE", security.key_file, "Its private key");
  group.Add("tls-client-ca", "FILE", security.client_ca_file,
            "Require client certificates from this authority");
  group.Add("token-file", "FILE", raw.token_file, "Require this token, or set ENGRAM_TOKEN");
  group.Add("read-token-file", "FILE", raw.read_token_file,
            "A token that can only read, or set ENGRAM_READ_TOKEN");
  group.Add("insecure", security.insecure, "Listen beyond loopback without TLS and a token");
  group
      .Add("http-allowed-host", "NAME", flags.http.allowed_hosts,
           "More host names for an HTTP port that has neither TLS nor a token")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void AddPrometheusFlags(CLI::App& app, ServerFlags& flags, RawFlags& raw) {
  FlagGroup group(app, "Prometheus");
  group
      .Add("metrics-max-models", "N", flags.metrics.max_models, "Models with metrics of their own")
      ->check(Between(0, 1'000'000))
      ->capture_default_str();
  group.Add("remote-write-preset", "NAME", raw.series_preset, "For models made by remote write")
      ->capture_default_str();
  group
      .Add("remote-write-expiry", "TIME", raw.series_expiry,
           "Delete those models when idle this long; 0 for never")
      ->capture_default_str();
}

void AddClusterFlags(CLI::App& app, ClusterOptions& cluster) {
  FlagGroup group(app, "Cluster");
  group.Add("postgres", "URL", cluster.postgres_url,
            "Share the models in this database with other nodes, instead of --data-dir");
  group.Add("advertise-address", "HOST:PORT", cluster.advertise_address,
            "Where other nodes reach this one; by default --grpc-address");
  group.Add("peer-ca", "FILE", cluster.peer_ca_file,
            "The authority of the nodes' certificates; by default --tls-cert itself");
  group.Add("peer-name", "NAME", cluster.peer_name,
            "The name in those certificates; by default each node's advertised host");
}

// A token is never an argument, since other users can read those.
absl::StatusOr<std::string> ReadToken(const std::string& file, const char* variable) {
  if (!file.empty()) return ReadCredentialFile(file);
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

absl::Status Interpret(const RawFlags& raw, ServerFlags* flags) {
  absl::Status status;
  const auto take = [&status]<typename T>(const char* flag, absl::StatusOr<T> value) {
    if (value.ok()) return *std::move(value);
    status.Update(absl::InvalidArgumentError(absl::StrCat(flag, ": ", value.status().message())));
    return T();
  };
  flags->grpc_address = take("--grpc-address", Address::Parse(raw.grpc_address));
  const Address http = take("--http-address", Address::Parse(raw.http_address));
  if (!flags->cluster.advertise_address.empty()) {
    take("--advertise-address", Address::Parse(flags->cluster.advertise_address));
  }
  flags->http.host = http.host;
  flags->http.port = http.port;
  flags->security.token = take("--token-file", ReadToken(raw.token_file, "ENGRAM_TOKEN"));
  flags->security.read_token =
      take("--read-token-file", ReadToken(raw.read_token_file, "ENGRAM_READ_TOKEN"));
  flags->runtime.auto_create = !raw.no_auto_create;

  Config series_config;
  series_config.preset = raw.series_preset;
  take("--remote-write-preset", Resolve(series_config));
  flags->http.series_config.set_preset(raw.series_preset);
  absl::Duration& expiry = flags->http.series_expiry;
  if (!absl::ParseDuration(raw.series_expiry, &expiry) || expiry < absl::ZeroDuration() ||
      expiry > absl::Hours(1'000'000)) {
    return absl::InvalidArgumentError("--remote-write-expiry: write a time such as 90m or 720h");
  }
  // A bare number is bytes, which is seldom what was meant.
  if (flags->runtime.memory_limit != 0 && flags->runtime.memory_limit < (1 << 20)) {
    return absl::InvalidArgumentError("--memory-limit: give at least 1MiB, with its unit");
  }
  return status;
}

}  // namespace

absl::StatusOr<ServerFlags> ParseServerFlags(int argc, char** argv) {
  ServerFlags flags;
  RawFlags raw;
  CLI::App app("Hosts models that learn from streams, forecast them and raise alerts.", "engramd");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.set_version_flag("--version", "engramd " ENGRAM_VERSION);
  app.add_flag("--health-check", flags.health_check,
               "Exit with 0 if the server that has these options is ready");
  AddServingFlags(app, flags, raw);
  AddSecurityFlags(app, flags, raw);
  AddPrometheusFlags(app, flags, raw);
  AddClusterFlags(app, flags.cluster);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    flags.text = app.help();
    return flags;
  } catch (const CLI::CallForVersion&) {
    flags.text = app.version() + "\n";
    return flags;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(absl::StrCat(error.what(), "; see --help"));
  }
  if (absl::Status status = Interpret(raw, &flags); !status.ok()) return status;
  return flags;
}

}  // namespace engram
