// Elements of any dtype as plain numbers. The references are built on these,
// and on none of the library's conversions or loops.

#pragma once

#include <array>
#include <limits>
#include <vector>

#include "framework/tensor/tensor.h"

namespace paddle::test {

using framework::DataType;
using framework::Dims;
using framework::kAllDataTypes;
using framework::Scalar;
using framework::Tensor;
using framework::TypeKind;
using enum framework::DataType;

// Holds every value of every dtype exactly.
using Number = long double;
using Numbers = std::vector<Number>;
static_assert(std::numeric_limits<Number>::digits >= 64);

using Int = __int128;

inline constexpr Number kInf = std::numeric_limits<Number>::infinity();
inline constexpr Number kNan = std::numeric_limits<Number>::quiet_NaN();

inline constexpr std::array kIntegerTypes = {kInt8,  kInt16,  kInt32,  kInt64,
                                             kUInt8, kUInt16, kUInt32, kUInt64};
inline constexpr std::array kNumberTypes = {
    kInt8,   kInt16,  kInt32,   kInt64,    kUInt8,   kUInt16,
    kUInt32, kUInt64, kFloat16, kBFloat16, kFloat32, kFloat64};
inline constexpr std::array kFloatTypes = {kFloat16, kBFloat16, kFloat32,
                                           kFloat64};

inline constexpr std::array kRealTypes = {kFloat32, kFloat64};

struct FloatFormat {
  int digits;        // Of the significand, the implied one included.
  int max_exponent;  // The least, for a normal number, is 1 minus this.
};

FloatFormat FormatOf(DataType dtype);

// The ends of the finite range.
Number Lowest(DataType dtype);
Number Highest(DataType dtype);

// The gap between the floats at a finite `x`, looking away from zero.
Number Ulp(Number x, DataType dtype);

// To the nearest float, ties to even.
Number Round(Number x, DataType dtype);

// To an integer type modulo its size, or to bool.
Number Wrap(Int x, DataType dtype);

// As the `cast` op converts a value of the kind `from`.
Number Cast(Number x, TypeKind from, DataType to);

// The sigmoid.
Number Logistic(Number x);

Number ValueOf(const Scalar& scalar);

// The elements in row-major order, broadcast to `dims` if given.
Numbers ValuesOf(const Tensor& tensor);
Numbers ValuesOf(const Tensor& tensor, const Dims& dims);

// Floats are rounded. Integers must be in range.
Tensor MakeTensor(DataType dtype, const Dims& dims, const Numbers& values);
Tensor Vector(DataType dtype, const Numbers& values);
Scalar MakeScalar(TypeKind kind, Number value);

}  // namespace paddle::test
