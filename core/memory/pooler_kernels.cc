#include "core/memory/pooler_kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/memory/pooler_config.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/memory/pooler_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "core/memory/mask_bits-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace engram::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<uint64_t, kColumnBlock / 64>;
using WordVec = hn::Vec<Words>;

// A full adder in every bit: adds `a` and `b` to `sum`, and returns the carry.
HWY_INLINE WordVec AddBits(WordVec& sum, WordVec a, WordVec b) {
  const WordVec carry = hn::OrAnd(hn::And(a, b), sum, hn::Xor(a, b));
  sum = hn::Xor3(sum, a, b);
  return carry;
}

// Rows go eight at a time through a tree of adders, which keeps the low planes in registers.
void CountOverlaps(const uint64_t* connected, SdrView input, BitPlanes planes) {
  const Words d;
  for (size_t word = 0; word < planes.words; word += hn::Lanes(d)) {
    const auto plane = [&](int p) { return planes.data + p * planes.words + word; };
    const auto row = [&](size_t i) HWY_ATTR {
      return i < input.size() ? hn::Load(d, connected + input[i] * planes.words + word)
                              : hn::Zero(d);
    };
    WordVec ones = hn::Zero(d);
    WordVec twos = ones;
    WordVec fours = ones;
    const auto add_four = [&](size_t i) HWY_ATTR {
      const WordVec first = AddBits(ones, row(i), row(i + 1));
      return AddBits(twos, first, AddBits(ones, row(i + 2), row(i + 3)));
    };
    for (int p = 3; p < planes.count; ++p) hn::Store(hn::Zero(d), d, plane(p));
    for (size_t i = 0; i < input.size(); i += 8) {
      const WordVec first = add_four(i);
      WordVec carry = AddBits(fours, first, add_four(i + 4));
      for (int p = 3; p < planes.count; ++p) {
        const WordVec before = hn::Load(d, plane(p));
        hn::Store(hn::Xor(before, carry), d, plane(p));
        carry = hn::And(before, carry);
      }
    }
    hn::Store(ones, d, plane(0));
    hn::Store(twos, d, plane(1));
    hn::Store(fours, d, plane(2));
  }
}

// Finds the k-th highest overlap a bit at a time, from the top. `above` holds the columns known to
// be higher, and `tied` those that equal it in the bits seen so far.
void PickTopColumns(BitPlanes planes, int k, Sdr& columns) {
  const Words d;
  HWY_ALIGN uint64_t above[kMaxColumns / 64];
  HWY_ALIGN uint64_t tied[kMaxColumns / 64];
  for (size_t w = 0; w < planes.words; w += hn::Lanes(d)) {
    hn::Store(hn::Zero(d), d, above + w);
    hn::Store(hn::Not(hn::Zero(d)), d, tied + w);
  }
  int wanted = k;
  bool positive = false;
  for (int p = planes.count - 1; p >= 0; --p) {
    const uint64_t* plane = planes.data + p * planes.words;
    int high = 0;
    for (size_t w = 0; w < planes.words; ++w) high += std::popcount(tied[w] & plane[w]);
    const bool enough = high >= wanted;
    const WordVec all_win = hn::Set(d, enough ? 0 : ~uint64_t{0});
    for (size_t w = 0; w < planes.words; w += hn::Lanes(d)) {
      const WordVec were_tied = hn::Load(d, tied + w);
      const WordVec bits = hn::Load(d, plane + w);
      hn::Store(hn::OrAnd(hn::Load(d, above + w), hn::And(were_tied, bits), all_win), d, above + w);
      hn::Store(hn::And(were_tied, hn::Xor(bits, all_win)), d, tied + w);
    }
    wanted -= enough ? 0 : high;
    positive |= enough;
  }
  for (size_t w = 0; positive && wanted > 0; ++w) {
    for (uint64_t bits = tied[w]; bits != 0 && wanted > 0; bits &= bits - 1, --wanted) {
      above[w] |= bits & -bits;
    }
  }
  columns.clear();
  for (size_t w = 0; w < planes.words; ++w) {
    for (uint64_t bits = above[w]; bits != 0; bits &= bits - 1) {
      columns.push_back(static_cast<uint16_t>(w * 64 + std::countr_zero(bits)));
    }
  }
}

void UnpackOverlaps(BitPlanes planes, uint16_t* overlaps) {
  const hn::CappedTag<uint16_t, 32> d;
  for (size_t column = 0; column < planes.words * 64; column += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (int p = planes.count - 1; p >= 0; --p) {
      const auto set = MaskOf(d, planes.data[p * planes.words + column / 64] >> column % 64);
      sum = hn::Add(hn::Add(sum, sum), hn::IfThenElseZero(set, hn::Set(d, 1)));
    }
    hn::Store(sum, d, overlaps + column);
  }
}

void PrintedIntensities(const uint16_t* HWY_RESTRICT overlaps,
                        const uint16_t* HWY_RESTRICT strengths, std::span<Intensity> intensities) {
  for (size_t column = 0; column < intensities.size(); ++column) {
    const int argument = overlaps[column] * kIntensitySteps + strengths[column];
    intensities[column] =
        static_cast<Intensity>(std::min(kHalfIntensity + argument, kFullIntensity));
  }
}

void InhibitLocally(std::span<const int64_t> scores, int radius, double density, int64_t* winners) {
  const auto columns = static_cast<int>(scores.size());
  for (int column = 0; column < columns; ++column) {
    const int begin = std::max(0, column - radius);
    const int end = std::min(columns, column + radius + 1);
    int64_t higher = 0;
    for (int other = begin; other < end; ++other) higher += scores[other] > scores[column] ? 1 : 0;
    winners[column] = higher < Nearest(density * (end - begin), 1, columns) ? scores[column] : 0;
  }
}

void AdaptColumn(std::span<Permanence> permanences, const Permanence* changes, Permanence connected,
                 Sdr& crossed) {
  const hn::CappedTag<Permanence, kInputBlock> d;
  const auto threshold = hn::Set(d, connected);
  crossed.clear();
  for (size_t i = 0; i < permanences.size(); i += hn::Lanes(d)) {
    const auto before = hn::Load(d, &permanences[i]);
    const auto sum = hn::SaturatedAdd(before, hn::Load(d, changes + i));
    const auto held = hn::Clamp(sum, hn::Zero(d), hn::Set(d, kFullPermanence));
    const auto after = hn::IfThenElse(hn::Lt(before, hn::Zero(d)), before, held);
    hn::Store(after, d, &permanences[i]);
    const auto flips = hn::Xor(hn::Lt(before, threshold), hn::Lt(after, threshold));
    if (HWY_LIKELY(hn::AllFalse(d, flips))) continue;
    for (uint32_t bits = BitsOf(d, flips); bits != 0; bits &= bits - 1) {
      crossed.push_back(static_cast<uint16_t>(i + std::countr_zero(bits)));
    }
  }
}

double ConnectedNorm(std::span<const Permanence> permanences, Permanence connected) {
  int64_t squares = 0;
  for (const Permanence p : permanences) squares += p >= connected ? p * p : 0;
  return std::sqrt(static_cast<double>(squares));
}

}  // namespace
}  // namespace engram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace engram {

HWY_EXPORT(CountOverlaps);
void CountOverlaps(const uint64_t* connected, SdrView input, BitPlanes planes) {
  HWY_DYNAMIC_DISPATCH(CountOverlaps)(connected, input, planes);
}

HWY_EXPORT(PickTopColumns);
void PickTopColumns(BitPlanes planes, int k, Sdr& columns) {
  HWY_DYNAMIC_DISPATCH(PickTopColumns)(planes, k, columns);
}

HWY_EXPORT(UnpackOverlaps);
void UnpackOverlaps(BitPlanes planes, uint16_t* overlaps) {
  HWY_DYNAMIC_DISPATCH(UnpackOverlaps)(planes, overlaps);
}

HWY_EXPORT(PrintedIntensities);
void PrintedIntensities(const uint16_t* overlaps, const uint16_t* strengths,
                        std::span<Intensity> intensities) {
  HWY_DYNAMIC_DISPATCH(PrintedIntensities)(overlaps, strengths, intensities);
}

HWY_EXPORT(InhibitLocally);
void InhibitLocally(std::span<const int64_t> scores, int radius, double density, int64_t* winners) {
  HWY_DYNAMIC_DISPATCH(InhibitLocally)(scores, radius, density, winners);
}

HWY_EXPORT(AdaptColumn);
void AdaptColumn(std::span<Permanence> permanences, const Permanence* changes, Permanence connected,
                 Sdr& crossed) {
  HWY_DYNAMIC_DISPATCH(AdaptColumn)(permanences, changes, connected, crossed);
}

HWY_EXPORT(ConnectedNorm);
double ConnectedNorm(std::span<const Permanence> permanences, Permanence connected) {
  return HWY_DYNAMIC_DISPATCH(ConnectedNorm)(permanences, connected);
}

}  // namespace engram
#endif
