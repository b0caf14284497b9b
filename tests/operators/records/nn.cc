// Norms, softmax and rnn. The activations are in activations.cc.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// The elements with the same `set` share their statistics, and each has the
// Scale and Bias at its `channel`. Both are given the row-major index.
Tensor Normalize(const OpSample& s, const Tensor& x,
                 const std::function<int64_t(int64_t)>& set,
                 const std::function<int64_t(int64_t)>& channel,
                 bool has_statistics = false) {
  struct Moments {
    Number count, sum, squares;
  };
  Numbers values = ValuesOf(x);
  std::map<int64_t, Moments> moments;
  for (int64_t i = 0; i < x.numel(); ++i) {
    Moments& of_set = moments[set(i)];
    of_set = {of_set.count + 1, of_set.sum + values[i],
              of_set.squares + values[i] * values[i]};
  }
  const auto weights = [&s](const char* slot) {
    return s.Has(slot) ? ValuesOf(s.In(slot)) : Numbers();
  };
  const Numbers means = weights("Mean");
  const Numbers variances = weights("Variance");
  const Numbers scales = weights("Scale");
  const Numbers biases = weights("Bias");
  const Number epsilon = s.Real("epsilon", 1e-5);
  for (int64_t i = 0; i < x.numel(); ++i) {
    const auto [count, sum, squares] = moments[set(i)];
    const Number mean = has_statistics ? means[channel(i)] : sum / count;
    const Number variance =
        has_statistics ? variances[channel(i)] : squares / count - mean * mean;
    values[i] = (values[i] - mean) / std::sqrt(variance + epsilon);
    if (!scales.empty()) values[i] *= scales[channel(i)];
    if (!biases.empty()) values[i] += biases[channel(i)];
  }
  return MakeTensor(x.dtype(), x.dims(), values);
}

Tensor LayerNorm(const OpSample& s) {
  const Dims& dims = s.x().dims();
  const int64_t first = FromStart(s.Integer("begin_norm_axis", 1), dims.rank());
  const int64_t length =
      NumElements(Dims(Ints(dims.begin() + first, dims.end())));
  return Normalize(
      s, s.x(), [=](int64_t i) { return i / length; },
      [=](int64_t i) { return i % length; });
}

// Batch, group and instance norms, which have a weight for each channel.
Tensor ChannelNorm(const OpSample& s) {
  const Layout layout(s, "data_layout");
  const Tensor x = layout.ToFirst(s.x());
  const int64_t channels = x.dims()[1];
  const int64_t pixels = NumElements(Dims(SpatialSizes(x.dims())));
  const auto channel = [=](int64_t i) { return i / pixels % channels; };
  if (s.type == "batch_norm") {
    const bool has_statistics =
        s.Flag("use_global_stats") ||
        (s.Flag("is_test") && !s.Flag("trainable_statistics"));
    return layout.FromFirst(Normalize(s, x, channel, channel, has_statistics));
  }
  const int64_t length = channels / s.Integer("groups", channels) * pixels;
  return layout.FromFirst(
      Normalize(s, x, [=](int64_t i) { return i / length; }, channel));
}

OpSample Weighted(Draw& draw, const Dims& x, int64_t size) {
  return draw.X(x).Input("Scale", draw({size})).Input("Bias", draw({size}));
}

void AddNorms(OpRecords& records) {
  const auto norm = [](const char* type) {
    return Layer(type).Within({.ulps_of_one = 16});
  };
  records.Add(norm("batch_norm")
                  .Samples([](Draw& draw) -> Samples {
                    const auto on = [&draw](const Dims& x) {
                      return Weighted(draw, x, 2)
                          .Input("Mean", draw({2}))
                          .Input("Variance", draw({2}, 1, 2))
                          .Constant("Mean")
                          .Constant("Variance");
                    };
                    return {on({5, 2}), on({2, 2, 2, 3}),
                            on({2, 2, 3}).Attr("is_test", true),
                            on({2, 2, 3, 2}).Attr("data_layout", "NHWC")};
                  })
                  .Reference(ChannelNorm));
  records.Add(norm("group_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {Weighted(draw, {2, 4, 3}, 4).Attr("groups", 2),
                            Weighted(draw, {2, 2, 2, 4}, 4)
                                .Attr("groups", 2)
                                .Attr("data_layout", "NHWC"),
                            draw.X({2, 8}).Attr("groups", 2)};
                  })
                  .Reference(ChannelNorm));
  records.Add(norm("instance_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {Weighted(draw, {2, 2, 2, 3}, 2)};
                  })
                  .Reference(ChannelNorm));
  records.Add(norm("layer_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {Weighted(draw, {2, 2, 3}, 6),
                            Weighted(draw, {0, 4}, 4),
                            draw.X({2, 2, 5}).Attr("begin_norm_axis", 2)};
                  })
                  .Reference(LayerNorm));
}

// The start of the row along `axis` that holds a point.
Ints RowOf(Ints at, int64_t axis) {
  if (!at.empty()) at[FromStart(axis, std::ssize(at))] = 0;
  return at;
}

Grid Shares(const Tensor& logits, int64_t axis) {
  Grid shares(logits);
  Grid sums(logits.dims());
  ForEachPoint(logits.dims(), [&](const Ints& at) {
    sums[RowOf(at, axis)] += shares[at] = std::exp(shares(at));
  });
  ForEachPoint(logits.dims(),
               [&](const Ints& at) { shares[at] /= sums(RowOf(at, axis)); });
  return shares;
}

Tensor Softmax(const OpSample& s) {
  const Grid shares = Shares(s.x(), s.Integer("axis", -1));
  return Tabulate(s.x().dtype(), s.x().dims(), [&](const Ints& at) {
    return s.type == "log_softmax" ? std::log(shares(at)) : shares(at);
  });
}

// A label that is ignored matches no class.
Tensor CrossEntropy(const OpSample& s) {
  const Tensor& logits = s.In("Logits");
  const auto axis =
      static_cast<int>(FromStart(s.Integer("axis", -1), logits.rank()));
  const Grid shares = Shares(logits, axis);
  const Grid labels(s.In("Label"));
  Dims dims = logits.dims();
  dims[axis] = 1;
  Grid losses(dims);
  ForEachPoint(logits.dims(), [&](const Ints& at) {
    const Ints row = RowOf(at, axis);
    const Number weight =
        s.Flag("soft_label") ? labels(at) : labels(row) == at[axis];
    losses[row] -= weight * std::log(shares(at));
  });
  return losses.ToTensor(logits.dtype());
}

Samples SoftmaxSamples(Draw& draw) {
  return {draw.X({2, 4}), draw.X({}), draw.X({3, 2, 2}).Attr("axis", 0)};
}

void AddSoftmaxes(OpRecords& records) {
  records.Add(Layer("softmax")
                  .Samples(SoftmaxSamples)
                  .Reference(Softmax)
                  .Within({.ulps = 8}));
  records.Add(Layer("log_softmax")
                  .Samples(SoftmaxSamples)
                  .Reference(Softmax)
                  .Within({.ulps = 8, .ulps_of_one = 8}));
  records.Add(
      Layer("softmax_with_cross_entropy")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.Op().Input("Logits", draw({3, 4}));
            return {
                op.Input("Label", Indices({3, 1}, {3, -100, 0})),
                op.Input("Label", Indices({1, 4}, {2, 0, 1, 1}))
                    .Attr("axis", 0),
                op.Input("Label", draw({3, 4}, 0, 1)).Attr("soft_label", true)};
          })
          .Reference(CrossEntropy)
          .Within({.ulps = 2}));
}

Numbers Affine(const Tensor& matrix, const Numbers& x, const Tensor& bias) {
  Numbers y = ValuesOf(bias);
  const Grid weights(matrix);
  ForEachPoint(matrix.dims(),
               [&](const Ints& at) { y[at[0]] += weights(at) * x.at(at[1]); });
  return y;
}

// Given the two projections, moves the state `h` and the memory `c` on.
void StepCell(const std::string& mode, const Numbers& a, const Numbers& b,
              Numbers& h, Numbers& c) {
  const size_t hidden = h.size();
  for (size_t i = 0; i < hidden; ++i) {
    const auto sum = [&](size_t n) {
      return a[n * hidden + i] + b[n * hidden + i];
    };
    const auto gate = [&](size_t n) { return Logistic(sum(n)); };
    if (mode == "LSTM") {
      c[i] = gate(1) * c[i] + gate(0) * std::tanh(sum(2));
      h[i] = gate(3) * std::tanh(c[i]);
    } else if (mode == "GRU") {
      const Number fresh =
          std::tanh(a[2 * hidden + i] + gate(0) * b[2 * hidden + i]);
      h[i] = gate(1) * h[i] + (1 - gate(1)) * fresh;
    } else {
      h[i] =
          mode == "RNN_TANH" ? std::tanh(sum(0)) : std::max<Number>(sum(0), 0);
    }
  }
}

// A sweep is one direction of one layer. WeightList has two matrices for each
// sweep, and then two biases for each.
Tensors Rnn(const OpSample& s) {
  const Tensor& x = s.In("Input");
  const int64_t steps = x.dims()[0];
  const int64_t batch = x.dims()[1];
  const int64_t hidden = s.Integer("hidden_size");
  const int64_t directions = s.Flag("is_bidirec") ? 2 : 1;
  const int64_t sweeps = s.Integer("num_layers", 1) * directions;
  const Ints lengths = s.Integers("", Ints(batch, steps), {"SequenceLength"});
  const Tensors weights = s.All("WeightList");
  const Tensors initial = s.All("PreState");
  const auto row = [](const Tensor& t, int64_t i, int64_t j) {
    return ValuesOf(t.Slice(0, i, 1).Slice(1, j, 1));
  };

  const Dims out_dims = {steps, batch, directions * hidden};
  Grid out(out_dims);
  std::array last = {Grid(initial[0]), Grid(initial[0])};
  for (int64_t n = 0; n < batch; ++n) {
    std::vector<Numbers> inputs(lengths[n]);
    std::vector<Numbers> outputs(lengths[n]);
    for (int64_t t = 0; t < lengths[n]; ++t) outputs[t] = row(x, t, n);
    for (int64_t sweep = 0; sweep < sweeps; ++sweep) {
      const bool is_forward = sweep % directions == 0;
      if (is_forward)
        inputs = std::exchange(outputs, std::vector<Numbers>(lengths[n]));
      const Tensor* matrices = &weights[2 * sweep];
      const Tensor* biases = &weights[2 * (sweeps + sweep)];
      Numbers h = row(initial.front(), sweep, n);
      Numbers c = row(initial.back(), sweep, n);
      for (int64_t i = 0; i < lengths[n]; ++i) {
        const int64_t t = is_forward ? i : lengths[n] - 1 - i;
        StepCell(s.Text("mode", "LSTM"),
                 Affine(matrices[0], inputs[t], biases[0]),
                 Affine(matrices[1], h, biases[1]), h, c);
        outputs[t].insert(outputs[t].end(), h.begin(), h.end());
      }
      for (int64_t i = 0; i < hidden; ++i) {
        last[0][{sweep, n, i}] = h[i];
        last[1][{sweep, n, i}] = c[i];
      }
    }
    ForEachPoint({lengths[n], directions * hidden}, [&](const Ints& at) {
      out[{at[0], n, at[1]}] = outputs[at[0]][at[1]];
    });
  }
  Tensors results = {out.ToTensor(x.dtype()), last[0].ToTensor(x.dtype()),
                     last[1].ToTensor(x.dtype())};
  results.resize(s.output_slots.size());
  return results;
}

Samples RnnSamples(Draw& draw) {
  static constexpr int64_t kHidden = 2;
  const auto cell = [&draw](const char* mode, int64_t gates) {
    const int64_t rows = gates * kHidden;
    return draw.Op()
        .Attr("mode", mode)
        .Attr("hidden_size", kHidden)
        .Input("Input", draw({3, 2, 4}))
        .Input("WeightList", draw({rows, 4}))
        .Input("WeightList", draw({rows, kHidden}))
        .Input("WeightList", draw({rows}))
        .Input("WeightList", draw({rows}))
        .Input("PreState", draw({1, 2, kHidden}))
        .Outputs({"Out", "State"});
  };
  return {cell("GRU", 3), cell("RNN_TANH", 1), cell("RNN_RELU", 1),
          cell("LSTM", 4)
              .Input("PreState", draw({1, 2, kHidden}))
              .Input("SequenceLength", Vector(kInt32, {2, 3}))
              .Outputs({"Out", "State", "State"})};
}

}  // namespace

void AddNetworkRecords(OpRecords& records) {
  AddNorms(records);
  AddSoftmaxes(records);
  records.Add(Layer("rnn")
                  .Over({-0.5, 0.5, 0.125})
                  .OnlyFirstDerivatives()
                  .Samples(RnnSamples)
                  .Reference(Rnn)
                  .Within({.ulps_of_one = 16}));
}

}  // namespace paddle::test
