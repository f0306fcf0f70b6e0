#include "core/memory/spatial_pooler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "core/base/math.h"
#include "core/memory/pooler_kernels.h"

namespace engram {
namespace {

int PlanesFor(size_t most) { return std::max(3, static_cast<int>(std::bit_width(most))); }

bool NeedsScores(const PoolerConfig& config) {
  return config.boost_strength > 0 || config.inhibition_radius > 0;
}

double Density(const PoolerConfig& config) {
  return static_cast<double>(config.active_columns) / config.columns;
}

}  // namespace

SpatialPooler::SpatialPooler(const PoolerConfig& config, int inputs, IntensityForm form)
    : config_(config),
      form_(form),
      duty_(config.boost_strength > 0 ? config.columns : 0, static_cast<float>(Density(config))),
      planes_(PlanesFor(inputs) * ProximalSynapses::RowWords(config)),
      scores_(NeedsScores(config) ? config.columns : 0),
      ranked_(scores_.size()),
      intensities_(form == IntensityForm::kNone ? 0 : config.columns) {
  if (!config.learning) shared_ = ProximalSynapses::Shared(config, inputs);
  if (!shared_) own_.emplace(config, inputs);
  if (NeedsScores(config) || form != IntensityForm::kNone) {
    overlaps_.resize(ProximalSynapses::RowWords(config) * 64);
  }
  columns_.reserve(config.active_columns);
}

size_t SpatialPooler::FullBytes(const PoolerConfig& config, int inputs) {
  const size_t words = ProximalSynapses::RowWords(config);
  const size_t score_bytes = NeedsScores(config) ? sizeof(float) + 2 * sizeof(int64_t) : 0;
  return (config.learning ? ProximalSynapses::Bytes(config, inputs) : 0) +
         PlanesFor(inputs) * words * sizeof(uint64_t) +
         (words * 64 + config.active_columns) * sizeof(uint16_t) +
         config.columns * (sizeof(Intensity) + score_bytes);
}

void SpatialPooler::Step(SdrView input, bool learn) {
  const BitPlanes planes{planes_.data(), ProximalSynapses::RowWords(config_),
                         PlanesFor(input.size())};
  CountOverlaps(synapses().connected(), input, planes);
  if (!overlaps_.empty()) UnpackOverlaps(planes, overlaps_.data());

  if (scores_.empty()) {
    PickTopColumns(planes, config_.active_columns, columns_);
  } else {
    PickByScore();
  }

  if (form_ == IntensityForm::kPrinted) {
    PrintedIntensities(overlaps_.data(), synapses().strengths(), intensities_);
  } else if (form_ == IntensityForm::kServed) {
    StandardiseIntensities();
  }

  if (!learn || !config_.learning) return;
  own_->Learn(input, columns_);
  if (form_ != IntensityForm::kNone) own_->MeasureStrengths(columns_);
  if (!duty_.empty()) TrackDuty();
}

// Equations 2 and 3 in full. A score is the boosted overlap, with the column in its low bits so
// that ties go to the lower one. It is zero for a column that is out of the running.
void SpatialPooler::PickByScore() {
  constexpr int64_t kLastColumn = kMaxColumns - 1;
  for (int column = 0; column < config_.columns; ++column) {
    const double idleness = duty_.empty() ? 0 : Density(config_) - duty_[column];
    const double boost = duty_.empty() ? 1 : Exp(Bound(config_.boost_strength * idleness, -10, 10));
    const auto score = static_cast<int64_t>(boost * overlaps_[column] * 0x1p16);
    scores_[column] = score == 0 ? 0 : score * kMaxColumns + (kLastColumn - column);
  }
  if (config_.inhibition_radius > 0) {
    InhibitLocally(scores_, config_.inhibition_radius, Density(config_), ranked_.data());
  } else {
    ranked_ = scores_;
  }
  std::ranges::nth_element(ranked_, ranked_.begin() + config_.active_columns - 1, std::greater());
  columns_.clear();
  for (const int64_t score : std::span(ranked_).first(config_.active_columns)) {
    if (score > 0) columns_.push_back(static_cast<uint16_t>(kLastColumn - score % kMaxColumns));
  }
  std::ranges::sort(columns_);
}

// Equation 8, with its argument measured in standard deviations from the winners' mean.
void SpatialPooler::StandardiseIntensities() {
  const uint16_t* strengths = synapses().strengths();
  const auto argument = [&](uint16_t column) -> int64_t {
    return overlaps_[column] * kIntensitySteps + strengths[column];
  };
  int64_t sum = 0;
  int64_t squares = 0;
  for (const uint16_t column : columns_) {
    sum += argument(column);
    squares += argument(column) * argument(column);
  }
  const int64_t n = std::ssize(columns_);
  const double spread = std::sqrt(static_cast<double>(n * squares - sum * sum));  // n deviations.
  const double scale = spread > 0 ? kIntensitySteps / spread : 0;
  std::ranges::fill(intensities_, Intensity{0});
  for (const uint16_t column : columns_) {
    const double steps = static_cast<double>(n * argument(column) - sum) * scale;
    intensities_[column] =
        static_cast<Intensity>(Nearest(kHalfIntensity + steps, 0, kFullIntensity));
  }
}

void SpatialPooler::TrackDuty() {
  const float rate = 1.0F / static_cast<float>(config_.boost_period);
  // The floor keeps an idle column out of the subnormal numbers, which are slow.
  for (float& duty : duty_) duty = std::max(duty * (1 - rate), 1e-20F);
  for (const uint16_t column : columns_) duty_[column] += rate;
}

void SpatialPooler::Persist(Archive& archive) {
  archive(own_, duty_);
  archive.Scratch(planes_, overlaps_, scores_, ranked_, columns_, intensities_);
}

}  // namespace engram
