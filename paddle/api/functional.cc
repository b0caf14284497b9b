#include "paddle/api/functional.h"

#include <cmath>
#include <utility>

#include "framework/builder/program_builder.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::functional {
namespace {

namespace sym = operators::sym;
using framework::Ints;
using sym::Extent;
using sym::Shape;

Ints Listed(std::array<int64_t, 2> pair) { return {pair[0], pair[1]}; }

Var Convolved(const char* type, const Var& x, const Var& weight,
              const OptionalVar& bias, const Window& window,
              AttributeMap attrs = {}) {
  attrs.insert({{"strides", Listed(window.stride)},
                {"paddings", Listed(window.padding)},
                {"dilations", Listed(window.dilation)},
                {"groups", window.groups}});
  return AllOrNothing(x.program(), [&] {
    const Var y = x.Emit(type, {{"Input", x}, {"Filter", weight}}, attrs);
    return bias ? y + Reshape(*bias, {1, -1, 1, 1}) : y;
  });
}

VarSlots WithAffine(const Var& x, const Affine& affine) {
  VarSlots inputs = {{"X", x}};
  if (affine.weight) inputs.emplace_back("Scale", *affine.weight);
  if (affine.bias) inputs.emplace_back("Bias", *affine.bias);
  return inputs;
}

// Which keys each query may see, if that is not all.
OptionalVar VisibleKeys(const Var& scores, const AttentionOptions& options) {
  OptionalVar visible;
  if (options.mask)
    visible = IsFloat(options.mask->dtype())
                  ? *options.mask != -HUGE_VAL
                  : sym::Cast(*options.mask, DataType::kBool);
  if (!options.causal) return visible;
  const Extent queries(scores, -2);
  const Extent keys(scores, -1);
  const Var is_past =
      sym::Range(scores, keys) <=
      sym::Unsqueeze(sym::Range(scores, queries), {1}) + (keys - queries);
  return visible ? *visible & is_past : is_past;
}

RecurrentResult Recurrent(const char* mode, size_t states, const Var& x,
                          const std::vector<Var>& weights,
                          const RecurrentOptions& options) {
  const int64_t group = options.bidirectional ? 8 : 4;
  if (weights.empty() || std::ssize(weights) % group != 0 ||
      weights[1].rank() != 2 || weights[1].dims()[1] == kUnknownSize)
    throw ValueError("there are ", weights.size(), " weights; expected ", group,
                     " for each layer, of known shapes");
  const int64_t size = weights[1].dims()[1];
  return AllOrNothing(x.program(), [&] {
    VarSlots inputs = {
        {"Input", x.Then("transpose2", {{"axis", Ints{1, 0, 2}}})}};
    // The op takes all the matrices first.
    for (const size_t first : {0, 2}) {
      for (size_t i = first; i < weights.size(); i += 4)
        inputs.insert(inputs.end(), {{"WeightList", weights[i]},
                                     {"WeightList", weights[i + 1]}});
    }
    for (const Var& state : options.state)
      inputs.emplace_back("PreState", state);
    for (size_t i = 0; i < states && options.state.empty(); ++i)
      inputs.emplace_back(
          "PreState", sym::Filled(x, {std::ssize(weights) / 4, {x, 0}, size}, 0,
                                  x.dtype()));
    if (options.lengths)
      inputs.emplace_back("SequenceLength", *options.lengths);
    const auto results =
        x.program().AppendOp("rnn", inputs,
                             {{"mode", mode},
                              {"hidden_size", size},
                              {"num_layers", std::ssize(weights) / group},
                              {"is_bidirec", options.bidirectional}},
                             {"Out", "State"});
    return RecurrentResult{sym::Transpose(results[0][0], {1, 0, 2}),
                           results[1]};
  });
}

// Broadcasting would turn a forgotten axis into a wrong loss.
Var ErrorOf(const Var& x, const Var& target) {
  if (!framework::MayBeEqual(x.dims(), target.dims()))
    throw ValueError("the target has the shape ", target.dims(), "; expected ",
                     x.dims());
  // A difference of integers could wrap around.
  const bool are_integers = !IsFloat(x.dtype()) && !IsFloat(target.dtype());
  return (are_integers ? sym::Cast(x, DataType::kFloat32) : x) -
         sym::ReshapeLike(target, x);
}

}  // namespace

Var Linear(const Var& x, const Var& weight, const OptionalVar& bias,
           bool transposed) {
  return AllOrNothing(x.program(), [&] {
    const Var y = transposed ? x.Emit("matmul_v2", {{"X", x}, {"Y", weight}},
                                      {{"trans_y", true}})
                             : MatMul(x, weight);
    return bias ? y + *bias : y;
  });
}

Var Conv2d(const Var& x, const Var& weight, const OptionalVar& bias,
           const Window& window) {
  return Convolved("conv2d", x, weight, bias, window);
}

Var Conv2dTranspose(const Var& x, const Var& weight, const OptionalVar& bias,
                    const Window& window,
                    std::array<int64_t, 2> output_padding) {
  return Convolved("conv2d_transpose", x, weight, bias, window,
                   {{"output_padding", Listed(output_padding)}});
}

Var Embedding(const Var& ids, const Var& weight) {
  return ids.Emit("lookup_table_v2", {{"W", weight}, {"Ids", ids}});
}

Var LayerNorm(const Var& x, const Affine& affine, double epsilon) {
  return x.Emit(
      "layer_norm", WithAffine(x, affine),
      {{"begin_norm_axis", int64_t{x.rank() - 1}}, {"epsilon", epsilon}});
}

Var RmsNorm(const Var& x, const OptionalVar& weight, double epsilon) {
  return x.Emit("rms_norm", WithAffine(x, {weight}), {{"epsilon", epsilon}});
}

Var GroupNorm(const Var& x, int64_t groups, const Affine& affine,
              double epsilon) {
  return x.Emit("group_norm", WithAffine(x, affine),
                {{"groups", groups}, {"epsilon", epsilon}});
}

Var BatchNorm(const Var& x, const Var& mean, const Var& variance,
              const Affine& affine, double epsilon) {
  return AllOrNothing(x.program(), [&] {
    VarSlots inputs = WithAffine(
        x,
        {affine.weight ? affine.weight : sym::FullLike(mean, 1, mean.dtype()),
         affine.bias ? affine.bias : sym::FullLike(mean, 0, mean.dtype())});
    inputs.insert(inputs.end(), {{"Mean", mean}, {"Variance", variance}});
    return x.Emit("batch_norm", inputs,
                  {{"epsilon", epsilon}, {"use_global_stats", true}});
  });
}

Var Attention(const Var& query, const Var& key, const Var& value,
              const AttentionOptions& options) {
  return AllOrNothing(query.program(), [&] {
    // The heads that share a key take it in one product.
    const bool may_share =
        query.rank() == 4 && key.rank() == 4 &&
        (query.dims()[1] != key.dims()[1] || key.dims()[1] == kUnknownSize);
    const auto by_key = [&](const Var& x) {
      if (!may_share) return x;
      return sym::ReshapeTo(x, {{x, 0},
                                {key, 1},
                                Extent(x, 1) / Extent(key, 1) * Extent(x, 2),
                                {x, 3}});
    };
    const auto by_query = [&](const Var& x) {
      if (!may_share) return x;
      return sym::ReshapeTo(x, {{x, 0}, {query, 1}, {query, 2}, {x, 3}});
    };
    const Extent size(query, -1);
    const Operand scale =
        options.scale ? Operand(*options.scale)
        : size.is_known()
            ? Operand(1 / std::sqrt(static_cast<double>(size.hint())))
            : sym::Cast(1 / Sqrt(sym::Cast(size.In(query), DataType::kFloat64)),
                        query.dtype());
    Var scores = by_query(Linear(by_key(Multiply(query, scale)), key,
                                 std::nullopt, /*transposed=*/true));
    if (options.mask && IsFloat(options.mask->dtype()))
      scores = scores +
               sym::Cast(Where(*options.mask == -HUGE_VAL, 0, *options.mask),
                         scores.dtype());
    const OptionalVar visible = VisibleKeys(scores, options);
    const auto mixed = [&](const Var& logits) {
      return by_query(MatMul(by_key(Softmax(logits)), value));
    };
    if (!visible) return mixed(scores);
    const Var sees_any = Any(*visible, {-1}, /*keepdims=*/true);
    return Where(
        sees_any,
        mixed(Where(*visible | LogicalNot(sees_any), scores, -HUGE_VAL)), 0);
  });
}

Var RotaryEmbedding(const Var& x, const Var& positions, double base,
                    bool interleaved) {
  return AllOrNothing(x.program(), [&] {
    const Extent pairs = Extent(x, -1) / 2;
    const int axis = interleaved ? -1 : -2;
    const Var split =
        sym::ReshapeTo(sym::AtLeastFloat32(x),
                       sym::ShapeOf(x, 0, x.rank() - 1) +
                           (interleaved ? Shape{pairs, 2} : Shape{2, pairs}));
    // In float64, since a late position's angle is many turns.
    const Var angles =
        sym::Unsqueeze(positions, {-1}) *
        Pow(base, -sym::Cast(sym::Range(x, pairs), DataType::kFloat64) / pairs);
    const Var cosine = sym::Cast(Cos(angles), split.dtype());
    const Var sine = sym::Cast(Sin(angles), split.dtype());
    const Var a = sym::Pick(split, axis, 0);
    const Var b = sym::Pick(split, axis, 1);
    const Var turned = sym::ReshapeLike(
        Stack({a * cosine - b * sine, a * sine + b * cosine}, axis), x);
    return IsFloat(x.dtype()) ? sym::Cast(turned, x.dtype()) : turned;
  });
}

RecurrentResult Lstm(const Var& x, const std::vector<Var>& weights,
                     const RecurrentOptions& options) {
  return Recurrent("LSTM", 2, x, weights, options);
}

RecurrentResult Gru(const Var& x, const std::vector<Var>& weights,
                    const RecurrentOptions& options) {
  return Recurrent("GRU", 1, x, weights, options);
}

Var Resize(const Var& x, const ResizeOptions& options) {
  if (options.scale.empty() ==
      (options.size.empty() && options.computed_size.empty()))
    throw ValueError("resize: expected either a size or a scale");
  VarSlots inputs = {{"X", x}};
  for (const Var& size : options.computed_size)
    inputs.emplace_back("SizeTensor", size);
  const char* coordinates = options.align_corners       ? "align_corners"
                            : options.mode == "nearest" ? "asymmetric"
                                                        : "half_pixel";
  return x.Emit("resize", inputs,
                {{"size", options.size},
                 {"scale", options.scale},
                 {"mode", options.mode},
                 {"coordinates", coordinates},
                 {"antialias", options.antialias},
                 {"scales_in_float64", true}});
}

Var SquaredError(const Var& x, const Var& target) {
  return AllOrNothing(x.program(), [&] { return Square(ErrorOf(x, target)); });
}

Var AbsoluteError(const Var& x, const Var& target) {
  return AllOrNothing(x.program(), [&] { return Abs(ErrorOf(x, target)); });
}

Var HuberLoss(const Var& x, const Var& target, double delta) {
  return x.Emit("huber_loss", {{"X", x}, {"Y", target}}, {{"delta", delta}});
}

Var BinaryCrossEntropy(const Var& probabilities, const Var& labels) {
  return labels.Emit("bce_loss", {{"X", probabilities}, {"Label", labels}});
}

Var SigmoidCrossEntropy(const Var& logits, const Var& labels) {
  return labels.Emit("sigmoid_cross_entropy_with_logits",
                     {{"X", logits}, {"Label", labels}});
}

Var KlDivergence(const Var& log_probabilities, const Var& target) {
  return target.Emit("kldiv_loss",
                     {{"X", log_probabilities}, {"Target", target}},
                     {{"reduction", "none"}});
}

Var NegativeLogLikelihood(const Var& log_probabilities, const Var& labels) {
  return AllOrNothing(labels.program(), [&] {
    const bool is_one_row = log_probabilities.rank() == 1;
    const Var rows = is_one_row ? sym::Unsqueeze(log_probabilities, {0})
                                : sym::MoveAxis(log_probabilities, -1, 1);
    const Var losses = labels.Emit(
        "nll_loss",
        {{"X", rows},
         {"Label", is_one_row ? sym::Unsqueeze(labels, {0}) : labels}},
        {{"reduction", "none"}});
    return is_one_row ? sym::Squeeze(losses, {0}) : losses;
  });
}

}  // namespace paddle::functional
