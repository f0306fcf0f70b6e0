#include "server/runtime/counter.h"

#include <cmath>
#include <limits>

namespace engram {

void Counter::Observe(Point point, Model& model, Result* result) {
  double* value = std::get_if<double>(point.values.data());
  if (value == nullptr || !std::isfinite(*value)) return model.Observe(point, result);

  const double reading = *value;
  const bool timed = timed_ && point.time;
  const bool old = timed && *point.time <= time_;
  *value = std::numeric_limits<double>::quiet_NaN();
  if (old) {
    // With the last rate in its place, the model tells a duplicate from a late point from a clock
    // that was put right, by the same rules as for any other stream.
    if (has_rate_) *value = rate_;
  } else if (started_) {
    const double increase = reading >= reading_ ? reading - reading_ : reading;
    *value = timed ? increase / (static_cast<double>(*point.time - time_) / kSecond) : increase;
  }
  model.Observe(point, result);

  if (result->status == PointStatus::kOk) {
    has_rate_ = true;
    rate_ = *value;
  } else if (old) {
    return;
  }
  started_ = true;
  timed_ = point.time.has_value();
  time_ = point.time.value_or(0);
  reading_ = reading;
}

void Counter::Persist(Archive& archive) {
  archive(started_, timed_, has_rate_, time_, reading_, rate_);
  archive.Require(IsValidTime(time_));
}

}  // namespace engram
