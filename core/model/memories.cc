#include "core/model/memories.h"

#include "core/forecast/category_forecaster.h"
#include "core/forecast/clues.h"

namespace engram {
namespace {

// The first field weighs as much as all the others together.
std::vector<View::Term> EveryField(std::span<const Field> fields) {
  std::vector<View::Term> terms;
  const double others = static_cast<double>(fields.size()) - 1;
  for (int i = 0; i < std::ssize(fields); ++i) {
    const int width = fields[i].kind == FieldKind::kNumber ? PointEncoder::kCodesPerSpread / 2 : 1;
    terms.push_back({i, width, others == 0 ? 1 : 0.5 / (i == 0 ? 1 : others)});
  }
  return terms;
}

std::vector<View> ViewsOf(std::span<const Field> fields) {
  const std::vector<View::Term> all = EveryField(fields);
  const std::vector<View::Term> first = EveryField(fields.first(1));
  if (fields.front().kind == FieldKind::kCategory) {
    return {{.terms = first, .fade_bits = 4, .bursts = true},
            {.terms = all, .fade_bits = 1, .day_weight = 0.15, .week_weight = 0.02}};
  }
  const View::Term change = {static_cast<int>(fields.size()), PointEncoder::kCodesPerSpread / 4, 1};
  return {{.terms = all, .fade_bits = 1, .day_weight = 0.15, .week_weight = 0.02},
          {.terms = first, .fade_bits = 7, .day_weight = 0.01},
          {.terms = {change}, .fade_bits = 3, .day_weight = 0.05, .week_weight = 0.01}};
}

}  // namespace

CellLayout Memories::Layout(const Parameters& parameters) {
  if (!parameters.has_region()) return {};
  return {parameters.region.pooler.columns, CellBits(parameters.region.temporal_memory)};
}

Memories::Memories(const Config& config, const Parameters& parameters) {
  if (parameters.has_episodes()) {
    episodes_.emplace(parameters.episodes, static_cast<int>(config.fields.size()) + 1,
                      ViewsOf(config.fields));
  }
  if (!parameters.has_region()) return;
  region_.emplace(parameters.region, parameters.encoder.Inputs(config.fields.size()));
  if (!parameters.as_published) return;
  if (config.fields.front().kind == FieldKind::kNumber) {
    buckets_.emplace(Layout(parameters).cells(), config.horizons);
    decoded_numbers_.resize(config.horizons.size());
  } else {
    const PoolerConfig& pooler = parameters.region.pooler;
    overlaps_.emplace(pooler.columns, pooler.active_columns, kMaxCategories);
  }
}

size_t Memories::FullBytes(const Config& config, const Parameters& parameters) {
  size_t bytes = 0;
  if (parameters.has_episodes()) {
    bytes += EpisodeMemory::FullBytes(parameters.episodes, config.fields.size() + 1, kViews);
  }
  if (!parameters.has_region()) return bytes;
  bytes += parameters.region.FullBytes(parameters.encoder.Inputs(config.fields.size()));
  if (!parameters.as_published) return bytes;
  const PoolerConfig& pooler = parameters.region.pooler;
  return bytes +
         (config.fields.front().kind == FieldKind::kNumber
              ? BucketDecoder::FullBytes(Layout(parameters).cells(), config.horizons)
              : OverlapDecoder::FullBytes(pooler.columns, pooler.active_columns, kMaxCategories));
}

void Memories::Step(PointEncoder& encoder, const Tick& tick) {
  if (episodes_) episodes_->Step(encoder.codes(), encoder.reading(0).value, tick);
  if (!region_) return;
  if (tick.starts_sequence) region_->Reset();
  region_->Step(encoder.Bits(tick), tick.learn);
  Decode(encoder, tick);
}

void Memories::Decode(const PointEncoder& encoder, const Tick& tick) {
  const Reading& reading = encoder.reading(0);
  if (buckets_) {
    if (tick.starts_sequence) buckets_->Reset();
    const Scale& scale = encoder.scale(0);
    region_->memory().ActiveCells(scratch_);
    buckets_->Step(scratch_, reading.value, scale.Position(reading.value), tick.learn);
    for (size_t i = 0; i < decoded_numbers_.size(); ++i)
      decoded_numbers_[i] = buckets_->Forecast(i);
  } else if (overlaps_) {
    if (tick.learn) overlaps_->Learn(reading.id(), region_->columns());
    region_->memory().PredictColumns(scratch_);
    overlaps_->Rank(scratch_, kRankedCategories, decoded_categories_);
  }
}

CellSample Memories::cells() const {
  return region_ ? CellSample(region_->memory().winner_cells()) : CellSample();
}

double Memories::raw_anomaly() const {
  if (region_) return region_->memory().raw_anomaly();
  return episodes_ ? episodes_->least_mismatch(0) : 0;
}

Novelty Memories::novelty() const {
  Novelty novelty;
  if (episodes_) {
    novelty = {episodes_->least_mismatch(0), episodes_->least_mismatch(1),
               episodes_->least_mismatch(2)};
  }
  if (region_) novelty.bursting = raw_anomaly();
  return novelty;
}

// A temporal memory predicts nothing at the start of a sequence, so it cannot be surprised there.
bool Memories::surprised(const Tick& tick) const {
  if (episodes_) return !episodes_->continued(0);
  return !tick.starts_sequence && raw_anomaly() > 0.5;
}

void Memories::Persist(Archive& archive) {
  archive(region_, episodes_, buckets_, overlaps_);
  archive.Scratch(scratch_, decoded_numbers_, decoded_categories_);
}

}  // namespace engram
