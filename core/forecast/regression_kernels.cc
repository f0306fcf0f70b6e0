#include "core/forecast/regression_kernels.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/math.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/forecast/regression_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace engram::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// row[j] += factor * x[j], from the block that holds `first` to the one that holds `last`.
template <class T>
HWY_INLINE void AddMultiple(T* HWY_RESTRICT row, const T* HWY_RESTRICT x, T factor, size_t first,
                            size_t last) {
  constexpr size_t kBlock = 64 / sizeof(T);
  const hn::CappedTag<T, kBlock> d;
  for (size_t j = first / kBlock * kBlock; j < (last / kBlock + 1) * kBlock; j += hn::Lanes(d)) {
    hn::Store(hn::Add(hn::Load(d, row + j), hn::Mul(hn::Set(d, factor), hn::Load(d, x + j))), d,
              row + j);
  }
}

}  // namespace

void AddOuter(float* matrix, size_t rows, const float* x, float weight) {
  for (size_t i = 0; i < rows; ++i) {
    if (x[i] != 0) AddMultiple(matrix, x, weight * x[i], 0, i);
    matrix += (i / kRowBlock + 1) * kRowBlock;
  }
}

// Gaussian elimination on the lower triangle, which needs no pivoting because the ridge keeps the
// matrix positive definite.
void Solve(float* matrix, size_t rows, const double* ridge, float fade, double* solution) {
  alignas(64) std::array<double, RowStart(kMostRows)> sums;
  for (size_t i = 0; i < RowStart(rows); ++i) {
    sums[i] = matrix[i];
    // Sums that fade for ever would become subnormal, which is slow.
    matrix[i] = std::abs(matrix[i]) > 1e-25F ? matrix[i] * fade : 0;
  }
  const auto row = [&](size_t i) { return &sums[RowStart(i)]; };
  const size_t last = rows - 1;
  alignas(64) std::array<double, kMostRows> column{};
  for (size_t k = 0; k < last; ++k) {
    row(k)[k] = std::max(row(k)[k], 0.0) + ridge[k];
    column[k] = 0;
    for (size_t i = k + 1; i <= last; ++i) column[i] = row(i)[k];
    const double inverse = -1 / row(k)[k];
    for (size_t i = k + 1; i <= last; ++i)
      AddMultiple(row(i), column.data(), column[i] * inverse, k + 1, i);
  }
  for (size_t k = last; k-- > 0;) {
    solution[k] = Bound(row(last)[k] / row(k)[k], -1e6, 1e6);
    AddMultiple(row(last), row(k), -solution[k], 0, k);
  }
}

}  // namespace engram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace engram {

HWY_EXPORT(AddOuter);
HWY_EXPORT(Solve);

void AddOuterProduct(float* matrix, size_t rows, const float* x, float weight) {
  HWY_DYNAMIC_DISPATCH(AddOuter)(matrix, rows, x, weight);
}

void SolveNormalEquations(float* matrix, size_t rows, const double* ridge, float fade,
                          double* solution) {
  HWY_DYNAMIC_DISPATCH(Solve)(matrix, rows, ridge, fade, solution);
}

}  // namespace engram
#endif
