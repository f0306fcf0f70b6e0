// Whole models: a step when young, at full age and out of cache, creating, saving and loading, for
// each preset and algorithm and for configs at the limits.

#include <cmath>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "benchmark/benchmark.h"
#include "core/model/model.h"
#include "tests/bench/series.h"

namespace engram::bench {
namespace {

constexpr size_t kRotationBytes = 256 << 20;
constexpr int kYoungPoints = 1000;
constexpr int kFullAgePoints = 30'000;  // Past filling the served presets' memories.

Model Created(const Config& config) { return Model::Create(config, absl::LoadTimeZone).value(); }

// Feeds a model the series again and again, at ever later times. Each further field lags the one
// before it, and a category is the value's range.
class Feed {
 public:
  Feed(const Series& series, const Config& config, int categories)
      : series_(series),
        lap_(series.back().time - 2 * series[0].time + series[1].time),
        fields_(Resolve(config).value().fields) {
    for (int i = 0; i < categories; ++i) names_.push_back(absl::StrCat("category ", i));
    point_.values.resize(fields_.size());
  }

  void Send(Model& model, int points) {
    for (; points > 0; --points, ++sent_) {
      const auto laps = static_cast<Micros>(sent_ / series_.size());
      point_.time = series_[sent_ % series_.size()].time + laps * lap_;
      for (size_t field = 0; field < fields_.size(); ++field) {
        const double value = series_[(sent_ + 7 * field) % series_.size()].value;
        if (fields_[field].kind == FieldKind::kNumber) {
          point_.values[field] = value;
        } else {
          const auto range = static_cast<size_t>(std::abs(value) * names_.size() / 30'000);
          point_.values[field] = names_[range % names_.size()];
        }
      }
      model.Observe(point_, &result_);
    }
  }

 private:
  const Series& series_;
  Micros lap_;
  std::vector<Field> fields_;
  std::vector<std::string> names_;
  size_t sent_ = 0;
  Point point_;
  Result result_;
};

// A config, and a model of it at full age that is grown when first wanted.
class Subject {
 public:
  Subject(const Series& series, Config config, int categories)
      : series_(series), config_(std::move(config)), categories_(categories) {}

  void Create(benchmark::State& state) {
    for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(Created(config_));
  }

  void StepYoung(benchmark::State& state) {
    while (state.KeepRunningBatch(kYoungPoints)) {
      Model model = Created(config_);
      Feed(series_, config_, categories_).Send(model, kYoungPoints);
    }
  }

  void StepFullAge(benchmark::State& state) {
    Model& model = Grown();
    for ([[maybe_unused]] auto _ : state) feed_->Send(model, 1);
    state.counters["KiB"] = static_cast<double>(model.MemoryBytes()) / 1024;
  }

  // One point for each of many models in turn, so that none is in the CPU's caches.
  void StepInRotation(benchmark::State& state) {
    const std::string snapshot = Grown().Save();
    std::vector<std::pair<Model, Feed>> models;
    while (models.size() * snapshot.size() < kRotationBytes) {
      models.emplace_back(Model::Load(snapshot, absl::LoadTimeZone).value(), *feed_);
    }
    while (state.KeepRunningBatch(std::ssize(models))) {
      for (auto& [model, feed] : models) feed.Send(model, 1);
    }
  }

  void Save(benchmark::State& state) {
    const Model& model = Grown();
    for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(model.Save());
    state.counters["KiB"] = static_cast<double>(model.Save().size()) / 1024;
  }

  void Load(benchmark::State& state) {
    const std::string snapshot = Grown().Save();
    for ([[maybe_unused]] auto _ : state) {
      benchmark::DoNotOptimize(Model::Load(snapshot, absl::LoadTimeZone).value());
    }
  }

 private:
  Model& Grown() {
    if (!model_) {
      model_ = Created(config_);
      feed_.emplace(series_, config_, categories_).Send(*model_, kFullAgePoints);
    }
    return *model_;
  }

  const Series& series_;
  Config config_;
  int categories_;
  std::optional<Model> model_;
  std::optional<Feed> feed_;
};

void RegisterSubject(const std::string& name, const Series& series, const Config& config,
                     int categories = 0) {
  const auto subject = std::make_shared<Subject>(series, config, categories);
  for (const auto& [action, method] :
       {std::pair{"Create", &Subject::Create}, std::pair{"StepYoung", &Subject::StepYoung},
        std::pair{"StepFullAge", &Subject::StepFullAge},
        std::pair{"StepInRotation", &Subject::StepInRotation}, std::pair{"Save", &Subject::Save},
        std::pair{"Load", &Subject::Load}}) {
    benchmark::RegisterBenchmark(
        absl::StrCat("Model/", name, "/", action).c_str(),
        [subject, call = method](benchmark::State& state) { (*subject.*call)(state); })
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace

void RegisterModelBenchmarks(const Series& series) {
  for (const char* preset : {"default", "compact", "paper-htm-ai"}) {
    Config config;
    config.preset = preset;
    RegisterSubject(preset, series, config);
  }
  for (const Algorithm algorithm :
       {Algorithm::kNone, Algorithm::kHtm, Algorithm::kHtmAi, Algorithm::kTplLa}) {
    Config config;
    config.algorithm = algorithm;
    RegisterSubject(std::string(AlgorithmName(algorithm)), series, config);
  }
  for (const int fields : {8, kMaxFields}) {
    Config config;
    for (int i = 0; i < fields; ++i) config.fields.push_back({absl::StrCat("field ", i)});
    RegisterSubject(absl::StrCat(fields, "_fields"), series, config);
  }
  for (const int horizons : {48, kMaxHorizons}) {
    Config config;
    config.horizons.resize(horizons);
    std::iota(config.horizons.begin(), config.horizons.end(), 1);
    RegisterSubject(absl::StrCat(horizons, "_horizons"), series, config);
  }
  Config config;
  config.fields = {{"symbol", FieldKind::kCategory}};
  RegisterSubject("20_categories", series, config, 20);
  RegisterSubject("4096_categories", series, config, kMaxCategories);
  config.preset = "paper-tpl-la";
  RegisterSubject(config.preset, series, config, 20);
}

}  // namespace engram::bench
