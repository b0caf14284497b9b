// The ops that make a tensor from attributes, the random ones included.

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

OpSample OfType(const Draw& draw) {
  return draw.Op().Attr("dtype", draw.dtype());
}

Ints ShapeOf(const OpSample& s) {
  return s.Integers("shape", {}, {"ShapeTensor", "ShapeTensorList"});
}

Tensor Filled(const OpSample& s, const Dims& dims,
              DataType by_default = kFloat32) {
  const DataType dtype = s.Type("dtype", by_default);
  const Number value =
      ExactValues(s.Either("ValueTensor", "value").value_or(Scalar(0)), {1})[0];
  return MakeTensor(
      dtype, dims,
      Numbers(NumElements(dims), Cast(value, TypeKind::kFloat, dtype)));
}

Tensor Eye(const OpSample& s) {
  const int64_t rows = s.Integer("num_rows");
  const int64_t columns = s.Integer("num_columns", -1);
  const int64_t k = s.Integer("k");
  return Tabulate(s.Type("dtype", kFloat32),
                  {rows, columns == -1 ? rows : columns},
                  [k](const Ints& at) { return at[1] - at[0] == k; });
}

Tensor Range(const OpSample& s) {
  const Operand start = s.Either("Start", "start").value_or(Scalar(0));
  const Operand end = s.Either("End", "end").value();
  const Operand step = s.Either("Step", "step").value_or(Scalar(1));
  const Number first = ExactValues(start, {1})[0];
  const Number spacing = ExactValues(step, {1})[0];
  Numbers values;
  for (Number x = first; (ExactValues(end, {1})[0] - x) * spacing > 0;
       x += spacing)
    values.push_back(x);
  return Vector(s.Type("dtype", Promote(Tensor(Promote(start, end), {}), step)),
                values);
}

Tensor AssignValue(const OpSample& s) {
  const DataType dtype = s.Type("dtype", kFloat32);
  const Ints integers = s.Integers("int64_values");
  const Floats floats = s.Reals("fp64_values");
  return MakeTensor(dtype, s.Integers("shape"),
                    IsFloat(dtype) ? Numbers(floats.begin(), floats.end())
                                   : Numbers(integers.begin(), integers.end()));
}

void AddFills(OpRecords& records) {
  records.Add(
      OpRecord("fill_constant")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = OfType(draw).Attr("shape", Ints{2, 2});
            return {
                op.Attr("value", 3), op.Input("ValueTensor", draw({1})),
                op.Attr("value", 1).Input("ShapeTensor", Indices({2}, {3, 1}))};
          })
          .Reference([](const OpSample& s) { return Filled(s, ShapeOf(s)); }));
  records.Add(OpRecord("fill_any_like")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3, 7}),
                            draw.X({2}).Attr("value", 3).Attr("dtype", kInt32)};
                  })
                  .Reference([](const OpSample& s) {
                    return Filled(s, s.x().dims(), s.x().dtype());
                  }));
  records.Add(OpRecord("fill_constant_batch_size_like")
                  .Samples([](Draw& draw) -> Samples {
                    return {OfType(draw)
                                .Input("Input", draw({3, 2}))
                                .Attr("shape", Ints{1, -1})
                                .Attr("output_dim_idx", 1)
                                .Attr("value", 1)};
                  })
                  .Reference([](const OpSample& s) {
                    Ints shape = s.Integers("shape");
                    shape[s.Integer("output_dim_idx")] = ToInts(
                        s.In("Input").dims())[s.Integer("input_dim_idx")];
                    return Filled(s, shape);
                  }));
  records.Add(OpRecord("eye")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = OfType(draw).Attr("num_rows", 3);
                    return {op, op.Attr("num_columns", 5), op.Attr("k", 1)};
                  })
                  .Reference(Eye));
  records.Add(
      OpRecord("range")
          .Types(kNumberTypes)
          .Over({.step = 0.125})
          .Samples([](Draw& draw) -> Samples {
            return {
                OfType(draw).Attr("start", 9).Attr("end", 1).Attr("step", -3),
                draw.Op()
                    .Input("Start", draw({}, 0, 1))
                    .Input("End", draw({1}, 4, 5))
                    .Input("Step", draw({1}, 0.5, 1))};
          })
          .Reference(Range));
  records.Add(OpRecord("assign_value")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = OfType(draw).Attr("shape", Ints{1, 3});
                    return {IsFloat(draw.dtype())
                                ? op.Attr("fp64_values", Floats{0.1, -2, 7})
                                : op.Attr("int64_values", Ints{1, 0, 1})};
                  })
                  .Reference(AssignValue));
}

// Philox4x32-10, from the paper by Salmon, Moraes, Dror and Shaw.
std::array<uint32_t, 4> PhiloxBlock(uint64_t seed, uint64_t step,
                                    uint64_t index) {
  const auto words_of = [](uint64_t x) {
    return std::array{static_cast<uint32_t>(x), static_cast<uint32_t>(x >> 32)};
  };
  auto key = words_of(seed);
  std::array block = {words_of(index)[0], words_of(index)[1], words_of(step)[0],
                      words_of(step)[1]};
  for (int round = 0; round < 10; ++round) {
    const auto [low0, high0] = words_of(uint64_t{0xD2511F53} * block[0]);
    const auto [low1, high1] = words_of(uint64_t{0xCD9E8D57} * block[2]);
    block = {high1 ^ block[1] ^ key[0], low1, high0 ^ block[3] ^ key[1], low0};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return block;
}

// The stream's number at `index`, in [0, 1): the top 53 bits of two words for
// float64, and otherwise the top 24 of one.
Number Fraction(const OpSample& s, int64_t index) {
  const bool is_wide = s.Type("dtype", kFloat32) == kFloat64;
  const int64_t word = is_wide ? 2 * index : index;
  const auto block =
      PhiloxBlock(s.Integer("seed"), s.Integer("", 0, {"Step"}), word / 4);
  if (!is_wide) return (block[word % 4] >> 8) * 0x1p-24L;
  return ((uint64_t{block[word % 4]} << 32 | block[word % 4 + 1]) >> 11) *
         0x1p-53L;
}

// What rounds up to the bound wraps round.
Tensor Uniform(const OpSample& s) {
  const DataType dtype = s.Type("dtype", kFloat32);
  const Number low = s.Real("min", -1);
  const Number high = s.Real("max", 1);
  int64_t index = 0;
  return Tabulate(dtype, ShapeOf(s), [&](const Ints&) {
    const Number value =
        Round(low + (high - low) * Fraction(s, index++), dtype);
    return value < high ? value : low;
  });
}

// Box and Muller's method.
Tensor Gaussian(const OpSample& s) {
  int64_t index = 0;
  return Tabulate(s.Type("dtype", kFloat32), ShapeOf(s), [&](const Ints&) {
    const Number radius = std::sqrt(-2 * std::log(1 - Fraction(s, index & ~1)));
    const Number angle =
        2 * std::numbers::pi_v<Number> * Fraction(s, index | 1);
    return s.Real("mean") +
           s.Real("std", 1) * radius *
               (index++ % 2 == 0 ? std::cos(angle) : std::sin(angle));
  });
}

// An imported op without a seed counts its steps in the model.
Samples Seeded(const OpSample& op) {
  const OpSample own = op.NotInPaddle("PaddlePaddle would draw other numbers");
  return {own, op.Attr("seed", 3).NotInPaddle(kOnlyInPir),
          own.Attr("seed", 5).Input("Step", Indices({}, {7}))};
}

OpRecord Random(const char* type) {
  return OpRecord(type).Types(kFloatTypes).Samples([](Draw& draw) {
    return Seeded(OfType(draw).Attr("shape", Ints{3, 7}));
  });
}

// The sampling ops draw float64 fractions.
Numbers WideFractions(const OpSample& s, int64_t count) {
  Numbers fractions;
  for (const int64_t i : UpTo(count))
    fractions.push_back(Fraction(s.Attr("dtype", kFloat64), i));
  return fractions;
}

// Of one row of weights.
Tensor Multinomial(const OpSample& s) {
  Numbers weights = ValuesOf(s.x());
  const int64_t count = s.Integer("num_samples");
  Ints drawn;
  if (s.Flag("replacement")) {
    for (const Number fraction : WideFractions(s, count)) {
      int64_t i = 0;
      for (Number rest = fraction * Total(weights); rest >= weights[i];)
        rest -= weights[i++];
      drawn.push_back(i);
    }
    return FromInts(drawn);
  }
  // Efraimidis and Spirakis's keys.
  for (size_t i = 0; const Number fraction : WideFractions(s, s.x().numel())) {
    weights[i] = std::pow(fraction, 1 / weights[i]);
    ++i;
  }
  drawn = OrderOf(weights, /*descending=*/true);
  drawn.resize(count);
  return FromInts(drawn);
}

// Of one row.
Tensor GumbelSoftmax(const OpSample& s) {
  Numbers odds = ValuesOf(s.x());
  for (size_t i = 0; const Number fraction : WideFractions(s, s.x().numel())) {
    odds[i] = std::pow(std::exp(odds[i]) / -std::log(fraction),
                       1 / s.Real("temperature"));
    ++i;
  }
  const Number total = Total(odds);
  const Number most = std::ranges::max(odds);
  for (Number& one : odds) one = s.Flag("hard") ? one == most : one / total;
  return Vector(s.x().dtype(), odds);
}

void AddSampling(OpRecords& records) {
  records.Add(OpRecord("randint")
                  .Samples([](Draw& draw) -> Samples {
                    return Seeded(draw.Op()
                                      .Attr("shape", Ints{20})
                                      .Attr("low", -3)
                                      .Attr("high", 4));
                  })
                  .Reference([](const OpSample& s) {
                    return Map(
                        {Vector(kInt64, {s.Real("low")}),
                         Vector(kFloat64, WideFractions(s, ShapeOf(s)[0]))},
                        [&](const Numbers& v) {
                          return std::floor(v[0] +
                                            v[1] * (s.Real("high") - v[0]));
                        });
                  }));
  records.Add(OpRecord("randperm")
                  .Samples([](Draw& draw) -> Samples {
                    return Seeded(draw.Op().Attr("n", 9));
                  })
                  .Reference([](const OpSample& s) {
                    return FromInts(OrderOf(WideFractions(s, s.Integer("n"))));
                  }));
  records.Add(
      OpRecord("bernoulli")
          .Types(kFloatTypes)
          .Over({0, 1})
          .Samples([](Draw& draw) -> Samples { return Seeded(draw.X({20})); })
          .Reference([](const OpSample& s) {
            return Map(
                {s.x(), Vector(kFloat64, WideFractions(s, s.x().numel()))},
                [](const Numbers& v) { return v[1] < v[0]; });
          }));
  records.Add(OpRecord("exponential")
                  .Types(kFloatTypes)
                  .Within({.ulps = 4})
                  .Samples([](Draw& draw) -> Samples {
                    return Seeded(draw.X({20}).Attr("lambda", 0.5));
                  })
                  .Reference([](const OpSample& s) {
                    return Map({s.x(), Vector(kFloat64,
                                              WideFractions(s, s.x().numel()))},
                               [&](const Numbers& v) {
                                 return -std::log(1 - v[1]) / s.Real("lambda");
                               });
                  }));
  records.Add(OpRecord("gumbel_softmax")
                  .Types(kFloatTypes)
                  .Within({.ulps_of_one = 4})
                  .NoGradient("it is for inference")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({9}).Attr("temperature", 0.5);
                    return {Seeded(op)[0], Seeded(op.Attr("hard", true))[1]};
                  })
                  .Reference(GumbelSoftmax));
  records.Add(OpRecord("multinomial")
                  .Types(kFloatTypes)
                  .Over({0.125, 2})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({6}).Attr("num_samples", 4);
                    Samples samples = Seeded(op);
                    samples.push_back(Seeded(op.Attr("replacement", true))[1]);
                    return samples;
                  })
                  .Reference(Multinomial));
}

}  // namespace

void AddCreationRecords(OpRecords& records) {
  AddFills(records);
  AddSampling(records);
  records.Add(Random("uniform_random").Reference(Uniform));
  records.Add(Random("gaussian_random")
                  .Reference(Gaussian)
                  .Within({.ulps = 4, .ulps_of_one = 16}));
}

}  // namespace paddle::test
