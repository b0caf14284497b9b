#include "operators/passes/packing/epilogue.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "framework/ir/graph.h"
#include "operators/common/halves.h"
#include "operators/common/traits.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/nn/norm_ops.h"

namespace paddle::operators {

using framework::DataType;
using framework::Dims;
using framework::InferContext;
using framework::Tensor;
using framework::ValueId;

namespace {

bool IsOneNumber(const std::vector<float>& values) {
  return !values.empty() &&
         std::ranges::count(values, values[0]) == std::ssize(values);
}

// Positive, and far from the ends of float32's range.
bool IsModerate(float number) { return number > 0x1p-32F && number < 0x1p32F; }

bool Clamps(EpilogueStep::Kind kind) {
  return kind == EpilogueStep::Kind::kAtLeast ||
         kind == EpilogueStep::Kind::kAtMost;
}

}  // namespace

// Appends one op's steps to an epilogue.
class Epilogue::OpReader {
 public:
  OpReader(const framework::Graph& graph, const InferContext& op, ValueId x,
           Epilogue& to)
      : graph_(graph),
        op_(op),
        ids_(op.node().inputs.ids),
        shifts_(ShiftsOf(op)),
        to_(to) {
    own_ = static_cast<int>(std::ranges::find(ids_, x) - ids_.begin());
  }

  bool Read() {
    const framework::TensorMeta& result = op_.Output("Out");
    if (shifts_[own_] != 0 || result.dtype != to_.dtype_ ||
        result.dims.rank() != to_.dims_.rank())
      return false;
    const auto* activation = op_.def().trait<ActivationTrait>();
    return activation ? ReadActivation(*activation) : ReadExpr(ExprOf(op_));
  }

 private:
  float Number(framework::Key attr) const {
    return static_cast<float>(op_.Attr<double>(attr));
  }
  Values ForAll(float value) const { return Values(to_.scales_.size(), value); }

  bool Append(Kind kind, Values values) {
    if (values.empty()) return false;
    to_.Append(kind, std::move(values),
               op_.def().trait<BatchNormTrait>() != nullptr);
    return true;
  }

  bool ReadActivation(ActivationTrait activation) {
    switch (activation) {
      case ActivationTrait::kHardSwish:
        return ReadHardSwish();
      case ActivationTrait::kLeakyRelu:
        return Append(Kind::kLeak, ForAll(Number("alpha")));
      case ActivationTrait::kPRelu:
        return own_ == 0 && Append(Kind::kLeak, ByChannel(1));
      case ActivationTrait::kSilu:
        return AppendCurve(Kind::kSwish, {1});
      case ActivationTrait::kSwish:
        return AppendCurve(Kind::kSwish, {Number("beta")});
      case ActivationTrait::kGelu:
        return AppendCurve(op_.Attr<bool>("approximate") ? Kind::kTanhGelu
                                                         : Kind::kGelu);
      case ActivationTrait::kLevels:
        return AppendCurve(
            op_.Attr<bool>("ties_to_even") ? Kind::kRoundToEven
                                           : Kind::kRoundAway,
            {static_cast<float>(op_.Attr<int64_t>("least")),
             static_cast<float>(op_.Attr<int64_t>("greatest")), 1, 1});
    }
    return false;
  }

  bool AppendCurve(Kind kind, Values values = {0}) {
    return to_.is_for_cpu_ && Append(kind, std::move(values));
  }

  static bool IsBound(const Values& values) {
    return IsOneNumber(values) && !(values[0] == 0 && std::signbit(values[0]));
  }

  // Where the last step rounds to levels, it can scale them back too.
  bool ScaleLevels(Primitive primitive, const Values& values) {
    if (to_.steps_.empty() || !IsOneNumber(values) || !IsModerate(values[0]))
      return false;
    auto& [kind, numbers] = to_.steps_.back();
    const size_t place = primitive == Primitive::kMul ? 2 : 3;
    if ((kind != Kind::kRoundToEven && kind != Kind::kRoundAway) ||
        numbers[place] != 1 || numbers[3] != 1)
      return false;
    numbers[place] = values[0];
    return true;
  }

  // A product with the reciprocal has other bits, so it must go into the
  // weights.
  bool DivideWeights(Values values) {
    for (float& value : values) value = 1 / value;
    return to_.steps_.empty() && Append(Kind::kMul, values) &&
           to_.steps_.empty();
  }

  bool ReadHardSwish() {
    const Values numbers = {Number("offset"), Number("threshold"),
                            Number("scale")};
    return std::ranges::all_of(numbers, IsModerate) &&
           Append(Kind::kHardSwish, numbers);
  }

  static Value Uncast(const ElementwiseExpr& expr, Value value) {
    while (expr.steps()[value.step].kind == ElementwiseExpr::Kind::kCast)
      value = expr.steps()[value.step].arguments[0];
    return value;
  }

  // Each step must take the result of the last.
  bool ReadExpr(const ElementwiseExpr& expr) {
    Value latest = expr.inputs()[own_];
    for (int i = 0; i < std::ssize(expr.steps()); ++i) {
      const ElementwiseExpr::Step& step = expr.steps()[i];
      if (step.kind == ElementwiseExpr::Kind::kInput ||
          step.kind == ElementwiseExpr::Kind::kConstant)
        continue;
      // Between a 16-bit float and float32, since no other type is let in.
      if (step.kind == ElementwiseExpr::Kind::kCast && IsFloat(step.dtype) &&
          step.dtype != DataType::kFloat64)
        continue;
      if (step.kind != ElementwiseExpr::Kind::kApply) return false;
      Value first = Uncast(expr, step.arguments[0]);
      Value second = step.arity > 1 ? Uncast(expr, step.arguments[1]) : first;
      const bool commutes = step.primitive == Primitive::kAdd ||
                            step.primitive == Primitive::kMul;
      if (commutes && second == latest) std::swap(first, second);
      if (first != latest ||
          !ReadStep(step.primitive,
                    expr.steps()[step.arity > 1 ? second.step : i]))
        return false;
      latest = {i, step.dtype};
    }
    return latest == Uncast(expr, expr.outputs()[0]) &&
           inputs_read_ + 1 == ids_.size();
  }

  bool ReadStep(Primitive primitive, const ElementwiseExpr::Step& operand) {
    const bool is_input = operand.kind == ElementwiseExpr::Kind::kInput;
    inputs_read_ += is_input;
    Values values;
    if (is_input) values = ByChannel(operand.input);
    if (operand.kind == ElementwiseExpr::Kind::kConstant)
      values = ForAll(operand.constant.To<float>());
    switch (primitive) {
      case Primitive::kAdd:
        return Append(Kind::kAdd, values) ||
               (is_input && ReadResidual(operand.input));
      case Primitive::kSub:
        std::ranges::transform(values, values.begin(), std::negate());
        return Append(Kind::kAdd, values);
      case Primitive::kMul:
        return ScaleLevels(primitive, values) || Append(Kind::kMul, values);
      case Primitive::kDiv:
        return ScaleLevels(primitive, values) || DivideWeights(values);
      case Primitive::kMax:  // Only at 0 do these differ from the next two.
        return IsBound(values) && values[0] != 0 &&
               Append(Kind::kAtLeast, values);
      case Primitive::kMin:
        return IsBound(values) && values[0] != 0 &&
               Append(Kind::kAtMost, values);
      case Primitive::kSigmoid:
        return AppendCurve(Kind::kSigmoid);
      case Primitive::kAtLeast:
        return IsBound(values) && Append(Kind::kAtLeast, values);
      case Primitive::kAtMost:
        return IsBound(values) && Append(Kind::kAtMost, values);
      case Primitive::kRelu:
        return Append(Kind::kAtLeast, {0});
      case Primitive::kRelu6:
        return Append(Kind::kAtLeast, {0}) && Append(Kind::kAtMost, {6});
      default:
        return false;
    }
  }

  // Empty unless the input is a constant that differs only from channel to
  // channel.
  Values ByChannel(int input) const {
    const Tensor* constant = graph_.FindConstant(ids_[input]);
    if (constant == nullptr || (constant->dtype() != DataType::kFloat32 &&
                                constant->dtype() != to_.dtype_))
      return {};
    if (constant->numel() == 1) return ForAll(constant->At(0).To<float>());
    const int axis =
        to_.axis_ - (to_.dims_.rank() - constant->rank() - shifts_[input]);
    const int64_t channels = std::ssize(to_.scales_);
    return axis >= 0 && axis < constant->rank() &&
                   constant->dims()[axis] == channels &&
                   constant->numel() == channels
               ? ToFloats(*constant)
               : Values();
  }

  bool ReadResidual(int input) {
    const Dims& dims = op_.InputAt(input).dims;
    if (!to_.takes_residual_ || !to_.residual_.empty() || input == own_ ||
        shifts_[input] != 0 || dims != to_.dims_ ||
        op_.InputAt(input).dtype != to_.dtype_)
      return false;
    to_.residual_ = {ids_[input]};
    to_.Append(Kind::kAddResidual, {});
    return true;
  }

  const framework::Graph& graph_;
  const InferContext& op_;
  const std::vector<ValueId>& ids_;
  const AxisShifts shifts_;
  Epilogue& to_;
  int own_;  // Where among the inputs the value so far is.
  size_t inputs_read_ = 0;
};

Epilogue::Epilogue(const framework::TensorMeta& value, int axis, double scale,
                   bool keeps_weights, bool is_for_cpu)
    : dtype_(value.dtype),
      dims_(value.dims),
      axis_(axis),
      keeps_weights_(keeps_weights),
      is_for_cpu_(is_for_cpu),
      scales_(dims_[axis], 1),
      shifts_(dims_[axis]) {
  if (scale != 1)
    Append(Kind::kMul, Values(dims_[axis], static_cast<float>(scale)));
}

bool Epilogue::Absorb(const framework::Graph& graph, const InferContext& op,
                      ValueId x) {
  if (op.def().trait<ElementwiseRule>() == nullptr) return false;
  Epilogue longer = *this;
  if (!OpReader(graph, op, x, longer).Read()) return false;
  *this = std::move(longer);
  return true;
}

// Sums that are rounded in turn stay apart, except a normalisation's. A scale
// stays out of the weights if it could take them beyond float32's range.
void Epilogue::Append(Kind kind, Values values, bool is_norm) {
  const auto is_tame = [](double scale, float factor) {
    const double size = std::abs(scale * factor);
    return size == 0 || (size > 0x1p-32 && size < 0x1p32);
  };
  if (steps_.empty() && kind == Kind::kAdd && (is_norm || !is_shifted_)) {
    for (size_t i = 0; i < values.size(); ++i) shifts_[i] += values[i];
    is_shifted_ = true;
  } else if (steps_.empty() && kind == Kind::kMul && !keeps_weights_ &&
             std::ranges::equal(scales_, values, is_tame)) {
    for (size_t i = 0; i < values.size(); ++i) {
      scales_[i] *= values[i];
      shifts_[i] *= values[i];
    }
  } else {
    steps_.emplace_back(kind, std::move(values));
  }
}

// A quantiser's factor moves ahead of the activation's bounds, where it may go
// into the weights, and those bounds merge with the quantiser's.
void Epilogue::AppendRounding(float least, float greatest) {
  Values factors;
  if (!steps_.empty() && steps_.back().first == Kind::kMul &&
      IsOneNumber(steps_.back().second) &&
      IsModerate(steps_.back().second[0])) {
    factors = std::move(steps_.back().second);
    steps_.pop_back();
  }
  for (; !steps_.empty() && Clamps(steps_.back().first); steps_.pop_back()) {
    const auto& [kind, values] = steps_.back();
    const float bound = values[0] * (factors.empty() ? 1 : factors[0]);
    (kind == Kind::kAtLeast ? least : greatest) =
        std::clamp(bound, least, greatest);
  }
  if (!factors.empty()) Append(Kind::kMul, std::move(factors));
  Append(Kind::kAtLeast, {least});
  Append(Kind::kAtMost, {greatest});
  Append(Kind::kRint, {0});
}

std::vector<std::pair<EpilogueStep::Kind, std::vector<float>>>
Epilogue::AllSteps() const {
  if (!is_shifted_ && steps_.empty()) return {};
  auto all = steps_;
  all.emplace(all.begin(), Kind::kAdd, Values(shifts_.begin(), shifts_.end()));
  return all;
}

void Epilogue::ScaleSumsInsteadOfWeights() {
  keeps_weights_ = true;
  if (std::ranges::count(scales_, 1) == std::ssize(scales_)) return;
  steps_.insert(steps_.begin(),
                {{Kind::kMul, Values(scales_.begin(), scales_.end())},
                 {Kind::kAdd, Values(shifts_.begin(), shifts_.end())}});
  std::ranges::fill(scales_, 1);
  std::ranges::fill(shifts_, 0);
}

void Epilogue::Complete(int64_t times) {
  for (auto& [kind, values] : std::exchange(steps_, {})) {
    if (kind == Kind::kRoundToEven && values[2] == 1 && values[3] == 1) {
      AppendRounding(values[0], values[1]);
    } else {
      steps_.emplace_back(kind, std::move(values));
    }
  }
  const auto repeat = [times](auto& values, int64_t padding) {
    const size_t count = values.size();
    values.resize(count * times + padding);
    for (size_t i = count; i < count * times; ++i)
      values[i] = values[i - count];
  };
  bias_.assign(shifts_.begin(), shifts_.end());
  repeat(bias_, kWidestPanel);
  repeat(scales_, 0);
  // The loops' bounds keep a -0, so where there may be one, 0 is added first.
  bool may_be_negative_zero = false;
  for (auto step = steps_.begin(); step != steps_.end(); ++step) {
    const bool is_bound = Clamps(step->first);
    if (is_bound && step->second[0] == 0) {
      if (may_be_negative_zero)
        step = steps_.emplace(step, Kind::kAdd, Values(shifts_.size())) + 1;
      may_be_negative_zero = false;
    } else if (!is_bound && step->first != Kind::kAdd &&
               step->first != Kind::kAddResidual) {
      may_be_negative_zero = true;
    }
  }
  for (auto& [kind, values] : steps_) {
    repeat(values, kWidestPanel);
    completed_.push_back({kind, values.data()});
  }
}

Destination Epilogue::destination() const {
  return {.stride = dims_[axis_],
          .bias = bias_.data(),
          .steps = completed_.data(),
          .num_steps = std::ssize(completed_)};
}

}  // namespace paddle::operators
