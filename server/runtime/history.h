// A model's latest points with the forecasts made at them, for charts.
#pragma once

#include <optional>
#include <vector>

#include "core/base/archive.h"
#include "core/model/point.h"
#include "engram/v1/prediction_service.pb.h"
#include "server/runtime/monitor.h"

namespace engram {

class History {
 public:
  // Follows the shortest horizon and the widest interval of a resolved config.
  explicit History(const Config& config);

  // Takes a point that was `ok`. `value` is NaN for a category.
  void Add(std::optional<Micros> time, double value, const Result& result);

  // `points` is how many the model has taken with the status `ok`.
  void Describe(int64_t points, v1::GetHistoryResponse* out) const;

  // Fills in what the summary says of the latest point.
  void Summarize(ModelSummary* summary) const;

  size_t HeapBytes() const { return steps_.capacity() * sizeof(Step); }
  void Persist(Archive& archive);

 private:
  struct Step {
    Micros time = 0;
    double value = 0;
    Micros target = 0;
    double forecast = 0;  // Made at this step, for the target.
    double lower = 0;
    double upper = 0;
    float score = 0;
    bool timed = false;
    bool has_value = false;
    bool has_target = false;
    bool has_forecast = false;
    bool alert = false;

    void Persist(Archive& archive);
  };

  // Steps are counted from the oldest that is kept.
  const Step& At(size_t index) const { return steps_[(oldest_ + index) % steps_.size()]; }
  const Step* ForecastFor(size_t index) const;

  size_t capacity_;
  size_t horizon_;
  double coverage_;
  std::vector<Step> steps_;  // A ring, once it is full.
  uint32_t oldest_ = 0;
  double score_ = 0;
  double raw_anomaly_ = 0;
};

}  // namespace engram
