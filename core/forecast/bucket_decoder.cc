#include "core/forecast/bucket_decoder.h"

#include <algorithm>
#include <cfloat>

#include "core/base/math.h"

namespace engram {
namespace {

// How far one step moves a bucket's logit, shared between the step's cells. Higher follows change
// sooner, and is noisier.
constexpr float kClassifierRate = 1;
constexpr int kBucketMeanSpan = 32;  // The values that a bucket's mean mostly rests on.

}  // namespace

BucketDecoder::BucketDecoder(int cell_count, std::span<const int> horizons)
    : horizons_(horizons.begin(), horizons.end()),
      history_(std::ranges::max(horizons) + 1),
      slots_(cell_count) {}

size_t BucketDecoder::FullBytes(int cell_count, std::span<const int> horizons) {
  return cell_count * (sizeof(uint32_t) + horizons.size() * kRow * sizeof(float)) +
         (std::ranges::max(horizons) + 1) * (sizeof(Sdr) + kMostCells * sizeof(uint16_t)) +
         horizons.size_bytes();
}

void BucketDecoder::Step(SdrView cells, double value, double position, bool learn) {
  latest_ = (latest_ + 1) % history_.size();
  cells = cells.first(std::min(cells.size(), kMostCells));
  history_[latest_].assign(cells.begin(), cells.end());
  latest_value_ = value;
  if (!learn) return;

  const int bucket = Nearest(position * kBuckets - 0.5, 0, kBuckets - 1);
  counts_[bucket] = static_cast<uint8_t>(std::min(counts_[bucket] + 1, kBucketMeanSpan));
  const double share = 1.0 / counts_[bucket];
  means_[bucket] = Bound(means_[bucket] * (1 - share) + value * share, -DBL_MAX, DBL_MAX);
  for (size_t index = 0; index < horizons_.size(); ++index) {
    Train(index, CellsAt(horizons_[index]), bucket);
  }
}

void BucketDecoder::Reset() {
  for (Sdr& cells : history_) cells.clear();
}

BucketDecoder::Probabilities BucketDecoder::Classify(size_t index) const {
  return Softmax(index, CellsAt(0));
}

double BucketDecoder::Forecast(size_t index) const {
  const Row logits = Logits(index, CellsAt(0));
  const auto best = std::max_element(logits.begin(), logits.begin() + kBuckets) - logits.begin();
  return logits[best] > 0 && counts_[best] > 0 ? means_[best] : latest_value_;
}

const Sdr& BucketDecoder::CellsAt(int steps_ago) const {
  return history_[(latest_ + history_.size() - steps_ago) % history_.size()];
}

size_t BucketDecoder::RowStart(size_t index, uint16_t cell) const {
  return ((slots_[cell] - 1) * horizons_.size() + index) * kRow;
}

BucketDecoder::Row BucketDecoder::Logits(size_t index, SdrView cells) const {
  Row logits{};
  for (const uint16_t cell : cells) {
    if (slots_[cell] == 0) continue;
    const float* weights = &weights_[RowStart(index, cell)];
    for (size_t i = 0; i < kRow; ++i) logits[i] += weights[i];
  }
  return logits;
}

BucketDecoder::Probabilities BucketDecoder::Softmax(size_t index, SdrView cells) const {
  const Row logits = Logits(index, cells);
  const float highest = *std::max_element(logits.begin(), logits.begin() + kBuckets);
  Probabilities probabilities;
  float sum = 0;
  for (int i = 0; i < kBuckets; ++i) {
    // The floor keeps clear of subnormal numbers, which are slow.
    sum += probabilities[i] = static_cast<float>(Exp(Bound(logits[i] - highest, -40, 0)));
  }
  for (float& probability : probabilities) probability /= sum;
  return probabilities;
}

// One step of gradient ascent on the likelihood of `bucket`.
void BucketDecoder::Train(size_t index, SdrView cells, int bucket) {
  if (cells.empty()) return;
  const Probabilities probabilities = Softmax(index, cells);
  const float rate = kClassifierRate / static_cast<float>(cells.size());
  Row change{};
  for (int i = 0; i < kBuckets; ++i)
    change[i] = rate * ((i == bucket ? 1.0F : 0.0F) - probabilities[i]);
  for (const uint16_t cell : cells) {
    if (slots_[cell] == 0) AddSlot(cell);
    float* weights = &weights_[RowStart(index, cell)];
    for (size_t i = 0; i < kRow; ++i) weights[i] += change[i];
  }
}

void BucketDecoder::AddSlot(uint16_t cell) {
  const size_t slot_size = horizons_.size() * kRow;
  const size_t size = weights_.size() + slot_size;
  if (size > weights_.capacity()) weights_.reserve(std::min(2 * size, slots_.size() * slot_size));
  weights_.resize(size);
  slots_[cell] = static_cast<uint32_t>(size / slot_size);
}

void BucketDecoder::Persist(Archive& archive) {
  const size_t slot_size = horizons_.size() * kRow;
  archive(latest_, latest_value_, means_, counts_, slots_);
  archive.Growing(weights_, slots_.size() * slot_size);
  for (Sdr& cells : history_) archive.Growing(cells, kMostCells);
  archive.Scratch(horizons_, history_);
  if (!archive.reading()) return;
  const size_t used = slots_.size() - std::ranges::count(slots_, 0);
  archive.Require(latest_ < history_.size() && weights_.size() == used * slot_size &&
                  std::ranges::max(slots_) <= used);
  for (const Sdr& cells : history_) {
    archive.Require(cells.empty() || std::ranges::max(cells) < slots_.size());
  }
}

}  // namespace engram
