#include "paddle/api/training.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>

#include "framework/builder/program_builder.h"
#include "operators/passes/training/passes.h"
#include "paddle/api/layers.h"
#include "paddle/api/ops.h"
#include "paddle/api/optimizers.h"

namespace paddle {
namespace {

using Pairs = std::vector<ParameterGradient>;

void RequirePositive(const char* name, double value) {
  if (!(value > 0 && std::isfinite(value)))
    throw ValueError(name, " is ", value, "; expected a finite number above 0");
}

void RequireTrainable(const Var& loss, const Pairs& pairs) {
  if (pairs.empty())
    throw ValueError("the loss ", Quote(loss.name()),
                     " has a gradient by no parameter");
  std::set<std::string> seen;
  for (const auto& [x, gradient] : pairs) {
    const std::string subject = "the parameter " + Quote(x.name());
    const framework::VarDesc* var = loss.program().desc().FindVar(x.name());
    if (var == nullptr || !var->persistable || !x.shape().is_known())
      throw ValueError(subject, " is no persistable variable of known sizes");
    if (var->stop_gradient) throw ValueError(subject, " has stop_gradient set");
    if (!seen.insert(x.name()).second)
      throw ValueError(subject, " is listed twice");
    if (IsHalf(x.dtype())) {
      throw TypeError(
          subject, " is ", x.dtype(),
          ", in which small updates would be lost; make it float32, and "
          "set the precision");
    }
  }
}

// Keeps float16 gradients from underflowing, by a power of 2 on the loss.
class LossScaler {
 public:
  LossScaler(const Program& program, const std::string& name,
             const LossScaling& options)
      : program_(program),
        interval_(options.growth_interval),
        least_(std::min(options.initial, 1.0)),
        name_(name),
        scale_(Parameter(program, name_ + ".loss_scale", {},
                         Scalar(options.initial))) {
    RequirePositive("the initial loss scale", options.initial);
    RequirePositive("growth_interval", static_cast<double>(interval_));
    scale_.set_stop_gradient(true);
  }

  Var Scale(const Var& loss) const { return loss * scale_; }

  // Returns whether they are all finite, and adapts the scale to that.
  Var Unscale(Pairs& pairs) {
    std::optional<Var> all;
    for (ParameterGradient& pair : pairs) {
      pair.gradient = pair.gradient / scale_;
      const Var its = All(IsFinite(pair.gradient));
      all = all ? *all & its : its;
    }
    const Var are_finite = all.value();
    const Var streak = Parameter(program_, name_ + ".good_steps", {}, Scalar(0),
                                 DataType::kInt64);
    const Var longer = Where(are_finite, streak + 1, 0);
    const Var grows = (longer >= interval_) & IsFinite(scale_ * 2);
    program_.Assign(scale_, Where(are_finite, Where(grows, scale_ * 2, scale_),
                                  Maximum(scale_ / 2, least_)));
    program_.Assign(streak, Where(grows, 0, longer));
    return are_finite;
  }

 private:
  Program program_;
  int64_t interval_;
  double least_;  // At 0 it could never grow again.
  std::string name_;
  Var scale_;
};

void ShareAmongRanks(const Program& program, Pairs& pairs,
                     int64_t bucket_bytes) {
  Program startup = program.startup();
  std::vector<framework::Symbol> gradients;
  for (const auto& [x, gradient] : pairs) {
    gradients.push_back(gradient);
    if (!startup.desc().FindVar(x.name()))
      startup.Persistable(x.name(), x.dtype(), x.shape());
  }
  // The frozen ones too.
  for (const auto& [name, var] : std::map(startup.desc().block().vars)) {
    if (!var.persistable) continue;
    const Var first = startup.Find(name);
    startup.Assign(first, startup.AppendOp("c_broadcast", {{"X", first}}));
  }
  operators::AverageOverRanks(gradients, WorldSize(), bucket_bytes);
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i].gradient = gradients[i];
}

void ClipValues(Pairs& pairs, double most) {
  RequirePositive("clip_value", most);
  for (ParameterGradient& pair : pairs)
    pair.gradient = Clip(pair.gradient, -most, most);
}

// In float64, since it is gradients that have exploded that need this.
void ClipNorm(Pairs& pairs, double most) {
  RequirePositive("clip_norm", most);
  std::optional<Var> squares;
  for (const ParameterGradient& pair : pairs) {
    const Var its = Sum(Square(Cast(pair.gradient, DataType::kFloat64)));
    squares = squares ? *squares + its : its;
  }
  const Var factor = most / Maximum(Sqrt(squares.value()), most);
  for (ParameterGradient& pair : pairs)
    pair.gradient = pair.gradient * Cast(factor, pair.gradient.dtype());
}

}  // namespace

Pairs Minimize(const Var& loss, TrainingOptions options) {
  const Program program = loss.program();
  if (options.name.empty())
    options.name = program.builder().UnusedName("optimizer");
  return AllOrNothing(program, [&] {
    const bool has_peers = options.data_parallel && WorldSize() > 1;
    if (has_peers) operators::VarySeeds(program.builder(), WorldRank());
    if (options.precision != DataType::kFloat32)
      UseMixedPrecision(program, options.precision);
    std::optional<LossScaler> scaler;
    if (options.precision == DataType::kFloat16)
      scaler.emplace(program, options.name, options.loss_scaling);

    Pairs pairs =
        AppendBackward(scaler ? scaler->Scale(loss) : loss, options.parameters);
    RequireTrainable(loss, pairs);
    // First, so that every rank sees an overflow on any.
    if (has_peers) ShareAmongRanks(program, pairs, options.bucket_bytes);
    std::optional<Var> is_taken;
    if (scaler) is_taken = scaler->Unscale(pairs);
    if (options.clip_value) ClipValues(pairs, *options.clip_value);
    if (options.clip_norm) ClipNorm(pairs, *options.clip_norm);
    AppendUpdates(pairs, options, is_taken);
    return pairs;
  });
}

void UseMixedPrecision(const Program& program, DataType half) {
  if (!IsHalf(half))
    throw TypeError("the precision is ", half,
                    "; expected float16 or bfloat16");
  AllOrNothing(program, [&] { operators::MixPrecision(program, half); });
}

Program ForInference(const std::vector<Var>& outputs) {
  if (outputs.empty())
    throw ValueError("there are no outputs; expected one or more");
  const Program program = outputs[0].program();
  framework::Strings names;
  for (const Var& output : outputs) names.push_back(program.NameOf(output));
  return Program(operators::PruneForInference(program, names));
}

}  // namespace paddle
