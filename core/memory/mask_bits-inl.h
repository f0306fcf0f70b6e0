// Converts between Highway masks and whole numbers, lane 0 being bit 0.
// Highway includes this file once for each instruction set, hence the unusual guard.
#if defined(ENGRAM_CORE_MEMORY_MASK_BITS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ENGRAM_CORE_MEMORY_MASK_BITS_INL_H_
#undef ENGRAM_CORE_MEMORY_MASK_BITS_INL_H_
#else
#define ENGRAM_CORE_MEMORY_MASK_BITS_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace engram::HWY_NAMESPACE {

template <class D>
HWY_INLINE auto MaskOf(D d, uint64_t bits) {
  return hwy::HWY_NAMESPACE::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
}

// For at most 32 lanes.
template <class D, class Mask>
HWY_INLINE uint32_t BitsOf(D d, Mask mask) {
  uint64_t bits = 0;
  hwy::HWY_NAMESPACE::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return static_cast<uint32_t>(bits);
}

}  // namespace engram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
