// The layers as functions of weights that the caller has. They keep no state.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "paddle/api/types.h"
#include "platform/base/export.h"

namespace paddle::functional {

using OptionalVar = std::optional<Var>;

// x @ weight + bias. The weight is [in, out], or if `transposed` [out, in], as
// PyTorch keeps it.
PADDLET_API Var Linear(const Var& x, const Var& weight,
                       const OptionalVar& bias = std::nullopt,
                       bool transposed = false);

struct Window {
  std::array<int64_t, 2> stride = {1, 1};
  std::array<int64_t, 2> padding = {0, 0};
  std::array<int64_t, 2> dilation = {1, 1};
  int64_t groups = 1;
};

// `x` is [batch, in, height, width]. The weight is [out, in / groups, ...], and
// for the transposed one [in, out / groups, ...].
PADDLET_API Var Conv2d(const Var& x, const Var& weight,
                       const OptionalVar& bias = std::nullopt,
                       const Window& window = {});
PADDLET_API Var Conv2dTranspose(const Var& x, const Var& weight,
                                const OptionalVar& bias = std::nullopt,
                                const Window& window = {},
                                std::array<int64_t, 2> output_padding = {0, 0});

PADDLET_API Var Embedding(const Var& ids, const Var& weight);

// What a norm multiplies its result by, and then adds.
struct Affine {
  OptionalVar weight;
  OptionalVar bias;
};

// Over the last axis.
PADDLET_API Var LayerNorm(const Var& x, const Affine& affine = {},
                          double epsilon = 1e-5);
PADDLET_API Var RmsNorm(const Var& x, const OptionalVar& weight = std::nullopt,
                        double epsilon = 1e-6);

// The channels are on axis 1. BatchNorm goes by the statistics that it is
// given.
PADDLET_API Var GroupNorm(const Var& x, int64_t groups,
                          const Affine& affine = {}, double epsilon = 1e-5);
PADDLET_API Var BatchNorm(const Var& x, const Var& mean, const Var& variance,
                          const Affine& affine = {}, double epsilon = 1e-5);

struct AttentionOptions {
  // It broadcasts to [..., queries, keys]. Bools or integers say what may be
  // seen, and floats are added.
  OptionalVar mask;
  // Whether a query sees no later key. The last query is level with the last
  // key, as a cache needs.
  bool causal = false;
  std::optional<double> scale;  // The default is 1 / sqrt(size).
};

// softmax(query @ key^T * scale) @ value, for [..., length, size]. With four
// axes, the second is the heads, and several of the query's may share one of
// the key's. A query that may see nothing gives zeros.
PADDLET_API Var Attention(const Var& query, const Var& key, const Var& value,
                          const AttentionOptions& options = {});

// Turns pair i of the last axis by position * base^(-2i / size). `positions`
// broadcasts to the other axes. A pair is from the two halves, or if
// `interleaved` two neighbours.
PADDLET_API Var RotaryEmbedding(const Var& x, const Var& positions,
                                double base = 10000, bool interleaved = false);

struct RecurrentOptions {
  bool bidirectional = false;
  OptionalVar lengths;     // Of the sequences. Beyond them the output is 0.
  std::vector<Var> state;  // The first, each [layers * directions, batch,
                           // size]. The default is zeros.
};

struct RecurrentResult {
  Var output;              // [batch, time, directions * size]
  std::vector<Var> state;  // The last: the hidden one, and an LSTM's cell.
};

// `x` is [batch, time, features]. For each layer and direction, `weights` has
// the matrices of the input and of the state, and then their biases, as
// PaddlePaddle and PyTorch keep them.
PADDLET_API RecurrentResult Lstm(const Var& x, const std::vector<Var>& weights,
                                 const RecurrentOptions& options = {});
PADDLET_API RecurrentResult Gru(const Var& x, const std::vector<Var>& weights,
                                const RecurrentOptions& options = {});

struct ResizeOptions {
  // One of the three: a size for each spatial axis, those as 0-D integers, or
  // their factors.
  framework::Ints size;
  std::vector<Var> computed_size;
  framework::Floats scale;
  std::string mode = "nearest";  // Or "linear", or "cubic".
  bool align_corners = false;
  bool antialias = false;
};

// `x` is [batch, channels, spatial axes...].
PADDLET_API Var Resize(const Var& x, const ResizeOptions& options);

// The loss of each element; take their mean or sum. The two operands have one
// shape.
PADDLET_API Var SquaredError(const Var& x, const Var& target);
PADDLET_API Var AbsoluteError(const Var& x, const Var& target);
PADDLET_API Var HuberLoss(const Var& x, const Var& target, double delta = 1);
PADDLET_API Var BinaryCrossEntropy(const Var& probabilities, const Var& labels);
PADDLET_API Var SigmoidCrossEntropy(const Var& logits, const Var& labels);
PADDLET_API Var KlDivergence(const Var& log_probabilities, const Var& target);

// Of each row, whose last axis is the classes. A label of -100 means none.
PADDLET_API Var NegativeLogLikelihood(const Var& log_probabilities,
                                      const Var& labels);

}  // namespace paddle::functional
