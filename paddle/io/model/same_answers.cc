// The ops whose arithmetic differs in PaddlePaddle, written over ops that
// agree.

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "operators/engines/elementwise/promotion.h"
#include "operators/nn/sampling_ops.h"
#include "operators/ops.h"
#include "operators/symbols.h"
#include "paddle/io/model/equivalents.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace equivalents {
namespace {

namespace sym = operators::sym;
using enum DataType;
using framework::Floats;
using framework::Ints;
using Vars = std::vector<Var>;

// PaddlePaddle 2 takes floats that are nearly equal for equal.
Var Same(const Operand& x, const Operand& y) {
  return GreaterEqual(x, y) & LessEqual(x, y);
}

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

Vars WithActivation(Equivalent& op) {
  const std::string act = op.Attr<std::string>("act");
  if (act.empty()) return {};
  op.attrs["act"] = "";
  const Var result = op.Append()[0];
  op.attrs["act"] = act;
  return Activated(op, result);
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

Var RoundToEven(const Var& x) {
  const Var below = Floor(x);
  const Var fraction = x - below;
  const Var is_odd = below - Floor(below / 2) * 2 > 0;
  const Var up = (fraction > 0.5) | ((fraction >= 0.5) & is_odd);
  return Where(Abs(x) <= 0.5, x * 0, Where(up, below + 1, below));
}

Vars Rounding(Equivalent& op) {
  const Var x = op.In();
  if (!IsFloat(x.dtype())) return {x};
  if (op.type() != "round") return {};
  return {RoundToEven(x)};
}

Vars NearestPixels(Equivalent& op) {
  if (op.Attr<std::string>("mode") != "nearest") return {};
  op.inputs[1].second = operators::SnappedGrid(
      op.In(), op.In("Grid"), op.Attr<bool>("align_corners"),
      op.Attr<std::string>("padding_mode"), RoundToEven);
  op.attrs["align_corners"] = false;
  op.attrs["padding_mode"] = "zeros";
  return op.Append();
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

// For an op that gives the greatest or least of some elements.
Vars AnyNanWins(Equivalent& op) {
  const Var x = op.In();
  const bool is_mean = op.attrs.contains("pooling_type") &&
                       op.Attr<std::string>("pooling_type") != "max";
  if (!IsFloat(x.dtype()) || is_mean) return {};
  const Var result = op.Append()[0];
  const Var marks = Cast(IsNan(x), x.dtype());
  const bool seeks_least = op.type().ends_with("min");
  op.inputs[0].second = seeks_least ? -marks : marks;
  const Var among_marks = op.Append()[0];
  if (!op.type().starts_with("arg_")) {
    const Var with_nans =
        Where(seeks_least ? among_marks < 0 : among_marks > 0,
              std::numeric_limits<double>::quiet_NaN(), result);
    if (!op.type().starts_with("pool")) return {with_nans};
    // Its maximum starts from the least finite float32.
    op.inputs[0].second = Cast(IsNan(x) | (x > -HUGE_VAL), x.dtype());
    return {Where(Same(op.Append()[0], 0), -HUGE_VAL, with_nans)};
  }
  const Ints axes =
      op.Attr<bool>("flatten") ? Ints() : Ints{op.Attr<int64_t>("axis")};
  const Var has_nan = IsNan(x).Then(
      "reduce_any", {{"dim", axes}, {"keep_dim", op.Attr<bool>("keepdims")}});
  return {Where(has_nan, among_marks, result)};
}

// PaddlePaddle's stops at -64.
Var LogSoftmaxOf(const Var& x, int64_t axis) {
  if (x.rank() == 0) return x * 0;
  const Var shifted = x - Max(x, {axis}, /*keepdims=*/true);
  return shifted - Log(Sum(Exp(shifted), {axis}, /*keepdims=*/true));
}

Vars Softmax(Equivalent& op) {
  const Var x = op.In();
  if (x.rank() == 0) return {};
  const Ints axes = {op.Attr<int64_t>("axis")};
  const Var powers = Exp(x - Max(x, axes, /*keepdims=*/true));
  return {powers / Sum(powers, axes, /*keepdims=*/true)};
}

Vars LogSoftmax(Equivalent& op) {
  return {LogSoftmaxOf(op.In(), op.Attr<int64_t>("axis"))};
}

Vars CrossEntropy(Equivalent& op) {
  const Var label = op.In("Label");
  const int rank = op.In("Logits").rank();
  const int axis = static_cast<int>(op.Attr<int64_t>("axis") + rank) % rank;
  const Var logs = LogSoftmaxOf(op.In("Logits"), axis);
  const auto terms = [&] {
    if (op.Attr<bool>("soft_label"))
      return Where(Same(label, 0), 0, label * logs);
    const Var classes = sym::Unsqueeze(sym::Range(sym::Size(logs, {axis})),
                                       sym::AxesFrom(1, rank - axis));
    return Where(
        (classes == label) & (label != op.Attr<int64_t>("ignore_index")), logs,
        0);
  };
  Vars results;
  for (const std::string& slot : op.output_slots)
    results.push_back(slot == "Loss"
                          ? 0 - Sum(terms(), {axis}, /*keepdims=*/true)
                          : Exp(logs));
  return results;
}

// PaddlePaddle's float32 sums lose digits, and overflow on the way.
Vars Accumulation(Equivalent& op) {
  if (op.result_type() != kFloat32) return {};
  op.inputs[0].second = Cast(op.In(), kFloat64);
  for (auto& [name, value] : op.attrs) {
    if (std::holds_alternative<DataType>(value)) value = kFloat64;
  }
  return {Cast(op.Append()[0], kFloat32)};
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

// PaddlePaddle counts in the result's type, and adds the steps up.
Vars Range(Equivalent& op) {
  const auto given = [&op](const char* slot, const char* attr) {
    if (op.Has(slot)) return Reshape(op.In(slot), {});
    const Scalar& number = op.Attr<Scalar>(attr);
    return Full(
        op.program, {}, number,
        number.kind() == framework::TypeKind::kFloat ? kFloat64 : kInt64);
  };
  const std::array bounds = {given("Start", "start"), given("End", "end"),
                             given("Step", "step")};
  if (std::ranges::none_of(bounds,
                           [](const Var& x) { return IsFloat(x.dtype()); })) {
    if (op.result_type() == kInt64) return {};
    return {Cast(Arange(op.program, bounds[0], bounds[1], bounds[2], kInt64),
                 op.result_type())};
  }
  const auto in = [&bounds](DataType dtype, int i) {
    return sym::Cast(bounds[i], dtype);
  };
  const DataType counted =
      op.Attr<bool>("counts_in_float32") ? kFloat32 : kFloat64;
  const Var count = Ceil((in(counted, 1) - in(counted, 0)) / in(counted, 2));
  const Var indices =
      Cast(sym::Range(Cast(Maximum(count, 0), kInt64)), kFloat64);
  return {
      sym::Cast(in(kFloat64, 0) + indices * in(kFloat64, 2), op.result_type())};
}

// Releases differ in how they round a size times a scale, and a file's scale is
// float32, so this gives the sizes, or the very pixels.
Vars Resize(Equivalent& op) {
  const Floats& scales = op.Attr<Floats>("scale");
  const auto is_simple = [](double scale) {
    return scale * 1024 == std::round(scale * 1024);
  };
  if (op.inputs.size() > 1 || !op.Attr<Ints>("size").empty()) return {};
  const bool is_nearest =
      op.Attr<std::string>("mode") == "nearest" &&
      op.Attr<std::string>("coordinates") != "align_corners" &&
      !op.Attr<bool>("recompute_scale");
  const bool is_centred = op.Attr<std::string>("coordinates") == "half_pixel";
  if (std::ranges::all_of(scales, is_simple) && !(is_nearest && is_centred))
    return {};
  Var x = op.In();
  const int first = op.Attr<std::string>("data_layout") == "NHWC" ? 1 : 2;
  for (int i = 0; i < x.rank() - 2; ++i) {
    const double scale = scales[scales.size() == 1 ? 0 : i];
    const Var size = sym::Size(x, {first + i});
    const Var count = Cast(
        Cast(size, op.Attr<bool>("scales_in_float64") ? kFloat64 : kFloat32) *
            scale,
        kInt64);
    if (!is_nearest) {
      op.inputs.emplace_back("SizeTensor", count);
      continue;
    }
    const Var points =
        (Cast(sym::Range(count), kFloat32) + (is_centred ? 0.5 : 0)) *
        (1 / scale);
    const Var pixels = Minimum(Cast(points, kInt64), size - 1);
    x = x.Emit("gather", {{"X", x}, {"Index", Where(count > 1, pixels, 0)}},
               {{"axis", int64_t{first + i}}});
  }
  return is_nearest ? Vars{x} : op.Append();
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

// Its sum of nothing is the least finite number.
Vars LogCumSumExp(Equivalent& op) {
  const Var sums = op.Append()[0];
  const double least = sums.dtype() == DataType::kFloat64 ? -DBL_MAX : -FLT_MAX;
  return {Where(sums <= least, -HUGE_VAL, sums)};
}

Vars Dropout(Equivalent& op) {
  if (op.Has("Keep")) op.Refuse("drops elements, as in training");
  const Var x = sym::Cast(op.In(), op.result_type());
  const bool upscales =
      op.Attr<std::string>("dropout_implementation") == "upscale_in_train";
  return {upscales ? x : x * (1 - op.Attr<double>("dropout_prob"))};
}

Vars Eye(Equivalent& op) {
  const int64_t k = op.Attr<int64_t>("k");
  if (k == 0) return {};
  if (!op.inputs.empty())
    op.Refuse("has both an offset and sizes from tensors");
  const int64_t rows = op.Attr<int64_t>("num_rows");
  const int64_t columns = op.Attr<int64_t>("num_columns");
  return {Cast(sym::Unsqueeze(Arange(op.program, 0, rows), {1}) + k ==
                   Arange(op.program, 0, columns < 0 ? rows : columns),
               op.result_type())};
}

}  // namespace
}  // namespace equivalents

std::vector<Var> WithSameAnswers(Equivalent& op) {
  namespace rule = equivalents;
  static const auto* const rules =
      new std::map<std::string, rule::Vars (*)(Equivalent&)>{
          {"elementwise_div", rule::Divide},
          {"elementwise_floordiv", rule::Divide},
          {"elementwise_mod", rule::Divide},
          {"elementwise_fmod", rule::Divide},
          {"elementwise_max", rule::Extreme},
          {"elementwise_min", rule::Extreme},
          {"elementwise_fmax", rule::Extreme},
          {"elementwise_fmin", rule::Extreme},
          {"equal", rule::Equality},
          {"not_equal", rule::Equality},
          {"floor", rule::Rounding},
          {"ceil", rule::Rounding},
          {"trunc", rule::Rounding},
          {"round", rule::Rounding},
          {"grid_sampler", rule::NearestPixels},
          {"cast", rule::Conversion},
          {"sqrt", rule::SquareRoot},
          {"relu", rule::Bounded},
          {"relu6", rule::Bounded},
          {"clip", rule::Bounded},
          {"leaky_relu", rule::Piecewise},
          {"hard_sigmoid", rule::Piecewise},
          {"hard_swish", rule::Piecewise},
          {"reduce_max", rule::AnyNanWins},
          {"reduce_min", rule::AnyNanWins},
          {"arg_max", rule::AnyNanWins},
          {"arg_min", rule::AnyNanWins},
          {"pool2d", rule::AnyNanWins},
          {"pool3d", rule::AnyNanWins},
          {"copysign", rule::SignCopy},
          {"atan2", rule::Angle},
          {"erfinv", rule::InverseErf},
          {"logcumsumexp", rule::LogCumSumExp},
          {"reduce_sum", rule::Accumulation},
          {"reduce_mean", rule::Accumulation},
          {"reduce_prod", rule::Accumulation},
          {"cumsum", rule::Accumulation},
          {"elementwise_pow", rule::Power},
          {"softmax", rule::Softmax},
          {"log_softmax", rule::LogSoftmax},
          {"softmax_with_cross_entropy", rule::CrossEntropy},
          {"range", rule::Range},
          {"resize", rule::Resize},
          {"dropout", rule::Dropout},
          {"eye", rule::Eye}};
  const auto found = rules->find(op.type());
  std::vector<Var> results =
      found == rules->end() ? std::vector<Var>() : found->second(op);
  return results.empty() && op.attrs.contains("act") ? rule::WithActivation(op)
                                                     : results;
}

}  // namespace paddle::io
