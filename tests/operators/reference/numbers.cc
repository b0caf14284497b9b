#include "tests/operators/reference/numbers.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "platform/base/text.h"

namespace paddle::test {
namespace {

constexpr int kHalfSignBit = 0x8000;

int WidthOf(DataType dtype) {
  return dtype == kBool ? 1 : 8 * static_cast<int>(SizeOf(dtype));
}

Int LowestInteger(DataType dtype) {
  return IsSignedInteger(dtype) ? -(Int{1} << (WidthOf(dtype) - 1)) : 0;
}

// The exponent, which for subnormals and zero is that of the least normal.
int ExponentOf(Number x, FloatFormat format) {
  return std::max(std::ilogb(x), 1 - format.max_exponent);
}

Number DecodeHalf(uint16_t bits, DataType dtype) {
  const auto [digits, max_exponent] = FormatOf(dtype);
  const int implied_one = 1 << (digits - 1);
  const int field = (bits & ~kHalfSignBit) / implied_one;
  const int fraction = bits % implied_one;
  Number size = fraction == 0 ? kInf : kNan;
  if (field <= 2 * max_exponent) {
    size = std::ldexp(fraction + (field == 0 ? 0 : implied_one),
                      std::max(field, 1) - max_exponent - (digits - 1));
  }
  return (bits & kHalfSignBit) != 0 ? -size : size;
}

uint16_t EncodeHalf(Number x, DataType dtype) {
  const FloatFormat format = FormatOf(dtype);
  const int implied_one = 1 << (format.digits - 1);
  const int infinity = (2 * format.max_exponent + 1) * implied_one;
  const Number size = std::abs(Round(x, dtype));
  int bits = std::isnan(x) ? infinity + implied_one / 2 : infinity;
  if (std::isfinite(size)) {
    bits = (ExponentOf(size, format) + format.max_exponent - 1) * implied_one +
           static_cast<int>(size / Ulp(size, dtype));
  }
  return std::signbit(x) ? bits | kHalfSignBit : bits;
}

Number Load(const Tensor& tensor, int64_t offset) {
  return VisitDataType(tensor.dtype(), [&]<typename T>() -> Number {
    if constexpr (std::is_same_v<T, bool>) {
      return tensor.raw_data()[offset] != std::byte{0};
    } else if constexpr (std::is_arithmetic_v<T>) {
      return tensor.data<T>()[offset];
    } else {
      return DecodeHalf(tensor.data<T>()[offset].bits, tensor.dtype());
    }
  });
}

void Store(Tensor& tensor, int64_t offset, Number x) {
  VisitDataType(tensor.dtype(), [&]<typename T>() {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (!(x >= Limits::lowest() && x <= Limits::max())) {
        throw std::out_of_range(StrCat(x, " is not in ", tensor.dtype()));
      }
    }
    if constexpr (std::is_arithmetic_v<T>) {
      tensor.data<T>()[offset] = static_cast<T>(x);
    } else {
      tensor.data<T>()[offset].bits = EncodeHalf(x, tensor.dtype());
    }
  });
}

}  // namespace

FloatFormat FormatOf(DataType dtype) {
  if (dtype == kFloat16) return {11, 15};
  if (dtype == kBFloat16) return {8, 127};
  return dtype == kFloat32 ? FloatFormat{24, 127} : FloatFormat{53, 1023};
}

Number Lowest(DataType dtype) {
  return IsFloat(dtype) ? -Highest(dtype) : LowestInteger(dtype);
}

Number Highest(DataType dtype) {
  if (!IsFloat(dtype)) return Wrap(LowestInteger(dtype) - 1, dtype);
  const Number top = std::ldexp(1.0L, FormatOf(dtype).max_exponent);
  return 2 * top - Ulp(top, dtype);
}

Number Ulp(Number x, DataType dtype) {
  const FloatFormat format = FormatOf(dtype);
  return std::ldexp(1.0, ExponentOf(x, format) - (format.digits - 1));
}

Number Round(Number x, DataType dtype) {
  if (dtype == kFloat64) return static_cast<double>(x);
  if (dtype == kFloat32) return static_cast<float>(x);
  if (!std::isfinite(x)) return x;
  const Number overflow = std::ldexp(2.0, FormatOf(dtype).max_exponent);
  const Number ulp = Ulp(std::min(std::abs(x), overflow), dtype);
  const Number rounded = std::rint(x / ulp) * ulp;
  return std::abs(rounded) < overflow ? rounded : std::copysign(kInf, x);
}

Number Wrap(Int x, DataType dtype) {
  if (dtype == kBool) return x != 0;
  const Int lowest = LowestInteger(dtype);
  const Int mask = (Int{1} << WidthOf(dtype)) - 1;
  return static_cast<Number>(((x - lowest) & mask) + lowest);
}

Number Cast(Number x, TypeKind from, DataType to) {
  if (IsFloat(to)) return Round(x, to);
  if (to == kBool) return x != 0;
  if (from != TypeKind::kFloat) return Wrap(static_cast<Int>(x), to);
  return std::isnan(x) ? 0 : std::clamp(std::trunc(x), Lowest(to), Highest(to));
}

Number Logistic(Number x) { return 1 / (1 + std::exp(-x)); }

Number ValueOf(const Scalar& scalar) {
  return scalar.Visit([](auto value) -> Number { return value; });
}

Numbers ValuesOf(const Tensor& tensor) {
  return ValuesOf(tensor, tensor.dims());
}

Numbers ValuesOf(const Tensor& tensor, const Dims& dims) {
  const int added = dims.rank() - tensor.rank();
  Numbers values(NumElements(dims));
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    int64_t offset = 0;
    int64_t rest = i;
    for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
      const int64_t size = dims[added + axis];
      if (tensor.dims()[axis] != 1) {
        offset += rest % size * tensor.strides()[axis];
      }
      rest /= size;
    }
    values[i] = Load(tensor, offset);
  }
  return values;
}

Tensor MakeTensor(DataType dtype, const Dims& dims, const Numbers& values) {
  Tensor tensor(dtype, dims);
  if (tensor.numel() != std::ssize(values)) {
    throw std::length_error(StrCat(values.size(), " values for ", dims));
  }
  for (int64_t i = 0; i < tensor.numel(); ++i) Store(tensor, i, values[i]);
  return tensor;
}

Tensor Vector(DataType dtype, const Numbers& values) {
  return MakeTensor(dtype, {std::ssize(values)}, values);
}

Scalar MakeScalar(TypeKind kind, Number value) {
  if (kind == TypeKind::kBool) return value != 0;
  if (kind == TypeKind::kFloat) return static_cast<double>(value);
  if (value < 0) return static_cast<int64_t>(value);
  return static_cast<uint64_t>(value);
}

}  // namespace paddle::test
