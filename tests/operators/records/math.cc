// Reductions, running sums and matrix products. The references' sums and
// products of floats are right to the bit only if they are exact.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

// Sums and products of a dozen of these are exact in float32.
constexpr Domain kHalves = {-2, 2, 0.5};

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

// `axes` may be negative, and none means all.
Tensor ReduceOver(const std::string& type, const Tensor& x, const Ints& axes,
                  bool keeps_axes, DataType result) {
  const auto is_reduced = [&](int axis) {
    return axes.empty() || std::ranges::count(axes, axis) > 0 ||
           std::ranges::count(axes, axis - x.rank()) > 0;
  };
  Dims order;
  Dims dims;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!is_reduced(axis)) order.push_back(axis);
    if (!is_reduced(axis) || keeps_axes)
      dims.push_back(is_reduced(axis) ? 1 : x.dims()[axis]);
  }
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (is_reduced(axis)) order.push_back(axis);
  }

  const Numbers values = ValuesOf(x.Transpose(order));
  Numbers results(NumElements(dims));
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    const int64_t count = x.numel() / std::ssize(results);
    const auto first = values.begin() + i * count;
    results[i] = Reduce(type, Numbers(first, first + count), result);
  }
  return MakeTensor(result, dims, results);
}

OpRecord Reduction(const char* type) {
  return OpRecord(type)
      .Over(kHalves)
      .Samples([](Draw& draw) -> Samples {
        const OpSample op = draw.X({2, 3, 2});
        return {op,
                op.Attr("dim", Ints{-1, 0}),
                op.Attr("keep_dim", true),
                op.Attr("dim", Ints{1}).Attr("keep_dim", true),
                op.Attr("dim", Ints{1}).Attr("reduce_all", true),
                draw.X({}),
                draw.X({0, 2}).Attr("dim", Ints{1})};
      })
      .Reference([](const OpSample& s) {
        Tensor x = s.x();
        const DataType result =
            s.Type("out_dtype", ResultType(s.type, x.dtype()));
        if (s.attrs.contains("out_dtype"))
          x = MakeTensor(result, x.dims(), ValuesAs(x, result));
        return ReduceOver(s.type, x,
                          s.Flag("reduce_all") ? Ints() : s.Integers("dim"),
                          s.Flag("keep_dim"), result);
      });
}

// With one, two and three zeros in a row, which its gradient must not divide
// by.
Samples ProductSamples(Draw& draw) {
  Samples samples = Reduction("reduce_prod").draw_samples(draw);
  if (draw.dtype() == kBool) return samples;
  const Tensor x =
      MakeTensor(draw.dtype(), {3, 3}, {2, 0, 3, 0, 0, 5, 0, 0, 0});
  samples.push_back(draw.Op().Input("X", x).Attr("dim", Ints{1}));
  return samples;
}

OpRecord Search(const char* type) {
  return OpRecord(type)
      .Samples([](Draw& draw) -> Samples {
        const OpSample op = draw.X({2, 5, 3});
        return {op, op.Attr("axis", 1).Attr("keepdims", true),
                op.Attr("flatten", true).Attr("dtype", kInt32)};
      })
      .Reference([](const OpSample& s) {
        return ReduceOver(
            s.type, s.x(),
            s.Flag("flatten") ? Ints() : Ints{s.Integer("axis", -1)},
            s.Flag("keepdims"), s.Type("dtype", kInt64));
      });
}

Tensor Cumsum(const OpSample& s) {
  const Tensor& x = s.x();
  const Dims dims = s.Flag("flatten") ? Dims{x.numel()} : x.dims();
  const auto axis =
      static_cast<int>(FromStart(s.Integer("axis", -1), dims.rank()));
  const bool exclusive = s.Flag("exclusive");
  const DataType result = s.Type("dtype", SumType(x.dtype()));
  const auto add = In(result, std::plus());
  Numbers values = ValuesAs(x, result);
  if (s.Flag("reverse")) std::ranges::reverse(values);

  const int64_t stride = DenseStrides(dims)[axis];
  Numbers sums(values.size());
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    if (i / stride % dims[axis] == 0) {
      sums[i] = exclusive ? 0 : values[i];
    } else {
      sums[i] = add(sums[i - stride], values[exclusive ? i - stride : i]);
    }
  }
  if (s.Flag("reverse")) std::ranges::reverse(sums);
  return MakeTensor(result, dims, sums);
}

Tensor SumTo(const OpSample& s) {
  const Ints shape = s.Integers("shape", {}, {"Shape"});
  const Grid x(s.x());
  Grid sums(shape);
  ForEachPoint(s.x().dims(), [&](const Ints& at) {
    Ints to(at.end() - std::ssize(shape), at.end());
    for (size_t axis = 0; axis < to.size(); ++axis) to[axis] %= shape[axis];
    sums[to] += x(at);
  });
  return sums.ToTensor(s.x().dtype());
}

Tensor SumOfList(const OpSample& s) {
  Tensor sum = s.x();
  for (size_t i = 1; i < s.All("X").size(); ++i)
    sum = BinaryReference("elementwise_add", sum, s.In("X", i));
  return sum;
}

void AddReductions(OpRecords& records) {
  for (const char* type :
       {"reduce_sum", "reduce_max", "reduce_min", "reduce_all", "reduce_any"})
    records.Add(Reduction(type));
  records.Add(Reduction("reduce_mean").Within({.ulps = 1}));
  records.Add(Reduction("reduce_prod").Samples(ProductSamples));
  records.Add(Search("arg_max"));
  records.Add(Search("arg_min"));
  records.Add(OpRecord("cumsum")
                  .Over(kHalves)
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({3, 2});
                    return {op, op.Attr("flatten", true).Attr("reverse", true),
                            op.Attr("axis", 0).Attr("exclusive", true)};
                  })
                  .Reference(Cumsum));
  records.Add(OpRecord("sum_to")
                  .NotInPaddle()
                  .Types(kFloatTypes)
                  .Over(kHalves)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3, 2}).Attr("shape", Ints{3, 1})};
                  })
                  .Reference(SumTo));
  records.Add(OpRecord("sum")
                  .Types(kNumberTypes)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3}).Input("X", draw({3}))};
                  })
                  .Reference(SumOfList));
}

// A stack of matrices. A vector is one row or one column, and is never
// transposed.
Tensor AsMatrices(const Tensor& x, bool is_transposed, const Dims& if_vector) {
  if (x.rank() == 1) return Reshaped(x, if_vector);
  Ints axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  if (is_transposed) std::swap(axes[x.rank() - 1], axes[x.rank() - 2]);
  return x.Transpose(axes);
}

Tensor MatrixProduct(const Tensor& x, const Tensor& y,
                     bool transposes_x = false, bool transposes_y = false,
                     Number alpha = 1) {
  const Tensor a = AsMatrices(x, transposes_x, {1, x.numel()});
  const Tensor b = AsMatrices(y, transposes_y, {y.numel(), 1});
  const int64_t rows = a.dims()[a.rank() - 2];
  const int64_t depth = a.dims()[a.rank() - 1];
  const int64_t columns = b.dims()[b.rank() - 1];
  const Dims batch = BroadcastDims(Ints(a.dims().begin(), a.dims().end() - 2),
                                   Ints(b.dims().begin(), b.dims().end() - 2));
  const auto stacked = [&batch](const Tensor& matrices, int64_t m, int64_t n) {
    Dims dims = batch;
    dims.push_back(m);
    dims.push_back(n);
    return ValuesOf(matrices, dims);
  };
  const Numbers left = stacked(a, rows, depth);
  const Numbers right = stacked(b, depth, columns);

  Numbers sums;
  ForEachPoint({NumElements(batch), rows, columns}, [&](const Ints& at) {
    Number sum = 0;
    for (int64_t i = 0; i < depth; ++i) {
      sum += left[(at[0] * rows + at[1]) * depth + i] *
             right[(at[0] * depth + i) * columns + at[2]];
    }
    sums.push_back(Cast(sum * alpha, TypeKind::kInteger, x.dtype()));
  });
  Dims dims = batch;
  if (x.rank() > 1) dims.push_back(rows);
  if (y.rank() > 1) dims.push_back(columns);
  return MakeTensor(x.dtype(), dims, sums);
}

Tensor FlattenedProduct(const OpSample& s) {
  const Dims& x = s.x().dims();
  const Dims& y = s.In("Y").dims();
  const Ints rows(x.begin(), x.begin() + s.Integer("x_num_col_dims", 1));
  const Ints columns(y.begin() + s.Integer("y_num_col_dims", 1), y.end());
  const int64_t height = NumElements(Dims(rows));
  const int64_t depth = NumElements(x) / height;
  Ints dims = rows;
  dims.insert(dims.end(), columns.begin(), columns.end());
  return Reshaped(
      MatrixProduct(Reshaped(s.x(), {height, depth}),
                    Reshaped(s.In("Y"), {depth, NumElements(y) / depth})),
      dims);
}

OpRecord Product(const char* type) {
  return OpRecord(type)
      .Types(kNumberTypes)
      .Over(kHalves)
      .Within({.ignores_sign_of_zero = true});
}

void AddProducts(OpRecords& records) {
  records.Add(
      Product("matmul_v2")
          .OnlyFloatsInPaddle()
          .Samples([](Draw& draw) -> Samples {
            return {
                draw.XY({2, 3}, {3, 4}),
                draw.XY({3}, {3}),
                draw.XY({3}, {2, 3, 2}),
                draw.XY({2, 2, 3}, {3}),
                draw.XY({2, 2, 3}, {3, 2}),
                draw.XY({2, 1, 2, 3}, {2, 3, 1}),
                draw.XY({2, 3}, {2, 3, 2}),
                draw.XY({0, 3}, {3, 2}),
                draw.XY({2, 0}, {0, 2}),
                draw.XY({2, 3, 2}, {3, 4}).Attr("trans_x", true),
                draw.XY({2, 2, 3}, {4, 3}).Attr("trans_y", true),
                draw.XY({3}, {3}).Attr("trans_x", true).Attr("trans_y", true),
                draw.XY({3}, {2, 3})
                    .Attr("trans_x", true)
                    .Attr("trans_y", true)
                    .Attr("alpha", IsFloat(draw.dtype()) ? 0.5 : 1)};
          })
          .Reference([](const OpSample& s) {
            return MatrixProduct(s.x(), s.In("Y"), s.Flag("trans_x"),
                                 s.Flag("trans_y"), s.Real("alpha", 1));
          }));
  records.Add(
      Product("matmul")
          .OnlyFloatsInPaddle()
          .Samples([](Draw& draw) -> Samples {
            return {draw.XY({3}, {2, 3}).Attr("transpose_Y", true),
                    draw.XY({3, 2}, {4, 3})
                        .Attr("transpose_X", true)
                        .Attr("transpose_Y", true)
                        .Attr("alpha", IsFloat(draw.dtype()) ? 0.5 : 1)};
          })
          .Reference([](const OpSample& s) {
            return MatrixProduct(s.x(), s.In("Y"), s.Flag("transpose_X"),
                                 s.Flag("transpose_Y"), s.Real("alpha", 1));
          }));
  records.Add(
      Product("mul")
          .OnlyFloatsInPaddle()
          .Samples([](Draw& draw) -> Samples {
            return {draw.XY({2, 2, 3}, {3, 2}).Attr("x_num_col_dims", 2),
                    draw.XY({2, 2, 3}, {3, 2, 2}).Attr("y_num_col_dims", 2)};
          })
          .Reference(FlattenedProduct));
}

}  // namespace

void AddMathRecords(OpRecords& records) {
  AddReductions(records);
  AddProducts(records);
}

}  // namespace paddle::test
