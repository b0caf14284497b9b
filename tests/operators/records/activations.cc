// The activations that are formulas over the primitives, and dropout.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

DataType AsFloat(DataType dtype) { return IsFloat(dtype) ? dtype : kFloat32; }

Tensor PRelu(const OpSample& s) {
  const Dims& dims = s.x().dims();
  const std::string mode = s.Text("mode", "all");
  const bool has_channels_first = s.Text("data_format", "NCHW") == "NCHW";
  const Numbers slopes = ValuesOf(s.In("Alpha"));
  const Grid x(s.x());
  size_t index = 0;
  return Tabulate(AsFloat(s.x().dtype()), dims, [&](const Ints& at) {
    const size_t which = mode != "channel"    ? index++ % slopes.size()
                         : has_channels_first ? at[1]
                                              : at.back();
    return x(at) < 0 ? x(at) * slopes[which] : x(at);
  });
}

Tensor Dropout(const OpSample& s) {
  const Number kept = 1 - s.Real("dropout_prob", 0.5);
  const bool upscales = s.Text("dropout_implementation",
                               "downgrade_in_infer") == "upscale_in_train";
  const bool is_test = s.Flag("is_test");
  const Dims dims =
      is_test ? s.x().dims() : BroadcastDims(s.x().dims(), s.In("Keep").dims());
  Numbers values = ValuesOf(s.x(), dims);
  const Numbers keeps = is_test ? Numbers() : ValuesOf(s.In("Keep"), dims);
  for (size_t i = 0; i < values.size(); ++i) {
    if (is_test && !upscales) values[i] *= kept;
    if (!is_test && upscales) values[i] /= kept;
    if (!is_test && keeps[i] == 0) values[i] = 0;
  }
  return MakeTensor(AsFloat(s.x().dtype()), dims, values);
}

Samples DropoutSamples(Draw& draw) {
  const OpSample op = draw.X({2, 2}).Attr("dropout_prob", 0.25);
  const OpSample upscaled =
      op.Attr("dropout_implementation", "upscale_in_train");
  const Tensor keep = MakeTensor(kBool, {2, 2}, {1, 0, 0, 1});
  constexpr const char* kWhy = "PaddlePaddle draws its own mask";
  const OpSample sweep =
      Sweep(draw).Attr("dropout_prob", 0.25).Attr("is_test", true);
  return {sweep,
          sweep.Attr("dropout_implementation", "upscale_in_train"),
          op.Attr("is_test", true),
          upscaled.Attr("is_test", true),
          op.Input("Keep", keep).NotInPaddle(kWhy),
          upscaled.Input("Keep", keep).NotInPaddle(kWhy)};
}

Number Softplus(Number x, const OpSample& s) {
  const Number beta = s.Real("beta", 1);
  return x * beta > s.Real("threshold", 20) ? x : log1pl(expl(x * beta)) / beta;
}

Number Gelu(Number x, const OpSample& s) {
  if (!s.Flag("approximate")) return x / 2 * std::erfc(-x / std::sqrt(2.0L));
  return x * Logistic(std::sqrt(8 / std::numbers::pi_v<Number>) *
                      (x + 0.044715L * x * x * x));
}

Number HardSigmoid(Number x, const OpSample& s) {
  return std::clamp<Number>(x * s.Real("slope", 0.2) + s.Real("offset", 0.5), 0,
                            1);
}

Number HardSwish(Number x, const OpSample& s) {
  return x *
         std::clamp<Number>(x + s.Real("offset", 3), 0,
                            s.Real("threshold", 6)) /
         s.Real("scale", 6);
}

Number RoundToLevels(Number x, const OpSample& s) {
  const Number inside = std::clamp<Number>(x, s.Integer("least", -128),
                                           s.Integer("greatest", 127));
  return s.Flag("ties_to_even", true) ? std::rint(inside) : std::round(inside);
}

}  // namespace

void AddActivationRecords(OpRecords& records) {
  records.Add(ActivationRecord(
                  "round_to_levels", RoundToLevels,
                  {{{"least", -2}, {"greatest", 1}, {"ties_to_even", false}}})
                  .Within({.ulps_of_one = 1})
                  .NoGradient("it is flat wherever it is continuous")
                  .NotInPaddle()
                  .SameBitsOnEveryDevice());
  records.Add(ActivationRecord("leaky_relu",
                               [](Number x, const OpSample& s) {
                                 return x < 0 ? x * s.Real("alpha", 0.02) : x;
                               },
                               {{{"alpha", 3.0}}})
                  .Within({.ulps = 4})
                  .SameBitsOnEveryDevice());
  records.Add(ActivationRecord("hard_sigmoid", HardSigmoid, {{{"slope", 0.25}}})
                  .Within({.ulps_of_one = 1})
                  .SameBitsOnEveryDevice());
  records.Add(
      ActivationRecord("hard_swish", HardSwish,
                       {{{"offset", 1.0}, {"threshold", 2.0}, {"scale", 5.0}}})
          .Within({.ulps = 4})
          .SameBitsOnEveryDevice());
  records.Add(ActivationRecord("swish",
                               [](Number x, const OpSample& s) {
                                 return x * Logistic(s.Real("beta", 1) * x);
                               },
                               {{{"beta", 2.0}}})
                  .Within({.ulps = 4}));
  records.Add(ActivationRecord("silu", [](Number x, const OpSample&) {
                return x * Logistic(x);
              }).Within({.ulps = 4}));
  records.Add(ActivationRecord(
                  "softplus", Softplus,
                  {{{"beta", 2.0}}, {{"beta", -0.5}}, {{"threshold", 1.125}}})
                  .Within({.ulps = 4}));
  records.Add(ActivationRecord("mish",
                               [](Number x, const OpSample& s) {
                                 return x * tanhl(Softplus(x, s));
                               },
                               {{{"threshold", 1.125}}})
                  .Within({.ulps = 8}));
  records.Add(ActivationRecord("gelu", Gelu, {{{"approximate", true}}})
                  .Within({.ulps = 4, .ulps_of_one = 8}));
  records.Add(
      OpRecord("prelu")
          .Elementwise({{{"mode", "element"}}})
          .Over({-2, 2, 0.125})
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({2, 3, 2});
            const OpSample by_channel = op.Attr("mode", "channel");
            return {op.Input("Alpha", draw({1})),
                    by_channel.Input("Alpha", draw({3})),
                    by_channel.Input("Alpha", draw({2}))
                        .Attr("data_format", "NHWC"),
                    op.Input("Alpha", draw({1, 3, 2})).Attr("mode", "element")};
          })
          .Reference(PRelu));
  records.Add(OpRecord("dropout")
                  .Elementwise({{{"is_test", true}}})
                  .Samples(DropoutSamples)
                  .Reference(Dropout)
                  .Within({.ulps = 1})
                  .SameBitsOnEveryDevice());
}

}  // namespace paddle::test
