// The regression's arithmetic, vectorised. No sum runs across lanes, so every instruction set gives
// the same bits.
#pragma once

#include <cstddef>

namespace engram {

// A symmetric matrix is stored as its lower triangle, each row padded to a whole number of blocks.
inline constexpr size_t kRowBlock = 16;
inline constexpr size_t kMostRows = 64;

// Where row `i` starts, which is also the size of a matrix with `i` rows.
constexpr size_t RowStart(size_t i) {
  const size_t blocks = i / kRowBlock;
  return kRowBlock * (blocks + 1) * (kRowBlock * blocks / 2 + i % kRowBlock);
}

// Adds `weight` times the outer product of `x`, which has kMostRows entries, with itself.
void AddOuterProduct(float* matrix, size_t rows, const float* x, float weight);

// Solves the normal equations whose right-hand side is the last of the rows. Adds `ridge` to the
// diagonal first, and then multiplies the matrix by `fade`.
void SolveNormalEquations(float* matrix, size_t rows, const double* ridge, float fade,
                          double* solution);

}  // namespace engram
