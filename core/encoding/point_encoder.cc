#include "core/encoding/point_encoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/math.h"
#include "core/encoding/encoders.h"

namespace engram {
namespace {

int16_t Code(double spreads) {
  return static_cast<int16_t>(Nearest(spreads * PointEncoder::kCodesPerSpread,
                                      -EpisodeMemory::kLargestCode, EpisodeMemory::kLargestCode));
}

}  // namespace

bool IsMissing(const Value& value) {
  const double* number = std::get_if<double>(&value);
  return number != nullptr ? !std::isfinite(*number) : std::get<std::string>(value).empty();
}

PointEncoder::PointEncoder(const EncoderConfig& config, std::span<const Field> fields)
    : config_(config), codes_(fields.size() + 1) {
  fields_.reserve(fields.size());
  for (const Field& field : fields) {
    fields_.push_back({.space = Scale(config.samples), .reading = {}});
    if (field.kind == FieldKind::kCategory) {
      fields_.back().space = Dictionary(kMaxCategories, kMaxNameBytes);
    }
  }
}

void PointEncoder::Read(std::span<const Value> values, const Tick& tick, EpisodeMemory* episodes) {
  for (int field = 0; field < std::ssize(fields_); ++field) {
    fields_[field].reading.present = !IsMissing(values[field]);
    if (!fields_[field].reading.present) continue;
    if (const double* number = std::get_if<double>(&values[field])) {
      ReadNumber(field, *number, tick, episodes);
    } else {
      ReadCategory(field, std::get<std::string>(values[field]), tick, episodes);
    }
  }
}

void PointEncoder::ReadNumber(int field, double number, const Tick& tick, EpisodeMemory* episodes) {
  auto& scale = std::get<Scale>(fields_[field].space);
  Reading& reading = fields_[field].reading;
  const double old_low = scale.low();
  const double old_spread = scale.spread();
  const double previous = reading.value;
  reading.raw = Bound(number, -kLargestValue, kLargestValue);
  reading.value = scale.Observe(reading.raw, tick.learn);

  const double spread = scale.spread();
  codes_[field] = Code((reading.value - scale.low()) / spread);
  if (field == 0) {
    codes_.back() =
        Code(tick.starts_sequence ? 0 : (reading.value - previous) / tick.steps / spread);
  }
  if (episodes != nullptr && (scale.low() != old_low || spread != old_spread)) {
    episodes->Recode(field, old_spread / spread,
                     (old_low - scale.low()) / spread * kCodesPerSpread);
    if (field == 0) episodes->Recode(static_cast<int>(fields_.size()), old_spread / spread, 0);
  }
}

void PointEncoder::ReadCategory(int field, const std::string& category, const Tick& tick,
                                EpisodeMemory* episodes) {
  auto& dictionary = std::get<Dictionary>(fields_[field].space);
  const int known = dictionary.size();
  const Dictionary::Lookup found = dictionary.Find(category, tick.learn);
  const auto id = static_cast<double>(found.id);
  fields_[field].reading = {
      .present = true, .raw = id, .value = id, .unseen = found.added || found.id == known};
  fields_[field].hash = HashText(category);
  codes_[field] = static_cast<int16_t>(found.id);
  if (episodes != nullptr && found.added && found.id < known)
    episodes->Forget(field, codes_[field]);
}

const Sdr& PointEncoder::Bits(const Tick& tick) {
  bits_.clear();
  BitRange range{0, config_.bits, config_.active_bits};
  for (const FieldState& field : fields_) {
    if (const auto* scale = std::get_if<Scale>(&field.space)) {
      EncodePosition(scale->Position(field.reading.value), range, bits_);
    } else {
      EncodeCategory(field.hash, range, bits_);
    }
    range.offset = range.end();
  }
  for (const auto& [period, bits] :
       {std::pair(kDay, config_.day_bits), {kWeek, config_.week_bits}}) {
    range = {range.offset, bits, std::min(bits, config_.clock_active_bits)};
    // A phase that every point shares tells nothing, and would crowd out the fields.
    if (bits > 0 && tick.time && tick.interval < period) {
      EncodePhase(static_cast<double>(tick.clock % period) / static_cast<double>(period), range,
                  bits_);
    }
    range.offset = range.end();
  }
  return bits_;
}

void PointEncoder::Persist(Archive& archive) {
  archive.Scratch(fields_, bits_);
  for (FieldState& field : fields_) {
    std::visit([&](auto& space) { archive(space); }, field.space);
    archive(field.reading.value, field.hash);
    if (const auto* dictionary = std::get_if<Dictionary>(&field.space)) {
      archive.Require(field.reading.value >= 0 && field.reading.value <= dictionary->size());
    }
  }
  archive(codes_);
}

}  // namespace engram
