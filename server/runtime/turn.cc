#include "server/runtime/turn.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "server/runtime/catalog.h"

namespace engram {

absl::Status Turn::NotFound() const {
  return absl::NotFoundError(
      absl::StrCat("there is no model \"", name(), "\"; check the name, or create it"));
}

absl::StatusOr<LiveModel*> Turn::Load() {
  if (!exists()) return NotFound();
  if (!summary().damage.ok()) return summary().damage;
  used_ = true;
  if (slot_->live) return slot_->live.get();

  // What was written before the model was evicted may still be on its way.
  parts_.committer.Wait(slot_->ticket);
  const std::scoped_lock disk(slot_->disk_mutex);
  const absl::StatusOr<StoredModel> stored = parts_.store.Read(name());
  if (!stored.ok() && !absl::IsDataLoss(stored.status())) {
    parts_.counters.ReportStorageError(stored.status());
    return absl::UnavailableError(stored.status().message());
  }
  absl::StatusOr<LiveModel::Pointer> live =
      stored.ok() ? LiveModel::Restore(*stored, summary().counter) : stored.status();
  if (!live.ok()) {
    const absl::Status damage = Damaged(name(), live.status());
    parts_.counters.ReportStorageError(damage);
    const std::scoped_lock lock(slot_->mutex);
    return slot_->summary.damage = damage;
  }
  ++parts_.counters.loads;
  slot_->live = *std::move(live);
  slot_->replayed_points += slot_->live->log_points();
  return slot_->live.get();
}

absl::StatusOr<ModelSummary> Turn::NewSummary(const v1::Model& attributes) const {
  ModelSummary summary;
  if (absl::Status status = ReadAttributes(attributes, &summary); !status.ok()) return status;
  if (absl::Status status = parts_.residency.Admit(*slot_); !status.ok()) return status;
  while (summary.uid == 0) arc4random_buf(&summary.uid, sizeof summary.uid);
  summary.active_time = now_;
  return summary;
}

void Turn::Install(LiveModel::Pointer model, ModelSummary summary) {
  if (exists()) Delete();
  changed_ = std::move(summary);
  slot_->live = std::move(model);
  slot_->snapshot_time = now_;
  slot_->replayed_points = 0;
  used_ = true;
  // An imported model has no record of its creation to start from.
  if (slot_->live->sequence() == 0) writes_.push_back(TakeSnapshot(*slot_, now_));
}

absl::Status Turn::SetAttributes(const v1::Model& attributes) {
  ModelSummary changed = summary();
  if (absl::Status status = ReadAttributes(attributes, &changed); !status.ok()) return status;
  changed_ = std::move(changed);
  return absl::OkStatus();
}

void Turn::Delete() {
  // A snapshot that is being written must not land after the deletion.
  const std::scoped_lock disk(slot_->disk_mutex);
  writes_.push_back({Write::Kind::kDelete, name(), 0, ""});
  changed_.emplace();
  slot_->live.reset();
}

void Turn::Expire() {
  if (!slot_->Expired(now_)) return;
  Delete();
  ++parts_.counters.expirations;
}

void Turn::Checkpoint() {
  const bool needed = slot_->has_log && Load().ok() && slot_->live->log_points() > 0;
  const std::scoped_lock disk(slot_->disk_mutex);  // Waits for any snapshot that is under way.
  if (!needed) return;
  parts_.committer.CommitSnapshot(*slot_->shard, slot_->ticket, TakeSnapshot(*slot_, now_));
}

v1::Model Turn::Describe() const {
  ModelSummary latest = summary();
  slot_->live->Summarize(&latest);
  v1::Model model = engram::Describe(name(), latest, now_);
  ToProto(slot_->live->model().config(), model.mutable_config());
  ToProto(slot_->live->model().settings(), model.mutable_settings());
  return model;
}

void Turn::End(std::unique_ptr<Job> job, bool more_coming) {
  if (used_ && slot_->live) {
    Residency::NoteUse(*slot_, now_);
    for (LogRecord& record : slot_->live->TakeRecords()) {
      writes_.push_back({Write::Kind::kAppend, name(), record.sequence, std::move(record.value)});
    }
  }
  if (tally_) {
    for (int status = 0; status < kPointStatuses; ++status) {
      if (tally_->points[status] > 0) parts_.counters.points[status] += tally_->points[status];
    }
    if (tally_->alerts > 0) parts_.counters.alerts += tally_->alerts;
  }

  // A list reads summaries under this lock and then waits for the committer, so it must not see
  // one whose writes the committer does not have yet.
  std::unique_lock lock(slot_->mutex);
  Publish();
  parts_.residency.Account(slot_);
  const bool writes = !writes_.empty();
  const int64_t ticket =
      parts_.committer.Submit(slot_, std::move(writes_), std::move(job), more_coming);
  if (writes) slot_->ticket = ticket;
}

void Turn::Publish() {
  Slot& slot = *slot_;
  ModelSummary& summary = slot.summary;
  if (changed_) summary = *std::move(changed_);
  if (!slot.exists()) return;
  if (used_ && slot.live) {
    const int64_t offset = summary.offset;
    const bool had_log = std::exchange(slot.has_log, slot.live->log_points() > 0);
    slot.live->Summarize(&summary);
    slot.entry_stale |= summary.offset != offset || slot.has_log != had_log;
  }
  if (tally_) {
    summary.active_time = now_;
    summary.peak.Add(now_, tally_->peak_score);
    if (tally_->alerts > 0) summary.alert_time = now_;
  }
  if (changed_ || (refresh_entry_ && slot.entry_stale)) {
    writes_.push_back({Write::Kind::kPutEntry, name(), 0, EncodeEntry(summary, slot.has_log)});
    slot.entry_stale = false;
    slot.entry_time = now_;
  }
}

Write TakeSnapshot(Slot& slot, Micros now) {
  slot.snapshot_time = now;
  slot.replayed_points = 0;
  Write write{Write::Kind::kPutSnapshot, slot.name, slot.live->sequence(), slot.live->Snapshot()};
  const std::scoped_lock lock(slot.mutex);
  slot.has_log = false;
  slot.entry_stale = true;
  return write;
}

}  // namespace engram
