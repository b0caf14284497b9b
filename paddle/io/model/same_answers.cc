// The ops whose arithmetic differs in PaddlePaddle, written over ops that
// agree. The elementwise ones are in same_answers_elementwise.cc.

#include "paddle/io/model/same_answers.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <limits>
#include <map>

#include "operators/nn/sampling_ops.h"
#include "operators/ops.h"
#include "operators/symbols.h"

namespace paddle::io {
namespace equivalents {
namespace {

namespace sym = operators::sym;
using framework::Floats;
using framework::Ints;

Vars NearestPixels(Equivalent& op) {
  if (op.Attr<std::string>("mode") != "nearest") return {};
  op.inputs[1].second = operators::SnappedGrid(
      op.In(), op.In("Grid"), op.Attr<bool>("align_corners"),
      op.Attr<std::string>("padding_mode"), RoundToEven);
  op.attrs["align_corners"] = false;
  op.attrs["padding_mode"] = "zeros";
  return op.Append();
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

// Its sum of nothing is the least finite number.
Vars LogCumSumExp(Equivalent& op) {
  const Var sums = op.Append()[0];
  const double least = sums.dtype() == DataType::kFloat64 ? -DBL_MAX : -FLT_MAX;
  return {Where(sums <= least, -HUGE_VAL, sums)};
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
          {"grid_sampler", rule::NearestPixels},
          {"reduce_max", rule::AnyNanWins},
          {"reduce_min", rule::AnyNanWins},
          {"arg_max", rule::AnyNanWins},
          {"arg_min", rule::AnyNanWins},
          {"pool2d", rule::AnyNanWins},
          {"pool3d", rule::AnyNanWins},
          {"logcumsumexp", rule::LogCumSumExp},
          {"reduce_sum", rule::Accumulation},
          {"reduce_mean", rule::Accumulation},
          {"reduce_prod", rule::Accumulation},
          {"cumsum", rule::Accumulation},
          {"softmax", rule::Softmax},
          {"log_softmax", rule::LogSoftmax},
          {"softmax_with_cross_entropy", rule::CrossEntropy},
          {"range", rule::Range},
          {"resize", rule::Resize},
          {"eye", rule::Eye}};
  const auto found = rules->find(op.type());
  std::vector<Var> results =
      found == rules->end() ? rule::ForElementwise(op) : found->second(op);
  return results.empty() && op.attrs.contains("act") ? rule::WithActivation(op)
                                                     : results;
}

}  // namespace paddle::io
