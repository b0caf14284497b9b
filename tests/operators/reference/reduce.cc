#include "tests/operators/reference/reduce.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace paddle::test {
namespace {

DataType SumType(DataType x) {
  if (IsFloat(x)) return x;
  return x == kBool || IsSignedInteger(x) ? kInt64 : kUInt64;
}

DataType ResultType(const std::string& type, DataType x) {
  if (type == "reduce_sum" || type == "reduce_prod") return SumType(x);
  if (type == "reduce_mean") return IsFloat(x) ? x : kFloat32;
  if (type == "reduce_all" || type == "reduce_any") return kBool;
  return type.starts_with("arg") ? kInt64 : x;
}

Numbers ValuesAs(const Tensor& x, DataType dtype) {
  Numbers values = ValuesOf(x);
  if (dtype == x.dtype()) return values;
  for (Number& value : values) value = Cast(value, KindOf(x.dtype()), dtype);
  return values;
}

// Floats are left unrounded.
template <typename Operator>
auto In(DataType dtype, Operator op) {
  return [dtype, op](Number a, Number b) -> Number {
    if (IsFloat(dtype)) return op(a, b);
    const auto bits = [](Number x) {
      return __uint128_t{} + static_cast<Int>(x);
    };
    return Wrap(static_cast<uint64_t>(op(bits(a), bits(b))), dtype);
  };
}

// The first NaN, or else the first element that no other beats.
template <typename Beats>
size_t Winner(const Numbers& values, Beats beats) {
  size_t best = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) return i;
    if (beats(values[i], values[best])) best = i;
  }
  return best;
}

bool IsAbove(Number a, Number b) {
  return a > b || (a == b && std::signbit(b) && !std::signbit(a));
}
bool IsBelow(Number a, Number b) { return IsAbove(b, a); }

Number Reduce(const std::string& type, const Numbers& values, DataType dtype) {
  if (type == "reduce_max") return values[Winner(values, IsAbove)];
  if (type == "reduce_min") return values[Winner(values, IsBelow)];
  if (type == "arg_max") return Winner(values, std::greater());
  if (type == "arg_min") return Winner(values, std::less());
  if (type == "reduce_all") return std::ranges::count(values, 0) == 0;
  if (type == "reduce_any") {
    return std::ranges::count(values, 0) < std::ssize(values);
  }
  if (type == "reduce_prod") {
    return std::accumulate(values.begin(), values.end(), Number{1},
                           In(dtype, std::multiplies()));
  }
  const Number sum = std::accumulate(values.begin(), values.end(), Number{0},
                                     In(dtype, std::plus()));
  return type == "reduce_mean" ? sum / values.size() : sum;
}

}  // namespace

Tensor ReferenceReduce(const std::string& type, const Tensor& x,
                       const std::vector<int64_t>& axes,
                       std::optional<DataType> dtype) {
  const auto is_reduced = [&](int axis) {
    return axes.empty() || std::ranges::count(axes, axis) > 0 ||
           std::ranges::count(axes, axis - x.rank()) > 0;
  };
  Dims order;
  Dims kept;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (is_reduced(axis)) continue;
    order.push_back(axis);
    kept.push_back(x.dims()[axis]);
  }
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (is_reduced(axis)) order.push_back(axis);
  }

  const DataType result = dtype.value_or(ResultType(type, x.dtype()));
  const bool converts = type == "reduce_sum" || type == "reduce_prod" ||
                        (type == "reduce_mean" && dtype.has_value());
  const Numbers values =
      ValuesAs(x.Transpose(order), converts ? result : x.dtype());
  Numbers results(NumElements(kept));
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    const int64_t count = x.numel() / std::ssize(results);
    const auto first = values.begin() + i * count;
    results[i] = Reduce(type, Numbers(first, first + count), result);
  }
  return MakeTensor(result, kept, results);
}

Tensor ReferenceCumsum(const Tensor& x, int axis, bool exclusive, bool reverse,
                       std::optional<DataType> dtype) {
  const DataType result = dtype.value_or(SumType(x.dtype()));
  const auto add = In(result, std::plus());
  Numbers values = ValuesAs(x, result);
  if (reverse) std::ranges::reverse(values);

  const int64_t length = x.dims()[axis];
  const int64_t stride = DenseStrides(x.dims())[axis];
  Numbers sums(values.size());
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    if (i / stride % length == 0) {
      sums[i] = exclusive ? 0 : values[i];
    } else {
      sums[i] = add(sums[i - stride], values[exclusive ? i - stride : i]);
    }
  }
  if (reverse) std::ranges::reverse(sums);
  return MakeTensor(result, x.dims(), sums);
}

}  // namespace paddle::test
