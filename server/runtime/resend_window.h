// The results that a model's writer may not have received. They let a batch that is sent again get
// its first results, without being learned twice.
#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/archive.h"
#include "core/model/point.h"
#include "engram/v1/prediction_service.pb.h"

namespace engram {

class ResendWindow {
 public:
  // Returns how many of the batch's `points` the model has already taken, and adds their results
  // to `out`. `next_offset` is where the model stands. Fails for a gap, for points that another
  // writer's took the place of, and for results that are no longer kept.
  absl::StatusOr<size_t> Match(const v1::Batch& batch, std::span<const Point> points,
                               int64_t next_offset, v1::BatchResult* out) const;

  // Notes a batch of new points, and keeps at least the `max_points` latest results.
  void Add(const v1::Batch& batch, std::span<const Point> points, const v1::BatchResult& results,
           size_t max_points);

  // Drops the results that the batch's writer says that it has.
  void Acknowledge(const v1::Batch& batch);

  size_t HeapBytes() const { return bytes_; }
  void Persist(Archive& archive);

 private:
  struct Taken {
    int64_t offset = 0;
    std::vector<uint32_t> fingerprints;  // One for each point.
    std::string results;                 // A v1::BatchResult.

    int64_t end() const { return offset + std::ssize(fingerprints); }
    size_t bytes() const;
    void Persist(Archive& archive);
  };

  void Push(Taken taken);
  void Pop();

  uint64_t writer_ = 0;       // Of the latest batch.
  std::list<Taken> batches_;  // With no gaps, up to where the model stands.
  size_t bytes_ = 0;
};

}  // namespace engram
