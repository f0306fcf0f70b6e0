#include "server/runtime/resend_window.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "proto/rules.h"

namespace engram {
namespace {

uint32_t Fingerprint(const Point& point) {
  auto hash = static_cast<uint64_t>(point.time.value_or(kEarliestTime - 1)) * 4 +
              (point.new_sequence ? 2 : 0) + (point.learn ? 1 : 0);
  for (const Value& value : point.values) {
    if (const auto* category = std::get_if<std::string>(&value)) {
      hash = XXH3_64bits_withSeed(category->data(), category->size(), hash);
    } else {
      const double number = std::get<double>(value);
      hash = XXH3_64bits_withSeed(&number, std::isnan(number) ? 0 : sizeof number, hash);
    }
  }
  return static_cast<uint32_t>(hash);
}

absl::Status SecondWriter(int64_t offset, int64_t next_offset) {
  return absl::AbortedError(absl::StrCat(
      "another writer has fed this model: the batch is at offset ", offset, " and the model at ",
      next_offset, "; give each model one writer, which starts with `received` at its offset"));
}

absl::Status Forgotten(int64_t offset, int64_t next_offset) {
  return absl::OutOfRangeError(absl::StrCat("the point at offset ", offset,
                                            " was taken, and its result is no longer kept; go on "
                                            "from offset ",
                                            next_offset));
}

}  // namespace

absl::StatusOr<size_t> ResendWindow::Match(const v1::Batch& batch, std::span<const Point> points,
                                           int64_t next_offset, v1::BatchResult* out) const {
  if (!batch.has_offset()) return 0;
  const int64_t begin = batch.offset();
  if (begin > next_offset) {
    return absl::OutOfRangeError(absl::StrCat("the batch is at offset ", begin,
                                              ", which leaves a gap; send again from offset ",
                                              next_offset));
  }
  if (points.empty()) return 0;
  // A writer that lost a race may have more batches on the way, and one of them may fit by chance.
  const bool in_flight = batch.writer() != 0 && batch.received() < begin;
  if (batch.writer() != writer_ && (begin < next_offset || in_flight)) {
    return SecondWriter(begin, next_offset);
  }
  if (begin == next_offset) return 0;
  if (batches_.empty() || begin < batches_.front().offset) return Forgotten(begin, next_offset);

  const int64_t end = std::min(next_offset, begin + std::ssize(points));
  for (const Taken& taken : batches_) {
    if (taken.end() <= begin) continue;
    if (taken.offset >= end) break;
    v1::BatchResult kept;
    if (!batch.omit_results() && (!kept.ParseFromString(taken.results) ||
                                  kept.results_size() != std::ssize(taken.fingerprints))) {
      return Forgotten(taken.offset, next_offset);
    }
    for (int64_t at = std::max(begin, taken.offset); at < std::min(end, taken.end()); ++at) {
      const auto index = static_cast<int>(at - taken.offset);
      if (taken.fingerprints[index] != Fingerprint(points[at - begin])) {
        return SecondWriter(begin, next_offset);
      }
      if (!batch.omit_results()) out->add_results()->Swap(kept.mutable_results(index));
    }
  }
  return end - begin;
}

void ResendWindow::Add(const v1::Batch& batch, std::span<const Point> points,
                       const v1::BatchResult& results, size_t max_points) {
  if (!batch.has_offset() || batch.writer() != writer_) {
    while (!batches_.empty()) Pop();
  }
  writer_ = batch.has_offset() ? batch.writer() : 0;
  if (!batch.has_offset()) return;

  Taken taken{batch.offset(), std::vector<uint32_t>(points.size()), results.SerializeAsString()};
  std::ranges::transform(points, taken.fingerprints.begin(), Fingerprint);
  const int64_t oldest_needed = taken.end() - static_cast<int64_t>(max_points);
  Push(std::move(taken));
  while (batches_.front().end() <= oldest_needed) Pop();
  Acknowledge(batch);
}

void ResendWindow::Acknowledge(const v1::Batch& batch) {
  if (batch.writer() != writer_) return;
  while (!batches_.empty() && batches_.front().end() <= batch.received()) Pop();
}

void ResendWindow::Push(Taken taken) {
  bytes_ += taken.bytes();
  batches_.push_back(std::move(taken));
}

void ResendWindow::Pop() {
  bytes_ -= batches_.front().bytes();
  batches_.pop_front();
}

void ResendWindow::Persist(Archive& archive) {
  auto count = static_cast<uint32_t>(batches_.size());
  archive(writer_, count);
  if (!archive.reading()) {
    for (Taken& taken : batches_) archive(taken);
    return;
  }
  for (uint32_t i = 0; i < count && archive.ok(); ++i) {
    Taken taken;
    archive(taken);
    Push(std::move(taken));
  }
}

size_t ResendWindow::Taken::bytes() const {
  constexpr size_t kAllocations = 64;
  return sizeof(Taken) + kAllocations + fingerprints.size() * sizeof(uint32_t) + results.size();
}

void ResendWindow::Taken::Persist(Archive& archive) {
  archive(offset);
  archive.Growing(fingerprints, kMaxRequestPoints);
  archive.Growing(results, kMaxMessageBytes);
}

}  // namespace engram
