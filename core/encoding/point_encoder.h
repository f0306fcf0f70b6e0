// Reads a point's fields, and encodes them for the two memories: as bits for the spatial pooler,
// and as the starts of runs for the episode memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "core/base/archive.h"
#include "core/base/tick.h"
#include "core/encoding/dictionary.h"
#include "core/encoding/scale.h"
#include "core/encoding/sdr.h"
#include "core/memory/episode_memory.h"
#include "core/model/config.h"
#include "core/model/point.h"

namespace engram {

struct EncoderConfig {
  int bits = 128;             // For each field. More tell nearer values apart, and generalise less.
  int active_bits = 21;       // Of those.
  int day_bits = 48;          // For the time of day. 0 leaves it out.
  int week_bits = 48;         // For the time of week.
  int clock_active_bits = 8;  // Of each of those two. More make the time matter more.
  int samples = 512;          // From which a field's range is judged. Fewer follow a change sooner.

  template <class F>
  void ForEachParameter(F f) {
    f("bits", bits, 8, 4096);
    f("active_bits", active_bits, 1, 256);
    f("day_bits", day_bits, 0, 1024);
    f("week_bits", week_bits, 0, 1024);
    f("clock_active_bits", clock_active_bits, 1, 256);
    f("samples", samples, 32, 4096);
  }

  int Inputs(size_t fields) const { return static_cast<int>(fields) * bits + day_bits + week_bits; }
};

// What one field held at the latest point. A missing value leaves the one before in place.
struct Reading {
  bool present = false;
  double raw = 0;       // A number as it came, or a category's id.
  double value = 0;     // The number tamed, or the id again.
  bool unseen = false;  // A category that was not in the dictionary.

  int id() const { return static_cast<int>(value); }
};

bool IsMissing(const Value& value);

class PointEncoder {
 public:
  static constexpr int kCodesPerSpread = 1024;

  PointEncoder(const EncoderConfig& config, std::span<const Field> fields);

  // Keeps what `episodes` remembers, if there is one, in step with the encoding.
  void Read(std::span<const Value> values, const Tick& tick, EpisodeMemory* episodes);

  const Reading& reading(size_t field) const { return fields_[field].reading; }
  const Scale& scale(size_t field) const { return std::get<Scale>(fields_[field].space); }
  const Dictionary& dictionary(size_t field) const {
    return std::get<Dictionary>(fields_[field].space);
  }

  // A channel for each field, then one for the first field's latest change.
  std::span<const int16_t> codes() const { return codes_; }
  const Sdr& Bits(const Tick& tick);

  void Persist(Archive& archive);

 private:
  struct FieldState {
    std::variant<Scale, Dictionary> space;
    Reading reading;
    uint64_t hash = 0;  // Of a category.
  };

  void ReadNumber(int field, double number, const Tick& tick, EpisodeMemory* episodes);
  void ReadCategory(int field, const std::string& category, const Tick& tick,
                    EpisodeMemory* episodes);

  EncoderConfig config_;
  std::vector<FieldState> fields_;
  std::vector<int16_t> codes_;
  Sdr bits_;
};

}  // namespace engram
