// How a LiveModel is saved, restored, exported and imported.

#include <xxhash.h>

#include "absl/strings/str_cat.h"
#include "engram/storage/records.pb.h"
#include "proto/convert.h"
#include "server/runtime/live_model.h"

namespace engram {
namespace {

constexpr uint32_t kServerStateVersion = 1;
constexpr int64_t kMaxOffset = int64_t{1} << 62;

// A snapshot is the model's own bytes, then the server's state, then this.
struct SnapshotFooter {
  static constexpr size_t kBytes = 16;

  uint64_t state_bytes = 0;
  uint64_t state_checksum = 0;

  void Persist(Archive& archive) { archive(state_bytes, state_checksum); }
};

absl::Status BadRecord(int64_t sequence) {
  return absl::DataLossError(absl::StrCat("log record ", sequence, " is missing or unreadable"));
}

}  // namespace

std::string LiveModel::Snapshot() {
  std::string bytes = model_.Save();
  const size_t start = bytes.size();
  Archive archive = Archive::Writer(&bytes);
  PersistPortable(archive);
  archive(sequence_, window_);
  const size_t size = bytes.size() - start;
  SnapshotFooter footer{size, XXH3_64bits(&bytes[start], size)};
  archive(footer);
  log_points_ = 0;
  return bytes;
}

absl::StatusOr<LiveModel::Pointer> LiveModel::FromSnapshot(std::string_view snapshot,
                                                           bool counter) {
  const auto take_last = [&snapshot](size_t size) {
    const std::string_view last =
        snapshot.substr(snapshot.size() - std::min(size, snapshot.size()));
    snapshot.remove_suffix(last.size());
    return last;
  };
  SnapshotFooter footer;
  Archive::Reader(take_last(SnapshotFooter::kBytes))(footer);
  const std::string_view state = take_last(footer.state_bytes);
  if (XXH3_64bits(state.data(), state.size()) != footer.state_checksum) {
    return absl::DataLossError("its snapshot fails its checksum");
  }
  absl::StatusOr<Pointer> live = Wrap(Model::Load(snapshot, absl::LoadTimeZone), counter);
  if (!live.ok()) return live;
  Archive archive = Archive::Reader(state);
  (*live)->PersistPortable(archive);
  archive((*live)->sequence_, (*live)->window_);
  if (!archive.Require(archive.exhausted())) {
    return absl::DataLossError("its snapshot is from a later release, or unreadable");
  }
  return live;
}

absl::StatusOr<LiveModel::Pointer> LiveModel::FromCreation(const LogRecord& first, bool counter) {
  storage::Record record;
  if (first.sequence != 1 || !record.ParseFromString(first.value) || !record.has_creation()) {
    return BadRecord(1);
  }
  const absl::StatusOr<Config> config = FromProto(record.creation().config());
  const absl::StatusOr<Settings> settings = FromProto(record.creation().settings());
  if (!config.ok() || !settings.ok()) return BadRecord(1);
  absl::StatusOr<Pointer> live = Create(*config, *settings, counter);
  if (live.ok()) (*live)->records_.clear();
  return live;
}

absl::StatusOr<LiveModel::Pointer> LiveModel::Restore(const StoredModel& stored, bool counter) {
  const bool created = stored.snapshot.empty();
  if (created && stored.log.empty()) return absl::DataLossError("it has no snapshot and no log");
  absl::StatusOr<Pointer> live =
      created ? FromCreation(stored.log[0], counter) : FromSnapshot(stored.snapshot, counter);
  if (!live.ok()) return live;
  if (!created && (*live)->sequence_ != stored.snapshot_sequence) {
    return absl::DataLossError("its snapshot does not belong with its log");
  }
  for (const LogRecord& record : std::span(stored.log).subspan(created ? 1 : 0)) {
    if (absl::Status status = (*live)->Replay(record); !status.ok()) return status;
  }
  return live;
}

absl::Status LiveModel::Replay(const LogRecord& logged) {
  storage::Record record;
  if (logged.sequence != sequence_ + 1 || !record.ParseFromString(logged.value)) {
    return BadRecord(sequence_ + 1);
  }
  CountRecord(logged.value.size());
  if (record.has_settings()) {
    const absl::StatusOr<Settings> settings = FromProto(record.settings());
    return settings.ok() ? model_.Update(*settings) : settings.status();
  }
  if (!record.has_batch()) return BadRecord(logged.sequence);
  v1::Batch& batch = *record.mutable_batch();
  const absl::StatusOr<std::vector<Point>> points = ReadPoints(batch);
  if (!points.ok()) return points.status();
  if (!batch.has_offset()) batch.set_omit_results(true);  // Nobody can ask for them again.
  v1::BatchResult results;
  Tally tally;
  Learn(batch, *points, &results, &tally);
  return absl::OkStatus();
}

void LiveModel::Export(v1::ModelFile* file) {
  file->set_snapshot(model_.Save());
  Archive archive = Archive::Writer(file->mutable_server_state());
  PersistPortable(archive);
}

absl::StatusOr<LiveModel::Pointer> LiveModel::Import(const v1::ModelFile& file) {
  absl::StatusOr<Pointer> live =
      Wrap(Model::Load(file.snapshot(), absl::LoadTimeZone), file.model().counter());
  if (!live.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the model file cannot be used: ", live.status().message()));
  }
  if (file.server_state().empty()) {
    (*live)->offset_ = std::clamp<int64_t>((*live)->model_.Stats().points, 0, kMaxOffset);
    return live;
  }
  Archive archive = Archive::Reader(file.server_state());
  (*live)->PersistPortable(archive);
  if (!archive.Require(archive.exhausted())) {
    return absl::InvalidArgumentError("the model file is from a later release, or damaged");
  }
  return live;
}

void LiveModel::PersistPortable(Archive& archive) {
  uint32_t version = kServerStateVersion;
  archive(version);
  archive.Require(version == kServerStateVersion);
  archive(offset_, counter_, history_);
  archive.Require(offset_ >= 0 && offset_ <= kMaxOffset);
}

}  // namespace engram
