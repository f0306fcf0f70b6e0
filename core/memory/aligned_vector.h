// A vector that starts on a cache line, so that a row of 64 bytes costs one load and not two.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace engram {

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  CacheLineAllocator() = default;
  template <class U>
  explicit CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  // NOLINTBEGIN(readability-identifier-naming): the standard library chooses these names.
  T* allocate(size_t n) { return static_cast<T*>(::operator new(n * sizeof(T), kAlignment)); }
  void deallocate(T* data, size_t /*n*/) { ::operator delete(data, kAlignment); }
  // NOLINTEND(readability-identifier-naming)

  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

}  // namespace engram
