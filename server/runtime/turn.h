// What a job may do while it has its model to itself.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/runtime/committer.h"
#include "server/runtime/counters.h"
#include "server/runtime/residency.h"
#include "server/runtime/slot.h"

namespace engram {

// The parts of the runtime that turns work with.
struct Parts {
  Store& store;
  Counters& counters;
  Residency& residency;
  Committer& committer;
};

// The caller has claimed the slot. Others see none of a turn's changes before End().
class Turn {
 public:
  Turn(const Parts& parts, const SlotPointer& slot, Micros now)
      : parts_(parts), slot_(slot), now_(now) {}

  const std::string& name() const { return slot_->name; }
  bool exists() const { return summary().uid != 0; }
  const ModelSummary& summary() const { return changed_ ? *changed_ : slot_->summary; }
  Micros now() const { return now_; }
  absl::Status NotFound() const;

  // Loads the model if it is on disk. Its changes are logged when the turn ends.
  absl::StatusOr<LiveModel*> Load();

  // A summary for a model that is about to be made, with a new uid. Fails if there are too many.
  absl::StatusOr<ModelSummary> NewSummary(const v1::Model& attributes) const;

  // Puts `model` in the place of any model of this name.
  void Install(LiveModel::Pointer model, ModelSummary summary);

  absl::Status SetAttributes(const v1::Model& attributes);
  void Count(const Tally& tally) { tally_ = tally; }
  void Delete();

  // Deletes the model if it has been idle for longer than it may.
  void Expire();

  // Writes a snapshot, if the log is not empty, and waits for it.
  void Checkpoint();

  // Writes the catalogue entry, if the stored one is stale.
  void RefreshEntry() { refresh_entry_ = true; }

  // The model in full. It must be loaded.
  v1::Model Describe() const;

  // Publishes the summary, and hands the writes and the job to the committer.
  void End(std::unique_ptr<Job> job, bool more_coming);

 private:
  void Publish();

  const Parts& parts_;
  const SlotPointer& slot_;
  const Micros now_;
  std::optional<ModelSummary> changed_;
  std::optional<Tally> tally_;
  std::vector<Write> writes_;
  bool used_ = false;
  bool refresh_entry_ = false;
};

// Takes a snapshot of a claimed slot's model, which is in memory. The caller holds its disk mutex
// until the snapshot is committed.
Write TakeSnapshot(Slot& slot, Micros now);

}  // namespace engram
