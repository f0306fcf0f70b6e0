// Hosts models: keeps each one's calls in order, makes them durable, and holds memory to a limit.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/runtime/monitor.h"
#include "server/runtime/options.h"
#include "server/runtime/service.h"
#include "server/storage/store.h"

namespace engram {

// A call for a model whose shard is not held gives Unavailable.
class Runtime : public Service, public Monitor {
 public:
  // Reads the catalogue and loads no model. `store` must outlive the runtime. Destroying a runtime
  // without Shutdown() is like a crash, except that every call is answered.
  static absl::StatusOr<std::unique_ptr<Runtime>> Open(Store* store, RuntimeOptions options);

  // Releases every shard.
  virtual void Shutdown(absl::Duration snapshot_time) = 0;

  // Reads the catalogues of shards that are not held, and starts to serve them. Blocks.
  virtual absl::Status Acquire(std::span<const Lease> leases) = 0;

  // Refuses new calls for `shards`, answers those accepted, writes snapshots for up to
  // `snapshot_time` so that the next owner replays nothing, and forgets the shards. Blocks.
  virtual void Release(std::span<const int> shards, absl::Duration snapshot_time) = 0;

  // Forgets a shard at once. Its unanswered calls give Unavailable.
  virtual void Drop(int shard) = 0;

  // A shard is dropped of its own accord when its lease is lost, or the outcome of a commit is
  // unknown. To be served again it must be acquired with a new epoch.
  virtual bool Holds(int shard) const = 0;

  // A page of the models in `shards`, all of which must be held.
  virtual void ListShards(v1::ListModelsRequest request, std::span<const int> shards,
                          Reply<v1::ListModelsResponse> reply) = 0;
};

// Joins the pages that ListShards() gave on several nodes for one request.
v1::ListModelsResponse MergePages(const v1::ListModelsRequest& request,
                                  std::vector<v1::ListModelsResponse> pages);

}  // namespace engram
