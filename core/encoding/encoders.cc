#include "core/encoding/encoders.h"

#include <algorithm>
#include <numeric>

#include "core/base/math.h"
#include "core/base/random.h"

namespace engram {
namespace {

void AppendRun(int first, int length, Sdr& sdr) {
  sdr.resize(sdr.size() + length);
  std::iota(sdr.end() - length, sdr.end(), static_cast<uint16_t>(first));
}

}  // namespace

void EncodePosition(double position, const BitRange& range, Sdr& sdr) {
  const int last_start = range.bits - range.active;
  AppendRun(range.offset + Nearest(position * last_start, 0, last_start), range.active, sdr);
}

void EncodePhase(double phase, const BitRange& range, Sdr& sdr) {
  const int start = Nearest(phase * range.bits, 0, range.bits);
  const int wrapped = std::max(0, start + range.active - range.bits);
  AppendRun(range.offset, wrapped, sdr);
  AppendRun(range.offset + start, range.active - wrapped, sdr);
}

void EncodeCategory(uint64_t hash, const BitRange& range, Sdr& sdr) {
  // One bit from each of `active` equal stretches: distinct and sorted by construction.
  Random random(hash);
  int begin = 0;
  for (int64_t stretch = 1; stretch <= range.active; ++stretch) {
    const auto end = static_cast<int>(stretch * range.bits / range.active);
    sdr.push_back(static_cast<uint16_t>(range.offset + begin + random.Below(end - begin)));
    begin = end;
  }
}

}  // namespace engram
