#include "server/runtime/calls.h"

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/rules.h"
#include "server/runtime/catalog.h"

namespace engram::calls {
namespace {

absl::Status NameIsTaken(const Turn& turn, const char* remedy) {
  return absl::AlreadyExistsError(absl::StrCat("there is already a model \"", turn.name(),
                                               "\"; use another name, or ", remedy));
}

v1::Model InstallAndDescribe(NewModel model, Turn& turn) {
  turn.Install(std::move(model.live), std::move(model.summary));
  return turn.Describe();
}

template <class Response>
void AddForecasts(const Model& model, Response& response) {
  for (const Forecast& forecast : model.forecasts()) ToProto(forecast, response.add_forecasts());
}

template <class Response>
void AddAlerts(const Model& model, Response& response) {
  for (const Alert& alert : model.alerts()) {
    ToProto(alert, model.config().fields, response.add_alerts());
  }
}

}  // namespace

absl::StatusOr<NewModel> Make(const absl::StatusOr<Config>& config, const v1::Model& spec,
                              const Turn& turn) {
  if (!config.ok()) return config.status();
  const absl::StatusOr<Settings> settings = FromProto(spec.settings());
  if (!settings.ok()) return settings.status();
  absl::StatusOr<ModelSummary> summary = turn.NewSummary(spec);
  if (!summary.ok()) return summary.status();
  absl::StatusOr<LiveModel::Pointer> live = LiveModel::Create(*config, *settings, spec.counter());
  if (!live.ok()) return live.status();
  return NewModel{*std::move(live), *std::move(summary)};
}

absl::StatusOr<v1::Model> Run(const v1::CreateModelRequest& request, Turn& turn) {
  if (turn.exists()) return NameIsTaken(turn, "delete it first");
  absl::StatusOr<NewModel> model = Make(FromProto(request.model().config()), request.model(), turn);
  if (!model.ok()) return model.status();
  return InstallAndDescribe(*std::move(model), turn);
}

absl::StatusOr<v1::Model> Run(const v1::GetModelRequest& /*request*/, Turn& turn) {
  if (const auto live = turn.Load(); !live.ok()) return live.status();
  return turn.Describe();
}

absl::StatusOr<v1::Model> Run(const v1::UpdateModelRequest& request, Turn& turn) {
  const absl::StatusOr<LiveModel*> live = turn.Load();
  if (!live.ok()) return live.status();
  v1::Model model = turn.Describe();
  if (absl::Status status = ApplyUpdate(request, &model); !status.ok()) return status;
  const absl::StatusOr<Settings> settings = FromProto(model.settings());
  if (!settings.ok()) return settings.status();
  absl::Status status = Validate(*settings);
  if (status.ok()) status = turn.SetAttributes(model);
  if (status.ok()) status = (*live)->Update(*settings);
  if (!status.ok()) return status;
  return turn.Describe();
}

absl::StatusOr<google::protobuf::Empty> Run(const v1::DeleteModelRequest& /*request*/, Turn& turn) {
  if (!turn.exists()) return turn.NotFound();
  turn.Delete();
  return google::protobuf::Empty();
}

absl::StatusOr<v1::ExportModelResponse> Run(const v1::ExportModelRequest& /*request*/, Turn& turn) {
  const absl::StatusOr<LiveModel*> live = turn.Load();
  if (!live.ok()) return live.status();
  v1::ModelFile file;
  WriteAttributes(turn.summary(), file.mutable_model());
  (*live)->Export(&file);
  v1::ExportModelResponse response;
  response.set_chunk(EncodeModelFile(file));
  return response;
}

absl::StatusOr<v1::Model> Run(const v1::ImportModelRequest& request, Turn& turn) {
  if (turn.exists() && !request.replace()) return NameIsTaken(turn, "ask to replace it");
  const absl::StatusOr<v1::ModelFile> file = DecodeModelFile(request.chunk());
  if (!file.ok()) return file.status();
  absl::StatusOr<ModelSummary> summary = turn.NewSummary(file->model());
  if (!summary.ok()) return summary.status();
  absl::StatusOr<LiveModel::Pointer> live = LiveModel::Import(*file);
  if (!live.ok()) return live.status();
  return InstallAndDescribe({*std::move(live), *std::move(summary)}, turn);
}

absl::StatusOr<v1::ForecastResponse> Run(const v1::ForecastRequest& request, Turn& turn) {
  const absl::StatusOr<LiveModel*> live = turn.Load();
  if (!live.ok()) return live.status();
  const Model& model = (*live)->model();
  const ModelStats stats = model.Stats();
  v1::ForecastResponse response;
  response.set_field(model.config().fields[0].name);
  response.set_warming_up(stats.warming_up);
  if (stats.last_time) ToProto(*stats.last_time, response.mutable_time());
  AddForecasts(model, response);
  if (request.precedents()) {
    for (const Precedent& precedent : model.Precedents()) {
      ToProto(precedent, response.add_precedents());
    }
  }
  return response;
}

absl::StatusOr<v1::ListAlertsResponse> Run(const v1::ListAlertsRequest& /*request*/, Turn& turn) {
  const absl::StatusOr<LiveModel*> live = turn.Load();
  if (!live.ok()) return live.status();
  v1::ListAlertsResponse response;
  AddAlerts((*live)->model(), response);
  return response;
}

absl::StatusOr<v1::GetHistoryResponse> Run(const v1::GetHistoryRequest& /*request*/, Turn& turn) {
  const absl::StatusOr<LiveModel*> live = turn.Load();
  if (!live.ok()) return live.status();
  const Model& model = (*live)->model();
  v1::GetHistoryResponse response;
  (*live)->history().Describe(model.Stats().points, &response);
  AddForecasts(model, response);
  AddAlerts(model, response);
  return response;
}

}  // namespace engram::calls
