#include "tests/operators/reference/rows.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "tests/operators/reference/operand.h"

namespace paddle::test {

Number Total(const Numbers& values) {
  return std::accumulate(values.begin(), values.end(), Number{0});
}

Ints IntsOf(const Tensor& x) {
  const Numbers values = ValuesOf(x);
  return {values.begin(), values.end()};
}

Tensor FromInts(const Ints& values, DataType dtype) {
  return Vector(dtype, {values.begin(), values.end()});
}

Tensor Map(const std::vector<Tensor>& operands,
           const std::function<Number(const Numbers&)>& formula) {
  Dims dims;
  for (const Tensor& x : operands) dims = BroadcastDims(dims, x.dims());
  std::vector<Numbers> arguments(NumElements(dims));
  for (const Tensor& x : operands) {
    for (size_t i = 0; const Number value : ValuesOf(x, dims))
      arguments[i++].push_back(value);
  }
  const DataType dtype = operands[0].dtype();
  size_t i = 0;
  return Tabulate(dtype, dims, [&](const Ints&) {
    return Stored(formula(arguments[i++]), dtype);
  });
}

Tensor MapRows(DataType dtype, const Tensor& x, int64_t axis,
               const std::function<Numbers(const Numbers&)>& formula) {
  if (x.rank() == 0) return MakeTensor(dtype, {}, formula(ValuesOf(x)));
  axis = FromStart(axis, x.rank());
  const Grid grid(x);
  Ints shape = ToInts(x.dims());
  const int64_t length = shape[axis];
  const auto through = [&](Ints at) {
    Numbers row;
    for (at[axis] = 0; at[axis] < length; ++at[axis]) row.push_back(grid(at));
    return formula(row);
  };
  if (x.numel() > 0) shape[axis] = std::ssize(through(Ints(x.rank())));
  return Tabulate(dtype, shape, [&](const Ints& at) {
    return Stored(through(at)[at[axis]], dtype);
  });
}

Tensor Reduce(DataType dtype, const Tensor& x, const Ints& axes,
              bool keeps_axes,
              const std::function<Number(const Numbers&)>& formula) {
  const auto reduced = [&](Ints at, int64_t fill) {
    for (const int64_t axis : axes.empty() ? UpTo(x.rank()) : axes)
      at[FromStart(axis, x.rank())] = keeps_axes ? fill : -1;
    std::erase(at, -1);
    return at;
  };
  const Grid grid(x);
  std::map<Ints, Numbers> terms;
  ForEachPoint(x.dims(), [&](const Ints& at) {
    terms[reduced(at, 0)].push_back(grid(at));
  });
  return Tabulate(dtype, reduced(ToInts(x.dims()), 1), [&](const Ints& at) {
    return Stored(formula(terms[at]), dtype);
  });
}

Tensor Flattened(const Tensor& x) { return Reshaped(x, {x.numel()}); }

Tensor Slices(const Tensor& x, const Ints& positions, int64_t axis) {
  Ints shape = ToInts(x.dims());
  shape[axis] = std::ssize(positions);
  return Rearranged(x, shape, [&](Ints at) {
    at[axis] = positions[at[axis]];
    return at;
  });
}

Tensor Joined(const std::vector<Tensor>& parts, int64_t axis) {
  Ints shape = ToInts(parts[0].dims());
  shape[axis] = 0;
  for (const Tensor& part : parts) shape[axis] += ToInts(part.dims())[axis];
  Grid joined(shape);
  int64_t start = 0;
  for (const Tensor& part : parts) {
    const Grid elements(part);
    ForEachPoint(part.dims(), [&](const Ints& at) {
      Ints to = at;
      to[axis] += start;
      joined[to] = elements(at);
    });
    start += ToInts(part.dims())[axis];
  }
  return joined.ToTensor(parts[0].dtype());
}

Ints OrderOf(const Numbers& keys, bool descending) {
  Ints order = UpTo(std::ssize(keys));
  std::ranges::sort(order, {}, [&](int64_t i) {
    const bool is_nan = std::isnan(keys[i]);
    return std::tuple(is_nan != descending,
                      is_nan       ? 0
                      : descending ? -keys[i]
                                   : keys[i],
                      i);
  });
  return order;
}

Ints UpTo(int64_t end) {
  Ints numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace paddle::test
