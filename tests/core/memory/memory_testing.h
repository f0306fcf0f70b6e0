// Helpers for the tests of the pooler, the temporal memory and their decoders.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <string>

#include "core/base/archive.h"
#include "core/base/random.h"
#include "core/encoding/sdr.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace engram::memory_testing {

inline Sdr RandomSdr(int bits, size_t active, Random& random) {
  std::set<uint16_t> chosen;
  while (chosen.size() < active) chosen.insert(static_cast<uint16_t>(random.Below(bits)));
  return {chosen.begin(), chosen.end()};
}

inline int Overlap(const Sdr& a, const Sdr& b) {
  Sdr both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return static_cast<int>(both.size());
}

template <class T>
std::string Saved(T& object) {
  std::string bytes;
  Archive archive = Archive::Writer(&bytes);
  object.Persist(archive);
  return bytes;
}

template <class T>
bool Restore(const std::string& bytes, T& object) {
  Archive archive = Archive::Reader(bytes);
  object.Persist(archive);
  return archive.ok() && archive.exhausted();
}

template <class T>
size_t HeapBytes(T& object) {
  Archive archive = Archive::Sizer();
  object.Persist(archive);
  return archive.heap_bytes();
}

// Overwrites a few bytes at random.
inline std::string Damaged(std::string bytes, Random& random) {
  for (uint32_t i = random.Below(3); i < 3; ++i) {
    bytes[random.Below(static_cast<uint32_t>(bytes.size()))] = static_cast<char>(random.Next());
  }
  return bytes;
}

// Calls `f` under each instruction set that was compiled and that this CPU has.
template <class F>
void OnEveryTarget(F f) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    f();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace engram::memory_testing
