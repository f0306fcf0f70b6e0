// What each call does with its model's turn.
#pragma once

#include "absl/status/statusor.h"
#include "server/runtime/service.h"
#include "server/runtime/turn.h"

namespace engram::calls {

absl::StatusOr<v1::Model> Run(const v1::CreateModelRequest& request, Turn& turn);
absl::StatusOr<v1::Model> Run(const v1::GetModelRequest& request, Turn& turn);
absl::StatusOr<v1::Model> Run(const v1::UpdateModelRequest& request, Turn& turn);
absl::StatusOr<google::protobuf::Empty> Run(const v1::DeleteModelRequest& request, Turn& turn);
absl::StatusOr<v1::ExportModelResponse> Run(const v1::ExportModelRequest& request, Turn& turn);
absl::StatusOr<v1::Model> Run(const v1::ImportModelRequest& request, Turn& turn);
absl::StatusOr<v1::ForecastResponse> Run(const v1::ForecastRequest& request, Turn& turn);
absl::StatusOr<v1::ListAlertsResponse> Run(const v1::ListAlertsRequest& request, Turn& turn);
absl::StatusOr<v1::GetHistoryResponse> Run(const v1::GetHistoryRequest& request, Turn& turn);

// A model that is made but not installed yet.
struct NewModel {
  LiveModel::Pointer live;
  ModelSummary summary;
};

// Takes the settings and attributes from `spec`.
absl::StatusOr<NewModel> Make(const absl::StatusOr<Config>& config, const v1::Model& spec,
                              const Turn& turn);

}  // namespace engram::calls
