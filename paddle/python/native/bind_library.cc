// The C++ library's layers, losses, schedules and array functions, by name.
// Each takes arrays by their roles, and settings, so one binding serves them
// all.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "paddle/paddlet.h"
#include "paddle/python/native/attributes.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/call.h"

namespace paddle::python {
namespace {

namespace fn = functional;
using framework::Floats;
using framework::Ints;
using framework::Strings;
using Pair = std::array<int64_t, 2>;

struct Given {
  Vars All(std::string_view role) const {
    Vars found;
    for (size_t i = 0; i < roles.size(); ++i) {
      if (roles[i] == role) found.push_back(arrays[i]);
    }
    return found;
  }

  std::optional<Var> Maybe(std::string_view role) const {
    const Vars found = All(role);
    return found.empty() ? std::nullopt : std::optional(found[0]);
  }

  Var operator[](std::string_view role) const {
    if (const std::optional<Var> found = Maybe(role)) return *found;
    throw TypeError(role, " is None; expected an array");
  }

  template <typename T>
  std::optional<T> Setting(const char* name) const {
    const auto found = settings.find(name);
    if (found == settings.end()) return std::nullopt;
    try {
      return std::get<T>(
          ConvertAttribute(found->second, framework::TypeOf(T{})));
    } catch (Error& error) {
      error.AddContext(name);
      throw;
    }
  }

  template <typename T>
  T Required(const char* name) const {
    if (std::optional<T> value = Setting<T>(name)) return *std::move(value);
    throw TypeError(name, " is None; expected a value");
  }

  int64_t Int(const char* name) const { return Required<int64_t>(name); }
  double Real(const char* name) const { return Required<double>(name); }
  bool Flag(const char* name) const { return Required<bool>(name); }
  std::string Name() const { return Required<std::string>("name"); }

  Pair Sides(const char* name) const {
    const Ints sides = Required<Ints>(name);
    if (sides.size() != 2)
      throw ValueError(name, " has ", sides.size(), " numbers; expected 2");
    return {sides[0], sides[1]};
  }

  const Strings& roles;
  const Vars& arrays;
  const AttributeMap& settings;
};

using In = const Given&;
using Builders = std::map<std::string_view, Vars (*)(In)>;

fn::Window WindowIn(In in) {
  return {in.Sides("stride"), in.Sides("padding"), in.Sides("dilation"),
          in.Int("groups")};
}
fn::Affine AffineIn(In in) { return {in.Maybe("weight"), in.Maybe("bias")}; }
fn::AttentionOptions AttentionIn(In in) {
  return {in.Maybe("mask"), in.Flag("causal"), in.Setting<double>("scale")};
}
fn::RecurrentOptions SequencesIn(In in) {
  return {in.Flag("bidirectional"), in.Maybe("lengths"), in.All("state")};
}
LayerOptions LayerIn(In in) { return {in.Name(), in.Flag("bias")}; }
NormOptions NormIn(In in) { return {in.Name(), in.Real("epsilon")}; }
Pool2dOptions PoolIn(In in) {
  return {in.Sides("stride"), in.Sides("padding")};
}

Conv2dOptions ConvIn(In in) {
  const auto [stride, padding, dilation, groups] = WindowIn(in);
  return {stride, padding, dilation, groups, LayerIn(in)};
}

Vars Listed(fn::RecurrentResult result) {
  result.state.insert(result.state.begin(), result.output);
  return result.state;
}

Vars AttentionLayer(In in) {
  MultiHeadOptions options = {LayerIn(in), in.Maybe("context"), AttentionIn(in),
                              in.Flag("rotary")};
  if (in.Maybe("keys"))
    options.cache = AttentionCache{in["keys"], in["values"]};
  const auto [output, cache] =
      MultiHeadAttention(in["x"], in.Int("heads"), options);
  return {output, cache.keys, cache.values};
}

// NOLINTNEXTLINE(*-macro-usage): without it, each entry would be mostly a
// lambda's frame.
#define PADDLET_ONE(name, call) {name, [](In in) { return Vars{call}; }}

Builders LayerBuilders() {
  return {
      PADDLET_ONE("nn.linear", Linear(in["x"], in.Int("size"), LayerIn(in))),
      PADDLET_ONE("nn.conv2d", Conv2d(in["x"], in.Int("channels"),
                                      in.Sides("window"), ConvIn(in))),
      PADDLET_ONE(
          "nn.conv2d_transpose",
          Conv2dTranspose(in["x"], in.Int("channels"), in.Sides("window"),
                          ConvIn(in), in.Sides("output_padding"))),
      PADDLET_ONE("nn.embedding", Embedding(in["ids"], in.Int("count"),
                                            in.Int("size"), in.Name())),
      PADDLET_ONE("nn.batch_norm",
                  BatchNorm(in["x"],
                            {in.Name(), in.Real("epsilon"), in.Real("momentum"),
                             in.Flag("frozen_statistics")})),
      PADDLET_ONE("nn.layer_norm", LayerNorm(in["x"], NormIn(in))),
      PADDLET_ONE("nn.rms_norm", RmsNorm(in["x"], NormIn(in))),
      PADDLET_ONE("nn.group_norm",
                  GroupNorm(in["x"], in.Int("groups"), NormIn(in))),
      PADDLET_ONE("nn.dropout", Dropout(in["x"], in.Real("probability"))),
      PADDLET_ONE("nn.lstm",
                  Listed(Lstm(in["x"], in.Int("size"),
                              {in.Name(), in.Int("layers"), SequencesIn(in)}))),
      PADDLET_ONE("nn.gru",
                  Listed(Gru(in["x"], in.Int("size"),
                             {in.Name(), in.Int("layers"), SequencesIn(in)}))),
      {"nn.multi_head_attention", AttentionLayer},
  };
}

Builders FunctionalBuilders() {
  return {
      PADDLET_ONE("linear", fn::Linear(in["x"], in["weight"], in.Maybe("bias"),
                                       in.Flag("transposed"))),
      PADDLET_ONE("conv2d", fn::Conv2d(in["x"], in["weight"], in.Maybe("bias"),
                                       WindowIn(in))),
      PADDLET_ONE(
          "conv2d_transpose",
          fn::Conv2dTranspose(in["x"], in["weight"], in.Maybe("bias"),
                              WindowIn(in), in.Sides("output_padding"))),
      PADDLET_ONE("embedding", fn::Embedding(in["ids"], in["weight"])),
      PADDLET_ONE("layer_norm",
                  fn::LayerNorm(in["x"], AffineIn(in), in.Real("epsilon"))),
      PADDLET_ONE("rms_norm",
                  fn::RmsNorm(in["x"], in.Maybe("weight"), in.Real("epsilon"))),
      PADDLET_ONE("group_norm",
                  fn::GroupNorm(in["x"], in.Int("groups"), AffineIn(in),
                                in.Real("epsilon"))),
      PADDLET_ONE("batch_norm",
                  fn::BatchNorm(in["x"], in["mean"], in["variance"],
                                AffineIn(in), in.Real("epsilon"))),
      PADDLET_ONE("attention", fn::Attention(in["query"], in["key"],
                                             in["value"], AttentionIn(in))),
      PADDLET_ONE("rotary_embedding",
                  fn::RotaryEmbedding(in["x"], in["positions"], in.Real("base"),
                                      in.Flag("interleaved"))),
      PADDLET_ONE("lstm", Listed(fn::Lstm(in["x"], in.All("weights"),
                                          SequencesIn(in)))),
      PADDLET_ONE("gru",
                  Listed(fn::Gru(in["x"], in.All("weights"), SequencesIn(in)))),
      PADDLET_ONE("resize",
                  fn::Resize(in["x"],
                             {in.Required<Ints>("size"), in.All("size"),
                              in.Required<Floats>("scale"),
                              in.Required<std::string>("mode"),
                              in.Flag("align_corners"), in.Flag("antialias")})),
      PADDLET_ONE("max_pool2d",
                  MaxPool2d(in["x"], in.Sides("window"), PoolIn(in))),
      PADDLET_ONE("avg_pool2d",
                  AvgPool2d(in["x"], in.Sides("window"), PoolIn(in))),
      PADDLET_ONE("flatten", Flatten(in["x"])),
  };
}

Builders TrainingBuilders() {
  return {
      PADDLET_ONE("cross_entropy", CrossEntropy(in["x"], in["target"])),
      PADDLET_ONE("squared_error", fn::SquaredError(in["x"], in["target"])),
      PADDLET_ONE("absolute_error", fn::AbsoluteError(in["x"], in["target"])),
      PADDLET_ONE("huber_loss",
                  fn::HuberLoss(in["x"], in["target"], in.Real("delta"))),
      PADDLET_ONE("binary_cross_entropy",
                  fn::BinaryCrossEntropy(in["x"], in["target"])),
      PADDLET_ONE("sigmoid_cross_entropy",
                  fn::SigmoidCrossEntropy(in["x"], in["target"])),
      PADDLET_ONE("kl_divergence", fn::KlDivergence(in["x"], in["target"])),
      PADDLET_ONE("negative_log_likelihood",
                  fn::NegativeLogLikelihood(in["x"], in["target"])),
      PADDLET_ONE("LinearDecay",
                  LinearDecay(in.Int("steps"), in.Real("last"))(in["step"])),
      PADDLET_ONE("CosineDecay",
                  CosineDecay(in.Int("steps"), in.Real("last"))(in["step"])),
      PADDLET_ONE(
          "ExponentialDecay",
          ExponentialDecay(in.Real("factor"), in.Int("steps"))(in["step"])),
      PADDLET_ONE("StepDecay",
                  StepDecay(in.Real("factor"), in.Int("steps"))(in["step"])),
      PADDLET_ONE("MilestoneDecay",
                  MilestoneDecay(in.Real("factor"),
                                 in.Required<Ints>("milestones"))(in["step"])),
      PADDLET_ONE("Warmup", Warmup(in.Int("steps"))(in["step"])),
  };
}

Builders ArrayBuilders() {
  return {
      PADDLET_ONE("take", arrays::Take(in["x"], in["indices"],
                                       static_cast<int>(in.Int("axis")))),
      PADDLET_ONE("index", arrays::Index(in["x"], in.All("indices"))),
      PADDLET_ONE("put", arrays::Put(in["x"], in.All("indices"), in["values"])),
      PADDLET_ONE("var",
                  arrays::Variance(in["x"], in.Setting<Ints>("axes"),
                                   in.Real("correction"), in.Flag("keepdims"))),
      PADDLET_ONE(
          "std", arrays::Deviation(in["x"], in.Setting<Ints>("axes"),
                                   in.Real("correction"), in.Flag("keepdims"))),
  };
}

#undef PADDLET_ONE

const Builders::value_type& FindBuilder(const std::string& name) {
  static const auto* const all = [] {
    auto* builders = new Builders;
    for (const auto some :
         {LayerBuilders, FunctionalBuilders, TrainingBuilders, ArrayBuilders})
      builders->merge(some());
    return builders;
  }();
  const auto found = all->find(name);
  if (found == all->end())
    throw NameError("there is no function ", Quote(name));
  return *found;
}

class LibraryCall : public Computation {
 public:
  LibraryCall(const std::string& name, Strings roles, AttributeMap settings)
      : builder_(FindBuilder(name)),
        roles_(std::move(roles)),
        settings_(std::move(settings)) {}

  Results Build(Program& /*program*/, const Vars& inputs) const override {
    return {builder_.second({roles_, inputs, settings_})};
  }

  PlanKey Key() const override {
    PlanKey key(&builder_);
    key.Add(roles_);
    key.Add(settings_);
    return key;
  }

  // A recurrent layer's size is an attribute.
  bool NeedsSizes() const override {
    return builder_.first == "lstm" || builder_.first == "gru";
  }

  std::string InputName(size_t index) const override {
    return StrCat(roles_[index], "_", index);
  }

 private:
  const Builders::value_type& builder_;
  Strings roles_;
  AttributeMap settings_;
};

}  // namespace

void BindLibrary(nb::module_& module) {
  module.def("call", [](const std::string& name, const Strings& roles,
                        const nb::list& given, const nb::dict& settings) {
    std::vector<nb::handle> arrays;
    for (const nb::handle array : given) arrays.push_back(array);
    if (arrays.size() != roles.size())
      throw ValueError("expected a role for each array");
    return Call(LibraryCall(name, roles, ToAttributes(settings)), arrays,
                {})[0];
  });
}

}  // namespace paddle::python
