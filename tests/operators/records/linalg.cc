// Products that are made of simpler ones, diagonals, and inverses.

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// Every choice of the letters gives one term. Labels are as in einsum, with no
// ellipsis.
Tensor SumOfProducts(
    const std::vector<std::pair<Tensor, std::string>>& operands,
    const std::string& result) {
  std::string letters;
  Ints sizes;
  std::vector<Grid> grids;
  for (const auto& [x, labels] : operands) {
    grids.emplace_back(x);
    for (int axis = 0; const char label : labels) {
      if (letters.find(label) == std::string::npos) {
        letters += label;
        sizes.push_back(1);
      }
      int64_t& size = sizes[letters.find(label)];
      if (size == 1) size = x.dims()[axis];
      ++axis;
    }
  }
  const auto pick = [&](const Ints& all, const std::string& labels) {
    Ints some;
    for (const char label : labels) some.push_back(all[letters.find(label)]);
    return some;
  };
  Grid sums(pick(sizes, result));
  ForEachPoint(sizes, [&](const Ints& at) {
    Number product = 1;
    for (size_t i = 0; i < grids.size(); ++i) {
      Ints own = pick(at, operands[i].second);
      for (int axis = 0; int64_t& index : own)
        index %= operands[i].first.dims()[axis++];
      product *= grids[i](own);
    }
    sums[pick(at, result)] += product;
  });
  const DataType dtype = operands[0].first.dtype();
  return Tabulate(dtype, pick(sizes, result),
                  [&](const Ints& at) { return Stored(sums(at), dtype); });
}

struct Equation {
  std::string text;
  std::vector<Dims> shapes;
  std::vector<std::string> labels;  // Spelled out, with the result's last.
};

const std::vector<Equation>& Equations() {
  static const std::vector<Equation> equations = {
      {"bij,bjk->bik", {{2, 2, 3}, {2, 3, 2}}, {"bij", "bjk", "bik"}},
      {"...ij, ...kj", {{2, 1, 2, 2}, {2, 1, 2}}, {"abij", "bkj", "abik"}},
      {"iji->ji", {{2, 3, 2}}, {"iji", "ji"}},
      {"ii", {{3, 3}}, {"ii", ""}},
      {"ba", {{2, 3}}, {"ba", "ab"}},
      {"i,j,jk->i", {{2}, {1}, {3, 2}}, {"i", "j", "jk", "i"}},
      {"ij,jk->ik", {{2, 0}, {0, 2}}, {"ij", "jk", "ik"}}};
  return equations;
}

Samples EinsumSamples(Draw& draw) {
  Samples samples;
  for (const Equation& equation : Equations()) {
    OpSample& op =
        samples.emplace_back(draw.Op().Attr("equation", equation.text));
    if (!IsFloat(draw.dtype()) && equation.shapes.size() > 1)
      op = op.NotInPaddle("its products take only floats");
    for (const Dims& dims : equation.shapes)
      op = op.Input("Operands", draw(dims));
  }
  return samples;
}

Tensor Einsum(const OpSample& s) {
  const auto& labels =
      std::ranges::find(Equations(), s.Text("equation", ""), &Equation::text)
          ->labels;
  std::vector<std::pair<Tensor, std::string>> operands;
  for (const Tensor& x : s.All("Operands"))
    operands.emplace_back(x, labels[operands.size()]);
  return SumOfProducts(operands, labels.back());
}

Tensor Plus(const Tensor& x, const Tensor& y) { return Map({x, y}, Total); }

Tensor AddProduct(const OpSample& s) {
  const std::string batch = s.x().rank() == 3 ? "b" : "";
  return Map({s.In("Input"),
              SumOfProducts({{s.x(), batch + "ij"}, {s.In("Y"), batch + "jk"}},
                            batch + "ik")},
             [&](const Numbers& v) {
               return s.Real("Beta", 1) * v[0] + s.Real("Alpha", 1) * v[1];
             });
}

Tensor FullyConnected(const OpSample& s) {
  const int64_t spare = s.Flag("padding_weights") ? 4 : 0;
  const Dims dims = {s.In("W").dims()[0] - spare, s.In("W").dims()[1] - spare};
  const Tensor& x = s.In("Input");
  Tensor y =
      SumOfProducts({{Reshaped(x, {x.numel() / dims[0], dims[0]}), "ij"},
                     {Rearranged(s.In("W"), dims, std::identity()), "jk"}},
                    "ik");
  if (s.Has("Bias")) y = Plus(y, s.In("Bias"));
  if (s.Text("activation_type", "") == "relu")
    y = Map({y}, [](const Numbers& v) { return std::max<Number>(v[0], 0); });
  Ints shape(x.dims().begin(),
             x.dims().begin() + s.Integer("in_num_col_dims", 1));
  shape.push_back(dims[1]);
  return Reshaped(y, shape);
}

Tensor Kronecker(const OpSample& s) {
  const Tensor y = s.In("Y").rank() == 1
                       ? Reshaped(s.In("Y"), {1, s.In("Y").numel()})
                       : s.In("Y");
  return Reshaped(
      SumOfProducts({{s.x(), "ij"}, {y, "kl"}}, "ikjl"),
      {s.x().dims()[0] * y.dims()[0], s.x().dims()[1] * y.dims()[1]});
}

Tensor Cross(const OpSample& s) {
  const Dims& dims = s.x().dims();
  const int64_t axis = FromStart(
      s.Integer("dim", std::ranges::find(dims, 3) - dims.begin()), dims.rank());
  return Map(
      {Slices(s.x(), {1, 2, 0}, axis), Slices(s.In("Y"), {2, 0, 1}, axis),
       Slices(s.x(), {2, 0, 1}, axis), Slices(s.In("Y"), {1, 2, 0}, axis)},
      [](const Numbers& v) { return v[0] * v[1] - v[2] * v[3]; });
}

void AddProducts(OpRecords& records) {
  records.Add(Exact("einsum")
                  .Types(kNumberTypes)
                  .Samples(EinsumSamples)
                  .Reference(Einsum));
  records.Add(Exact("dot")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({5}, {5}), draw.XY({2, 3}, {2, 3})};
                  })
                  .Reference([](const OpSample& s) {
                    const std::string rows = s.x().rank() == 2 ? "i" : "";
                    return SumOfProducts(
                        {{s.x(), rows + "j"}, {s.In("Y"), rows + "j"}}, rows);
                  }));
  records.Add(Exact("mv")
                  .Types(kFloatTypes)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Input("Vec", draw({3}))};
                  })
                  .Reference([](const OpSample& s) {
                    return SumOfProducts({{s.x(), "ij"}, {s.In("Vec"), "j"}},
                                         "i");
                  }));
  records.Add(
      Exact("multi_dot")
          .Types(kFloatTypes)
          .Samples([](Draw& draw) -> Samples {
            return {
                draw.X({2}).Input("X", draw({2, 3})).Input("X", draw({3, 2}))};
          })
          .Reference([](const OpSample& s) {
            return SumOfProducts(
                {{s.x(), "i"}, {s.In("X", 1), "ij"}, {s.In("X", 2), "jk"}},
                "k");
          }));
  records.Add(Exact("matrix_power")
                  .Types(kNumberTypes)
                  .OnlyFloatsInPaddle()
                  .Over({-1, 1, 0.5})
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 2, 2}).Attr("n", 3)};
                  })
                  .Reference([](const OpSample& s) {
                    return SumOfProducts(
                        {{s.x(), "bij"}, {s.x(), "bjk"}, {s.x(), "bkl"}},
                        "bil");
                  }));
  records.Add(Exact("addmm")
                  .Types(kFloatTypes)
                  .Samples([](Draw& draw) -> Samples {
                    return {
                        draw.XY({2, 3}, {3, 2}).Input("Input", draw({2, 2})),
                        draw.XY({2, 3}, {3, 2})
                            .Input("Input", draw({2}))
                            .Attr("Alpha", 2.0)
                            .Attr("Beta", 0.5)};
                  })
                  .Reference(AddProduct));
  records.Add(Exact("baddbmm")
                  .Types(kFloatTypes)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({2, 1, 3}, {2, 3, 2})
                                .Input("Input", draw({2, 1, 2}))
                                .Attr("Alpha", 2.0)};
                  })
                  .Reference(AddProduct));
  records.Add(Exact("fc")
                  .Types(kNumberTypes)
                  .OnlyFloatsInPaddle()
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.Op().Input("Input", draw({2, 2, 2}));
                    return {op.Input("W", draw({4, 3}))
                                .Input("Bias", draw({3}))
                                .Attr("activation_type", "relu"),
                            op.Input("W", draw({6, 5}))
                                .Attr("in_num_col_dims", 2)
                                .Attr("padding_weights", true)};
                  })
                  .Reference(FullyConnected));
  records.Add(
      Exact("linear_v2")
          .OnlyFloatsInPaddle()
          .Types(kNumberTypes)
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 3}).Input("Bias", draw({2}));
            return {op.Input("W", draw({3, 2})),
                    op.Input("W", draw({2, 3})).Attr("transpose_weight", true)};
          })
          .Reference([](const OpSample& s) {
            return Plus(
                SumOfProducts(
                    {{s.x(), "ij"},
                     {s.In("W"), s.Flag("transpose_weight") ? "kj" : "jk"}},
                    "ik"),
                s.In("Bias"));
          }));
  records.Add(
      Exact("bilinear_tensor_product")
          .Types(kFloatTypes)
          .Samples([](Draw& draw) -> Samples {
            const OpSample op =
                draw.XY({2, 3}, {2, 2}).Input("Weight", draw({2, 3, 2}));
            return {op, op.Input("Bias", draw({1, 2}))};
          })
          .Reference([](const OpSample& s) {
            const Tensor y = SumOfProducts(
                {{s.x(), "ni"}, {s.In("Weight"), "kij"}, {s.In("Y"), "nj"}},
                "nk");
            return s.Has("Bias") ? Plus(y, s.In("Bias")) : y;
          }));
  records.Add(Exact("kron")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({2, 2}, {3, 2}), draw.XY({2, 1}, {3})};
                  })
                  .Reference(Kronecker));
  records.Add(
      Exact("cross")
          .Types(kNumberTypes)
          .Samples([](Draw& draw) -> Samples {
            return {draw.XY({3, 3}, {3, 3}).Attr("dim", -1),
                    draw.XY({2, 3}, {2, 3}).NeedsKnownSizes().SkipGradient()};
          })
          .Reference(Cross));
}

Tensor Diagonal(const OpSample& s, const Tensor& x) {
  const int64_t offset = s.Integer("offset");
  const int64_t down = FromStart(s.Integer("axis1", 0), x.rank());
  const int64_t across = FromStart(s.Integer("axis2", 1), x.rank());
  const int64_t row = std::max<int64_t>(-offset, 0);
  Ints shape = ToInts(x.dims());
  const int64_t length =
      std::min(shape[down] - row, shape[across] - row - offset);
  shape[down] = shape[across] = -1;
  std::erase(shape, -1);
  shape.push_back(std::max<int64_t>(length, 0));
  return Rearranged(x, shape, [&](const Ints& at) {
    Ints from(x.rank());
    for (int axis = 0, next = 0; axis < x.rank(); ++axis)
      from[axis] = axis == down     ? row + at.back()
                   : axis == across ? row + offset + at.back()
                                    : at[next++];
    return from;
  });
}

Tensor Embedded(const OpSample& s, const Tensor& x) {
  const int64_t offset = s.Integer("offset");
  const int64_t down = FromStart(s.Integer("dim1", -2), x.rank() + 1);
  const int64_t across = FromStart(s.Integer("dim2", -1), x.rank() + 1);
  Ints shape = ToInts(x.dims());
  const int64_t side = shape.back() + std::abs(offset);
  shape.pop_back();
  for (const int64_t axis : {std::min(down, across), std::max(down, across)})
    shape.insert(shape.begin() + axis, side);
  return Rearranged(
      x, shape,
      [&](Ints at) {
        const int64_t i = std::exchange(at[down], -1);
        const int64_t j = std::exchange(at[across], -1);
        std::erase(at, -1);
        at.push_back(j - i == offset ? std::min(i, j) : -1);
        return at;
      },
      s.Real("padding_value"));
}

Samples DiagonalSamples(Draw& draw) {
  const OpSample op = draw.Op().Input("Input", draw({2, 3, 4}));
  return {op, op.Attr("offset", 1),
          op.Attr("offset", -2).Attr("axis1", -1).Attr("axis2", 1)};
}

void AddDiagonals(OpRecords& records) {
  records.Add(OpRecord("diagonal")
                  .Samples(DiagonalSamples)
                  .Reference([](const OpSample& s) {
                    return Diagonal(s, s.In("Input"));
                  }));
  records.Add(
      Exact("trace").Samples(DiagonalSamples).Reference([](const OpSample& s) {
        return Reduce(s.In("Input").dtype(), Diagonal(s, s.In("Input")), {-1},
                      false, Total);
      }));
  records.Add(
      OpRecord("diag_embed")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.Op().Input("Input", draw({2, 3}));
            return {op, op.Attr("offset", -1).Attr("dim1", 2).Attr("dim2", 0)};
          })
          .Reference(
              [](const OpSample& s) { return Embedded(s, s.In("Input")); }));
  records.Add(
      OpRecord("diag_v2")
          .Samples([](Draw& draw) -> Samples {
            return {draw.X({3}).Attr("offset", 1).Attr("padding_value", 1.0),
                    draw.X({3, 4}).Attr("offset", -1)};
          })
          .Reference([](const OpSample& s) {
            return (s.x().rank() == 1 ? Embedded : Diagonal)(s, s.x());
          }));
}

// By Laplace's expansion, of some rows and columns of one matrix.
Number Minor(const Grid& x, int64_t matrix, const Ints& rows,
             const Ints& columns) {
  if (rows.empty()) return 1;
  Number sum = 0;
  for (Number sign = 1; const int64_t column : columns) {
    Ints others = columns;
    std::erase(others, column);
    sum += sign * x({matrix, rows[0], column}) *
           Minor(x, matrix, {rows.begin() + 1, rows.end()}, others);
    sign = -sign;
  }
  return sum;
}

// By Cramer's rule.
Tensor Inverse(const OpSample& s) {
  const Tensor& x = s.In("Input");
  const Ints all = UpTo(x.dims()[1]);
  const Grid grid(x);
  return Tabulate(x.dtype(), x.dims(), [&](const Ints& at) {
    Ints rows = all;
    Ints columns = all;
    std::erase(rows, at[2]);
    std::erase(columns, at[1]);
    return ((at[1] + at[2]) % 2 == 0 ? 1 : -1) *
           Minor(grid, at[0], rows, columns) / Minor(grid, at[0], all, all);
  });
}

// Large elements off the diagonal keep the matrices regular, and call for
// pivoting.
Samples RegularMatrices(Draw& draw) {
  Samples samples;
  for (const int64_t n : {1, 3, 4}) {
    const Tensor large = Tabulate(draw.dtype(), {n, n}, [n](const Ints& at) {
      return at[1] == (at[0] + 1) % n;
    });
    samples.push_back(draw.Op().Input(
        "Input", Map({draw({2, n, n}, -0.25, 0.25), large}, Total)));
  }
  return samples;
}

Samples RegularSystems(Draw& draw) {
  Samples samples;
  for (const OpSample& sample : RegularMatrices(draw)) {
    const Tensor& x = sample.In("Input");
    const Tensor y = draw({2, x.dims()[1], 2});
    samples.push_back(draw.Op().Input("X", x).Input("Y", y));
    samples.push_back(draw.Op().Input("X", Slices(x, {0})).Input("Y", y));
  }
  return samples;
}

// By Cramer's rule.
Tensor Solution(const OpSample& s) {
  const Tensor& y = s.In("Y");
  const Ints all = UpTo(y.dims()[1]);
  const Grid x(s.x());
  const Grid sides(y);
  return Tabulate(y.dtype(), y.dims(), [&](const Ints& at) {
    const int64_t matrix = at[0] % s.x().dims()[0];
    Grid replaced = x;
    for (const int64_t row : all)
      replaced[{matrix, row, at[1]}] = sides({at[0], row, at[2]});
    return Minor(replaced, matrix, all, all) / Minor(x, matrix, all, all);
  });
}

}  // namespace

void AddLinalgRecords(OpRecords& records) {
  AddProducts(records);
  AddDiagonals(records);
  records.Add(
      Formula("linear_solve").Samples(RegularSystems).Reference(Solution));
  records.Add(Formula("inverse")
                  .Types(kRealTypes)
                  .Samples(RegularMatrices)
                  .Reference(Inverse));
  records.Add(Formula("determinant")
                  .Types(kRealTypes)
                  .Samples(RegularMatrices)
                  .Reference([](const OpSample& s) {
                    const Tensor& x = s.In("Input");
                    const Ints all = UpTo(x.dims()[1]);
                    return Tabulate(x.dtype(), {x.dims()[0]},
                                    [&](const Ints& at) {
                                      return Minor(Grid(x), at[0], all, all);
                                    });
                  }));
}

}  // namespace paddle::test
