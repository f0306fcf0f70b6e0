// What a user may choose about a model. A Config is fixed at creation; Settings change at any time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/anomaly/alert.h"
#include "core/base/time.h"

namespace engram {

inline constexpr int kMaxFields = 64;
inline constexpr int kMaxNameBytes = 256;    // Of a field or a category.
inline constexpr int kMaxCategories = 4096;  // Remembered for a field; the stalest makes room.
inline constexpr int kMaxHorizons = 168;
inline constexpr int kMaxHorizon = 1440;
inline constexpr int kMaxCoverages = 8;
inline constexpr size_t kMaxModelBytes = size_t{256} << 20;  // At full age.

enum class Algorithm : uint8_t {
  kHybrid,  // HTM_AI and TPL_LA together.
  kHtm,
  kHtmAi,
  kTplLa,
  kNone,  // Both memories off: the yardstick that they are measured against.
};

// The names are "hybrid", "htm", "htm_ai", "tpl_la" and "none".
std::string_view AlgorithmName(Algorithm algorithm);
absl::StatusOr<Algorithm> ParseAlgorithm(std::string_view name);

enum class FieldKind : uint8_t { kNumber, kCategory };

struct Field {
  std::string name;
  FieldKind kind = FieldKind::kNumber;

  bool operator==(const Field&) const = default;
};

// Every member may be left empty, for Resolve() to fill in.
struct Config {
  std::string preset;  // "default", "compact", "paper-htm-ai" or "paper-tpl-la".
  std::optional<Algorithm> algorithm;
  std::vector<Field> fields;      // The first is forecast. By default, one number called "value".
  std::vector<int> horizons;      // In sampling intervals. By default 1 and 5.
  std::vector<double> coverages;  // Of the forecast intervals. By default 0.9.
  std::string time_zone;          // An IANA name. By default "UTC".
  Micros interval = 0;            // The sampling interval, or 0 to have it tracked.
  // Sizes and learning rates by name, such as "pooler.columns". They override the preset's.
  std::map<std::string, double> parameters;

  bool operator==(const Config&) const = default;
};

// Fills in every default and parameter, and sorts the horizons and coverages. A config that is
// wrong or too large gives InvalidArgument, saying what to change. Resolving twice changes nothing.
absl::StatusOr<Config> Resolve(Config config);

struct Settings {
  bool learning = true;
  AlertSettings alerts;

  bool operator==(const Settings&) const = default;
};

absl::Status Validate(const Settings& settings);

}  // namespace engram
