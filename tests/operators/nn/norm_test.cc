// The norms and softmax.

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

// With a Scale and a Bias of the shape `channels`.
OpTest Norm(const char* type, DataType dtype, const Dims& channels) {
  return OpTest(type)
      .Input("Scale", Steps(dtype, channels, 0.5))
      .Input("Bias", Steps(dtype, channels, 0.5))
      .Attr("epsilon", 0.25)
      .Within(2 * ErrorNearOne(dtype));
}

TEST(LayerNormOpTest, NormalizesTheLastAxes) {
  for (const DataType dtype : kFloatTypes) {
    for (const int64_t length : {1, 5, 300}) {
      const OpTest test = Norm("layer_norm", dtype, {2, length})
                              .Input("X", Steps(dtype, {3, 2, length}, 0.125));
      ExpectReference(test);
      test.Attr("begin_norm_axis", 2).ExpectError<ValueError>("Scale");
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

TEST(LayerNormOpTest, TakesManyRowsOfAnyLength) {
  for (const DataType dtype : kFloatTypes) {
    for (const Dims& dims : {Dims{70, 3}, Dims{5, 47}, Dims{2, 1100}}) {
      ExpectReference(Norm("layer_norm", dtype, {dims[1]})
                          .Input("X", Steps(dtype, dims, 0.125)));
    }
  }
}

TEST(LayerNormOpTest, AnUnusualStartCostsNoDigits) {
  const Tensor x = Tabulate(kFloat32, {1, 8000}, [](const Ints& at) {
    return at[1] < 32 ? 100.1 : at[1] % 7 * 0.3;
  });
  ExpectReference(OpTest("layer_norm")
                      .Input("X", x)
                      .WithinUlps(4)
                      .Within(ErrorNearOne(kFloat32)));
}

TEST(LayerNormOpTest, SquaresMayBeOutOfRange) {
  OpTest("layer_norm")
      .Input("X", MakeTensor(
                      kFloat32, {4, 2},
                      {-0x1p100, 0x1p100, 0x1p-100, -0x1p-100, kInf, 0, 1, 3}))
      .Attr("epsilon", 0.0)
      .Expect(MakeTensor(kFloat32, {4, 2}, {-1, 1, 1, -1, kNan, kNan, -1, 1}));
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
    const Tensor x = Steps(dtype, {2, 6, 3, 4}, 0.125);
    const OpTest test = Norm("group_norm", dtype, {6}).Attr("groups", 2);
    ExpectReference(test.Input("X", x));
    ExpectReference(
        test.Input("X", ChannelsLast(x)).Attr("data_layout", "NHWC"));
    test.Input("X", x).Attr("groups", 4).ExpectError<ValueError>("groups is 4");
  }
}

TEST(InstanceNormOpTest, NormalizesEachChannelOfEachSample) {
  for (const DataType dtype : kFloatTypes) {
    ExpectReference(Norm("instance_norm", dtype, {3})
                        .Input("X", Steps(dtype, {2, 3, 20, 15}, 0.125)));
  }
}

TEST(BatchNormOpTest, UsesTheBatchsStatisticsInTraining) {
  const Tensor x = Steps(kFloat32, {2, 3, 4, 5}, 0.125);
  const Tensor unused = Steps(kFloat32, {3});
  const OpTest test = Norm("batch_norm", kFloat32, {3})
                          .Input("Mean", unused)
                          .Input("Variance", unused);
  ExpectReference(test.Input("X", x));
  ExpectReference(test.Input("X", ChannelsLast(x))
                      .Attr("data_layout", "NHWC")
                      .Attr("is_test", true)
                      .Attr("trainable_statistics", true));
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
    for (const auto& [dims, axis] : {std::pair{Dims{3, 270, 2}, -3},
                                     {{3, 270, 2}, -2},
                                     {{3, 270, 2}, -1},
                                     {{2, 11, 83}, 1},
                                     {{70, 17}, 1},
                                     {{2, 1100}, 1}}) {
      const Tensor x = Steps(dtype, dims, 0.125);
      ExpectReference(OpTest(type)
                          .Input("X", x)
                          .Attr("axis", axis)
                          .WithinUlps(8)
                          .Within(takes_logarithms ? ErrorNearOne(dtype) : 0));
    }
  }
}

TEST(SoftmaxOpTest, TakesAnyAxis) { CheckSoftmax("softmax", false); }
TEST(LogSoftmaxOpTest, TakesAnyAxis) { CheckSoftmax("log_softmax", true); }

TEST(SoftmaxOpTest, ALineIsSpoiledOnlyByItsOwnElements) {
  const Numbers odd = {kNan, kInf, -kInf, 1e4};
  const auto tabulate = [](DataType dtype, const auto& formula) {
    return Tabulate(dtype, {4, 33}, [&](const Ints& at) {
      return formula(at[0], at[1] == 32);
    });
  };
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = tabulate(dtype, [&](int64_t line, bool is_last) {
      return is_last ? odd[line] : 1;
    });
    const Tensor y = tabulate(dtype, [](int64_t line, bool is_last) -> Number {
      if (line < 2) return kNan;
      return line == 3 ? is_last : is_last ? 0 : 1 / 32.0;
    });
    OpTest("softmax").Input("X", x).Expect(y);
    OpTest("softmax")
        .Input("X", x.Transpose({1, 0}))
        .Attr("axis", 0)
        .Expect(y.Transpose({1, 0}));
  }
}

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
