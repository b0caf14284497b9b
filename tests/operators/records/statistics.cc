// Norms, running results, and other summaries.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

Tensor NormOver(const Tensor& x, Number order, const Ints& axes, bool keeps) {
  return Reduce(x.dtype(), x, axes, keeps, [order](Numbers row) {
    for (Number& value : row) value = std::abs(value);
    if (std::isinf(order))
      return order > 0 ? std::ranges::max(row) : std::ranges::min(row);
    for (Number& value : row)
      value = order == 0 ? value != 0 : std::pow(value, order);
    return order == 0 ? Total(row) : std::pow(Total(row), 1 / order);
  });
}

Number SumOfSquares(const Numbers& row) {
  Number sum = 0;
  for (const Number value : row) sum += value * value;
  return sum;
}

Tensors Normalized(const OpSample& s) {
  const int64_t axis = s.Integer("axis", 1);
  const auto norm = [&](const Numbers& row) {
    return std::sqrt(SumOfSquares(row) + s.Real("epsilon", 1e-10));
  };
  const DataType dtype = s.x().dtype();
  const Tensor out = MapRows(dtype, s.x(), axis, [&](Numbers row) {
    for (const Number divisor = norm(row); Number & value : row)
      value /= divisor;
    return row;
  });
  return s.Asked(
      {{"Out", out}, {"Norm", Reduce(dtype, s.x(), {axis}, true, norm)}});
}

Tensor Cosines(const OpSample& s) {
  return Tabulate(s.x().dtype(), {s.x().dims()[0], 1}, [&](const Ints& at) {
    const Numbers x = ValuesOf(Slices(s.x(), {at[0]}));
    const Numbers y =
        ValuesOf(Slices(s.In("Y"), {at[0] % s.In("Y").dims()[0]}));
    Number product = 0;
    for (size_t i = 0; i < x.size(); ++i) product += x[i] * y[i];
    return product / std::sqrt(SumOfSquares(x) * SumOfSquares(y));
  });
}

Samples OverSomeAxes(Draw& draw) {
  const OpSample op = draw.X({2, 3, 4});
  return {op, op.Attr("dim", Ints{1}), op.Attr("dim", Ints{-1}),
          op.Attr("dim", Ints{0, 2}).Attr("keep_dim", true)};
}

Number SquaredDeviations(Numbers row) {
  const Number mean = Total(row) / row.size();
  for (Number& value : row) value -= mean;
  return SumOfSquares(row);
}

void AddVectorNorms(OpRecords& records) {
  records.Add(Formula("euclidean_norm")
                  .Samples(OverSomeAxes)
                  .Reference([](const OpSample& s) {
                    return NormOver(s.x(), 2, s.Integers("dim"),
                                    s.Flag("keep_dim"));
                  }));
  records.Add(Formula("squared_deviations")
                  .Samples(OverSomeAxes)
                  .Reference([](const OpSample& s) {
                    return Reduce(kFloat64, s.x(), s.Integers("dim"),
                                  s.Flag("keep_dim"), SquaredDeviations);
                  }));
  const auto matrix = [](Draw& draw) -> Samples { return {draw.X({2, 3})}; };
  records.Add(
      Formula("l1_norm").Samples(matrix).Reference([](const OpSample& s) {
        Number sum = 0;
        for (const Number value : ValuesOf(s.x())) sum += std::abs(value);
        return MakeTensor(s.x().dtype(), {}, {sum});
      }));
  records.Add(Formula("squared_l2_norm")
                  .Samples(matrix)
                  .Reference([](const OpSample& s) {
                    return Vector(s.x().dtype(),
                                  {SumOfSquares(ValuesOf(s.x()))});
                  }));
  records.Add(
      Formula("p_norm")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 4});
            Samples samples = {op, op.Attr("axis", 0).Attr("keepdim", true),
                               op.Attr("asvector", true)};
            for (const double order :
                 {0.0, 1.0, 3.0, -1.0, HUGE_VAL, -HUGE_VAL})
              samples.push_back(draw.Op()
                                    .Input("X", draw({2, 4}, -2, -0.5))
                                    .Attr("porder", order));
            return samples;
          })
          .Reference([](const OpSample& s) {
            return NormOver(
                s.x(), s.Real("porder", 2),
                s.Flag("asvector") ? Ints() : Ints{s.Integer("axis", -1)},
                s.Flag("keepdim"));
          }));
  records.Add(Formula("frobenius_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Attr("reduce_all", true),
                            draw.X({2, 2, 3})
                                .Attr("dim", Ints{0, -1})
                                .Attr("keep_dim", true)};
                  })
                  .Reference([](const OpSample& s) {
                    return NormOver(s.x(), 2, s.Integers("dim"),
                                    s.Flag("keep_dim"));
                  }));
  records.Add(
      Formula("dist")
          .Over(kEighths)
          .Samples([](Draw& draw) -> Samples {
            return {draw.XY({2, 3}, {3}), draw.XY({4}, {4}).Attr("p", 1.0)};
          })
          .Reference([](const OpSample& s) {
            return NormOver(Map({s.x(), s.In("Y")},
                                [](const Numbers& v) { return v[0] - v[1]; }),
                            s.Real("p", 2), {}, false);
          }));
  records.Add(Formula("norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3, 2}), draw.X({2, 3})
                                                   .Attr("axis", 0)
                                                   .Attr("epsilon", 0.5)
                                                   .Outputs({"Out", "Norm"})};
                  })
                  .Reference(Normalized));
  records.Add(Formula("cos_sim")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({2, 3}, {2, 3}),
                            draw.XY({2, 2, 2}, {1, 2, 2})};
                  })
                  .Reference(Cosines));
}

Number LogOfSum(Numbers row) {
  for (Number& value : row) value = std::exp(value);
  return std::log(Total(row));
}

// Each result is a function of the elements so far.
Tensor Running(const OpSample& s, const char* axis, Number (*of)(Numbers)) {
  const Tensor x = s.Flag("flatten") ? Flattened(s.x()) : s.x();
  const int64_t own = s.Flag("exclusive") ? 0 : 1;
  return MapRows(x.dtype(), x, s.Integer(axis, -1), [&](const Numbers& row) {
    Numbers results;
    for (auto at = row.begin(); at != row.end(); ++at)
      results.push_back(of(s.Flag("reverse") ? Numbers(at + 1 - own, row.end())
                                             : Numbers(row.begin(), at + own)));
    return results;
  });
}

void AddScans(OpRecords& records) {
  records.Add(
      Exact("cumprod")
          .Types(kNumberTypes)
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({3, 4});
            return {
                op,
                op.Attr("dim", 0),
                draw.Op().Input("X", draw.Given({5}, {2, 0, 3, 0, 2})),
                op.Attr("exclusive", true)
                    .Attr("reverse", true)
                    .NotInPaddle(kOnlyInPir),
                draw.X({2, 2}).Attr("flatten", true).NotInPaddle(kOnlyInPir),
                draw.Op()
                    .Input("X", Map({draw({300})},
                                    [](const Numbers& v) {
                                      return v[0] < 0 ? -1 : 1;
                                    }))
                    .SkipGradient()};
          })
          .Reference([](const OpSample& s) {
            return Running(s, "dim", [](Numbers terms) {
              return std::reduce(terms.begin(), terms.end(), Number{1},
                                 std::multiplies());
            });
          }));
  records.Add(
      Formula("logcumsumexp")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({3, 4});
            return {op, op.Attr("axis", 0).Attr("reverse", true),
                    op.Attr("flatten", true),
                    op.Attr("exclusive", true).SkipGradient(),
                    draw.Op().Input("X", draw({70}, 100, 120)).SkipGradient()};
          })
          .Reference(
              [](const OpSample& s) { return Running(s, "axis", LogOfSum); }));
}

Tensor CountBins(const OpSample& s) {
  const Ints bins = IntsOf(s.x());
  Numbers sums(s.Integer("minlength", 0, {"MinLength"}));
  for (size_t i = 0; i < bins.size(); ++i) {
    sums.resize(std::max<size_t>(sums.size(), bins[i] + 1));
    sums[bins[i]] += s.Has("Weights") ? ValuesOf(s.In("Weights"))[i] : 1;
  }
  return Vector(s.Has("Weights") ? s.In("Weights").dtype() : kInt64, sums);
}

Tensor Histogram(const OpSample& s) {
  const Numbers x = ValuesOf(s.x());
  const bool is_given = s.Real("min") != s.Real("max");
  const Number low = is_given ? s.Real("min") : std::ranges::min(x);
  const Number high = is_given ? s.Real("max") : std::ranges::max(x);
  const int64_t bins = s.Integer("bins");
  Numbers sums(bins);
  for (size_t i = 0; i < x.size(); ++i) {
    if (x[i] < low || x[i] > high) continue;
    sums[std::min(static_cast<int64_t>((x[i] - low) * bins / (high - low)),
                  bins - 1)] +=
        s.Has("Weight") ? ValuesOf(s.In("Weight"))[i] : 1;
  }
  if (!s.Flag("density"))
    return Vector(s.Has("Weight") ? kFloat32 : kInt64, sums);
  for (const Number total = Total(sums); Number & sum : sums)
    sum *= bins / (high - low) / total;
  return Vector(kFloat32, sums);
}

Tensors Accuracy(const OpSample& s) {
  const Ints labels = IntsOf(s.In("Label"));
  Number correct = 0;
  for (int64_t row = 0; const int64_t label : labels)
    correct +=
        std::ranges::count(IntsOf(Slices(s.In("Indices"), {row++})), label) > 0;
  const auto total = static_cast<Number>(labels.size());
  return {MakeTensor(kFloat32, {}, {correct / total}),
          MakeTensor(kInt32, {}, {correct}), MakeTensor(kInt32, {}, {total})};
}

}  // namespace

void AddStatisticsRecords(OpRecords& records) {
  AddVectorNorms(records);
  AddScans(records);
  records.Add(Formula("logsumexp")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Attr("reduce_all", true),
                            draw.X({2, 3, 2})
                                .Attr("axis", Ints{0, 2})
                                .Attr("keepdim", true),
                            draw.Op()
                                .Input("X", draw({2, 3}, 100, 120))
                                .Attr("axis", Ints{-1})
                                .SkipGradient()};
                  })
                  .Reference([](const OpSample& s) {
                    return Reduce(s.x().dtype(), s.x(), s.Integers("axis"),
                                  s.Flag("keepdim"), LogOfSum);
                  }));
  records.Add(OpRecord("bincount")
                  .Types(kIntegerTypes)
                  .Over({0, 5})
                  .NoGradient("it is checked on floats, and X is integers")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({9});
                    return {op, op.Attr("minlength", 8),
                            op.Input("MinLength", Indices({1}, {9})),
                            op.Input("Weights", Steps(kFloat32, {9}))};
                  })
                  .Reference(CountBins));
  records.Add(OpRecord("histogram")
                  .Over(kEighths)
                  .Within({.ulps = 2})
                  .NoGradient("a count is constant between the edges")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({4, 5}).Attr("bins", 4);
                    return {op, op.Attr("min", -1.0).Attr("max", 1.0),
                            op.Input("Weight", Steps(kFloat32, {4, 5})),
                            op.Attr("density", true)};
                  })
                  .Reference(Histogram));
  records.Add(OpRecord("accuracy")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.Op()
                                .Input("Out", draw({4, 2}))
                                .Input("Indices", Indices({4, 2}, {0, 1, 2, 3,
                                                                   1, 0, 2, 1}))
                                .Input("Label", Indices({4, 1}, {1, 0, 1, 1}))};
                  })
                  .Reference(Accuracy));
}

}  // namespace paddle::test
