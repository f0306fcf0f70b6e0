#include "core/memory/segment_kernels.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/memory/segment_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "core/memory/mask_bits-inl.h"
#include "core/memory/synapse_lookup-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace engram::HWY_NAMESPACE {
namespace {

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
    WithLookup<width>(query.cells, &query.index, table.cell_bits(),
                      [&](const auto& lookup) HWY_ATTR {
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
  // One long loop keeps more loads in flight than a short one for each column.
  size_t count = 0;
  for (const uint16_t column : columns) {
    const std::span<const Segment> list = query.table.InColumn(column);
    for (size_t i = 0; i < list.size(); i += SegmentLists::kChunk) {
      std::memcpy(queue + count + i, &list[i], SegmentLists::kChunk * sizeof(Segment));
    }
    count += list.size();
  }
  return MatchSegments(
      query, count, [queue](size_t i) { return queue[i]; }, matches);
}

size_t MatchRange(const MatchQuery& query, Segment begin, Segment end, Match* matches) {
  const auto segment_at = [begin](size_t i) { return static_cast<Segment>(begin + i); };
  return MatchSegments(query, end - begin, segment_at, matches);
}

template <class Lookup>
HWY_INLINE void Reinforce(const Lesson& lesson, const Lookup& lookup, const Match& match,
                          SegmentTable& table) {
  constexpr size_t kWidth = Lookup::kWidth;
  const hn::CappedTag<Permanence, kWidth> d;
  HWY_ALIGN Permanence source_rates[kMaxSynapsesPerSegment] = {};
  Permanence rate = 0;
  if (lesson.rates != nullptr) {
    rate = (*lesson.rates)[lesson.now.intensity(match.cell >> table.cell_bits())];
    lookup.Rates(table.sources(match.segment), *lesson.rates, source_rates);
  }
  Permanence* permanences = table.permanences(match.segment);
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    auto increment = hn::Set(d, lesson.increment);
    auto decrement = hn::Set(d, lesson.decrement);
    if (lesson.rates != nullptr) {
      const auto source_rate = hn::Load(d, source_rates + i);
      increment = hn::Add(hn::Set(d, rate), source_rate);                        // Equation 10.
      decrement = hn::Max(hn::Zero(d), hn::Sub(hn::Set(d, rate), source_rate));  // Equation 11.
    }
    const auto change = hn::IfThenElse(MaskOf(d, match.active >> i), increment, hn::Neg(decrement));
    const auto sum = hn::SaturatedAdd(hn::Load(d, permanences + i), change);
    hn::Store(hn::Clamp(sum, hn::Zero(d), hn::Set(d, kFullPermanence)), d, permanences + i);
  }
}

// Of `places`, the first with the lowest permanence.
template <size_t kWidth>
HWY_INLINE int Weakest(const Permanence* permanences, uint32_t places) {
  const hn::CappedTag<Permanence, kWidth> d;
  auto lowest = hn::Set(d, INT16_MAX);
  for (size_t i = 0; i < kWidth; i += hn::Lanes(d)) {
    const auto lower = hn::Min(lowest, hn::Load(d, permanences + i));
    lowest = hn::IfThenElse(MaskOf(d, places >> i), lower, lowest);
  }
  const Permanence value = hn::GetLane(hn::MinOfLanes(d, lowest));
  return std::countr_zero(Holding<kWidth>(permanences, value) & places);
}

template <size_t kWidth>
HWY_INLINE void Grow(const Lesson& lesson, const Match& match, SegmentTable& table) {
  const int wanted = lesson.new_synapses - match.count;
  if (wanted <= 0) return;
  uint16_t* sources = table.sources(match.segment);
  Permanence* permanences = table.permanences(match.segment);

  // A candidate was active, so if the segment has it already, it is among the active synapses.
  uint16_t chosen[kWidth + 1];
  int count = 0;
  const uint16_t* candidate =
      lesson.candidates + FirstCandidate(match.segment, lesson.salt, lesson.candidate_count);
  for (const uint16_t* end = candidate + lesson.candidate_count; candidate < end && count < wanted;
       ++candidate) {
    chosen[count] = *candidate;
    count += (Holding<kWidth>(sources, *candidate) & match.active) == 0 ? 1 : 0;
  }

  // Places are all chosen before any is written: a vector load stalls on a fresh narrow store.
  const uint32_t inactive = ~match.active & (UINT32_MAX >> (32 - lesson.most_synapses));
  uint32_t places = inactive & ~AtLeast<kWidth>(permanences, 1);
  for (int room = std::popcount(places); room < count; ++room) {
    places |= uint32_t{1} << Weakest<kWidth>(permanences, inactive & ~places);
  }
  for (int i = 0; i < count; ++i, places &= places - 1) {
    sources[std::countr_zero(places)] = chosen[i];
    permanences[std::countr_zero(places)] = lesson.initial;
  }
}

void AdaptSegments(const Lesson& lesson, std::span<const Match> matches, SegmentTable& table) {
  WithWidth(table.width(), [&](auto width) HWY_ATTR {
    WithLookup<width>(lesson.before, lesson.index, table.cell_bits(),
                      [&](const auto& lookup) HWY_ATTR {
                        for (const Match& match : matches) Reinforce(lesson, lookup, match, table);
                      });
    for (const Match& match : matches) Grow<width>(lesson, match, table);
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
void AdaptSegments(const Lesson& lesson, std::span<const Match> matches, SegmentTable& table) {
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
