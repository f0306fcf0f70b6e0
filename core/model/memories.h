// The memories that a model's algorithm calls for, and the papers' decoders if it asks for them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/anomaly/number_watch.h"
#include "core/base/archive.h"
#include "core/encoding/point_encoder.h"
#include "core/forecast/bucket_decoder.h"
#include "core/forecast/cell_readout.h"
#include "core/forecast/overlap_decoder.h"
#include "core/memory/episode_memory.h"
#include "core/memory/region.h"
#include "core/model/config.h"
#include "core/model/parameters.h"

namespace engram {

class Memories {
 public:
  Memories(const Config& config, const Parameters& parameters);

  static size_t FullBytes(const Config& config, const Parameters& parameters);
  static CellLayout Layout(const Parameters& parameters);

  // Takes the point that `encoder` has just read.
  void Step(PointEncoder& encoder, const Tick& tick);

  // Null if the algorithm has none.
  EpisodeMemory* episodes() { return episodes_ ? &*episodes_ : nullptr; }
  const EpisodeMemory* episodes() const { return episodes_ ? &*episodes_ : nullptr; }

  // These describe the latest Step(), and are not saved.
  CellSample cells() const;
  // The share of columns that were not predicted or, with the episode memory alone, of bits that
  // the best precedent lacks.
  double raw_anomaly() const;
  Novelty novelty() const;  // For a number.
  // Whether no learned sequence leads here.
  bool surprised(const Tick& tick) const;
  std::span<const double> decoded_numbers() const { return decoded_numbers_; }
  std::span<const OverlapDecoder::Candidate> decoded_categories() const {
    return decoded_categories_;
  }

  void Persist(Archive& archive);

 private:
  void Decode(const PointEncoder& encoder, const Tick& tick);

  std::optional<Region> region_;
  std::optional<EpisodeMemory> episodes_;
  std::optional<BucketDecoder> buckets_;
  std::optional<OverlapDecoder> overlaps_;
  Sdr scratch_;
  std::vector<double> decoded_numbers_;
  std::vector<OverlapDecoder::Candidate> decoded_categories_;
};

}  // namespace engram
