#include "paddle/api/optimizers.h"

#include <cmath>
#include <limits>
#include <string>

#include "paddle/api/layers.h"
#include "paddle/api/ops.h"

namespace paddle {
namespace {

void RequireWithin(const char* name, double value, double end = HUGE_VAL) {
  if (value >= 0 && value < end) return;
  throw ValueError(name, " is ", value,
                   "; expected from 0 up to but not including ", end);
}

// Numbers that decay would become subnormal, on which some CPUs are far slower.
// These are small enough to be dropped, and leave room for a step's factors.
struct Negligible {
  explicit Negligible(DataType dtype) {
    const double least = dtype == DataType::kFloat64
                             ? std::numeric_limits<double>::min()
                             : std::numeric_limits<float>::min();
    value = least * 0x1p26;
    square = least * 0x1p6;
    root = std::sqrt(least) * 0x1p8;
  }

  double value;
  double square;  // For a sum of squares.
  double root;    // For what is about to be squared.
};

Var ZeroBelow(const Var& x, double least) {
  return Where(Abs(x) < least, 0, x);
}

class Updater {
 public:
  Updater(const Program& program, const TrainingOptions& options,
          const std::optional<Var>& is_taken)
      : program_(program),
        name_(options.name),
        is_taken_(is_taken),
        rate_(RateOf(options.learning_rate)),
        step_(Parameter(program, name_ + ".step", {}, Scalar(0),
                        DataType::kInt64)),
        count_(Cast(step_ + 1, DataType::kFloat64)) {
    if (options.schedule) rate_ = rate_ * RateOf(options.schedule(count_ - 1));
    Set(step_, step_ + 1);
  }

  void Update(const Sgd& rule, const Var& x, const Var& g) {
    SetParameter(x, x - Like(x, rate_) * Decayed(g, x, rule.weight_decay),
                 rule.weight_decay);
  }

  void Update(const Momentum& rule, const Var& x, const Var& gradient) {
    RequireWithin("momentum", rule.momentum, 1);
    const Var g = Decayed(gradient, x, rule.weight_decay);
    const Var velocity = StateOf(x, "velocity");
    const Var next =
        ZeroBelow(velocity * rule.momentum + g, Negligible(x.dtype()).value);
    SetParameter(
        x,
        x - Like(x, rate_) * (rule.nesterov ? g + next * rule.momentum : next),
        rule.weight_decay);
    Set(velocity, next);
  }

  void Update(const Adam& rule, const Var& x, const Var& gradient) {
    Update(AdamW{rule.beta1, rule.beta2, rule.epsilon, 0}, x,
           Decayed(gradient, x, rule.weight_decay));
  }

  void Update(const AdamW& rule, const Var& x, const Var& gradient) {
    RequireWithin("beta1", rule.beta1, 1);
    RequireWithin("beta2", rule.beta2, 1);
    RequireWithin("epsilon", rule.epsilon);
    RequireWithin("weight_decay", rule.weight_decay);
    const Var first = StateOf(x, "moment1");
    const Var second = StateOf(x, "moment2");
    // Only beside epsilon is a moment negligible, since one divides the other.
    const Negligible negligible(x.dtype());
    const auto trimmed = [&](const Var& number, double least) {
      return rule.epsilon > negligible.root * 0x1p22 ? ZeroBelow(number, least)
                                                     : number;
    };
    const Var g = trimmed(gradient, negligible.root);
    const Var mean =
        trimmed(first * rule.beta1 + g * (1 - rule.beta1), negligible.value);
    // Infinity would never decay, and the parameter never move again.
    const double most = x.dtype() == DataType::kFloat64
                            ? std::numeric_limits<double>::max()
                            : std::numeric_limits<float>::max();
    const Var square =
        Minimum(trimmed(second * rule.beta2 + g * (1 - rule.beta2) * g,
                        negligible.square),
                most);
    // The moments start at 0, which these two make up for.
    const Var stride = Like(x, rate_ / (1 - Pow(rule.beta1, count_)));
    const Var correction = Like(x, 1 / Sqrt(1 - Pow(rule.beta2, count_)));
    SetParameter(x,
                 x * Like(x, 1 - rate_ * rule.weight_decay) -
                     stride * mean / (Sqrt(square) * correction + rule.epsilon),
                 rule.weight_decay);
    Set(first, mean);
    Set(second, square);
  }

 private:
  // Numbers for the whole step are worked out in float64.
  Var RateOf(const Operand& given) const {
    if (const Var* rate = given.var()) {
      if (rate->shape() != Dims() && rate->shape() != Dims{1}) {
        throw ValueError("the learning rate ", Quote(program_.NameOf(*rate)),
                         " has the shape ", rate->shape(),
                         "; expected one number");
      }
      return Reshape(Cast(*rate, DataType::kFloat64), {});
    }
    RequireWithin("learning_rate", given.scalar()->To<double>());
    return Full(program_, {}, *given.scalar(), DataType::kFloat64);
  }

  static Var Like(const Var& x, const Var& number) {
    return Cast(number, x.dtype());
  }

  static Var Decayed(const Var& g, const Var& x, double weight_decay) {
    RequireWithin("weight_decay", weight_decay);
    return weight_decay == 0 ? g : g + x * weight_decay;
  }

  Var StateOf(const Var& x, const char* part) const {
    return Parameter(program_, StrCat(name_, ".", x.name(), ".", part),
                     x.shape(), Scalar(0), x.dtype());
  }

  void SetParameter(const Var& x, const Var& next, double weight_decay) {
    Set(x, weight_decay == 0 ? next
                             : ZeroBelow(next, Negligible(x.dtype()).value));
  }

  void Set(const Var& state, const Var& next) {
    program_.Assign(state, is_taken_ ? Where(*is_taken_, next, state) : next);
  }

  Program program_;
  const std::string name_;
  const std::optional<Var> is_taken_;
  Var rate_;
  const Var step_;
  const Var count_;  // Of steps, with this one.
};

}  // namespace

void AppendUpdates(const std::vector<ParameterGradient>& pairs,
                   const TrainingOptions& options,
                   const std::optional<Var>& is_taken) {
  Updater updater(pairs.front().parameter.program(), options, is_taken);
  for (const ParameterGradient& pair : pairs) {
    std::visit(
        [&](const auto& rule) {
          updater.Update(rule, pair.parameter, pair.gradient);
        },
        options.optimizer);
  }
}

}  // namespace paddle
