// The ops of quantised models.

#include <algorithm>
#include <cmath>
#include <string>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

Number GreatestOf(const OpSample& s) {
  return s.Integer("qmax", (1 << (s.Integer("bit_length", 8) - 1)) - 1);
}

Number Level(const OpSample& s, Number x, Number scale) {
  const Number greatest = GreatestOf(s);
  if (s.Integer("round_type", s.type == "quantize_linear" ? 0 : 1) == 0)
    return std::clamp(std::rint(x / scale * greatest), -greatest - 1, greatest);
  return std::round(std::clamp(x / scale, -1.0L, 1.0L) * greatest);
}

Tensor ByChannel(const OpSample& s, const Tensor& scales,
                 const char* axis = "quant_axis") {
  if (scales.numel() == 1) return scales;
  Ints shape(s.x().rank(), 1);
  shape[s.Integer(axis)] = scales.numel();
  return Reshaped(scales, shape);
}

Number LargestSize(const Numbers& values) {
  return std::max(std::ranges::max(values), -std::ranges::min(values));
}

Tensors FakeQuantized(const OpSample& s) {
  const DataType dtype = s.x().dtype();
  Numbers scales = {LargestSize(ValuesOf(s.x()))};
  Number state = 0;
  Number total = 0;
  if (s.Has("InState")) {
    state = s.Real("moving_rate") * ValuesOf(s.In("InState"))[0] + 1;
    total = s.Real("moving_rate") * ValuesOf(s.In("InAccum"))[0] + scales[0];
    scales = {total / state};
  } else if (s.Has("InScale")) {
    scales = ValuesOf(s.In("InScale"));
  } else if (s.type.starts_with("fake_channel")) {
    scales = ValuesOf(Reduce(dtype, s.x(), {1 - s.Integer("quant_axis")}, false,
                             LargestSize));
  }
  const bool returns = s.type.find("dequantize") != std::string::npos;
  const Tensor out = Map(
      {s.x(), ByChannel(s, Vector(kFloat64, scales))}, [&](const Numbers& v) {
        return Level(s, v[0], v[1]) * (returns ? v[1] / GreatestOf(s) : 1);
      });
  return s.Asked({{"Out", out},
                  {"OutScale", Vector(dtype, scales)},
                  {"OutState", Vector(dtype, {state})},
                  {"OutAccum", Vector(dtype, {total})}});
}

// With two bits and a scale of 1, these lie between levels.
OpSample Halfway(Draw& draw) {
  return draw.Op()
      .Input("X", draw.Given({4}, {-1.5, -0.5, 0.5, 1.5}))
      .Attr("bit_length", 2);
}

Samples ScaledSamples(Draw& draw, const char* slot) {
  const OpSample op = draw.X({3, 4}).Input(slot, draw({1}, 1, 1.5));
  const OpSample halfway = Halfway(draw).Input(slot, draw.Given({1}, {1}));
  return {op, op.Attr("bit_length", 4), halfway.Attr("round_type", 0),
          halfway.Attr("round_type", 1)};
}

Samples MovingSamples(Draw& draw) {
  Samples samples = ScaledSamples(draw, "InScale");
  const OpSample training =
      samples[0]
          .Input("InState", draw({1}, 1, 2))
          .Input("InAccum", draw({1}, 1, 2))
          .Attr("moving_rate", 0.75)
          .Outputs({"Out", "OutScale", "OutState", "OutAccum"});
  for (OpSample& op : samples) op = op.Attr("is_test", true);
  samples.push_back(training);
  return samples;
}

Samples LinearSamples(Draw& draw) {
  Samples samples = ScaledSamples(draw, "Scale");
  for (OpSample& op : samples) op = op.Attr("quant_axis", -1);
  samples.push_back(samples[0].Attr("only_observer", true));
  samples.push_back(
      draw.X({2, 3}).Input("Scale", draw({3}, 1, 2)).Attr("quant_axis", 1));
  for (OpSample& op : samples)
    op = op.Input("ZeroPoint", draw(op.In("Scale").dims(), 0, 0));
  return samples;
}

Tensor Linear(const OpSample& s) {
  if (s.Flag("only_observer")) return s.x();
  return Map({s.x(), ByChannel(s, s.In("Scale"))}, [&](const Numbers& v) {
    return s.type == "quantize_linear" ? Level(s, v[0], v[1])
                                       : v[0] * v[1] / GreatestOf(s);
  });
}

Tensor DequantizedChannels(const OpSample& s) {
  const bool has_two = s.All("Scales").size() == 2;
  Number factor = has_two ? ValuesOf(s.In("Scales", 1))[0] : 1;
  for (const int64_t bits : s.Integers("quant_bits", {8}))
    factor /= (1 << (bits - 1)) - 1;
  return Map({s.x(), ByChannel(s, s.In("Scales"),
                               has_two ? "x_num_col_dims" : "quant_axis")},
             [&](const Numbers& v) { return v[0] * v[1] * factor; });
}

// The tolerance is far below one level, so a wrong rounding shows.
OpRecord Dequantizer(const char* type) {
  return OpRecord(type)
      .Types(kFloatTypes)
      .Within({.ulps = 4, .ignores_sign_of_zero = true});
}
OpRecord Quantizer(const char* type) {
  return Dequantizer(type).NoGradient(
      "Paddlet does not train quantised models");
}

}  // namespace

void AddQuantizeRecords(OpRecords& records) {
  for (const char* type :
       {"fake_quantize_abs_max", "fake_quantize_dequantize_abs_max"})
    records.Add(
        Quantizer(type)
            .Samples([](Draw& draw) -> Samples {
              return {draw.X({3, 4}),
                      draw.X({9}).Attr("bit_length", 4).Attr("round_type", 0)};
            })
            .Reference(FakeQuantized));
  for (const char* type : {"fake_channel_wise_quantize_abs_max",
                           "fake_channel_wise_quantize_dequantize_abs_max"})
    records.Add(Quantizer(type)
                    .Samples([](Draw& draw) -> Samples {
                      return {draw.X({3, 4}),
                              draw.X({3, 4}).Attr("quant_axis", 1)};
                    })
                    .Reference(FakeQuantized));
  for (const char* type : {"fake_quantize_moving_average_abs_max",
                           "fake_quantize_dequantize_moving_average_abs_max"})
    records.Add(
        Quantizer(type).Samples(MovingSamples).Reference(FakeQuantized));
  records.Add(
      Quantizer("fake_quantize_range_abs_max")
          .Samples([](Draw& draw) { return ScaledSamples(draw, "InScale"); })
          .Reference(FakeQuantized));
  for (const char* type : {"quantize_linear", "dequantize_linear"})
    records.Add(Quantizer(type).Samples(LinearSamples).Reference(Linear));
  records.Add(Dequantizer("fake_dequantize_max_abs")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3})
                                .Input("Scale", draw({1}))
                                .Attr("max_range", 127.0)};
                  })
                  .Reference([](const OpSample& s) {
                    return Map({s.x(), s.In("Scale")}, [&](const Numbers& v) {
                      return v[0] * v[1] / s.Real("max_range");
                    });
                  }));
  records.Add(Dequantizer("fake_channel_wise_dequantize_max_abs")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({2, 3});
                    return {op.Input("Scales", draw({2})),
                            op.Input("Scales", draw({3}))
                                .Input("Scales", draw({1}))
                                .Attr("quant_bits", Ints{4, 3})
                                .Attr("x_num_col_dims", 1)};
                  })
                  .Reference(DequantizedChannels));
}

}  // namespace paddle::test
