// The elementwise ops whose arithmetic differs in PaddlePaddle, written over
// ops that agree.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "operators/engines/elementwise/promotion.h"
#include "operators/ops.h"
#include "operators/symbols.h"
#include "paddle/io/model/rule_table.h"
#include "paddle/io/model/same_answers.h"

namespace paddle::io::equivalents {
namespace {

namespace sym = operators::sym;

Var IsNegative(const Var& x) { return (x < 0) | (1 / x < 0); }  // -0 too.

// The operands of a binary op, aligned and of one type.
std::array<Var, 2> OperandsOf(Equivalent& op, DataType dtype) {
  const auto operand = [&](const char* slot, const char* attr) {
    return op.Has(slot) ? sym::Cast(op.In(slot), dtype)
                        : Full(op.program, {}, op.Attr<Scalar>(attr), dtype);
  };
  std::array pair = {operand("X", "scalar_x"), operand("Y", "scalar_y")};
  if (op.inputs.size() < 2) return pair;
  const int64_t axis = op.Attr<int64_t>("axis");
  const int gap = std::abs(pair[0].rank() - pair[1].rank());
  Var& lower = pair[pair[0].rank() < pair[1].rank() ? 0 : 1];
  const int rank = lower.rank() + static_cast<int>(gap == 0   ? 0
                                                   : axis < 0 ? -1 - axis
                                                              : gap - axis);
  lower = sym::Squeeze(sym::Unsqueeze(lower, sym::AxesFrom(lower.rank(), rank)),
                       sym::AxesFrom(rank, lower.rank()));
  return pair;
}

Var KeepingNans(const Var& x, const Var& result) {
  return IsFloat(x.dtype()) ? Where(IsNan(x), x, result) : result;
}

Vars Activated(const Equivalent& op, const Var& x) {
  const auto& act = op.Attr<std::string>("act");
  if (act.empty()) return {x};
  return {
      KeepingNans(x, act == "relu" ? Maximum(x, 0) : paddle::Clip(x, 0, 6))};
}

struct Division {
  Var quotient;
  Var remainder;
};

Var DivideIntegers(const Var& x, const Var& y) {
  return x.Emit("elementwise_div", {{"X", x}, {"Y", y}});
}

// PaddlePaddle refuses a divisor of 0, crashes on the least integer over -1,
// and takes 64-bit remainders through doubles in some releases.
Division OfIntegers(const Equivalent& op, const Var& x, const Var& y,
                    bool floors) {
  const bool refuses_zero = op.Attr<std::string>("zero_division") == "error";
  const Var safe = Where(refuses_zero ? y == -1 : (y == -1) | (y == 0), 1, y);
  const Var truncated = DivideIntegers(x, safe);
  const Var rest = x - truncated * safe;
  const Var quotient = Where(safe == y, truncated, x * y);
  if (!floors) return {quotient, rest};
  const Var step = Cast((rest != 0) & ((rest < 0) != (y < 0)), x.dtype());
  return {quotient - step, rest + step * y};
}

// NumPy's method. The remainder of two positive floats is exact everywhere.
Division OfFloats(const Var& x, const Var& y, bool floors) {
  const Var size = Where(IsInf(y) & IsFinite(x), Abs(x), Abs(x) % Abs(y));
  const Var rest = Where(IsNegative(x), -size, size);
  if (!floors) return {x / y, rest};
  const Var is_whole = Same(rest, 0);
  const Var steps = LogicalNot(is_whole) & ((rest < 0) != (y < 0));
  const Var nearly = (x - rest) / y - Cast(steps, x.dtype());
  const Var below = Floor(nearly);
  const Var quotient = Where(nearly - below > 0.5, below + 1, below);
  const Var zero = Full(x.program(), {}, 0, x.dtype());
  const auto signed_zero = [&](const Var& like) {
    return Where(IsNegative(like), -zero, zero);
  };
  return {Where(Same(y, 0), x / y,
                Where(Same(nearly, 0), signed_zero(x / y), quotient)),
          Where(is_whole, signed_zero(y), Where(steps, rest + y, rest))};
}

Vars Divide(Equivalent& op) {
  const bool is_quotient = op.type().ends_with("div");
  const bool floors =
      IsAmong(op.type(), {"elementwise_floordiv", "elementwise_mod"});
  const bool is_float = IsFloat(op.result_type());
  if (is_float && is_quotient && !floors && op.Attr<std::string>("act").empty())
    return {};
  const auto [x, y] = OperandsOf(op, op.result_type());
  const Division division =
      is_float ? OfFloats(x, y, floors) : OfIntegers(op, x, y, floors);
  return Activated(op, is_quotient ? division.quotient : division.remainder);
}

Vars Extreme(Equivalent& op) {
  const bool ignores_nans = op.type().starts_with("elementwise_f");
  const bool is_float = IsFloat(op.result_type());
  if (!is_float && !ignores_nans) return {};
  const auto [x, y] = OperandsOf(op, op.result_type());
  const Var result = op.type().ends_with("max") ? Maximum(x, y) : Minimum(x, y);
  // PaddlePaddle's fmax and fmin take integers through doubles.
  if (!is_float) return Activated(op, result);
  if (ignores_nans)
    return Activated(op, Where(IsNan(x), y, Where(IsNan(y), x, result)));
  return Activated(op, KeepingNans(x, KeepingNans(y, result)));
}

Vars Equality(Equivalent& op) {
  DataType common = kBool;
  for (const auto& [slot, x] : op.inputs)
    common = operators::Promote(common, x.dtype());
  for (const auto& [name, value] : op.attrs) {
    if (const auto* number = std::get_if<Scalar>(&value)) {
      if (!number->FitsIn(common)) return {};
      common = operators::Promote(common, number->kind());
    }
  }
  if (!IsFloat(common)) return {};
  const auto [x, y] = OperandsOf(op, common);
  return {op.type() == "equal" ? Same(x, y) : LogicalNot(Same(x, y))};
}

Vars Rounding(Equivalent& op) {
  const Var x = op.In();
  if (!IsFloat(x.dtype())) return {x};
  if (op.type() != "round") return {};
  return {RoundToEven(x)};
}

// PaddlePaddle's is inexact in float32, and gives NaN for infinity.
Vars SquareRoot(Equivalent& op) {
  if (op.result_type() != kFloat32) return {};
  return {Cast(Sqrt(Cast(op.In(), kFloat64)), kFloat32)};
}

// PaddlePaddle 2 truncates, so this rounds first, by Veltkamp's splitting.
Var ToHalf(const Var& given, DataType to) {
  const auto [digits, least_normal] =
      to == kFloat16 ? std::pair(11, 0x1p-14) : std::pair(8, 0x1p-126);
  const Var x = sym::Cast(given, kFloat64);
  const Var spread = x * (std::ldexp(1.0, 53 - digits) + 1);
  // A sum with this has the spacing of the subnormals.
  const double shift = std::ldexp(1.5 * least_normal, 53 - digits);
  const Var rounded =
      Where(Abs(x) < least_normal, x + shift - shift, spread - (spread - x));
  return Cast(Cast(Where(IsFinite(spread), rounded, x), kFloat32), to);
}

Vars Conversion(Equivalent& op) {
  const DataType to = op.result_type();
  if (IsHalf(to) && op.In().dtype() != to) return {ToHalf(op.In(), to)};
  if (!IsFloat(op.In().dtype()) || KindOf(to) != framework::TypeKind::kInteger)
    return {};
  const Var x = sym::AtLeastFloat32(op.In());
  const bool is_signed = Scalar(-1).FitsIn(to);
  const int bits = static_cast<int>(8 * SizeOf(to)) - (is_signed ? 1 : 0);
  const int64_t most = INT64_MAX >> (63 - bits);
  const int64_t least = is_signed ? -most - 1 : 0;
  const Var is_high = x >= std::ldexp(1.0, bits);
  const Var is_low = x <= static_cast<double>(least);
  const Var inside = Cast(Where(is_high | is_low | IsNan(x), 0, x), kInt64);
  return {sym::Cast(Where(is_high, most, Where(is_low, least, inside)), to)};
}

// For an op that clips.
Vars Bounded(Equivalent& op) {
  const Var x = op.In();
  if (!IsFloat(op.result_type())) {
    if (op.type() == "clip") return {};
    return {op.type() == "relu" ? Maximum(x, 0) : paddle::Clip(x, 0, 6)};
  }
  Var result = op.Append()[0];
  for (const auto& [slot, operand] : op.inputs)
    result = KeepingNans(operand, result);
  return {sym::Cast(result, op.result_type())};
}

// PaddlePaddle's attributes are float32, and its formulas differ for
// infinities.
Vars Piecewise(Equivalent& op) {
  const Var x = sym::Cast(op.In(), op.result_type());
  const auto attr = [&op](const char* name) { return op.Attr<double>(name); };
  if (op.type() == "leaky_relu") return {Where(x < 0, x * attr("alpha"), x)};
  if (op.result_type() != kFloat64) return Bounded(op);
  return {KeepingNans(
      x, op.type() == "hard_sigmoid"
             ? paddle::Clip(x * attr("slope") + attr("offset"), 0, 1)
             : x * paddle::Clip(x + attr("offset"), 0, attr("threshold")) /
                   attr("scale"))};
}

// PaddlePaddle takes integers through doubles, so this squares and multiplies.
Vars Power(Equivalent& op) {
  if (IsFloat(op.result_type())) return {};
  auto [square, exponent] = OperandsOf(op, op.result_type());
  const int bits = op.Has("Y")
                       ? static_cast<int>(8 * SizeOf(op.result_type())) - 1
                       : static_cast<int>(std::bit_width(
                             op.Attr<Scalar>("scalar_y").To<uint64_t>()));
  Var result = square * 0 + 1;
  for (int bit = 0; bit < std::min(bits, 63); ++bit) {
    result = result * Where((exponent & (int64_t{1} << bit)) != 0, square, 1);
    square = square * square;
  }
  return Activated(op, result);
}

Vars SignCopy(Equivalent& op) {
  const auto [x, y] = OperandsOf(op, op.result_type());
  return {Where(IsNegative(y), -Abs(x), Abs(x))};
}

// PaddlePaddle's does not broadcast.
Vars Angle(Equivalent& op) {
  const auto [x, y] = OperandsOf(op, op.result_type());
  const Var both = x + y;
  return {x.Emit("atan2", {{"X", sym::BroadcastLike(x, both)},
                           {"Y", sym::BroadcastLike(y, both)}})};
}

Vars InverseErf(Equivalent& op) {
  op.inputs[0].second = sym::Cast(op.In(), op.result_type());
  return {Where(Abs(op.In()) > 1, std::numeric_limits<double>::quiet_NaN(),
                op.Append()[0])};
}

Vars Dropout(Equivalent& op) {
  if (op.Has("Keep")) op.Refuse("drops elements, as in training");
  const Var x = sym::Cast(op.In(), op.result_type());
  const bool upscales =
      op.Attr<std::string>("dropout_implementation") == "upscale_in_train";
  return {upscales ? x : x * (1 - op.Attr<double>("dropout_prob"))};
}

}  // namespace

Var Same(const Operand& x, const Operand& y) {
  return GreaterEqual(x, y) & LessEqual(x, y);
}

Var RoundToEven(const Var& x) {
  const Var below = Floor(x);
  const Var fraction = x - below;
  const Var is_odd = below - Floor(below / 2) * 2 > 0;
  const Var up = (fraction > 0.5) | ((fraction >= 0.5) & is_odd);
  return Where(Abs(x) <= 0.5, x * 0, Where(up, below + 1, below));
}

Vars WithActivation(Equivalent& op) {
  const std::string act = op.Attr<std::string>("act");
  if (act.empty()) return {};
  op.attrs["act"] = "";
  const Var result = op.Append()[0];
  op.attrs["act"] = act;
  return Activated(op, result);
}

Vars ForElementwise(Equivalent& op) {
  static const auto* const rules =
      new std::map<std::string, Vars (*)(Equivalent&)>{
          {"elementwise_div", Divide},
          {"elementwise_floordiv", Divide},
          {"elementwise_mod", Divide},
          {"elementwise_fmod", Divide},
          {"elementwise_max", Extreme},
          {"elementwise_min", Extreme},
          {"elementwise_fmax", Extreme},
          {"elementwise_fmin", Extreme},
          {"equal", Equality},
          {"not_equal", Equality},
          {"floor", Rounding},
          {"ceil", Rounding},
          {"trunc", Rounding},
          {"round", Rounding},
          {"cast", Conversion},
          {"sqrt", SquareRoot},
          {"relu", Bounded},
          {"relu6", Bounded},
          {"clip", Bounded},
          {"leaky_relu", Piecewise},
          {"hard_sigmoid", Piecewise},
          {"hard_swish", Piecewise},
          {"copysign", SignCopy},
          {"atan2", Angle},
          {"erfinv", InverseErf},
          {"elementwise_pow", Power},
          {"dropout", Dropout}};
  const auto found = rules->find(op.type());
  return found == rules->end() ? Vars() : found->second(op);
}

}  // namespace paddle::io::equivalents
