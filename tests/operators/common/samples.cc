#include "tests/operators/common/samples.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>
#include <utility>

namespace paddle::test {
namespace {

Numbers SpecialIntegers(DataType dtype) {
  std::set<Number> sizes = {0, 1, 2, 3, 5, 6, 7, 10, 63, 64};
  // The ends of the integer types, and of the floats' significands.
  for (const int bits : {7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64}) {
    for (const int step : {-1, 0, 1}) sizes.insert(std::exp2l(bits) + step);
  }
  std::set<Number> values;
  for (const Number size : sizes) {
    if (size <= Highest(dtype)) values.insert(size);
    if (-size >= Lowest(dtype)) values.insert(-size);
  }
  return {values.begin(), values.end()};
}

Numbers SpecialFloats(DataType dtype) {
  const Number least = Ulp(0, dtype);
  const Number epsilon = Ulp(1, dtype);
  const Number least_normal = least / epsilon;
  const Number all_whole = 1 / epsilon;  // No float above has a fraction.
  Numbers values = {0, 0.1, 0.3, 0.5, 1, 1.5, 2, 2.5, 3, 6, 7, 1000, kInf};
  values.insert(values.end(), {least, least_normal - least, least_normal});
  values.insert(values.end(),
                {0.5 - epsilon / 4, 1 - epsilon / 2, 1 + epsilon});
  values.insert(values.end(), {all_whole - 0.5, all_whole + 1, 2 * all_whole});
  values.insert(values.end(), {0x1p21, 0x1p31, 1e10, 0x1p63, Highest(dtype)});
  for (const Number size : Numbers(values)) values.push_back(-size);
  values.insert(values.end(), {kNan, -kNan});
  return values;
}

}  // namespace

Tensor SpecialValues(DataType dtype) {
  return Vector(dtype,
                IsFloat(dtype) ? SpecialFloats(dtype) : SpecialIntegers(dtype));
}

std::vector<Scalar> SpecialScalars() {
  // Rounded through float32, these would land on a tie between 16-bit floats.
  constexpr double kPastFloat16Tie = 1 + 0x1p-11 + 0x1p-40;
  constexpr int64_t kPastBFloat16Tie = (int64_t{257} << 52) + 1;
  return {false,
          true,
          0,
          1,
          -1,
          2,
          3,
          -7,
          127,
          128,
          -128,
          -129,
          255,
          256,
          2049,
          65519,
          65520,
          -65520,
          INT32_MAX,
          INT32_MIN,
          1U << 31,
          INT64_MAX,
          INT64_MIN,
          UINT64_MAX,
          0.0,
          -0.0,
          0.1,
          0.5,
          2.0,
          -2.5,
          1e10,
          1e300,
          HUGE_VAL,
          -HUGE_VAL,
          std::nan(""),
          kPastFloat16Tie,
          kPastBFloat16Tie};
}

Tensor AllBitPatterns(DataType dtype) {
  const Tensor words =
      SizeOf(dtype) == 1 ? Iota(kUInt8, {1 << 8}) : Iota(kUInt16, {1 << 16});
  Tensor tensor(dtype, words.dims());
  std::memcpy(tensor.raw_data(), words.raw_data(), ByteSize(words.meta()));
  return tensor;
}

Tensor Iota(DataType dtype, const Dims& dims) {
  Numbers values(NumElements(dims));
  std::iota(values.begin(), values.end(), 0);
  return MakeTensor(dtype, dims, values);
}

std::vector<int64_t> AwkwardLengths() {
  std::set<int64_t> lengths = {47, 100, 191, 3000};
  for (int64_t power = 1; power <= 4096; power *= 2) {
    lengths.insert({power - 1, power, power + 1});
  }
  return {lengths.begin(), lengths.end()};
}

TensorPair Cross(const Tensor& x, const Tensor& y) {
  const Dims grid = {x.numel(), y.numel()};
  const Dims flat = {x.numel() * y.numel()};
  return {x.Reshape({x.numel(), 1}).BroadcastTo(grid).Reshape(flat),
          y.BroadcastTo(grid).Reshape(flat)};
}

// The standard distributions differ from one library to the next.
int64_t Sampler::Between(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(engine_() % (high - low + 1));
}

Number Sampler::Uniform(Number low, Number high) {
  return low + (high - low) * (engine_() * 0x1p-64L);
}

Number Sampler::Ordinary(DataType dtype) {
  if (dtype == kBool) return OneIn(2);
  if (IsFloat(dtype)) {
    const int exponent = static_cast<int>(Between(-3, 8));
    return Round(std::ldexp(Uniform(-1, 1), exponent), dtype);
  }
  const int64_t width = Between(1, 8 * SizeOf(dtype));
  const Int size = engine_() >> (64 - width);
  return Wrap(IsSignedInteger(dtype) && OneIn(2) ? -size : size, dtype);
}

Tensor Sampler::Ordinary(DataType dtype, const Dims& dims) {
  Numbers values(NumElements(dims));
  for (Number& value : values) value = Ordinary(dtype);
  return MakeTensor(dtype, dims, values);
}

Tensor Sampler::Bits(DataType dtype, const Dims& dims) {
  Tensor tensor(dtype, dims);
  std::generate_n(tensor.raw_data(), ByteSize(tensor.meta()), [&] {
    return static_cast<std::byte>(engine_() & (dtype == kBool ? 1 : 0xff));
  });
  return tensor;
}

Dims Sampler::Shape() {
  Dims dims = Dims::Filled(static_cast<int>(Between(0, 5)), 1);
  if (dims.rank() == 0) return dims;
  for (int axis = 0; axis < dims.rank(); ++axis) dims[axis] = Between(1, 4);
  const int axis = static_cast<int>(Between(0, dims.rank() - 1));
  if (OneIn(2)) dims[axis] = Between(5, 8000 / NumElements(dims));
  if (OneIn(20)) dims[axis] = 0;
  return dims;
}

Dims Sampler::Shrink(const Dims& dims) {
  const int first = OneIn(3) ? static_cast<int>(Between(0, dims.rank())) : 0;
  Dims smaller;
  for (int axis = first; axis < dims.rank(); ++axis) {
    smaller.push_back(OneIn(4) ? 1 : dims[axis]);
  }
  return smaller;
}

Tensor Sampler::Scatter(const Tensor& tensor) {
  const Dims& dims = tensor.dims();
  std::vector<int> inner_first(dims.rank());
  std::iota(inner_first.rbegin(), inner_first.rend(), 0);
  if (OneIn(2)) {
    for (int i = 1; i < dims.rank(); ++i) {
      std::swap(inner_first[i], inner_first[Between(0, i)]);
    }
  }
  Dims strides = dims;
  const int64_t margin = Between(0, 3);
  int64_t start = margin;
  int64_t extent = 1;
  for (const int axis : inner_first) {
    if (OneIn(4)) extent += Between(1, 2);
    const int64_t size = std::max<int64_t>(dims[axis], 1);
    const bool backwards = OneIn(4);
    strides[axis] = backwards ? -extent : extent;
    if (backwards) start += (size - 1) * extent;
    extent *= size;
  }
  Tensor view =
      Tensor(tensor.dtype(), {margin + extent}).View(dims, strides, start);
  view.CopyFrom(tensor);
  return view;
}

Tensor Sampler::Misaligned(const Tensor& tensor, int64_t skipped) {
  Tensor copy = Bits(tensor.dtype(), {skipped + tensor.numel()})
                    .Slice(0, skipped, tensor.numel())
                    .Reshape(tensor.dims());
  copy.CopyFrom(tensor);
  return copy;
}

}  // namespace paddle::test
