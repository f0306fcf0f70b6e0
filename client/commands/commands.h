// The commands of `engram`.
#pragma once

#include "absl/status/status.h"
#include "client/commands/options.h"

namespace engram::commands {

using Command = absl::Status (*)(const Options& options);

absl::Status RunBacktest(const Options& options);
absl::Status RunStream(const Options& options);
absl::Status RunForecast(const Options& options);
absl::Status RunAlerts(const Options& options);
absl::Status RunSimulate(const Options& options);
absl::Status RunBench(const Options& options);

absl::Status RunList(const Options& options);
absl::Status RunGet(const Options& options);
absl::Status RunCreate(const Options& options);
absl::Status RunUpdate(const Options& options);
absl::Status RunDelete(const Options& options);
absl::Status RunExport(const Options& options);
absl::Status RunImport(const Options& options);

}  // namespace engram::commands
