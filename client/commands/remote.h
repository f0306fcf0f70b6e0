// What the commands that call a server share.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/commands/options.h"
#include "client/lib/client.h"
#include "client/output/grid.h"
#include "core/model/model.h"

namespace engram::commands {

absl::StatusOr<Client> ConnectTo(const ServerOptions& options);

// A model as the server has it.
struct RemoteModel {
  Config config;
  Settings settings;
  Labels labels;
  ModelStats stats;
};

absl::StatusOr<RemoteModel> ReadRemoteModel(const v1::Model& model);

// How to create the model that the flags describe.
v1::Model ModelSpec(const std::string& name, const ModelOptions& options);

// The one asked for, or else a table on a terminal and CSV elsewhere.
ListFormat ChosenFormat(const ManageOptions& options);

absl::Status PrintGrid(const output::Grid& grid, ListFormat format);
absl::Status PrintJson(const google::protobuf::Message& message);

// Rounds for a table, but not for CSV.
using NumberSpelling = std::string (*)(double);
NumberSpelling SpellingFor(ListFormat format);

}  // namespace engram::commands
