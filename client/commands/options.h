// What the command line asks for. flags.cc fills these in, and each command reads its own.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/files/options.h"
#include "client/output/rows.h"
#include "core/model/config.h"

namespace engram::commands {

using Labels = std::map<std::string, std::string>;

struct ServerOptions {
  std::vector<std::string> servers;
  bool tls = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string token_file;
  bool insecure = false;
  std::optional<Micros> connect_timeout;
  std::optional<Micros> retry_timeout;
};

// Whatever is absent keeps the value that it has.
struct SettingsChange {
  std::optional<bool> learning;
  std::optional<double> sensitivity;
  std::optional<Direction> direction;
  std::optional<double> min_deviation;

  Settings AppliedTo(Settings settings) const {
    AlertSettings& alerts = settings.alerts;
    settings.learning = learning.value_or(settings.learning);
    alerts.sensitivity = sensitivity.value_or(alerts.sensitivity);
    alerts.direction = direction.value_or(alerts.direction);
    alerts.min_deviation = min_deviation.value_or(alerts.min_deviation);
    return settings;
  }
};

struct ModelOptions {
  Config config;
  SettingsChange settings;
  Labels labels;
  std::optional<Micros> idle_expiry;
  bool counter = false;
};

struct FileOptions {
  std::string path;
  files::ReadOptions read;
  std::optional<output::RowFormat> format;
  bool score_only = false;
  bool quiet = false;
  double rate = 0;   // Rows a second, or 0.
  double speed = 0;  // A multiple of the pace that the rows' times give, or 0.
};

struct BacktestOptions {
  std::string load;
  std::string save;
  std::string report;
};

enum class ListFormat : uint8_t { kTable, kCsv, kJson };

struct ManageOptions {
  std::optional<ListFormat> format;
  std::string path;  // Of a model file.
  std::string contains;
  std::vector<std::string> removed_labels;
  bool by_anomaly = false;
  bool if_exists = false;
  bool replace = false;
  bool precedents = false;
};

enum class Scenario : uint8_t { kTaxi, kTraffic };

struct SimulateOptions {
  Scenario scenario = Scenario::kTaxi;
  int64_t rows = 10'000;
  bool endless = false;
  bool live = false;
  bool labels = false;
  uint64_t seed = 1;
  int sensors = 1;
  Micros interval = 30 * kMinute;
  Micros day_length = kDay;
  Micros start = 1'704'067'200 * kSecond;  // 2024-01-01, a Monday.
  double rate = 0;
};

enum class BenchCall : uint8_t { kStream, kUnary, kEmpty };

struct BenchOptions {
  BenchCall call = BenchCall::kStream;
  int models = 0;  // By default, one for each stream.
  int streams = 1;
  int batch = 0;  // By default, 256 on a stream and 1 in a unary call.
  int batches_per_call = 1;
  double rate = 0;
  Micros duration = 10 * kSecond;
  int64_t warm_up = 0;
  bool json = false;
};

struct Options {
  std::string name;  // Of the model.
  ServerOptions server;
  ModelOptions model;
  FileOptions file;
  BacktestOptions backtest;
  ManageOptions manage;
  SimulateOptions simulate;
  BenchOptions bench;
};

}  // namespace engram::commands
