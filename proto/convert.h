// The one conversion between the learning library's types and the API's messages.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "core/model/model.h"
#include "engram/v1/model.pb.h"
#include "engram/v1/point.pb.h"

namespace engram {

// Each ToProto() fills an empty message, which may live on an arena.
void ToProto(Micros time, google::protobuf::Timestamp* out);
void ToProto(Micros duration, google::protobuf::Duration* out);
void ToProto(const Config& config, v1::Config* out);
void ToProto(const Settings& settings, v1::Settings* out);
void ToProto(const ModelStats& stats, v1::Stats* out);
void ToProto(const Point& point, v1::Point* out);
void ToProto(const Forecast& forecast, v1::Forecast* out);
void ToProto(const Precedent& precedent, v1::Precedent* out);
void ToProto(const absl::Status& status, v1::Error* out);
// `fields` are the model's, from which an alert takes the name of the one to blame.
void ToProto(const Alert& alert, std::span<const Field> fields, v1::Alert* out);
void ToProto(const Result& result, std::span<const Field> fields, v1::Result* out);

// What a client sends may be wrong, and then gives InvalidArgument.
absl::StatusOr<Micros> FromProto(const google::protobuf::Duration& duration);
absl::StatusOr<Config> FromProto(const v1::Config& config);  // Not resolved.
absl::StatusOr<Settings> FromProto(const v1::Settings& settings);
// Overwrites `out`. A point with no values gets `field_count` missing ones.
absl::Status FromProto(const v1::Point& point, size_t field_count, Point* out);

// What a server sends is taken as it is.
Micros FromProto(const google::protobuf::Timestamp& time);
ModelStats FromProto(const v1::Stats& stats);
Forecast FromProto(const v1::Forecast& forecast);
Precedent FromProto(const v1::Precedent& precedent);
Alert FromProto(const v1::Alert& alert);
absl::Status FromProto(const v1::Error& error);
// Overwrites `out`, reusing its memory.
void FromProto(const v1::Result& result, Result* out);

}  // namespace engram
