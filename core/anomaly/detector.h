// Turns the fields' findings into one anomaly score, and each incident into one alert.
#pragma once

#include <optional>
#include <span>

#include "core/anomaly/alert.h"
#include "core/anomaly/finding.h"
#include "core/base/archive.h"

namespace engram {

struct DetectorConfig {
  int warm_up = 100;       // Points learned before the first alert.
  double threshold = 1.9;  // In usual peaks, at the default sensitivity. Higher misses more.
  int quiet = 25;          // Calm points that end an incident. Fewer split one, more merge two.
  int alerts_kept = 64;

  template <class F>
  void ForEachParameter(F f) {
    f("warm_up", warm_up, 0, 1'000'000);
    f("threshold", threshold, 1, 100);
    f("quiet", quiet, 1, 1'000'000);
    f("alerts_kept", alerts_kept, 1, 1024);
  }
};

struct Verdict {
  double score = 0;
  std::optional<int> culprit;  // The field to alert on, at the start of an incident.
};

class Detector {
 public:
  explicit Detector(const DetectorConfig& config) : config_(config) {}

  // Takes one finding for each field.
  Verdict Judge(std::span<const Finding> findings, const AlertSettings& settings, bool learn);

  bool warming_up() const { return learned_ < config_.warm_up; }
  void WarmUpAgain() { learned_ = 0; }

  void Persist(Archive& archive) {
    archive(learned_, open_for_, since_start_, peak_, alerted_);
    archive.Require(learned_ >= 0);
  }

 private:
  bool Alerts(double excess, bool wanted);

  DetectorConfig config_;
  double learned_ = 0;
  double open_for_ = 0;  // Calm points until the incident is over.
  double since_start_ = 0;
  double peak_ = 0;  // Of the incident.
  bool alerted_ = false;
};

}  // namespace engram
