// The API's limits, and the rules about its messages that server and client both rely on.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/model/config.h"
#include "engram/v1/model_service.pb.h"
#include "engram/v1/prediction_service.pb.h"

namespace engram {

inline constexpr size_t kMaxMessageBytes = size_t{4} << 20;  // gRPC's default, in both directions.
inline constexpr int kMaxRequestPoints = 10'000;             // Each batch counts as at least one.
// What the results of one request may take, by MaxResultBytes(). The rest of a reply is for the
// framing and errors of its batches.
inline constexpr size_t kMaxReplyResultBytes = size_t{3} << 20;
// A writer's `offset` plus its batch may be this far past its `received`, counted in points and,
// by MaxResultBytes(), in bytes. The server keeps at least that much for a resend.
inline constexpr size_t kMaxUnreceivedPoints = 16'384;
inline constexpr size_t kMaxUnreceivedBytes = size_t{8} << 20;
inline constexpr size_t kChunkBytes = size_t{1} << 20;  // Of an export or import.
inline constexpr size_t kMaxModelFileBytes = kMaxModelBytes + kChunkBytes;
inline constexpr int kDefaultPageSize = 100;
inline constexpr int kMaxPageSize = 1000;

// The most that one result of a model with this resolved config adds to a reply.
size_t MaxResultBytes(const Config& config, bool precedents);

// The bytes that the results of a request may take.
int64_t ResultRoom(const v1::ObserveRequest& request);

// The config that a batch asks for, not resolved. If its spec lists no fields, they are made from
// the batch's field names, or else "value", "value2" and so on, with the kinds of its points.
absl::StatusOr<Config> RequestedConfig(const v1::Batch& batch);

// FailedPrecondition, naming the difference, if the batch's field names or anything that is set in
// its spec's config differ from `existing`, which is resolved. Cheap if the batch has neither.
absl::Status CheckMatches(const v1::Batch& batch, const Config& existing);

// Applies an update to the labels, settings and idle expiry of `model`. InvalidArgument for a path
// that cannot change. The new values are not checked.
absl::Status ApplyUpdate(const v1::UpdateModelRequest& request, v1::Model* model);

// The bytes of an export. Decoding anything else gives InvalidArgument.
std::string EncodeModelFile(const v1::ModelFile& file);
absl::StatusOr<v1::ModelFile> DecodeModelFile(std::string_view bytes);

}  // namespace engram
