// The elementwise functions and activations that are made of others.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

Number InverseErf(Number y, const OpSample& /*s*/) {
  if (std::abs(y) > 1) return kNan;
  if (y == 0 || std::abs(y) == 1) return y == 0 ? y : y * kInf;
  Number x = 0;
  for (Number step = 4; step > 1e-25; step /= 2)
    x += erfl(x) < y ? step : -step;
  return x;
}

// By its recurrence, from so far up that three terms of the series are enough.
Number Digamma(Number x, const OpSample& /*s*/) {
  constexpr int kFar = 1000;
  if (x < 0 && x == std::floor(x)) return kNan;
  const Number z = x + kFar;
  Number sum =
      std::log(z) - 1 / (2 * z) - 1 / (12 * z * z) + 1 / (120 * z * z * z * z);
  for (int k = 0; k < kFar; ++k) sum -= 1 / (x + k);
  return sum;
}

Number Logit(Number x, const OpSample& s) {
  const Number eps = s.Real("eps");
  if (eps > 0) x = std::clamp(x, eps, 1 - eps);
  return std::log(x / (1 - x));
}

// These are too long for the random programs.
OpRecord SpecialFunction(const char* type,
                         Number (*formula)(Number, const OpSample&)) {
  return ActivationRecord(type, formula)
      .Elementwise({})
      .Within({.ulps = 16, .ulps_of_one = 16});
}

void AddSpecialFunctions(OpRecords& records) {
  records.Add(SpecialFunction("erfinv", InverseErf).Over({-0.875, 0.875}));
  records.Add(SpecialFunction("digamma", Digamma).Over({0.5, 8}));
  records.Add(
      SpecialFunction("lgamma",
                      [](Number x, const OpSample&) { return lgammal(x); })
          .Over({0.5, 8})
          .Elementwise());
  records.Add(SpecialFunction("i0", [](Number x, const OpSample&) {
                return std::cyl_bessel_il(0, std::abs(x));
              }).Samples([](Draw& draw) -> Samples {
    return {draw.X({3, 7}).SkipGradient(),
            draw.Op().Input("X", draw({9}, 15, 60)).SkipGradient(),
            draw.Op().Input("X", draw({5}, -3, 3))};
  }));
  records.Add(SpecialFunction("logit", Logit)
                  .Over({0.125, 0.875})
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3, 7}).Attr("eps", 0.25),
                            draw.X({5}).Attr("eps", 0.0)};
                  }));
  records.Add(ActivationRecord("angle", [](Number x, const OpSample&) {
    return x < 0 ? std::numbers::pi_v<Number> : 0;
  }));
}

void AddFormulaActivations(OpRecords& records) {
  const auto add = [&](const char* type,
                       Number (*formula)(Number, const OpSample&),
                       const std::vector<framework::AttributeMap>& attrs = {}) {
    records.Add(ActivationRecord(type, formula, attrs)
                    .Within({.ulps = 4, .ulps_of_one = 4}));
  };
  add("elu",
      [](Number x, const OpSample& s) {
        return x > 0 ? x : s.Real("alpha", 1) * expm1l(x);
      },
      {{{"alpha", 0.5}}});
  add("celu",
      [](Number x, const OpSample& s) {
        return x > 0 ? x : s.Real("alpha", 1) * expm1l(x / s.Real("alpha", 1));
      },
      {{{"alpha", 2.0}}});
  add("selu",
      [](Number x, const OpSample& s) {
        return s.Real("scale", 1.0507009873554805) *
               (x > 0 ? x : s.Real("alpha", 1.6732632423543772) * expm1l(x));
      },
      {{{"scale", 2.0}, {"alpha", 0.5}}});
  add("hard_shrink",
      [](Number x, const OpSample& s) {
        return std::abs(x) > s.Real("threshold", 0.5) ? x : 0;
      },
      {{{"threshold", 2.125}}});
  add("softshrink",
      [](Number x, const OpSample& s) {
        return std::copysign(
            std::max<Number>(std::abs(x) - s.Real("lambda", 0.5), 0), x);
      },
      {{{"lambda", 2.0}}});
  add("tanh_shrink",
      [](Number x, const OpSample&) { return x - std::tanh(x); });
  add("thresholded_relu",
      [](Number x, const OpSample& s) {
        return x > s.Real("threshold", 1) ? x : s.Real("value");
      },
      {{{"threshold", -2.0}, {"value", 3.0}}});
  add("logsigmoid",
      [](Number x, const OpSample&) { return -log1pl(std::exp(-x)); });
  add("soft_relu",
      [](Number x, const OpSample& s) {
        const Number bound = s.Real("threshold", 40);
        return log1pl(std::exp(std::clamp(x, -bound, bound)));
      },
      {{{"threshold", 2.0}}});
  add("softsign",
      [](Number x, const OpSample&) { return x / (1 + std::abs(x)); });
  add("stanh",
      [](Number x, const OpSample& s) {
        return s.Real("scale_b", 1.7159) *
               std::tanh(s.Real("scale_a", 0.67) * x);
      },
      {{{"scale_a", 2.0}, {"scale_b", 3.0}}});
  add("rrelu",
      [](Number x, const OpSample& s) {
        return x < 0
                   ? x * (s.Real("lower", 0.125) + s.Real("upper", 1.0 / 3)) / 2
                   : x;
      },
      {{{"lower", 0.25}, {"upper", 0.5}}});
}

Samples ClosenessSamples(Draw& draw) {
  const Tensor x = draw({6});
  const OpSample op = draw.Op().Input("Input", x);
  Samples samples = {
      op.Input("Other", x),
      op.Input("Other", draw({6})).Attr("rtol", 0.25).Attr("atol", 0.5),
      op.Input("Other", draw({6}))
          .Input("Atol", MakeTensor(kFloat64, {1}, {1}))
          .SkipGradient()};
  if (IsFloat(draw.dtype())) {
    const OpSample extremes =
        draw.Op()
            .Input("Input", draw.Given({4}, {kNan, kInf, kInf, 1}))
            .Input("Other", draw.Given({4}, {kNan, kInf, -kInf, kInf}))
            .SkipGradient();
    samples.insert(samples.end(), {extremes, extremes.Attr("equal_nan", true)});
  }
  return samples;
}

Tensor WhereClose(const OpSample& s) {
  const Grid x(s.In("Input"));
  const Grid y(s.In("Other"));
  const Number atol =
      s.Has("Atol") ? ValuesOf(s.In("Atol"))[0] : s.Real("atol", 1e-8);
  return Tabulate(kBool, s.In("Input").dims(), [&](const Ints& at) {
    if (std::isnan(x(at)) && std::isnan(y(at))) return s.Flag("equal_nan");
    if (std::isinf(y(at))) return x(at) == y(at);
    return std::abs(x(at) - y(at)) <=
           atol + s.Real("rtol", 1e-5) * std::abs(y(at));
  });
}

Tensor Boolean(bool value) {
  return MakeTensor(kBool, {}, {value ? 1.0 : 0.0});
}

void AddComparisons(OpRecords& records) {
  records.Add(
      OpRecord("isclose").Samples(ClosenessSamples).Reference(WhereClose));
  records.Add(OpRecord("allclose")
                  .Samples(ClosenessSamples)
                  .Reference([](const OpSample& s) {
                    return Boolean(Total(ValuesOf(WhereClose(s))) ==
                                   s.In("Input").numel());
                  }));
  records.Add(OpRecord("equal_all")
                  .Samples([](Draw& draw) -> Samples {
                    const Tensor x = draw({2, 3});
                    const OpSample op = draw.Op().Input("X", x);
                    return {op.Input("Y", x), op.Input("Y", draw({2, 3})),
                            op.Input("Y", Reshaped(x, {3, 2})),
                            op.Input("Y", Flattened(x)),
                            op.Input("Y", draw({1, 3}))};
                  })
                  .Reference([](const OpSample& s) {
                    return Boolean(s.x().dims() == s.In("Y").dims() &&
                                   ValuesOf(s.x()) == ValuesOf(s.In("Y")));
                  }));
  records.Add(OpRecord("is_empty")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 0}), draw.X({2}), draw.X({})};
                  })
                  .Reference([](const OpSample& s) {
                    return Boolean(s.x().numel() == 0);
                  }));
}

Tensor Maxout(const OpSample& s) {
  const int64_t groups = s.Integer("groups");
  return MapRows(
      s.x().dtype(), s.x(), s.Integer("axis", 1), [&](const Numbers& row) {
        Numbers maxima;
        for (auto first = row.begin(); first != row.end(); first += groups)
          maxima.push_back(*std::max_element(first, first + groups));
        return maxima;
      });
}

Tensor Swiglu(const OpSample& s) {
  const auto gated = [](const Numbers& v) {
    return v[0] / (1 + std::exp(-v[0])) * v[1];
  };
  if (s.Has("Y")) return Map({s.x(), s.In("Y")}, gated);
  return MapRows(s.x().dtype(), s.x(), -1, [&](const Numbers& row) {
    Numbers half(row.size() / 2);
    for (size_t i = 0; i < half.size(); ++i)
      half[i] = gated({row[i], row[half.size() + i]});
    return half;
  });
}

}  // namespace

void AddFormulaRecords(OpRecords& records) {
  AddSpecialFunctions(records);
  AddFormulaActivations(records);
  AddComparisons(records);
  records.Add(OpRecord("elementwise_heaviside")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({2, 3}, {3}),
                            draw.Op()
                                .Input("X", draw.Given({2}, {0, 1}))
                                .Input("Y", draw({2}))
                                .Constant("X")};
                  })
                  .Reference([](const OpSample& s) {
                    return Map({s.x(), s.In("Y")}, [](const Numbers& v) {
                      return v[0] == 0 ? v[1] : v[0] > 0;
                    });
                  }));
  records.Add(
      Formula("lerp")
          .Samples([](Draw& draw) -> Samples {
            return {draw.XY({2, 3}, {3}).Input("Weight", draw({2, 1}, 0, 1)),
                    draw.XY({4}, {4}).Input("Weight", draw({4}))};
          })
          .Reference([](const OpSample& s) {
            return Map(
                {s.x(), s.In("Y"), s.In("Weight")},
                [](const Numbers& v) { return v[0] + v[2] * (v[1] - v[0]); });
          }));
  records.Add(
      OpRecord("maxout")
          .Samples([](Draw& draw) -> Samples {
            return {draw.X({1, 6, 2, 1}).Attr("groups", 3),
                    draw.X({1, 2, 1, 4}).Attr("groups", 2).Attr("axis", -1)};
          })
          .Reference(Maxout));
  records.Add(Formula("swiglu")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({2, 3}, {2, 3}), draw.X({2, 4})};
                  })
                  .Reference(Swiglu));
}

}  // namespace paddle::test
