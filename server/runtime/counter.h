// Turns the readings of a counter into rates, as Prometheus does.
#pragma once

#include "core/base/archive.h"
#include "core/model/model.h"

namespace engram {

class Counter {
 public:
  // Gives `model` the point with its first value replaced by the increase per second since the last
  // reading, or per point if there are no times. The first reading is missing, and one that is
  // lower than the last has counted up from zero.
  void Observe(Point point, Model& model, Result* result);

  // The rate at the latest point that was `ok`.
  double rate() const { return rate_; }

  void Persist(Archive& archive);

 private:
  bool started_ = false;
  bool timed_ = false;
  bool has_rate_ = false;
  Micros time_ = 0;
  double reading_ = 0;
  double rate_ = 0;
};

}  // namespace engram
