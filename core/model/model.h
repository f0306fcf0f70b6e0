// One stream's model: it learns from each point, and answers with forecasts and an anomaly score.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/forecast/accuracy.h"
#include "core/model/config.h"
#include "core/model/point.h"

namespace engram {

// Finds a time zone by its name. Pass absl::LoadTimeZone.
using ZoneLoader = bool (*)(absl::string_view name, absl::TimeZone* zone);

struct ModelStats {
  int64_t points = 0;  // With the status `ok`.
  int64_t alerts = 0;
  std::optional<Micros> last_time;
  Micros interval = 0;  // The sampling interval, or 0 while it is unknown.
  bool warming_up = true;
  double mean_raw_anomaly = 0;     // Over about the last 1,000 points.
  std::vector<Accuracy> accuracy;  // One for each horizon.

  bool operator==(const ModelStats&) const = default;
};

// The same calls give the same bytes on any CPU, and across Save() and Load(). Memory and time per
// point are bounded. Not thread-safe, though separate models may run on separate threads.
class Model {
 public:
  // Resolves `config` first. A wrong one gives InvalidArgument.
  static absl::StatusOr<Model> Create(const Config& config, ZoneLoader load_zone);

  // Restores what Save() wrote. Any other bytes give DataLoss, or a model that is safe to run.
  static absl::StatusOr<Model> Load(std::string_view snapshot, ZoneLoader load_zone);

  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  // InvalidArgument if the point does not fit the model's fields or is past a limit.
  absl::Status Check(const Point& point) const;

  // Takes a point that passed Check(). With a reused `result`, a grown model allocates nothing.
  void Observe(const Point& point, Result* result);

  // The forecasts made at the latest point, and the moments they were recalled from, best first.
  // Both are empty before the first point.
  const std::vector<Forecast>& forecasts() const;
  std::vector<Precedent> Precedents() const;

  // The latest incidents, oldest first.
  const std::vector<Alert>& alerts() const;

  ModelStats Stats() const;
  const Config& config() const;  // Resolved.
  const Settings& settings() const;
  absl::Status Update(const Settings& settings);

  // The config, settings and all that was learned, with a version and a checksum.
  std::string Save() const;

  // Bytes held now. A model grows until its memories are full. Takes about a microsecond.
  size_t MemoryBytes() const;

 private:
  struct State;

  explicit Model(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace engram
