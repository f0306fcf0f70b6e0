#include "core/model/parameters.h"

#include <cmath>
#include <map>
#include <optional>
#include <type_traits>

#include "absl/strings/escaping.h"

namespace engram {
namespace {

std::optional<Parameters> Preset(std::string_view name) {
  Parameters preset;
  if (name == "compact") {
    preset.encoder.samples = 128;
    preset.region = CompactRegion();
    preset.algorithm = Algorithm::kTplLa;
    preset.episodes.steps = 256;
    preset.readout.season_bins = 96;
    preset.detector.alerts_kept = 8;
  } else if (name == "paper-htm-ai") {
    preset.algorithm = Algorithm::kHtmAi;
    preset.as_published = true;
    preset.encoder = {
        .bits = 50, .active_bits = 21, .day_bits = 54, .week_bits = 0, .clock_active_bits = 21};
    preset.region = PaperHtmAiRegion();
  } else if (name == "paper-tpl-la") {
    preset.algorithm = Algorithm::kTplLa;
    preset.as_published = true;
    preset.encoder = {.bits = 1024, .active_bits = 40, .day_bits = 0, .week_bits = 0};
    preset.region = PaperTplLaRegion();
  } else if (name != "default") {
    return std::nullopt;
  }
  return preset;
}

absl::Status Override(std::map<std::string, double> wanted, Parameters& parameters) {
  absl::Status status;
  parameters.ForEach([&](const std::string& name, auto& member, double least, double most) {
    const auto entry = wanted.extract(name);
    if (entry.empty()) return;
    using Member = std::remove_reference_t<decltype(member)>;
    const double value = entry.mapped();
    const bool whole = std::is_integral_v<Member>;
    if (value >= least && value <= most && (!whole || value == std::floor(value))) {
      member = static_cast<Member>(value);
    } else {
      status.Update(absl::InvalidArgumentError(absl::StrCat(
          name, " must be a ", whole ? "whole " : "", "number from ", least, " to ", most)));
    }
  });
  if (wanted.empty()) return status;
  return absl::InvalidArgumentError(
      absl::StrCat("there is no parameter \"",
                   absl::Utf8SafeCEscape(wanted.begin()->first.substr(0, kMaxNameBytes)),
                   "\"; any model's config lists them all"));
}

LearningRule RuleOf(Algorithm algorithm) {
  if (algorithm == Algorithm::kHtm) return LearningRule::kHtm;
  return algorithm == Algorithm::kTplLa ? LearningRule::kTplLa : LearningRule::kHtmAi;
}

}  // namespace

absl::StatusOr<Parameters> ParametersOf(const Config& config) {
  std::optional<Parameters> parameters = Preset(config.preset);
  if (!parameters) {
    return absl::InvalidArgumentError(
        "the preset must be default, compact, paper-htm-ai or paper-tpl-la");
  }
  parameters->algorithm = config.algorithm.value_or(parameters->algorithm);
  parameters->region.temporal_memory.rule = RuleOf(parameters->algorithm);
  if (absl::Status status = Override(config.parameters, *parameters); !status.ok()) return status;
  if (absl::Status status = parameters->region.Validate(); !status.ok()) return status;
  const EncoderConfig& encoder = parameters->encoder;
  if (encoder.active_bits > encoder.bits) {
    return absl::InvalidArgumentError("encoder.active_bits must not exceed encoder.bits");
  }
  if (encoder.Inputs(config.fields.size()) >= kMaxSdrBits) {
    return absl::InvalidArgumentError("encoder.bits is too large for this many fields; lower it");
  }
  return *parameters;
}

}  // namespace engram
