// The sizes and rates behind Config::parameters, and the presets that give them their values.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/anomaly/detector.h"
#include "core/encoding/point_encoder.h"
#include "core/forecast/readout.h"
#include "core/memory/episode_memory.h"
#include "core/memory/region.h"
#include "core/model/config.h"

namespace engram {

struct Parameters {
  Algorithm algorithm = Algorithm::kHybrid;
  // Forecasts come from the papers' decoders, and TPL_LA runs on cells and segments.
  bool as_published = false;
  EncoderConfig encoder;
  RegionConfig region = DefaultRegion();
  EpisodeConfig episodes;
  ReadoutConfig readout;
  DetectorConfig detector;

  bool has_region() const {
    return algorithm != Algorithm::kNone && (algorithm != Algorithm::kTplLa || as_published);
  }
  bool has_episodes() const {
    return algorithm == Algorithm::kHybrid || (algorithm == Algorithm::kTplLa && !as_published);
  }

  // Calls f(name, member, least, most).
  template <class F>
  void ForEach(F f) {
    const auto under = [&f](const char* prefix) {
      return [&f, prefix](const char* name, auto& member, double least, double most) {
        f(absl::StrCat(prefix, name), member, least, most);
      };
    };
    under("")("as_published", as_published, 0, 1);
    encoder.ForEachParameter(under("encoder."));
    region.pooler.ForEachParameter(under("pooler."));
    region.temporal_memory.ForEachParameter(under("temporal_memory."));
    episodes.ForEachParameter(under("episodes."));
    readout.ForEachParameter(under("readout."));
    detector.ForEachParameter(under("detector."));
  }
};

// The preset's values, with the config's algorithm and parameters laid over them and checked.
absl::StatusOr<Parameters> ParametersOf(const Config& config);

}  // namespace engram
