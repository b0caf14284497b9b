// The ops that read images at computed points.

#include "operators/nn/sampling_ops.h"

#include <span>
#include <string>
#include <vector>

#include "framework/autodiff/backward.h"
#include "operators/common/composite_arguments.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;
using framework::OpDef;
using sym::Extent;
using sym::Shape;
using sym::ShapeOf;

constexpr IntsArgument kGridShape = {"output_shape", "OutputShape"};

// `x` has its channels on axis 1, and the result has them last.
Var SampleAt(const Var& x, const std::vector<Var>& points, bool is_nearest) {
  VarSlots inputs = {{"X", sym::MoveAxis(x, 1, -1)}};
  for (const Var& point : points)
    inputs.emplace_back("Points", is_nearest ? Round(point) : point);
  return x.Emit("sample_points", inputs, {{"interpolates", !is_nearest}});
}

// sample_points, in ops that have gradients.
Var SampleByGathers(const Var& x, std::span<const Var> points,
                    bool is_nearest) {
  constexpr int64_t kOutside = -2;  // The lookup takes -1 for no padding.
  struct Corner {
    Var row;
    Var is_inside;
    Var weight;
  };
  std::vector<Corner> corners = {{sym::Positions(points[0], 0),
                                  sym::Number(x, true, DataType::kBool),
                                  sym::Number(x, 1, x.dtype())}};
  for (int axis = 1; const Var& point : points) {
    const Extent size(x, axis++);
    const Var low = Floor(point);
    std::vector<Corner> next;
    for (int side = 0; side < (is_nearest ? 1 : 2); ++side) {
      const Var pixel = low + side;
      const Var is_inside = (pixel >= 0) & (pixel < size);
      const Var weight =
          Where(is_inside, side == 0 ? low + 1 - point : point - low, 0);
      for (const Corner& corner : corners) {
        next.push_back({corner.row * size + sym::Cast(pixel, DataType::kInt64),
                        corner.is_inside & is_inside,
                        is_nearest ? corner.weight : corner.weight * weight});
      }
    }
    corners = std::move(next);
  }
  const Var rows = x.Then("flatten2", {{"axis", int64_t{x.rank() - 1}}});
  const auto term = [&](const Corner& corner) {
    const Var pixels = x.Emit(
        "lookup_table_v2",
        {{"W", rows}, {"Ids", Where(corner.is_inside, corner.row, kOutside)}},
        {{"padding_idx", kOutside}});
    return is_nearest ? pixels : pixels * sym::Unsqueeze(corner.weight, {-1});
  };
  Var sum = term(corners[0]);
  for (size_t i = 1; i < corners.size(); ++i) sum = sum + term(corners[i]);
  return sum;
}

// From [-1, 1] to pixels.
Var PixelCoordinate(const Var& unit, const Extent& extent, bool aligns,
                    const std::string& padding) {
  const Var size = sym::Cast(extent.In(unit), unit.dtype());
  Var point =
      aligns ? (unit + 1) * ((size - 1) / 2) : (unit + 1) * (size / 2) - 0.5;
  if (padding == "zeros") return point;
  if (padding == "reflection") {
    const double edge = aligns ? 0 : -0.5;
    const Var period = (aligns ? Maximum(size - 1, 1) : size) * 2;
    const Var phase = Abs(point - edge) % period;
    point = Minimum(phase, period - phase) + edge;
  }
  return Clip(point, 0, size - 1);
}

Var GridSample(const CompositeContext& ctx, const Var& x) {
  if (x.rank() != 5) RequireRank(ctx, "X", 4);
  const int axes = x.rank() - 2;
  RequireShape(ctx, "Grid",
               Splice(UnknownDims(x.rank()), axes + 1, axes + 2, {axes}));
  Var grid = FloatInput(ctx, "Grid");
  grid = sym::ReshapeTo(
      grid, Shape{{x, 0}} + ShapeOf(grid, 1, axes + 1) + Shape{axes});
  std::vector<Var> points;
  points.reserve(axes);
  for (int i = 0; i < axes; ++i)  // The grid has the last axis first.
    points.push_back(PixelCoordinate(sym::Pick(grid, -1, axes - 1 - i),
                                     {x, i + 2},
                                     ctx.Attr<bool>("align_corners"),
                                     ctx.Attr<std::string>("padding_mode")));
  return sym::MoveAxis(
      SampleAt(x, points, ctx.Attr<std::string>("mode") == "nearest"), -1, 1);
}

Var AffineGrid(const CompositeContext& ctx, const Var& theta) {
  RequireRank(ctx, "Theta", 3);
  Shape shape = ExtentsOf(ctx, kGridShape);
  const int axes = static_cast<int>(shape.size()) - 2;
  if (axes != 2 && axes != 3)
    throw ValueError("output_shape has ", shape.size(),
                     " sizes; expected 4 or 5");
  const Var maps = sym::ReshapeTo(
      theta, Shape{{theta, 0}} + Shape(axes, 1) + Shape{axes, axes + 1});
  Var grid = sym::Pick(maps, -1, axes);
  for (int i = 0; i < axes; ++i) {
    const Extent& size = shape[i + 2];
    const Var steps =
        sym::Cast(sym::Range(theta, size) * 2 - (size - 1), theta.dtype());
    const Var units = ctx.Attr<bool>("align_corners")
                          ? steps / Maximum(size.In(theta) - 1, 1)
                          : steps / size;
    grid = grid + sym::Pick(maps, -1, axes - 1 - i) *
                      sym::AlongAxis(units, i + 1, axes + 2);
  }
  return grid;
}

Var DeformableConv(const CompositeContext& ctx, const Var& x) {
  for (const framework::Key slot :
       {framework::Key("Input"), framework::Key("Offset"),
        framework::Key("Filter")})
    RequireRank(ctx, slot, 4);
  const Var filter = FloatInput(ctx, "Filter");
  const int64_t fields = IntAttr(ctx, "deformable_groups", 1);
  const int64_t groups = IntAttr(ctx, "groups", 1);
  const Extent n(x, 0);
  const Extent channels(x, 1);
  const Shape taps = ShapeOf(filter, 2);

  // Points are [batch * fields, height, width, the taps' rows, their columns].
  Shape places;
  std::vector<Var> origins;
  for (const int i : {0, 1}) {
    const int64_t stride = IntsAttr(ctx, "strides", 2, 1)[i];
    const int64_t padding = IntsAttr(ctx, "paddings", 2, 0)[i];
    const int64_t dilation = IntsAttr(ctx, "dilations", 2, 1)[i];
    places.push_back(
        (Extent(x, i + 2) + 2 * padding - (taps[i] - 1) * dilation - 1) /
            stride +
        1);
    origins.push_back(
        sym::AlongAxis(sym::Range(x, places[i]) * stride - padding, 1 + i, 5) +
        sym::AlongAxis(sym::Range(x, taps[i]) * dilation, 3 + i, 5));
  }
  const auto by_point = [&](framework::Key slot, int64_t width) {
    return sym::Transpose(
        sym::ReshapeTo(FloatInput(ctx, slot),
                       Shape{n * fields} + taps + Shape{width} + places),
        {0, 4, 5, 1, 2, 3});
  };
  const Var offsets = by_point("Offset", 2);
  Var columns = SampleAt(
      sym::ReshapeTo(x, Shape{n * fields, channels / fields} + ShapeOf(x, 2)),
      {sym::Pick(offsets, -1, 0) + origins[0],
       sym::Pick(offsets, -1, 1) + origins[1]},
      /*is_nearest=*/false);
  if (ctx.HasInput("Mask")) columns = columns * by_point("Mask", 1);

  const Extent count = Product(places);
  const Extent area = Product(taps);
  const Extent depth = channels / groups;
  columns = sym::MoveAxis(
      sym::ReshapeTo(columns, {n, fields, count, area, channels / fields}), 1,
      3);
  columns = sym::MoveAxis(
      sym::ReshapeTo(columns, {n, count, area, groups, depth}), 3, 1);
  const Extent outputs(filter, 0);
  const Var weights = sym::ReshapeTo(sym::MoveAxis(filter, 1, 3),
                                     {groups, outputs / groups, area * depth});
  const Var y =
      x.Emit("matmul_v2",
             {{"X", weights},
              {"Y", sym::ReshapeTo(columns, {n, groups, count, area * depth})}},
             {{"trans_y", true}});
  return sym::ReshapeTo(y, Shape{n, outputs} + places);
}

}  // namespace

Var SnappedGrid(const Var& x, const Var& grid, bool align_corners,
                const std::string& padding_mode, Var (*round)(const Var&)) {
  std::vector<Var> units;
  for (int axis = x.rank() - 1; axis >= 2; --axis) {
    const Extent size(x, axis);
    const Var unit =
        sym::AtLeastFloat32(sym::Pick(grid, -1, std::ssize(units)));
    units.push_back(
        (round(PixelCoordinate(unit, size, align_corners, padding_mode)) * 2 +
         1) /
            sym::Cast(size.In(x), unit.dtype()) -
        1);
  }
  return sym::Cast(Stack(units, -1), grid.dtype());
}

void SamplePointsGrad(framework::GradContext& ctx) {
  std::vector<Var> inputs = {ctx.Value("X").Then("assign")};
  for (size_t i = 0; i < ctx.InputCount("Points"); ++i)
    inputs.push_back(ctx.Value("Points", i).Then("assign"));
  const Var sampled = SampleByGathers(inputs[0], std::span(inputs).subspan(1),
                                      !ctx.Attr<bool>("interpolates"));
  for (size_t i = 0; const auto& gradient : framework::Differentiate(
                         sampled, ctx.Upstream(), inputs)) {
    if (gradient && ctx.WantsAt(i)) ctx.GiveAt(i, *gradient);
    ++i;
  }
}

void RegisterSamplingOps(framework::OpRegistry& ops) {
  ops.Add(
      FloatComposite("grid_sampler",
                     "Images or volumes X at the points of Grid, which are (x, "
                     "y) or (x, y, z) from -1 to 1.",
                     GridSample, {.output = "Output"})
          .Input("Grid")
          .ChoiceAttr("mode", "How values between pixels are found.",
                      {"bilinear", "nearest"})
          .ChoiceAttr("padding_mode", "What lies outside the image.",
                      {"zeros", "border", "reflection"})
          .Attr<bool>(
              "align_corners",
              "Whether -1 and 1 are the end pixels' centres, or their edges.",
              true)
          .Pir("grid_sample"));
  OpDef grid = FloatComposite(
      "affine_grid",
      "A Grid for grid_sampler, from an affine map for each image.", AffineGrid,
      {"Theta", "Output"});
  kGridShape.AddTo(grid, "The shape of the images or volumes to sample.");
  ops.Add(grid.Attr<bool>("align_corners", "As for grid_sampler.", true)
              .Pir("affine_grid"));
  ops.Add(
      FloatComposite("deformable_conv",
                     "conv2d, with each tap at each place moved by an Offset "
                     "(y, x), and weighted by Mask.",
                     DeformableConv, {"Input", "Output"})
          .Input("Offset")
          .Input("Filter")
          .Input("Mask", Arity::kOptional)
          .Attr<Ints>("strides", "The window's step along each axis.", {1, 1})
          .Attr<Ints>("paddings", "The zeros at both ends of each axis.",
                      {0, 0})
          .Attr<Ints>("dilations", "The spacing of the window's taps.", {1, 1})
          .Attr<int64_t>("groups", "As for conv2d.", 1)
          .Attr<int64_t>(
              "deformable_groups",
              "How many groups of channels have offsets of their own.", 1)
          .Ignores({"im2col_step"})
          .Pir("deformable_conv")
          .Alias({"deformable_conv_v1"}));
}

}  // namespace paddle::operators
