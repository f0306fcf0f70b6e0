// A model in memory, with all that the server keeps beside it. Each change yields a log record,
// and replaying the records over the last snapshot gives the same state again.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "core/model/model.h"
#include "engram/v1/model_service.pb.h"
#include "engram/v1/prediction_service.pb.h"
#include "server/runtime/counter.h"
#include "server/runtime/history.h"
#include "server/runtime/monitor.h"
#include "server/runtime/resend_window.h"
#include "server/storage/store.h"

namespace engram {

namespace storage {
class Record;
}

// What a batch's new points came to.
struct Tally {
  std::array<int64_t, kPointStatuses> points = {};
  int64_t alerts = 0;
  double peak_score = 0;
};

// Not thread-safe. A call that fails changes nothing.
class LiveModel {
 public:
  using Pointer = std::unique_ptr<LiveModel>;

  static absl::StatusOr<Pointer> Create(const Config& config, const Settings& settings,
                                        bool counter);
  static absl::StatusOr<Pointer> Import(const v1::ModelFile& file);
  static absl::StatusOr<Pointer> Restore(const StoredModel& stored, bool counter);

  LiveModel(Model model, bool counter);

  // Adds the results to `out`, which is empty. `batch` is left as it is logged.
  absl::Status Observe(v1::Batch& batch, v1::BatchResult* out, Tally* tally);
  absl::Status Update(const Settings& settings);

  // The records of the changes since the last call.
  std::vector<LogRecord> TakeRecords() { return std::exchange(records_, {}); }

  // The state as of sequence(). From then on, the log counts as empty.
  std::string Snapshot();
  void Export(v1::ModelFile* file);

  // Fills in all that comes from the model and its points.
  void Summarize(ModelSummary* summary) const;

  const Model& model() const { return model_; }
  const History& history() const { return history_; }
  int64_t offset() const { return offset_; }
  int64_t sequence() const { return sequence_; }  // Of the latest record.
  size_t result_bytes(bool precedents) const { return result_bytes_[precedents ? 1 : 0]; }

  // The cost of replaying the log, in points of a default model. Records and their bytes count too.
  int64_t log_points() const { return log_points_; }

 private:
  static absl::StatusOr<Pointer> Wrap(absl::StatusOr<Model> model, bool counter);
  static absl::StatusOr<Pointer> FromSnapshot(std::string_view snapshot, bool counter);
  static absl::StatusOr<Pointer> FromCreation(const LogRecord& first, bool counter);

  absl::StatusOr<std::vector<Point>> ReadPoints(const v1::Batch& batch) const;
  void Learn(const v1::Batch& batch, std::span<const Point> points, v1::BatchResult* out,
             Tally* tally);
  absl::Status Replay(const LogRecord& logged);
  void Log(const storage::Record& record);
  void CountRecord(size_t bytes);

  // The part of the server's state that an export carries.
  void PersistPortable(Archive& archive);

  Model model_;
  std::optional<Counter> counter_;
  History history_;
  ResendWindow window_;
  int64_t offset_ = 0;
  int64_t sequence_ = 0;
  int64_t log_points_ = 0;
  std::array<size_t, 2> result_bytes_;
  std::vector<LogRecord> records_;
  Result result_;  // Reused, so that a step allocates nothing.
};

}  // namespace engram
