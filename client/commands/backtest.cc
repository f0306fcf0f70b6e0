// `engram backtest`: runs a file through models in this process.

#include <algorithm>
#include <atomic>
#include <thread>

#include "client/commands/commands.h"
#include "client/commands/io.h"
#include "client/commands/model_file.h"
#include "client/commands/replay.h"
#include "client/output/report.h"

namespace engram::commands {
namespace {

class Backtest {
 public:
  Backtest(const Options& options, std::optional<SavedModel> saved, Replay& replay)
      : options_(options), saved_(std::move(saved)), replay_(replay) {}

  absl::Status Run() {
    if (absl::Status status = Prepare(); !status.ok()) return status;
    replay_.Begin(models_[0].config(), models_[0].settings());
    const ModelStats before = models_[0].Stats();
    // Large chunks give threads enough to do, and let each series' model stay in the cache.
    const size_t horizons = models_[0].config().horizons.size();
    const size_t chunk_rows = replay_.has_series() ? 65'536 / std::max<size_t>(horizons, 2) : 256;
    absl::Status status = replay_.Run(
        chunk_rows, [this](std::span<files::Row> rows) { return Take(rows); }, absl::OkStatus);
    if (!status.ok()) return status;

    std::vector<ModelStats> stats;
    stats.reserve(models_.size());
    for (const Model& model : models_) stats.push_back(output::StatsSince(before, model.Stats()));
    return WriteFiles(replay_.Finish(std::move(stats)));
  }

 private:
  absl::Status Prepare() {
    if (replay_.has_series() && !options_.backtest.save.empty()) {
      return absl::InvalidArgumentError(
          "--save keeps one model, so it cannot go with --series-column; stream the file instead");
    }
    config_ = options_.model.config;
    config_.fields = replay_.Fields(saved_ ? saved_->config.fields : std::vector<Field>());
    if (saved_) {
      absl::Status status = CheckSameConfig(config_, saved_->config);
      if (!status.ok()) return About(options_.backtest.load, status);
    }
    if (!options_.backtest.report.empty()) report_.emplace();
    return AddModel();
  }

  absl::Status AddModel() {
    absl::StatusOr<Model> model = saved_ ? Model::Load(saved_->snapshot, absl::LoadTimeZone)
                                         : Model::Create(config_, absl::LoadTimeZone);
    if (!model.ok()) return model.status();
    absl::Status status = model->Update(options_.model.settings.AppliedTo(model->settings()));
    models_.push_back(*std::move(model));
    return status;
  }

  absl::Status Take(std::span<const files::Row> rows) {
    for (const files::Row& row : rows) {
      while (row.series >= std::ssize(models_)) {
        if (absl::Status status = AddModel(); !status.ok()) return status;
      }
      if (absl::Status status = models_[0].Check(row.point); !status.ok()) return status;
    }
    if (results_.size() < rows.size()) results_.resize(rows.size());
    Observe(rows);
    for (size_t i = 0; i < rows.size(); ++i) {
      replay_.Emit(rows[i], replay_.series_name(rows[i].series), results_[i]);
      if (report_) report_->Add(rows[i], results_[i]);
    }
    return replay_.Flush(/*all=*/false);
  }

  // Each series is taken in order by one thread.
  void Observe(std::span<const files::Row> rows) {
    const std::vector<std::vector<size_t>> groups = GroupBySeries(rows);
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t group = next++; group < groups.size(); group = next++) {
        for (const size_t i : groups[group]) {
          models_[rows[i].series].Observe(rows[i].point, &results_[i]);
        }
      }
    };
    constexpr size_t kRowsWorthAThread = 64;
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < std::min({cores_, groups.size(), rows.size() / kRowsWorthAThread});
         ++i) {
      helpers.emplace_back(work);
    }
    work();
  }

  absl::Status WriteFiles(const output::Summary& summary) const {
    absl::Status status;
    if (const std::string& path = options_.backtest.save; !path.empty()) {
      Labels labels = options_.model.labels;
      if (saved_) labels.insert(saved_->labels.begin(), saved_->labels.end());
      status = WriteModelFile(path, models_[0], labels);
    }
    if (report_) {
      const std::string html = report_->Html(summary, replay_.reader().value_name());
      status.Update(WriteFile(options_.backtest.report, html));
    }
    return status;
  }

  const Options& options_;
  const std::optional<SavedModel> saved_;
  Replay& replay_;
  const size_t cores_ = std::thread::hardware_concurrency();
  Config config_;
  std::vector<Model> models_;  // By series.
  std::vector<Result> results_;
  std::optional<output::Report> report_;
};

}  // namespace

absl::Status RunBacktest(const Options& options) {
  for (const std::string& path : {options.backtest.save, options.backtest.report}) {
    if (path == "-" && options.file.format != output::RowFormat::kNone) {
      return absl::InvalidArgumentError("to write a file to standard output, pass --format none");
    }
    if (absl::Status status = CheckWritable(path, options.file.path); !status.ok()) return status;
  }
  std::optional<SavedModel> saved;
  if (!options.backtest.load.empty()) {
    absl::StatusOr<SavedModel> file = ReadModelFile(options.backtest.load);
    if (!file.ok()) return file.status();
    saved = *std::move(file);
  }
  const std::string& time_zone = (saved ? saved->config : options.model.config).time_zone;
  const absl::StatusOr<std::unique_ptr<Replay>> replay = Replay::Open(options.file, time_zone);
  if (!replay.ok()) return replay.status();
  return Backtest(options, std::move(saved), **replay).Run();
}

}  // namespace engram::commands
