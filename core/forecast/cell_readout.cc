#include "core/forecast/cell_readout.h"

#include "core/base/knob.h"
#include "core/base/math.h"

namespace engram {

double CellReadout::Predict(const CellSample& sample) const {
  double sum = 0;
  for (const uint16_t cell : sample.cells()) {
    if (cell < cells_.size()) sum += static_cast<double>(cells_[cell]) + columns_[Column(cell)];
  }
  return sum / static_cast<double>(std::max<size_t>(sample.cells().size(), 1));
}

void CellReadout::Nudge(const CellSample& sample, double step) {
  const auto nudge = [&](float& weight, double share) {
    weight = static_cast<float>(Bound(weight + share * step, -32, 32));
  };
  for (const uint16_t cell : sample.cells()) {
    if (cell >= cells_.size()) continue;
    nudge(cells_[cell], K(cshare, 0.5));
    nudge(columns_[Column(cell)], 1 - K(cshare, 0.5));
  }
}

}  // namespace engram
