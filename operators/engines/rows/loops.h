// The innermost loops of softmax, the norms and elimination, which isa_loops.cc
// defines for each instruction set.

#pragma once

#include <cstdint>

#include "framework/tensor/data_type.h"
#include "platform/cpu/isa.h"

namespace paddle::operators {

// A block of the lines that an op works along. Rows lie end to end. Columns lie
// in panels of [length, lanes], of which the last is padded.
struct Lines {
  static constexpr int kMost = 64;

  int64_t count;
  int64_t length;
  bool are_columns;
};

// What follows a norm. A row is [channels, pixels], and `groups` rows in turn
// use all the scales and biases.
template <typename T>
struct NormAffine {
  const T* scale;
  const T* bias;
  int64_t groups;
  int64_t channels;
  int64_t pixels;
  double epsilon;
};

// A sum of multiples of rows.
struct RowCombination {
  int64_t count;
  const double* factors;
  int64_t factor_stride;
  const double* rows;
  int64_t row_stride;
};

// In all of these, `out` may be `x`.
template <typename T>
struct RowLoopsOf {
  // From and to a tensor, which for floats may hold a 16-bit type. Its columns'
  // elements are `stride` apart. If that is 1, they are short rows there.
  void (*pack)(const Lines& lines, framework::DataType dtype, const void* from,
               int64_t stride, T* to);
  void (*unpack)(const Lines& lines, const T* from, framework::DataType dtype,
                 void* to, int64_t stride);

  void (*softmax)(const Lines& lines, const T* x, T* out);
  void (*log_softmax)(const Lines& lines, const T* x, T* out);
  // log(sum(exp(x - greatest))). Both have room for kMost.
  void (*log_sums)(const Lines& lines, const T* x, T* greatest, double* logs);
  void (*normalize)(const Lines& rows, int64_t first_row,
                    const NormAffine<T>& affine, const T* x, T* out);
};

struct RowLoops {
  RowLoopsOf<float> floats;
  RowLoopsOf<double> doubles;
  void (*subtract)(const RowCombination& terms, int64_t length, double* row);
};

// Null for the scalar set, which keeps to the plain kernels.
const RowLoops* FindRowLoops(platform::Isa isa);

}  // namespace paddle::operators
