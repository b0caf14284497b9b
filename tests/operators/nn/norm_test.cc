// The norms and softmax.

#include <cmath>
#include <map>

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

using Key = std::function<Ints(const Ints&)>;

// Elements with the same `set` share their statistics, and those with the same
// `channel` their Scale and Bias.
struct Norm {
  Norm(DataType dtype, const Dims& dims, const Dims& channels, const Key& set,
       const Key& channel)
      : x(Steps(dtype, dims, 0.125)),
        scale(Steps(dtype, channels, 0.5)),
        bias(Steps(dtype, channels, 0.5)) {
    const Grid xs(x);
    const Grid scales(scale);
    const Grid biases(bias);
    std::map<Ints, std::array<Number, 3>> moments;
    ForEachPoint(dims, [&](const Ints& at) {
      for (int power = 0; power < 3; ++power)
        moments[set(at)][power] += std::pow(xs(at), power);
    });
    y = Tabulate(dtype, dims, [&](const Ints& at) {
      const auto [count, sum, squares] = moments[set(at)];
      const Number mean = sum / count;
      return (xs(at) - mean) / std::sqrt(squares / count - mean * mean + 0.25) *
                 scales(channel(at)) +
             biases(channel(at));
    });
  }

  OpTest Test(const char* type) const {
    return OpTest(type)
        .Input("Scale", scale)
        .Input("Bias", bias)
        .Attr("epsilon", 0.25)
        .Within(2 * ErrorNearOne(x.dtype()));
  }

  Tensor x;
  Tensor scale;
  Tensor bias;
  Tensor y;
};

Ints Channel(const Ints& at) { return {at[1]}; }

TEST(LayerNormOpTest, NormalizesTheLastAxes) {
  for (const DataType dtype : kFloatTypes) {
    for (const int64_t length : {1, 5, 300}) {
      const Norm norm(
          dtype, {3, 2, length}, {2, length},
          [](const Ints& at) { return Ints{at[0]}; },
          [](const Ints& at) { return Ints{at[1], at[2]}; });
      norm.Test("layer_norm").Input("X", norm.x).Expect(norm.y);
      norm.Test("layer_norm")
          .Input("X", norm.x)
          .Attr("begin_norm_axis", 2)
          .ExpectError<ValueError>("Scale");
    }
  }
}

TEST(LayerNormOpTest, ALargeMeanCostsNoDigits) {
  OpTest("layer_norm")
      .Input("X", MakeTensor(kFloat32, {1, 2}, {1e7 - 1, 1e7 + 1}))
      .Attr("epsilon", 0.0)
      .Expect(MakeTensor(kFloat32, {1, 2}, {-1, 1}));
}

TEST(LayerNormOpTest, ALongRowCostsNoDigits) {
  const auto alternating = [](Number size) {
    return Tabulate(kFloat64, {1, 20000}, [size](const Ints& at) {
      return at[1] % 2 == 0 ? size : -size;
    });
  };
  OpTest("layer_norm")
      .Input("X", alternating(0.1))
      .Attr("epsilon", 0.0)
      .WithinUlps(4)
      .Expect(alternating(1));
}

TEST(LayerNormOpTest, TakesFloat32WeightsBesideNarrowerFloats) {
  const OpTest test = OpTest("layer_norm")
                          .Input("X", MakeTensor(kFloat16, {1, 2}, {3, 5}))
                          .Attr("epsilon", 0.0);
  test.Input("Scale", Vector(kFloat32, {2, 3}))
      .Expect(MakeTensor(kFloat16, {1, 2}, {-2, 3}));
  test.Input("Scale", Vector(kFloat64, {2, 3}))
      .ExpectError<TypeError>("Scale is float64");
}

TEST(GroupNormOpTest, NormalizesGroupsOfChannels) {
  for (const DataType dtype : kFloatTypes) {
    const Norm norm(
        dtype, {2, 6, 3, 4}, {6},
        [](const Ints& at) { return Ints{at[0], at[1] / 3}; }, Channel);
    const OpTest test = norm.Test("group_norm").Attr("groups", 2);
    test.Input("X", norm.x).Expect(norm.y);
    test.Input("X", ChannelsLast(norm.x))
        .Attr("data_layout", "NHWC")
        .Expect(ChannelsLast(norm.y));
    test.Input("X", norm.x)
        .Attr("groups", 4)
        .ExpectError<ValueError>("groups is 4");
  }
}

TEST(InstanceNormOpTest, NormalizesEachChannelOfEachSample) {
  for (const DataType dtype : kFloatTypes) {
    const Norm norm(
        dtype, {2, 3, 20, 15}, {3},
        [](const Ints& at) { return Ints{at[0], at[1]}; }, Channel);
    norm.Test("instance_norm").Input("X", norm.x).Expect(norm.y);
  }
}

TEST(BatchNormOpTest, UsesTheBatchsStatisticsInTraining) {
  const Norm norm(kFloat32, {2, 3, 4, 5}, {3}, Channel, Channel);
  const OpTest test = norm.Test("batch_norm")
                          .Input("Mean", norm.bias)
                          .Input("Variance", norm.bias);
  test.Input("X", norm.x).Expect(norm.y);
  test.Input("X", ChannelsLast(norm.x))
      .Attr("data_layout", "NHWC")
      .Attr("is_test", true)
      .Attr("trainable_statistics", true)
      .Expect(ChannelsLast(norm.y));
}

TEST(BatchNormOpTest, UsesTheStoredStatisticsInInference) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Steps(dtype, {2, 2, 3, 4});
    const Grid xs(x);
    const Tensor y = Tabulate(dtype, x.dims(), [&](const Ints& at) {
      return at[1] == 0 ? (xs(at) - 1) / 2 * 3 + 0.25
                        : (xs(at) + 1) / 4 - 0.125;
    });
    const OpTest test = OpTest("batch_norm")
                            .Input("Mean", Vector(dtype, {1, -1}))
                            .Input("Variance", Vector(dtype, {3, 15}))
                            .Input("Scale", Vector(dtype, {3, 1}))
                            .Input("Bias", Vector(dtype, {0.25, -0.125}))
                            .Attr("epsilon", 1.0);
    test.Input("X", x).Attr("is_test", true).Expect(y);
    const OpTest global = test.Attr("use_global_stats", true);
    global.Input("X", ChannelsLast(x))
        .Attr("data_layout", "NHWC")
        .Expect(ChannelsLast(y));
    global.Input("X", ChannelsLast(x).Reshape({24, 2}))
        .Expect(ChannelsLast(y).Reshape({24, 2}));
    global.Input("X", Iota(dtype, {1, 3}))
        .ExpectError<ValueError>("3 elements");
  }
}

void CheckSoftmax(const char* type, bool takes_logarithms) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Steps(dtype, {3, 270, 2}, 0.125);
    const Grid xs(x);
    for (const int axis : {0, 1, 2}) {
      std::map<Ints, Number> sums;
      const auto row = [axis](Ints at) {
        at[axis] = 0;
        return at;
      };
      ForEachPoint(x.dims(),
                   [&](const Ints& at) { sums[row(at)] += std::exp(xs(at)); });
      OpTest(type)
          .Input("X", x)
          .Attr("axis", axis - 3)
          .WithinUlps(8)
          .Within(takes_logarithms ? ErrorNearOne(dtype) : 0)
          .Expect(Tabulate(dtype, x.dims(), [&](const Ints& at) {
            const Number share = std::exp(xs(at)) / sums[row(at)];
            return takes_logarithms ? std::log(share) : share;
          }));
    }
  }
}

TEST(SoftmaxOpTest, TakesAnyAxis) { CheckSoftmax("softmax", false); }
TEST(LogSoftmaxOpTest, TakesAnyAxis) { CheckSoftmax("log_softmax", true); }

TEST(SoftmaxOpTest, DoesNotOverflow) {
  OpTest("softmax")
      .Input("X", MakeTensor(kFloat32, {2, 3}, {1e30, 1e30, -kInf, 0, kNan, 0}))
      .Expect(MakeTensor(kFloat32, {2, 3}, {0.5, 0.5, 0, kNan, kNan, kNan}));
  OpTest("softmax")
      .Input("X", Iota(kFloat32, {}))
      .Expect(MakeTensor(kFloat32, {}, {1}));
  OpTest("softmax")
      .Input("X", Iota(kFloat32, {2}))
      .Attr("axis", 1)
      .ExpectError<ValueError>("axis is 1");
}

}  // namespace
}  // namespace paddle::test
