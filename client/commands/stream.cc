// `engram stream`: runs a file through models on a server.

#include <atomic>
#include <memory>

#include "absl/strings/str_cat.h"
#include "client/commands/commands.h"
#include "client/commands/io.h"
#include "client/commands/model_file.h"
#include "client/commands/remote.h"
#include "client/commands/replay.h"
#include "client/files/text.h"
#include "client/lib/writer.h"
#include "proto/convert.h"

namespace engram::commands {
namespace {

// Nothing if there is no such model.
absl::StatusOr<std::optional<RemoteModel>> FindModel(const Client& client,
                                                     const std::string& name) {
  const absl::StatusOr<v1::Model> model = client.GetModel(name);
  if (absl::IsNotFound(model.status())) return std::nullopt;
  if (!model.ok()) return model.status();
  return ReadRemoteModel(*model);
}

absl::Status CheckSameModel(const ModelOptions& wanted, const RemoteModel& existing) {
  if (absl::Status status = CheckSameConfig(wanted.config, existing.config); !status.ok()) {
    return status;
  }
  if (wanted.settings.AppliedTo(existing.settings) == existing.settings &&
      std::ranges::includes(existing.labels, wanted.labels)) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "it has other alert settings or labels; drop those flags, or run `engram models update`");
}

class Stream {
 public:
  Stream(const Options& options, const Client& client, Replay& replay)
      : options_(options),
        client_(client),
        replay_(replay),
        wanted_(options.model),
        writer_(client) {}

  absl::Status Run() {
    // A file names all its series at once, so a model that does not fit is found before any is fed.
    absl::Status status = AddModels();
    if (!status.ok()) return status;
    status = replay_.Run(
        replay_.has_series() ? 4096 : 512,
        [this](std::span<files::Row> rows) { return Take(rows); },
        [this] { return writer_.Flush(); });
    if (!status.ok() || !print_status_.ok()) return print_status_.ok() ? status : print_status_;
    return options_.file.quiet ? absl::OkStatus() : Summarize();
  }

 private:
  struct Target {
    std::string model;
    ModelStats before;
  };

  // Rows on their way. They are emitted, in the file's order, once each series has answered.
  struct Chunk {
    int64_t number = 0;
    std::vector<files::Row> rows;
    std::vector<std::vector<size_t>> groups;
    std::vector<std::string> series_names;           // By group.
    std::vector<std::pair<size_t, Result>> answers;  // By row: its group and its result.
    size_t answered_groups = 0;
  };

  absl::Status AddModels() {
    const size_t count = replay_.has_series() ? replay_.reader().series_names().size() : 1;
    while (targets_.size() < count) {
      std::string name = options_.name;
      if (replay_.has_series()) {
        absl::StrAppend(&name, "/", replay_.series_name(static_cast<int>(targets_.size())));
      }
      if (absl::Status status = AddModel(name); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  absl::Status AddModel(const std::string& name) {
    const absl::StatusOr<std::optional<RemoteModel>> found = FindModel(client_, name);
    if (!found.ok()) return found.status();
    const std::optional<RemoteModel>& existing = *found;
    ModelOptions wanted = wanted_;
    wanted.config.fields =
        replay_.Fields(existing ? existing->config.fields : std::vector<Field>());
    // A long table is read in one zone, before its models are known.
    if (replay_.has_series() && wanted.config.time_zone.empty()) wanted.config.time_zone = "UTC";
    if (existing) {
      absl::Status status = CheckSameModel(wanted, *existing);
      if (!status.ok()) return About("model " + files::Quoted(name), status);
    }
    if (targets_.empty()) {
      const absl::StatusOr<Config> config = existing ? existing->config : Resolve(wanted.config);
      if (!config.ok()) return config.status();
      replay_.Begin(*config, existing ? existing->settings : Settings());
      // All series share the columns of the output.
      wanted_.config.horizons = config->horizons;
      wanted_.config.coverages = config->coverages;
    }
    writer_.Declare(ModelSpec(name, wanted));
    targets_.push_back({name, existing ? existing->stats : ModelStats()});
    return absl::OkStatus();
  }

  absl::Status Take(std::span<const files::Row> rows) {
    if (print_failed_) return print_status_;
    if (absl::Status status = AddModels(); !status.ok()) {
      return status;
    }
    const auto chunk = std::make_shared<Chunk>();
    chunk->number = chunks_sent_++;
    chunk->rows.assign(rows.begin(), rows.end());
    chunk->groups = GroupBySeries(rows);
    for (const std::vector<size_t>& group : chunk->groups) {
      chunk->series_names.push_back(replay_.series_name(rows[group[0]].series));
    }
    for (size_t group = 0; group < chunk->groups.size(); ++group) {
      std::vector<Point> points;
      points.reserve(chunk->groups[group].size());
      for (const size_t i : chunk->groups[group]) points.push_back(rows[i].point);
      absl::Status status = writer_.Write(
          targets_[rows[chunk->groups[group][0]].series].model, std::move(points),
          [this, chunk, group](std::span<const Point>, std::span<const Result> results) {
            OnResults(*chunk, group, results);
          });
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  // Runs on the writer's thread.
  void OnResults(Chunk& chunk, size_t group, std::span<const Result> results) {
    if (chunk.number != chunks_emitted_ || print_failed_) return;  // The output never has a gap.
    if (chunk.groups.size() == 1) {
      for (size_t i = 0; i < results.size(); ++i) {
        replay_.Emit(chunk.rows[i], chunk.series_names[0], results[i]);
      }
    } else {
      chunk.answers.resize(chunk.rows.size());
      for (size_t i = 0; i < results.size(); ++i) {
        chunk.answers[chunk.groups[group][i]] = {group, results[i]};
      }
      if (++chunk.answered_groups < chunk.groups.size()) return;
      for (size_t i = 0; i < chunk.rows.size(); ++i) {
        const auto& [its_group, result] = chunk.answers[i];
        replay_.Emit(chunk.rows[i], chunk.series_names[its_group], result);
      }
    }
    ++chunks_emitted_;
    print_status_ = replay_.Flush(/*all=*/false);
    print_failed_ = !print_status_.ok();
  }

  absl::Status Summarize() {
    std::vector<ModelStats> stats;
    for (const Target& target : targets_) {
      const absl::StatusOr<v1::Model> model = client_.GetModel(target.model);
      if (!model.ok()) return model.status();
      stats.push_back(output::StatsSince(target.before, FromProto(model->stats())));
    }
    replay_.Finish(std::move(stats));
    return absl::OkStatus();
  }

  const Options& options_;
  const Client& client_;
  Replay& replay_;
  ModelOptions wanted_;
  std::vector<Target> targets_;  // By series.
  int64_t chunks_sent_ = 0;

  // The writer's thread sets these. `print_status_` stays as it is once `print_failed_` is set.
  int64_t chunks_emitted_ = 0;
  absl::Status print_status_;
  std::atomic<bool> print_failed_ = false;

  Writer writer_;  // Last, so that its thread stops before the rest goes.
};

}  // namespace

absl::Status RunStream(const Options& options) {
  const absl::StatusOr<Client> client = ConnectTo(options.server);
  if (!client.ok()) return client.status();
  // Local times are read in the zone that the model has already, unless a flag gives one.
  std::string time_zone = options.model.config.time_zone;
  if (time_zone.empty() && options.file.read.series_column.empty()) {
    const absl::StatusOr<std::optional<RemoteModel>> existing = FindModel(*client, options.name);
    if (!existing.ok()) return existing.status();
    if (*existing) time_zone = (*existing)->config.time_zone;
  }
  const absl::StatusOr<std::unique_ptr<Replay>> replay = Replay::Open(options.file, time_zone);
  if (!replay.ok()) return replay.status();
  return Stream(options, *client, **replay).Run();
}

}  // namespace engram::commands
