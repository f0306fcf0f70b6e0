// Pages of models, made from the summaries that are in memory.
#pragma once

#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "engram/v1/model_service.pb.h"
#include "server/runtime/slot.h"

namespace engram {

absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                std::span<const std::shared_ptr<Shard>> shards,
                                                Micros now);

}  // namespace engram
