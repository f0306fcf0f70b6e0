#include "core/forecast/cell_readout.h"

#include "core/base/math.h"

namespace engram {

double CellReadout::Predict(const CellSample& sample) const {
  double sum = 0;
  for (const uint16_t cell : sample.cells()) {
    if (cell < cells_.size())
      sum += static_cast<double>(cells_[cell]) + columns_[cell >> cell_bits_];
  }
  return sum / static_cast<double>(std::max<size_t>(sample.cells().size(), 1));
}

void CellReadout::Nudge(const CellSample& sample, double step) {
  const auto nudge = [&](float& weight) {
    weight = static_cast<float>(Bound(weight + step / 2, -32, 32));
  };
  for (const uint16_t cell : sample.cells()) {
    if (cell >= cells_.size()) continue;
    nudge(cells_[cell]);
    nudge(columns_[cell >> cell_bits_]);
  }
}

}  // namespace engram
