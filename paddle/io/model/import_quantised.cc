// What PaddleSlim, and the passes for oneDNN that follow it, leave in a model.

#include <string>

#include "operators/symbols.h"
#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

Var FusedActivation(const std::string& name, const Var& x, double alpha,
                    double beta) {
  if (name == "relu6") return paddle::Clip(x, 0, alpha > 0 ? alpha : 6);
  if (name == "clip") return paddle::Clip(x, alpha, beta);
  if (name == "leaky_relu") return LeakyRelu(x, alpha);
  if (name == "swish") return Swish(x, alpha == 0 ? 1 : alpha);
  if (name == "hard_sigmoid") return HardSigmoid(x, alpha, beta);
  if (name.starts_with("gelu")) return Gelu(x, name == "gelu_tanh");
  if (IsAmong(name,
              {"relu", "sigmoid", "tanh", "hard_swish", "mish", "abs", "sqrt"}))
    return x.Then(name);
  throw ValueError("fuse_activation is ", Quote(name));
}

// The passes join these again.
void UnfuseConvolution(Translation& t) {
  std::string activation = t.Take<std::string>("fuse_activation").value_or("");
  if (t.Take<bool>("fuse_relu").value_or(false)) activation = "relu";
  const double alpha = t.Take<double>("fuse_alpha").value_or(0);
  const double beta = t.Take<double>("fuse_beta").value_or(0);
  if (t.op.inputs.contains("Bias")) {
    const auto layout = t.op.attrs.find("data_format");
    const bool is_last = layout != t.op.attrs.end() &&
                         (layout->second == framework::Attribute("NHWC") ||
                          layout->second == framework::Attribute("NDHWC"));
    const int rank = t.op.type.starts_with("conv3d") ? 5 : 4;
    const Var bias = t.TakeInput("Bias");
    t.Then([&](const Var& y) {
      return y + operators::sym::AlongAxis(bias, is_last ? -1 : 1, rank);
    });
  }
  if (t.Take<bool>("fuse_residual_connection").value_or(false)) {
    const Var residual = t.TakeInput("ResidualData");
    t.Then([&](const Var& y) { return y + residual; });
  }
  if (!activation.empty())
    t.Then([&](const Var& y) {
      return FusedActivation(activation, y, alpha, beta);
    });
}

// Inference leaves the statistics alone, though the op lists them as outputs.
void FreezeScale(Translation& t) {
  const bool is_test = t.Take<bool>("is_test").value_or(
      !t.op.type.ends_with("moving_average_abs_max"));
  if (t.op.type.ends_with("moving_average_abs_max")) {
    if (!is_test) return;
    t.op.attrs["is_test"] = true;
  } else if (!is_test) {
    return t.Unsupported("in training, with is_test = false");
  }
  for (const char* slot : {"InAccum", "InState", "Iter"})
    t.op.inputs.erase(slot);
  for (const char* slot : {"OutState", "OutAccum"}) t.op.outputs.erase(slot);
  const auto scale = t.op.outputs.find("OutScale");
  if (scale != t.op.outputs.end() && scale->second == t.op.inputs["InScale"])
    t.op.outputs.erase(scale);
}

// It only watches its input, for the sake of out_threshold.
void DropObserver(Translation& t) {
  t.op.attrs.clear();
  if (t.op.outputs.contains("Out")) return t.Replace(t.Input("X"));
  t.op.outputs.clear();
}

}  // namespace

void ApplyQuantisationRules(Translation& t) {
  if (t.op.type == "moving_average_abs_max_scale") return DropObserver(t);
  static const auto* const rules = new RuleTable<Translation>{
      {{"conv2d", "depthwise_conv2d", "conv2d_transpose", "conv3d"},
       UnfuseConvolution},
      {{"fake_quantize_moving_average_abs_max",
        "fake_quantize_dequantize_moving_average_abs_max",
        "fake_quantize_range_abs_max", "quantize_linear", "dequantize_linear"},
       FreezeScale},
  };
  for (const auto rule : rules->For(t.op.type)) rule(t);
}

}  // namespace paddle::io
