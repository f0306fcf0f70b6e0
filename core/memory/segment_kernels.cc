#include "core/memory/segment_kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/memory/segment_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "hwy/cache_control.h"
#include "core/memory/mask_bits-inl.h"
#include "core/memory/synapse_lookup-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace engram::HWY_NAMESPACE {
namespace {

alignas(64) constexpr std::array<int16_t, kMaxSynapsesPerSegment> kPlaces = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// Calls `f` with a row's width as a compile-time constant, so that loops over a row unroll.
template <class F>
HWY_INLINE void WithWidth(int width, const F& f) {
  if (width == 8) return f(std::integral_constant<size_t, 8>());
  if (width == 16) return f(std::integral_constant<size_t, 16>());
  return f(std::integral_constant<size_t, 32>());
}

// The places in a row that hold at least `least`.
template <size_t kWidth>
HWY_INLINE uint32_t AtLeast(const Permanence* row, Permanence least) {
  const hn::CappedTag<Permanence, kWidth> d;
  const auto below = hn::Set(d, static_cast<Permanence>(least - 1));
  uint32_t bits = 0;
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    bits |= BitsOf(d, hn::Gt(hn::Load(d, row + i), below)) << i;
  }
  return bits;
}

// The places in a row that hold `value`.
template <size_t kWidth, class T>
HWY_INLINE uint32_t Holding(const T* row, T value) {
  const hn::CappedTag<T, kWidth> d;
  uint32_t bits = 0;
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    bits |= BitsOf(d, hn::Eq(hn::LoadU(d, row + i), hn::Set(d, value))) << i;
  }
  return bits;
}

// Matches the `count` segments that `segment_at` gives. Most fall out on their sources alone, so
// their permanences are never fetched. Neither pass branches on what it finds.
template <class SegmentAt>
HWY_INLINE size_t MatchSegments(const MatchQuery& query, size_t count, SegmentAt segment_at,
                                Match* HWY_RESTRICT matches) {
  const SegmentTable& table = query.table;
  const int least = query.least_active;
  size_t found = 0;
  WithWidth(table.width(), [&](auto width) HWY_ATTR {
    size_t likely = 0;
    WithLookup<width, PlainCellLookup>(query.cells, &query.index, [&](const auto& lookup) HWY_ATTR {
      const uint16_t* sources = table.sources(0);
      for (size_t i = 0; i < count; ++i) {
        const Segment segment = segment_at(i);
        const uint32_t active = lookup.Active(sources + segment * width);
        matches[likely].segment = segment;
        matches[likely].active = active;
        likely += std::popcount(active) >= least ? 1 : 0;
      }
    });
    const Permanence* permanences = table.permanences(0);
    const Permanence threshold = query.connected;
    for (size_t i = 0; i < likely; ++i) hwy::Prefetch(permanences + matches[i].segment * width);
    for (size_t i = 0; i < likely; ++i) {
      const Segment segment = matches[i].segment;
      const Permanence* row = permanences + segment * width;
      const uint32_t active = matches[i].active & AtLeast<width>(row, 1);
      const uint32_t connected = active & AtLeast<width>(row, threshold);
      matches[found] = {segment, active, table.cell(segment),
                        static_cast<uint8_t>(std::popcount(active)),
                        static_cast<uint8_t>(std::popcount(connected))};
      found += std::popcount(active) >= least ? 1 : 0;
    }
  });
  return found;
}

size_t MatchColumns(const MatchQuery& query, SdrView columns, Segment* queue, Match* matches) {
  // A server visits many models in turn, so a table is seldom in the cache. Each stage asks for all
  // that it will need before it waits for any of it.
  for (const uint16_t column : columns) hwy::Prefetch(query.table.InColumn(column).data());
  size_t count = 0;
  for (const uint16_t column : columns) {
    const std::span<const Segment> list = query.table.InColumn(column);
    for (size_t i = 0; i < list.size(); i += SegmentLists::kChunk) {
      std::memcpy(queue + count + i, &list[i], SegmentLists::kChunk * sizeof(Segment));
    }
    count += list.size();
  }
  for (size_t i = 0; i < count; ++i) hwy::Prefetch(query.table.sources(queue[i]));
  const auto segment_at = [queue](size_t i) { return queue[i]; };
  return MatchSegments(query, count, segment_at, matches);
}

size_t MatchRange(const MatchQuery& query, Segment begin, Segment end, Match* matches) {
  const auto segment_at = [begin](size_t i) { return static_cast<Segment>(begin + i); };
  return MatchSegments(query, end - begin, segment_at, matches);
}

// Equations 5 and 9, on one row. `amounts` gives the increments and decrements from a place on.
template <size_t kWidth, class Amounts>
HWY_INLINE void Reinforce(Permanence* permanences, uint32_t active, const Amounts& amounts) {
  const hn::CappedTag<Permanence, kWidth> d;
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    auto increment = hn::Zero(d);
    auto decrement = hn::Zero(d);
    amounts(i, increment, decrement);
    const auto change = hn::IfThenElse(MaskOf(d, active >> i), increment, hn::Neg(decrement));
    const auto sum = hn::SaturatedAdd(hn::Load(d, permanences + i), change);
    hn::Store(hn::Clamp(sum, hn::Zero(d), hn::Set(d, kFullPermanence)), d, permanences + i);
  }
}

template <size_t kWidth>
void ReinforceEqually(const Lesson& lesson, std::span<const Match> matches, SegmentTable& table) {
  const hn::CappedTag<Permanence, kWidth> d;
  const auto amounts = [&](size_t /*place*/, auto& increment, auto& decrement) HWY_ATTR {
    increment = hn::Set(d, lesson.increment);
    decrement = hn::Set(d, lesson.decrement);
  };
  Permanence* permanences = table.permanences(0);
  for (const Match& match : matches) {
    Reinforce<kWidth>(permanences + match.segment * kWidth, match.active, amounts);
  }
}

template <size_t kWidth>
void ReinforceByIntensity(const Lesson& lesson, std::span<const Match> matches,
                          SegmentTable& table) {
  const hn::CappedTag<Permanence, kWidth> d;
  const IntensityRates& rates = *lesson.rates;
  const uint16_t* sources = table.sources(0);
  Permanence* permanences = table.permanences(0);
  const int cell_bits = table.cell_bits();
  WithLookup<kWidth, PlainRateLookup>(
      lesson.before, lesson.index, [&](const auto& lookup) HWY_ATTR {
        for (const Match& match : matches) {
          HWY_ALIGN Permanence source_rates[kMaxSynapsesPerSegment];
          lookup.Rates(sources + match.segment * kWidth, rates, source_rates);
          const auto rate = hn::Set(d, rates[lesson.now.intensity(match.cell >> cell_bits)]);
          const auto amounts = [&](size_t place, auto& increment, auto& decrement) HWY_ATTR {
            const auto source_rate = hn::Load(d, source_rates + place);
            increment = hn::Add(rate, source_rate);                        // Equation 10.
            decrement = hn::Max(hn::Zero(d), hn::Sub(rate, source_rate));  // Equation 11.
          };
          Reinforce<kWidth>(permanences + match.segment * kWidth, match.active, amounts);
        }
      });
}

// The `count` weakest of `places`, to the nearest thousandth above; the lower place breaks a tie.
// Ranking all places at once is faster than taking out one minimum after another.
template <size_t kWidth>
HWY_INLINE uint32_t Weakest(const Permanence* permanences, uint32_t places, int count) {
  const hn::CappedTag<int16_t, kWidth> d;
  const auto place_bits = hn::Set(d, kMaxSynapsesPerSegment - 1);
  HWY_ALIGN int16_t keys[kWidth];
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    const auto rounded = hn::AndNot(place_bits, hn::Add(hn::Load(d, permanences + i), place_bits));
    const auto key = hn::Or(rounded, hn::Load(d, kPlaces.data() + i));
    hn::Store(hn::IfThenElse(MaskOf(d, places >> i), key, hn::Set(d, INT16_MAX)), d, keys + i);
  }
  uint32_t weakest = 0;
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    const auto key = hn::Load(d, keys + i);
    auto rank = hn::Zero(d);
#pragma GCC unroll 32
    for (size_t other = 0; other < kWidth; ++other) {
      rank = hn::Sub(rank, hn::ShiftRight<15>(hn::Sub(hn::Set(d, keys[other]), key)));
    }
    weakest |= BitsOf(d, hn::Lt(rank, hn::Set(d, static_cast<int16_t>(count)))) << i;
  }
  return weakest;
}

template <size_t kWidth>
HWY_INLINE void Grow(const Lesson& lesson, const Match& match, SegmentTable& table) {
  uint16_t* sources = table.sources(match.segment);
  Permanence* permanences = table.permanences(match.segment);
  const uint16_t* candidates =
      lesson.candidates + FirstCandidate(match.segment, lesson.salt, lesson.candidate_count);

  // A candidate was active, so if the segment has it already, it is among the active synapses.
  // That is also why the first `new_synapses` candidates are enough.
  uint32_t fresh = 0;
  for (uint32_t i = std::min<uint32_t>(lesson.new_synapses, lesson.candidate_count); i-- > 0;) {
    fresh = 2 * fresh + ((Holding<kWidth>(sources, candidates[i]) & match.active) == 0 ? 1 : 0);
  }
  const int count = std::min(lesson.new_synapses - match.count, std::popcount(fresh));
  const uint32_t inactive = ~match.active & (UINT32_MAX >> (32 - lesson.most_synapses));
  for (uint32_t places = Weakest<kWidth>(permanences, inactive, count); places != 0;
       places &= places - 1, fresh &= fresh - 1) {
    sources[std::countr_zero(places)] = candidates[std::countr_zero(fresh)];
    permanences[std::countr_zero(places)] = lesson.initial;
  }
}

void AdaptSegments(const Lesson& lesson, std::span<Match> matches, SegmentTable& table) {
  WithWidth(table.width(), [&](auto width) HWY_ATTR {
    if (lesson.rates != nullptr) {
      ReinforceByIntensity<width>(lesson, matches, table);
    } else {
      ReinforceEqually<width>(lesson, matches, table);
    }
    // Which segments grow is hard to predict, so they are picked out first, without branching.
    size_t growing = 0;
    for (const Match match : matches) {
      matches[growing] = match;
      growing += match.count < lesson.new_synapses ? 1 : 0;
    }
    for (const Match& match : matches.first(growing)) Grow<width>(lesson, match, table);
  });
}

void GrowSegments(const Lesson& lesson, SdrView cells, SegmentTable& table) {
  const uint32_t count = std::min<uint32_t>(lesson.new_synapses, lesson.candidate_count);
  const uint64_t places = (uint64_t{1} << count) - 1;
  WithWidth(table.width(), [&](auto width) HWY_ATTR {
    const hn::CappedTag<Permanence, width> d;
    const hn::RebindToUnsigned<decltype(d)> du;
    for (const uint16_t cell : cells) {
      const Segment segment = table.Add(cell);
      const uint16_t* candidates =
          lesson.candidates + FirstCandidate(segment, lesson.salt, lesson.candidate_count);
      for (size_t i = 0; i < width; i += hn::Lanes(d)) {
        hn::Store(hn::IfThenElseZero(MaskOf(du, places >> i), hn::LoadU(du, candidates + i)), du,
                  table.sources(segment) + i);
        hn::Store(hn::IfThenElseZero(MaskOf(d, places >> i), hn::Set(d, lesson.initial)), d,
                  table.permanences(segment) + i);
      }
    }
  });
}

int LeastUsedCell(const uint8_t* loads, int cells, int start) {
  const uint32_t column = UINT32_MAX >> (32 - cells);
  uint32_t least = 0;
  for (uint8_t load = 0; least == 0; ++load) least = Holding<32>(loads, load) & column;
  const uint32_t from_start = least & (UINT32_MAX << start);
  return std::countr_zero(from_start != 0 ? from_start : least);
}

}  // namespace
}  // namespace engram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace engram {

HWY_EXPORT(MatchColumns);
size_t MatchColumns(const MatchQuery& query, SdrView columns, Segment* queue, Match* matches) {
  return HWY_DYNAMIC_DISPATCH(MatchColumns)(query, columns, queue, matches);
}

HWY_EXPORT(MatchRange);
size_t MatchRange(const MatchQuery& query, Segment begin, Segment end, Match* matches) {
  return HWY_DYNAMIC_DISPATCH(MatchRange)(query, begin, end, matches);
}

HWY_EXPORT(AdaptSegments);
void AdaptSegments(const Lesson& lesson, std::span<Match> matches, SegmentTable& table) {
  HWY_DYNAMIC_DISPATCH(AdaptSegments)(lesson, matches, table);
}

HWY_EXPORT(GrowSegments);
void GrowSegments(const Lesson& lesson, SdrView cells, SegmentTable& table) {
  HWY_DYNAMIC_DISPATCH(GrowSegments)(lesson, cells, table);
}

HWY_EXPORT(LeastUsedCell);
int LeastUsedCell(const uint8_t* loads, int cells, int start) {
  return HWY_DYNAMIC_DISPATCH(LeastUsedCell)(loads, cells, start);
}

}  // namespace engram
#endif
