#include "paddle/api/layers.h"

#include <cmath>
#include <utility>

#include "framework/builder/program_builder.h"
#include "operators/symbols.h"
#include "paddle/api/ops.h"
#include "platform/base/fingerprint.h"

namespace paddle {
namespace {

using framework::Ints;

Ints ToInts(const auto& numbers) { return {numbers.begin(), numbers.end()}; }

int64_t SeedFor(const Program& program, const std::string& name) {
  return static_cast<int64_t>(platform::Fingerprint(
      StrCat(program.builder().UseRandomSeed(), ":", name)));
}

Var Draw(Program program, const std::variant<Uniform, Normal>& distribution,
         const VarSlots& inputs, AttributeMap attrs) {
  if (const auto* uniform = std::get_if<Uniform>(&distribution)) {
    attrs.insert({{"min", uniform->low}, {"max", uniform->high}});
    return program.AppendOp("uniform_random", inputs, std::move(attrs));
  }
  const auto [mean, deviation] = std::get<Normal>(distribution);
  attrs.insert({{"mean", mean}, {"std", deviation}});
  return program.AppendOp("gaussian_random", inputs, std::move(attrs));
}

// Parameter, for callers that are within AllOrNothing.
Var Declare(Program program, const std::string& name, const Dims& shape,
            const Initializer& initializer, DataType dtype) {
  if (!shape.is_known()) {
    throw ValueError("the parameter ", Quote(name), " would have the shape ",
                     shape, "; expected sizes that are known");
  }
  const Var variable = program.Persistable(name, dtype, shape);
  Program startup = program.startup();
  const auto first_value = [&]<typename Kind>(const Kind& given) {
    if constexpr (std::same_as<Kind, Scalar>) {
      return Full(startup, shape, given, dtype);
    } else if constexpr (std::same_as<Kind, Tensor>) {
      return Constant(startup, given);
    } else {
      return Draw(startup, given, {},
                  {{"shape", ToInts(shape)},
                   {"dtype", dtype},
                   {"seed", SeedFor(program, name)}});
    }
  };
  startup.builder().Declare(*program.desc().FindVar(name));
  startup.Assign(startup.Find(name), std::visit(first_value, initializer));
  return variable;
}

// Each op counts its own runs, so that checkpoints hold its state.
Var DrawAfresh(Program program,
               const std::variant<Uniform, Normal>& distribution,
               VarSlots inputs, AttributeMap attrs) {
  const std::string name = program.builder().UnusedName("random") + ".step";
  const Var step = Declare(program, name, {}, Scalar(0), DataType::kInt64);
  inputs.emplace_back("Step", step);
  attrs["seed"] = SeedFor(program, name);
  const Var numbers = Draw(program, distribution, inputs, std::move(attrs));
  program.Assign(step, step + 1);
  return numbers;
}

// The variables of one layer.
class Layer {
 public:
  Layer(const Var& x, const char* kind, const std::string& name)
      : program_(x.program()),
        kind_(kind),
        name_(name.empty() ? program_.builder().UnusedName(kind) : name),
        dtype_(IsFloat(x.dtype()) ? x.dtype() : DataType::kFloat32) {}

  const std::string& name() const { return name_; }

  Var Variable(const std::string& part, const Dims& shape,
               const Initializer& initializer) const {
    const std::string name = StrCat(name_, ".", part);
    const framework::VarDesc* shared = program_.desc().FindVar(name);
    if (shared == nullptr || !shared->persistable)
      return Declare(program_, name, shape, initializer, dtype_);
    framework::RequireAsDeclared("shared variable", name, shared->meta,
                                 {dtype_, shape});
    return program_.Find(name);
  }

  // Glorot and Bengio's rule, from how many terms meet on each side of a
  // weight.
  Var Weight(const Dims& shape, int64_t fan_in, int64_t fan_out) const {
    const double bound = std::sqrt(6 / static_cast<double>(fan_in + fan_out));
    return Variable("weight", shape, Uniform{-bound, bound});
  }

  std::optional<Var> Bias(int64_t size, bool is_wanted) const {
    return is_wanted ? std::optional(Variable("bias", {size}, Scalar(0)))
                     : std::nullopt;
  }

  functional::Affine Affine(int64_t size) const {
    return {Variable("weight", {size}, Scalar(1)),
            Variable("bias", {size}, Scalar(0))};
  }

  // That of the features, which must not change from run to run.
  int64_t SizeOf(const Var& x, int axis) const {
    const Dims shape = x.shape();
    if (axis < 0 || axis >= shape.rank() || shape[axis] == kUnknownSize) {
      throw ValueError(kind_, ": ", Quote(x.name()), " has the shape ", shape,
                       "; expected an axis of features whose size is known");
    }
    return shape[axis];
  }

  void RequirePositive(const char* what, int64_t number) const {
    if (number < 1)
      throw ValueError(kind_, ": ", what, " is ", number,
                       "; expected 1 or more");
  }

 private:
  Program program_;
  const char* kind_;
  std::string name_;
  DataType dtype_;
};

// [whole, shared / groups, height, width]
Var FilterOf(const Layer& layer, int64_t whole, int64_t shared,
             std::array<int64_t, 2> window, int64_t groups) {
  layer.RequirePositive("channels", whole);
  layer.RequirePositive("groups", groups);
  layer.RequirePositive("the window's side", std::ranges::min(window));
  return layer.Weight(
      {whole, shared / groups, window[0], window[1]},
      framework::NumElements({shared / groups, window[0], window[1]}),
      framework::NumElements({whole, window[0], window[1]}) / groups);
}

functional::Window WindowOf(const Conv2dOptions& options) {
  return {options.stride, options.padding, options.dilation, options.groups};
}

std::vector<Var> RecurrentWeights(const Var& x, const char* kind, int64_t gates,
                                  int64_t size,
                                  const RecurrentLayerOptions& options) {
  const Layer layer(x, kind, options.name);
  layer.RequirePositive("size", size);
  layer.RequirePositive("layers", options.layers);
  const int directions = options.sequences.bidirectional ? 2 : 1;
  const double bound = 1 / std::sqrt(static_cast<double>(size));
  const int64_t rows = framework::NumElements({gates, size});
  std::vector<Var> weights;
  for (int64_t depth = 0; depth < options.layers; ++depth) {
    const int64_t features =
        depth == 0 ? layer.SizeOf(x, 2) : directions * size;
    for (int direction = 0; direction < directions; ++direction) {
      const auto add = [&](const char* part, const Dims& shape) {
        weights.push_back(layer.Variable(
            StrCat(part, "_l", depth, direction == 0 ? "" : "_reverse"), shape,
            Uniform{-bound, bound}));
      };
      add("weight_ih", {rows, features});
      add("weight_hh", {rows, size});
      add("bias_ih", {rows});
      add("bias_hh", {rows});
    }
  }
  return weights;
}

Var Pool(const Var& x, const char* type, std::array<int64_t, 2> window,
         const Pool2dOptions& options) {
  return x.Then("pool2d", {{"pooling_type", type},
                           {"ksize", ToInts(window)},
                           {"strides", ToInts(options.stride.value_or(window))},
                           {"paddings", ToInts(options.padding)}});
}

}  // namespace

Var Parameter(Program program, const std::string& name, const Dims& shape,
              const Initializer& initializer, DataType dtype) {
  return AllOrNothing(program, [&] {
    return Declare(program, name, shape, initializer, dtype);
  });
}

Var Random(Program program, const Dims& shape,
           const std::variant<Uniform, Normal>& distribution, DataType dtype,
           const std::vector<Var>& sizes) {
  VarSlots inputs;
  for (const Var& size : sizes) inputs.emplace_back("ShapeTensorList", size);
  return AllOrNothing(program, [&] {
    return DrawAfresh(program, distribution, inputs,
                      {{"shape", ToInts(shape)}, {"dtype", dtype}});
  });
}

Var Dropout(const Var& x, double probability) {
  Program program = x.program();
  return AllOrNothing(program, [&] {
    const Var source = x.ShapeSource();
    const Var shape = program.AppendOp("shape", {{"Input", source}},
                                       {{"dtype", DataType::kInt64}});
    const Var noise = DrawAfresh(program, Uniform(), {{"ShapeTensor", shape}},
                                 {{"shape", ToInts(x.shape())}});
    return program.AppendOp("dropout",
                            {{"X", x}, {"Keep", noise >= probability}},
                            {{"dropout_prob", probability},
                             {"dropout_implementation", "upscale_in_train"}});
  });
}

Var Linear(const Var& x, int64_t size, const LayerOptions& options) {
  return AllOrNothing(x.program(), [&] {
    const Layer layer(x, "linear", options.name);
    layer.RequirePositive("size", size);
    const int64_t inputs = layer.SizeOf(x, x.shape().rank() - 1);
    const Var weight = layer.Weight({inputs, size}, inputs, size);
    return functional::Linear(x, weight, layer.Bias(size, options.bias));
  });
}

Var Conv2d(const Var& x, int64_t channels, std::array<int64_t, 2> window,
           const Conv2dOptions& options) {
  return AllOrNothing(x.program(), [&] {
    const Layer layer(x, "conv2d", options.layer.name);
    const Var filter =
        FilterOf(layer, channels, layer.SizeOf(x, 1), window, options.groups);
    return functional::Conv2d(
        x, filter, layer.Bias(channels, options.layer.bias), WindowOf(options));
  });
}

Var Conv2dTranspose(const Var& x, int64_t channels,
                    std::array<int64_t, 2> window, const Conv2dOptions& options,
                    std::array<int64_t, 2> output_padding) {
  return AllOrNothing(x.program(), [&] {
    const Layer layer(x, "conv2d_transpose", options.layer.name);
    layer.RequirePositive("channels", channels);
    const Var filter =
        FilterOf(layer, layer.SizeOf(x, 1), channels, window, options.groups);
    return functional::Conv2dTranspose(x, filter,
                                       layer.Bias(channels, options.layer.bias),
                                       WindowOf(options), output_padding);
  });
}

Var Embedding(const Var& ids, int64_t count, int64_t size,
              const std::string& name) {
  return AllOrNothing(ids.program(), [&] {
    const Layer layer(ids, "embedding", name);
    layer.RequirePositive("count", count);
    layer.RequirePositive("size", size);
    return functional::Embedding(ids, layer.Weight({count, size}, count, size));
  });
}

Var BatchNorm(const Var& x, const NormOptions& options) {
  Program program = x.program();
  return AllOrNothing(program, [&] {
    if (!(options.momentum >= 0 && options.momentum <= 1))
      throw ValueError("batch_norm: momentum is ", options.momentum,
                       "; expected from 0 to 1");
    const Layer layer(x, "batch_norm", options.name);
    const Dims channels = {layer.SizeOf(x, 1)};
    const Var mean = layer.Variable("mean", channels, Scalar(0));
    const Var variance = layer.Variable("variance", channels, Scalar(1));
    const Var y = program.AppendOp(
        "batch_norm",
        {{"X", x},
         {"Scale", layer.Variable("weight", channels, Scalar(1))},
         {"Bias", layer.Variable("bias", channels, Scalar(0))},
         {"Mean", mean},
         {"Variance", variance}},
        {{"epsilon", options.epsilon},
         {"use_global_stats", options.frozen_statistics}});
    if (options.frozen_statistics) return y;
    // Spelt as the gradient spells them, so that they are computed once.
    Ints axes = operators::sym::AxesFrom(0, x.shape().rank());
    axes.erase(axes.begin() + 1);
    const Var own_mean = Mean(x, axes, /*keepdims=*/true);
    const Var squares =
        Square(operators::sym::Cast(x - own_mean, DataType::kFloat64));
    const Var own_variance =
        Cast(Mean(squares, axes, /*keepdims=*/true), x.dtype());
    // One overflow, or one empty batch, would spoil them for good.
    const Var is_sound = Reshape(IsFinite(own_variance), channels);
    for (const auto& [running, own] :
         {std::pair(mean, own_mean), {variance, own_variance}}) {
      running.set_stop_gradient(true);
      program.Assign(running,
                     Where(is_sound,
                           running * options.momentum +
                               Reshape(own, channels) * (1 - options.momentum),
                           running));
    }
    return y;
  });
}

Var LayerNorm(const Var& x, const NormOptions& options) {
  return AllOrNothing(x.program(), [&] {
    const Layer layer(x, "layer_norm", options.name);
    return functional::LayerNorm(x, layer.Affine(layer.SizeOf(x, x.rank() - 1)),
                                 options.epsilon);
  });
}

Var RmsNorm(const Var& x, const NormOptions& options) {
  return AllOrNothing(x.program(), [&] {
    const Layer layer(x, "rms_norm", options.name);
    return functional::RmsNorm(
        x, layer.Variable("weight", {layer.SizeOf(x, x.rank() - 1)}, Scalar(1)),
        options.epsilon);
  });
}

Var GroupNorm(const Var& x, int64_t groups, const NormOptions& options) {
  return AllOrNothing(x.program(), [&] {
    const Layer layer(x, "group_norm", options.name);
    return functional::GroupNorm(x, groups, layer.Affine(layer.SizeOf(x, 1)),
                                 options.epsilon);
  });
}

functional::RecurrentResult Lstm(const Var& x, int64_t size,
                                 const RecurrentLayerOptions& options) {
  return AllOrNothing(x.program(), [&] {
    return functional::Lstm(x, RecurrentWeights(x, "lstm", 4, size, options),
                            options.sequences);
  });
}

functional::RecurrentResult Gru(const Var& x, int64_t size,
                                const RecurrentLayerOptions& options) {
  return AllOrNothing(x.program(), [&] {
    return functional::Gru(x, RecurrentWeights(x, "gru", 3, size, options),
                           options.sequences);
  });
}

MultiHeadResult MultiHeadAttention(const Var& x, int64_t heads,
                                   const MultiHeadOptions& options) {
  namespace sym = operators::sym;
  return AllOrNothing(x.program(), [&] {
    const Layer layer(x, "attention", options.layer.name);
    layer.RequirePositive("heads", heads);
    const int64_t features = layer.SizeOf(x, 2);
    if (x.rank() != 3 || features % heads != 0)
      throw ValueError("attention: x has the shape ", x.dims(),
                       "; expected three axes, with a multiple of ", heads,
                       " features");
    const auto linear = [&](const Var& from, const char* part) {
      return Linear(from, features,
                    {StrCat(layer.name(), ".", part), options.layer.bias});
    };
    const auto by_head = [&](const Var& from, const char* part) {
      return sym::Transpose(
          sym::ReshapeTo(linear(from, part),
                         {{from, 0}, {from, 1}, heads, features / heads}),
          {0, 2, 1, 3});
    };
    const auto turned = [&](const Var& y) {
      if (!options.rotary) return y;
      return functional::RotaryEmbedding(
          y, sym::Range(y, {y, 2}) +
                 (options.cache ? sym::Extent(options.cache->keys, 2) : 0));
    };
    const Var query = turned(by_head(x, "query"));
    AttentionCache all = {turned(by_head(options.context.value_or(x), "key")),
                          by_head(options.context.value_or(x), "value")};
    if (options.cache)
      all = {Concat({options.cache->keys, all.keys}, 2),
             Concat({options.cache->values, all.values}, 2)};
    const Var mixed =
        functional::Attention(query, all.keys, all.values, options.attention);
    return MultiHeadResult{
        linear(sym::ReshapeLike(sym::Transpose(mixed, {0, 2, 1, 3}), x), "out"),
        all};
  });
}

Var MaxPool2d(const Var& x, std::array<int64_t, 2> window,
              const Pool2dOptions& options) {
  return Pool(x, "max", window, options);
}

Var AvgPool2d(const Var& x, std::array<int64_t, 2> window,
              const Pool2dOptions& options) {
  return Pool(x, "avg", window, options);
}

Var MaxPool2d(const Var& x, int64_t window) {
  return MaxPool2d(x, {window, window});
}

Var AvgPool2d(const Var& x, int64_t window) {
  return AvgPool2d(x, {window, window});
}

Var Flatten(const Var& x) {
  return x.program().AppendOp("flatten_contiguous_range", {{"X", x}},
                              {{"stop_axis", int64_t{-1}}});
}

Var CrossEntropy(const Var& logits, const Var& labels) {
  Program program = logits.program();
  return AllOrNothing(program, [&] {
    const AttributeMap last = {{"axes", Ints{-1}}};
    const bool is_soft = IsFloat(labels.dtype());
    const bool lacks_axis =
        !is_soft && labels.shape().rank() < logits.shape().rank();
    const Var losses = program.AppendOp(
        "softmax_with_cross_entropy",
        {{"Logits", logits},
         {"Label", lacks_axis
                       ? program.AppendOp("unsqueeze2", {{"X", labels}}, last)
                       : labels}},
        {{"soft_label", is_soft}});
    return program.AppendOp("squeeze2", {{"X", losses}}, last);
  });
}

}  // namespace paddle
