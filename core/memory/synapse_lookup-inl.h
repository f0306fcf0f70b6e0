// Finds which of a segment's synapses come from active cells, and at what rates their columns
// learn. This is where a temporal memory spends its time.
// Highway includes this file once for each instruction set, hence the unusual guard.
#if defined(ENGRAM_CORE_MEMORY_SYNAPSE_LOOKUP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ENGRAM_CORE_MEMORY_SYNAPSE_LOOKUP_INL_H_
#undef ENGRAM_CORE_MEMORY_SYNAPSE_LOOKUP_INL_H_
#else
#define ENGRAM_CORE_MEMORY_SYNAPSE_LOOKUP_INL_H_
#endif

#include <cstddef>
#include <cstdint>

#include "core/memory/cell_activity.h"
#include "core/memory/intensity.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace engram::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// These two take one synapse at a time, from memory. Gather instructions are slower.
template <size_t kWidth>
class PlainCellLookup {
 public:
  explicit PlainCellLookup(const CellActivity& cells) { cells.Expand(active_); }

  HWY_INLINE uint32_t Active(const uint16_t* sources) const {
    uint32_t active = 0;
#pragma GCC unroll 32
    for (size_t i = 1; i <= kWidth; ++i) active = 2 * active + active_[sources[kWidth - i]];
    return active;
  }

 private:
  uint8_t active_[kMaxSdrBits];
};

template <size_t kWidth>
class PlainRateLookup {
 public:
  explicit PlainRateLookup(const CellActivity& cells) : cells_(cells) {}

  HWY_INLINE void Rates(const uint16_t* sources, const IntensityRates& rates,
                        Permanence* out) const {
    const int cell_bits = cells_.cell_bits();
    for (size_t i = 0; i < kWidth; ++i) out[i] = rates[cells_.intensity(sources[i] >> cell_bits)];
  }

 private:
  const CellActivity& cells_;
};

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL

// A whole segment at a time, from an index in registers: five times faster.
template <size_t kWidth>
class IndexLookup {
 public:
  IndexLookup(const ActivityIndex& index, int cell_bits)
      : shifts_(index.shifts),
        columns_(index.columns),
        low_cells_(index.low_cells),
        high_cells_(index.high_cells),
        rates_(index.rates),
        cell_bits_(hn::Set(D(), static_cast<uint16_t>(cell_bits))),
        place_mask_(hn::Set(D(), static_cast<uint16_t>((1 << cell_bits) - 1))) {}

  HWY_INLINE uint32_t Active(const uint16_t* sources) const {
    const V cell = Load(sources);
    const V column = hn::Shr(cell, cell_bits_);
    const V slot = Slot(column);
    const V place = hn::And(cell, place_mask_);
    // A shift by 16 or more gives zero, which picks the right half.
    const V cells = hn::Or(hn::Shr(low_cells_[slot], place),
                           hn::Shr(high_cells_[slot], hn::Sub(place, hn::Set(D(), 16))));
    const auto active =
        hn::And(hn::Eq(columns_[slot], column), hn::TestBit(cells, hn::Set(D(), 1)));
    return active.raw & kRowMask;
  }

  // Takes an inactive column to have no intensity.
  HWY_INLINE void Rates(const uint16_t* sources, const IntensityRates& rates,
                        Permanence* out) const {
    const V column = hn::Shr(Load(sources), cell_bits_);
    const V slot = Slot(column);
    const V excess = hn::IfThenElseZero(hn::Eq(columns_[slot], column), rates_[slot]);
    hn::Store(hn::Add(excess, hn::Set(D(), rates[0])), D(), reinterpret_cast<uint16_t*>(out));
  }

 private:
  using D = hn::FixedTag<uint16_t, 32>;
  using V = hn::Vec<D>;
  static constexpr uint32_t kRowMask = UINT32_MAX >> (32 - kWidth);

  struct Table {
    explicit Table(const ActivityIndex::Table& table)
        : first(hn::Load(D(), table.data())), second(hn::Load(D(), table.data() + 32)) {}

    // Reads the low six bits of each index. Highway 1.0 has no lookup for 16-bit lanes.
    HWY_INLINE V operator[](V index) const {
      return {_mm512_permutex2var_epi16(first.raw, index.raw, second.raw)};
    }

    V first;
    V second;
  };

  static HWY_INLINE V Load(const uint16_t* sources) {
    const auto row = hn::Load(hn::FixedTag<uint16_t, kWidth>(), sources);
    if constexpr (kWidth == 32) {
      return row;
    } else if constexpr (kWidth == 16) {
      return hn::ZeroExtendVector(D(), row);
    } else {
      return hn::ZeroExtendVector(D(), hn::ZeroExtendVector(hn::Half<D>(), row));
    }
  }

  HWY_INLINE V Slot(V column) const { return hn::Add(hn::ShiftRight<6>(column), shifts_[column]); }

  Table shifts_;
  Table columns_;
  Table low_cells_;
  Table high_cells_;
  Table rates_;
  V cell_bits_;
  V place_mask_;
};

#endif

// Calls `f` with an IndexLookup if it can, and else with a Plain one. `index` may be null.
template <size_t kWidth, template <size_t> class Plain, class F>
HWY_INLINE void WithLookup(const CellActivity& cells, [[maybe_unused]] const ActivityIndex* index,
                           const F& f) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  if (index != nullptr && index->complete) return f(IndexLookup<kWidth>(*index, cells.cell_bits()));
#endif
  f(Plain<kWidth>(cells));
}

}  // namespace engram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
