// Holds what a forecast was made from until the time that it is for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/archive.h"

namespace engram {

// Rising `horizons`, with 1 put first if it is absent: anomalies are judged against that one.
inline std::vector<int> WithNextStep(std::span<const int> horizons) {
  std::vector<int> all(horizons.begin(), horizons.end());
  if (all.empty() || all.front() != 1) all.insert(all.begin(), 1);
  return all;
}

template <class T>
class Pending {
 public:
  explicit Pending(int horizon) : slots_(horizon, -1), entries_(horizon) {}

  static size_t Bytes(int horizon) { return horizon * (sizeof(int64_t) + sizeof(T)); }

  int horizon() const { return static_cast<int>(slots_.size()); }

  // What was put for `slot`, if anything was. Read it before the next Put().
  const T* Due(int64_t slot) const {
    const size_t index = static_cast<size_t>(slot) % slots_.size();
    return slots_[index] == slot ? &entries_[index] : nullptr;
  }

  // The entry to fill in at `slot`, which falls due one horizon later.
  T& Put(int64_t slot) {
    const size_t index = static_cast<size_t>(slot) % slots_.size();
    slots_[index] = slot + horizon();
    return entries_[index];
  }

  void Persist(Archive& archive) { archive(slots_, entries_); }

 private:
  std::vector<int64_t> slots_;
  std::vector<T> entries_;
};

}  // namespace engram
