// `engram models list|get|create|update|delete|export|import`.

#include <unistd.h>

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/commands/commands.h"
#include "client/commands/io.h"
#include "client/commands/remote.h"
#include "client/output/format.h"
#include "client/output/summary.h"
#include "proto/convert.h"
#include "proto/rules.h"

namespace engram::commands {
namespace {

std::string LabelsText(const v1::Model& model) {
  return absl::StrJoin(Labels(model.labels().begin(), model.labels().end()), ",",
                       absl::PairFormatter("="));
}

std::string StateText(const v1::Model& model) {
  if (model.has_error()) return "damaged";
  return model.stats().warming_up() ? "warming up" : "ready";
}

std::string FieldsText(const Config& config) {
  return absl::StrJoin(config.fields, ",", [](std::string* out, const Field& field) {
    absl::StrAppend(out, field.name, field.kind == FieldKind::kCategory ? ":category" : "");
  });
}

output::Grid Properties(const v1::Model& model, const RemoteModel& read) {
  constexpr std::array<const char*, 3> kDirections = {"both", "up", "down"};
  const auto& [config, settings, labels, stats] = read;
  const auto duration = [](Micros micros) {
    return micros > 0 ? output::DurationText(micros) : "";
  };
  return {{"name", model.name()},
          {"labels", LabelsText(model)},
          {"state", StateText(model)},
          {"points", std::to_string(stats.points)},
          {"alerts", std::to_string(stats.alerts)},
          {"last_time", output::TimeText(stats.last_time)},
          {"interval", duration(stats.interval)},
          {"memory_bytes", std::to_string(model.memory_bytes())},
          {"preset", config.preset},
          {"algorithm", std::string(AlgorithmName(config.algorithm.value_or(Algorithm::kHybrid)))},
          {"fields", FieldsText(config)},
          {"horizons", absl::StrJoin(config.horizons, ",")},
          {"coverages", absl::StrJoin(config.coverages, ",")},
          {"time_zone", config.time_zone},
          {"counter", model.counter() ? "yes" : "no"},
          {"idle_expiry", duration(FromProto(model.idle_expiry()).value_or(0))},
          {"learning", settings.learning ? "on" : "off"},
          {"sensitivity", output::Exact(settings.alerts.sensitivity)},
          {"direction", kDirections[static_cast<size_t>(settings.alerts.direction)]},
          {"min_deviation", output::Exact(settings.alerts.min_deviation)}};
}

absl::StatusOr<v1::ListModelsResponse> ListAll(const Client& client, const Options& options) {
  v1::ListModelsRequest request;
  request.set_page_size(options.manage.by_anomaly ? kDefaultPageSize : kMaxPageSize);
  request.mutable_labels()->insert(options.model.labels.begin(), options.model.labels.end());
  request.set_name_contains(options.manage.contains);
  if (options.manage.by_anomaly) request.set_order(v1::LIST_ORDER_ANOMALY);
  v1::ListModelsResponse all;
  do {
    absl::StatusOr<v1::ListModelsResponse> page = client.ListModels(request);
    if (!page.ok()) return page;
    for (v1::Model& model : *page->mutable_models()) *all.add_models() = std::move(model);
    all.set_total_size(page->total_size());
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return all;
}

}  // namespace

absl::Status RunList(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  const absl::StatusOr<v1::ListModelsResponse> all = ListAll(*client, options);
  if (!all.ok()) return all.status();
  const ListFormat format = ChosenFormat(options.manage);
  if (format == ListFormat::kJson) return PrintJson(*all);
  output::Grid grid = {
      {"name", "state", "points", "alerts", "anomaly_score", "last_time", "labels"}};
  for (const v1::Model& model : all->models()) {
    const ModelStats stats = FromProto(model.stats());
    grid.push_back({model.name(), StateText(model), std::to_string(stats.points),
                    std::to_string(stats.alerts), SpellingFor(format)(model.anomaly_score()),
                    output::TimeText(stats.last_time), LabelsText(model)});
  }
  return PrintGrid(grid, format);
}

absl::Status RunGet(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  const absl::StatusOr<v1::Model> model = client->GetModel(options.name);
  if (!model.ok()) return model.status();
  const ListFormat format = ChosenFormat(options.manage);
  if (format == ListFormat::kJson) return PrintJson(*model);
  const absl::StatusOr<RemoteModel> read = ReadRemoteModel(*model);
  if (!read.ok()) return read.status();
  absl::Status status = PrintGrid(Properties(*model, *read), format);
  if (!status.ok() || format != ListFormat::kTable) return status;
  return Print(
      absl::StrCat("\n", output::Aligned(output::AccuracyGrid(read->config, read->stats))));
}

absl::Status RunCreate(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  return client->CreateModel(ModelSpec(options.name, options.model)).status();
}

absl::Status RunUpdate(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  const ModelOptions& change = options.model;
  const std::vector<std::string>& removed = options.manage.removed_labels;
  v1::UpdateModelRequest request;
  *request.mutable_model() = ModelSpec(options.name, change);
  auto& mask = *request.mutable_update_mask();
  if (change.settings.learning) mask.add_paths("settings.learning");
  if (change.settings.sensitivity) mask.add_paths("settings.alerts.sensitivity");
  if (change.settings.direction) mask.add_paths("settings.alerts.direction");
  if (change.settings.min_deviation) mask.add_paths("settings.alerts.min_deviation");
  if (change.idle_expiry) mask.add_paths("idle_expiry");
  if (!change.labels.empty() || !removed.empty()) {
    // The API replaces all labels at once.
    const absl::StatusOr<v1::Model> model = client->GetModel(options.name);
    if (!model.ok()) return model.status();
    auto& labels = *request.mutable_model()->mutable_labels();
    labels.insert(model->labels().begin(), model->labels().end());
    for (const std::string& name : removed) labels.erase(name);
    mask.add_paths("labels");
  }
  if (mask.paths().empty()) {
    return absl::InvalidArgumentError("nothing to change; see `engram models update --help`");
  }
  return client->UpdateModel(request).status();
}

absl::Status RunDelete(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  const absl::Status status = client->DeleteModel(options.name);
  return options.manage.if_exists && absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::Status RunExport(const Options& options) {
  if (options.manage.path == "-" && isatty(STDOUT_FILENO) != 0) {
    return absl::InvalidArgumentError("a model file is binary; name a file or redirect the output");
  }
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  const absl::StatusOr<std::string> bytes = client->ExportModel(options.name);
  return bytes.ok() ? WriteFile(options.manage.path, *bytes) : bytes.status();
}

absl::Status RunImport(const Options& options) {
  const absl::StatusOr<std::string> bytes = ReadFile(options.manage.path, kMaxModelFileBytes);
  if (!bytes.ok()) return bytes.status();
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  return client->ImportModel(options.name, *bytes, options.manage.replace).status();
}

}  // namespace engram::commands
