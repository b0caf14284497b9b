// Inputs for the op tests.

#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <vector>

#include "tests/operators/reference/numbers.h"

namespace paddle::test {

// The values at which arithmetic in `dtype` changes its ways.
Tensor SpecialValues(DataType dtype);

// Scalars of every kind, on both sides of each type's limits.
std::vector<Scalar> SpecialScalars();

// Every bit pattern of a type of one or two bytes, bool included.
Tensor AllBitPatterns(DataType dtype);

// 0, 1, 2 and so on, in row-major order.
Tensor Iota(DataType dtype, const Dims& dims);

// Lengths on both sides of each vector width and block size, rising.
std::vector<int64_t> AwkwardLengths();

struct TensorPair {
  Tensor x;
  Tensor y;
};

// Two dense vectors that pair each element of `x` with each of `y`.
TensorPair Cross(const Tensor& x, const Tensor& y);

// Draws the same samples on every run.
class Sampler {
 public:
  // Both ends are included.
  int64_t Between(int64_t low, int64_t high);
  Number Uniform(Number low, Number high);
  bool OneIn(int64_t count) { return Between(1, count) == 1; }

  template <typename Range>
  auto Pick(const Range& items) {
    return items[Between(0, std::ssize(items) - 1)];
  }

  // An integer of any width, each as likely, or a float of everyday size.
  Number Ordinary(DataType dtype);
  Tensor Ordinary(DataType dtype, const Dims& dims);

  // Any bit patterns; for bool, only 0 and 1.
  Tensor Bits(DataType dtype, const Dims& dims);

  // Up to five axes, mostly short, and now and then an empty or a long one.
  Dims Shape();

  // A shape that broadcasts to `dims`.
  Dims Shrink(const Dims& dims);

  // A copy with its axes in any order, in either direction, with gaps.
  Tensor Scatter(const Tensor& tensor);
  // A dense copy that starts `skipped` elements into its aligned memory.
  Tensor Misaligned(const Tensor& tensor, int64_t skipped = 1);

 private:
  std::mt19937_64 engine_;
};

}  // namespace paddle::test
