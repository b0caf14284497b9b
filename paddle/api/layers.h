// Parameters, random numbers, and the layers that are made of them. Each keeps
// its state in persistable variables, which the program's startup() sets.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "operators/functions.h"  // Softmax, and the activations.
#include "paddle/api/functional.h"
#include "paddle/api/types.h"
#include "platform/base/export.h"

namespace paddle {

struct Uniform {
  double low = 0;
  double high = 1;
};

struct Normal {
  double mean = 0;
  double deviation = 1;
};

// One value throughout, random ones, or a tensor's.
using Initializer = std::variant<Scalar, Uniform, Normal, Tensor>;

// Random values depend only on the program's random_seed() and on `name`.
PADDLET_API Var Parameter(Program program, const std::string& name,
                          const Dims& shape, const Initializer& initializer,
                          DataType dtype = DataType::kFloat32);

// New numbers in each run. If `shape` has unknown sizes, `sizes` has a 0-D
// integer for each of its axes.
PADDLET_API Var Random(Program program, const Dims& shape,
                       const std::variant<Uniform, Normal>& distribution,
                       DataType dtype = DataType::kFloat32,
                       const std::vector<Var>& sizes = {});

// Zeroes that share of `x`, and scales the rest up to make up for it.
PADDLET_API Var Dropout(const Var& x, double probability = 0.5);

// A layer's variables are NAME.weight, NAME.bias and so on. Without a name it
// takes one such as "linear_0", and layers that are given one name share them.
struct LayerOptions {
  std::string name;
  bool bias = true;
};

// x @ weight + bias, where the weight is [x's last size, size].
PADDLET_API Var Linear(const Var& x, int64_t size,
                       const LayerOptions& options = {});

struct Conv2dOptions {
  std::array<int64_t, 2> stride = {1, 1};
  std::array<int64_t, 2> padding = {0, 0};
  std::array<int64_t, 2> dilation = {1, 1};
  int64_t groups = 1;
  LayerOptions layer;
};

// `x` is [batch, channels, height, width], here and for the pools.
PADDLET_API Var Conv2d(const Var& x, int64_t channels,
                       std::array<int64_t, 2> window,
                       const Conv2dOptions& options = {});

// It undoes the change of size that Conv2d would make with those options.
PADDLET_API Var Conv2dTranspose(const Var& x, int64_t channels,
                                std::array<int64_t, 2> window,
                                const Conv2dOptions& options = {},
                                std::array<int64_t, 2> output_padding = {0, 0});

PADDLET_API Var Embedding(const Var& ids, int64_t count, int64_t size,
                          const std::string& name = "");

struct NormOptions {
  std::string name;
  double epsilon = 1e-5;
  // For BatchNorm: the share of the running statistics that a run keeps, and
  // whether it goes by them instead, and leaves them as they are.
  double momentum = 0.9;
  bool frozen_statistics = false;
};

// Over all axes but axis 1, and over the last axis.
PADDLET_API Var BatchNorm(const Var& x, const NormOptions& options = {});
PADDLET_API Var LayerNorm(const Var& x, const NormOptions& options = {});

// Over the last axis, with no mean and no bias; and over groups of the channels
// on axis 1.
PADDLET_API Var RmsNorm(const Var& x,
                        const NormOptions& options = {.epsilon = 1e-6});
PADDLET_API Var GroupNorm(const Var& x, int64_t groups,
                          const NormOptions& options = {});

struct RecurrentLayerOptions {
  std::string name;
  int64_t layers = 1;
  functional::RecurrentOptions sequences;
};

// Their weights have PyTorch's names, such as NAME.weight_ih_l0 and
// NAME.bias_hh_l0_reverse.
PADDLET_API functional::RecurrentResult Lstm(
    const Var& x, int64_t size, const RecurrentLayerOptions& options = {});
PADDLET_API functional::RecurrentResult Gru(
    const Var& x, int64_t size, const RecurrentLayerOptions& options = {});

// The keys and values so far, each [batch, heads, length, size of a head].
struct AttentionCache {
  Var keys;
  Var values;
};

struct MultiHeadOptions {
  LayerOptions layer;
  std::optional<Var> context;  // What is attended to. The default is `x`.
  functional::AttentionOptions attention;
  bool rotary =
      false;  // Whether queries and keys are turned by their positions.
  std::optional<AttentionCache> cache;
};

struct MultiHeadResult {
  Var output;
  AttentionCache cache;  // With the new keys and values.
};

// `x` is [batch, length, features]. Its linear layers are NAME.query, NAME.key,
// NAME.value and NAME.out.
PADDLET_API MultiHeadResult MultiHeadAttention(
    const Var& x, int64_t heads, const MultiHeadOptions& options = {});

struct Pool2dOptions {
  std::optional<std::array<int64_t, 2>> stride;  // The default is the window.
  std::array<int64_t, 2> padding = {0, 0};
};

// The rest have no state. A mean leaves out the padding.
PADDLET_API Var MaxPool2d(const Var& x, std::array<int64_t, 2> window,
                          const Pool2dOptions& options = {});
PADDLET_API Var AvgPool2d(const Var& x, std::array<int64_t, 2> window,
                          const Pool2dOptions& options = {});

// With square windows.
PADDLET_API Var MaxPool2d(const Var& x, int64_t window);
PADDLET_API Var AvgPool2d(const Var& x, int64_t window);

// A matrix with a row for each index of the first axis.
PADDLET_API Var Flatten(const Var& x);

// The loss of each row of `logits`, whose last axis is the classes. `labels`
// has a class for each row, or a weight for each class.
PADDLET_API Var CrossEntropy(const Var& logits, const Var& labels);

}  // namespace paddle
