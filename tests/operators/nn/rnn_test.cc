
#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

constexpr int64_t kSteps = 4;
constexpr int64_t kBatch = 2;
constexpr int64_t kFeatures = 5;
constexpr int64_t kHidden = 3;

struct RandomRnn {
  RandomRnn(DataType dtype, const std::string& mode, int64_t layers,
            int64_t directions)
      : mode(mode),
        layers(layers),
        directions(directions),
        x(Steps(dtype, {kSteps, kBatch, kFeatures}, 0.25)) {
    const int64_t gates = kHidden * (mode == "LSTM"  ? 4
                                     : mode == "GRU" ? 3
                                                     : 1);
    const auto small = [dtype](const Dims& dims) {
      const Grid steps(Steps(dtype, dims, 0.25));
      return Tabulate(dtype, dims,
                      [&](const Ints& at) { return steps(at) / 8; });
    };
    for (int64_t sweep = 0; sweep < layers * directions; ++sweep) {
      matrices.push_back(small(
          {gates, sweep < directions ? kFeatures : directions * kHidden}));
      matrices.push_back(small({gates, kHidden}));
      biases.insert(biases.end(), {small({gates}), small({gates})});
    }
    for (Tensor& state : initial)
      state = small({layers * directions, kBatch, kHidden});
  }

  OpTest Test() const {
    OpTest test = OpTest("rnn")
                      .Input("Input", x)
                      .Input("PreState", initial[0])
                      .Attr("mode", mode)
                      .Attr("hidden_size", kHidden)
                      .Attr("num_layers", layers)
                      .Attr("is_bidirec", directions == 2)
                      .Within(2 * ErrorNearOne(x.dtype()));
    if (mode == "LSTM") test = test.Input("PreState", initial[1]);
    for (const Tensor& matrix : matrices)
      test = test.Input("WeightList", matrix);
    for (const Tensor& bias : biases) test = test.Input("WeightList", bias);
    return test;
  }

  // With the last states, and without.
  void Check(const OpTest& test) const {
    OpSample sample = SampleOf(test);
    sample.output_slots.resize(mode == "LSTM" ? 3 : 2, "State");
    test.ExpectOutputs(ExpectedOutputs(sample));
    ExpectReference(test);
  }

  std::string mode;
  int64_t layers;
  int64_t directions;
  Tensor x;
  std::vector<Tensor> matrices;
  std::vector<Tensor> biases;
  std::array<Tensor, 2> initial;
};

TEST(RnnOpTest, StacksEachCellInOneDirectionOrBoth) {
  for (const char* mode : {"LSTM", "GRU", "RNN_TANH", "RNN_RELU"}) {
    for (const DataType dtype : kFloatTypes) {
      for (const auto& [layers, directions] :
           {std::pair(1, 1), std::pair(2, 2)}) {
        RandomRnn rnn(dtype, mode, layers, directions);
        rnn.Check(rnn.Test());
      }
    }
  }
}

TEST(RnnOpTest, StopsEachSampleAtItsLength) {
  RandomRnn rnn(kFloat32, "LSTM", 2, 2);
  rnn.Check(rnn.Test().Input("SequenceLength", Vector(kInt32, {3, 1})));
}

TEST(RnnOpTest, RefusesWhatDoesNotFit) {
  const OpTest test = RandomRnn(kFloat32, "GRU", 1, 1).Test();
  test.Attr("num_layers", 3).ExpectError<ValueError>("WeightList has 4", "12");
  test.Attr("hidden_size", 4).ExpectError<ValueError>("WeightList", "[12, ");
  test.Attr("input_size", 6).ExpectError<ValueError>("Input");
  test.Input("PreState", Iota(kFloat32, {1}))
      .ExpectError<ValueError>("one tensor");
}

}  // namespace
}  // namespace paddle::test
