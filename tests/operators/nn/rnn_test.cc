#include <cmath>
#include <map>

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

constexpr int64_t kSteps = 4;
constexpr int64_t kBatch = 2;
constexpr int64_t kFeatures = 5;
constexpr int64_t kHidden = 3;

Number Logistic(Number x) { return 1 / (1 + std::exp(-x)); }

Numbers Affine(const Tensor& matrix, const Numbers& x, const Tensor& bias) {
  Numbers y = ValuesOf(bias);
  const Grid weights(matrix);
  ForEachPoint(matrix.dims(),
               [&](const Ints& at) { y[at[0]] += weights(at) * x.at(at[1]); });
  return y;
}

// Given the two projections, moves the state `h` and the memory `c` on.
void Step(const std::string& mode, const Numbers& a, const Numbers& b,
          Numbers& h, Numbers& c) {
  for (int64_t i = 0; i < kHidden; ++i) {
    const auto gate = [&](int64_t n) {
      return a[n * kHidden + i] + b[n * kHidden + i];
    };
    if (mode == "LSTM") {
      c[i] = Logistic(gate(1)) * c[i] + Logistic(gate(0)) * std::tanh(gate(2));
      h[i] = Logistic(gate(3)) * std::tanh(c[i]);
    } else if (mode == "GRU") {
      const Number fresh = std::tanh(a[2 * kHidden + i] +
                                     Logistic(gate(0)) * b[2 * kHidden + i]);
      h[i] = Logistic(gate(1)) * h[i] + (1 - Logistic(gate(1))) * fresh;
    } else {
      h[i] = mode == "RNN_TANH" ? std::tanh(gate(0))
                                : std::max<Number>(gate(0), 0);
    }
  }
}

struct Network {
  Network(DataType dtype, const std::string& mode, int64_t layers,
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

  // Returns the outputs for one sample, by time, and notes its last states.
  std::vector<Numbers> Run(int64_t sample, int64_t length) {
    std::vector<Numbers> sequence;
    sequence.reserve(length);
    for (int64_t t = 0; t < length; ++t)
      sequence.push_back(ValuesOf(x.Slice(0, t, 1).Slice(1, sample, 1)));
    for (int64_t layer = 0; layer < layers; ++layer) {
      std::vector<Numbers> next(length);
      for (int64_t sweep = layer * directions; sweep < (layer + 1) * directions;
           ++sweep) {
        auto& [h, c] = last[{sweep, sample}];
        h = ValuesOf(initial[0].Slice(0, sweep, 1).Slice(1, sample, 1));
        c = ValuesOf(initial[1].Slice(0, sweep, 1).Slice(1, sample, 1));
        for (int64_t i = 0; i < length; ++i) {
          const int64_t t = sweep % directions == 0 ? i : length - 1 - i;
          Step(mode,
               Affine(matrices[2 * sweep], sequence[t], biases[2 * sweep]),
               Affine(matrices[2 * sweep + 1], h, biases[2 * sweep + 1]), h, c);
          next[t].insert(next[t].end(), h.begin(), h.end());
        }
      }
      sequence = next;
    }
    return sequence;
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

  void Check(const OpTest& test, const Ints& lengths) {
    const std::array samples = {Run(0, lengths[0]), Run(1, lengths[1])};
    std::vector<NamedTensor> outputs = {
        {"Out", Tabulate(x.dtype(), {kSteps, kBatch, directions * kHidden},
                         [&](const Ints& at) {
                           return at[0] < lengths[at[1]]
                                      ? samples[at[1]][at[0]][at[2]]
                                      : 0;
                         })}};
    for (int i = 0; i < (mode == "LSTM" ? 2 : 1); ++i) {
      outputs.push_back(
          {"State", Tabulate(x.dtype(), initial[0].dims(), [&](const Ints& at) {
             return last[{at[0], at[1]}][i][at[2]];
           })});
    }
    test.ExpectOutputs(outputs);
    test.Expect(outputs[0].tensor);
  }

  std::string mode;
  int64_t layers;
  int64_t directions;
  Tensor x;
  std::vector<Tensor> matrices;
  std::vector<Tensor> biases;
  std::array<Tensor, 2> initial;
  std::map<Ints, std::array<Numbers, 2>> last;
};

TEST(RnnOpTest, StacksEachCellInOneDirectionOrBoth) {
  for (const char* mode : {"LSTM", "GRU", "RNN_TANH", "RNN_RELU"}) {
    for (const DataType dtype : kFloatTypes) {
      for (const auto& [layers, directions] :
           {std::pair(1, 1), std::pair(2, 2)}) {
        Network network(dtype, mode, layers, directions);
        network.Check(network.Test(), {kSteps, kSteps});
      }
    }
  }
}

TEST(RnnOpTest, StopsEachSampleAtItsLength) {
  Network network(kFloat32, "LSTM", 2, 2);
  network.Check(network.Test().Input("SequenceLength", Vector(kInt32, {3, 1})),
                {3, 1});
}

TEST(RnnOpTest, RefusesWhatDoesNotFit) {
  const OpTest test = Network(kFloat32, "GRU", 1, 1).Test();
  test.Attr("num_layers", 3).ExpectError<ValueError>("WeightList has 4", "12");
  test.Attr("hidden_size", 4).ExpectError<ValueError>("WeightList", "[12, ");
  test.Attr("input_size", 6).ExpectError<ValueError>("Input");
  test.Input("PreState", Iota(kFloat32, {1}))
      .ExpectError<ValueError>("one tensor");
}

}  // namespace
}  // namespace paddle::test
