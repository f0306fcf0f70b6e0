// The model files that `backtest` shares with a server. Keeps protobuf out of that command.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/commands/options.h"
#include "core/model/model.h"

namespace engram::commands {

struct SavedModel {
  Config config;
  std::string snapshot;
  Labels labels;
};

absl::StatusOr<SavedModel> ReadModelFile(const std::string& path);
absl::Status WriteModelFile(const std::string& path, const Model& model, const Labels& labels);

// FailedPrecondition, naming the difference, if anything set in `wanted` differs from `existing`.
absl::Status CheckSameConfig(const Config& wanted, const Config& existing);

}  // namespace engram::commands
