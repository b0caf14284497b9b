// The ops that lay the same few boxes on each cell of a feature map. The result
// is [height, width, boxes, 4].

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/detection/boxes.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Floats;
using framework::Ints;
using framework::OpDef;

constexpr size_t kMostBoxesInCell = 1 << 16;

void RequireFewBoxes(size_t count) {
  if (count == 0 || count > kMostBoxesInCell)
    throw ValueError("a cell has ", count, " boxes; expected from 1 to ",
                     kMostBoxesInCell);
}

// From (x, y) for each box.
Var Pairs(const Var& beside, const Floats& numbers) {
  RequireFewBoxes(numbers.size() / 2);
  return Reshape(sym::Literal(beside, numbers, beside.dtype()), {-1, 2});
}

Var CellsForBoxes(const Var& map) { return sym::Unsqueeze(CellsOf(map), {2}); }

// The cells of SSD's priors, in the image's pixels.
struct PriorGrid {
  PriorGrid(const CompositeContext& ctx, const Var& map)
      : image(SizeOfMap(ctx.Value("Image"), map.dtype())),
        step(ctx.Attr<double>("step_w") == 0 || ctx.Attr<double>("step_h") == 0
                 ? image / SizeOfMap(map, map.dtype())
                 : sym::Literal(
                       map,
                       {ctx.Attr<double>("step_w"), ctx.Attr<double>("step_h")},
                       map.dtype())),
        centres((CellsForBoxes(map) + ctx.Attr<double>("offset")) * step) {}

  Var image;
  Var step;
  Var centres;
};

Var ClippedIfAsked(const CompositeContext& ctx, const Var& boxes) {
  return ctx.Attr<bool>("clip") ? Clip(boxes, 0, 1) : boxes;
}

Var PriorBoxes(const CompositeContext& ctx, const Var& map) {
  Floats ratios = {1};
  for (const double ratio : ctx.Attr<Floats>("aspect_ratios")) {
    if (std::ranges::any_of(
            ratios, [=](double seen) { return std::abs(ratio - seen) < 1e-6; }))
      continue;
    ratios.push_back(ratio);
    if (ctx.Attr<bool>("flip")) ratios.push_back(1 / ratio);
  }
  const auto& least = ctx.Attr<Floats>("min_sizes");
  const auto& most = ctx.Attr<Floats>("max_sizes");
  if (!most.empty() && most.size() != least.size())
    throw ValueError("there are ", most.size(),
                     " max_sizes; expected none, or ", least.size());
  RequireFewBoxes(least.size() * ratios.size());
  Floats sizes;
  for (size_t i = 0; i < least.size(); ++i) {
    const auto first = std::ssize(sizes);
    for (const double ratio : ratios)
      sizes.insert(sizes.end(),
                   {least[i] * std::sqrt(ratio), least[i] / std::sqrt(ratio)});
    if (most.empty()) continue;
    sizes.insert(ctx.Attr<bool>("min_max_aspect_ratios_order")
                     ? sizes.begin() + first + 2
                     : sizes.end(),
                 2, std::sqrt(least[i] * most[i]));
  }
  const PriorGrid grid(ctx, map);
  return ClippedIfAsked(
      ctx, CentredBoxes{grid.centres, Pairs(map, sizes)}.Corners(0) /
               Concat({grid.image, grid.image}));
}

Var DensePriorBoxes(const CompositeContext& ctx, const Var& map) {
  const auto& sides = ctx.Attr<Floats>("fixed_sizes");
  const Ints& densities = IntsAttr(ctx, "densities", sides.size(), 1);
  Floats sizes;
  Floats places;
  Floats counts;
  for (size_t i = 0; i < sides.size(); ++i) {
    const int64_t density = densities[i];
    for (const double ratio : ctx.Attr<Floats>("fixed_ratios")) {
      RequireFewBoxes(sizes.size() / 2 + density * density);
      for (int64_t k = 0; k < density * density; ++k) {
        const auto [row, column] = std::div(k, density);
        sizes.insert(sizes.end(), {sides[i] * std::sqrt(ratio),
                                   sides[i] / std::sqrt(ratio)});
        places.insert(places.end(), {static_cast<double>(column) + 0.5,
                                     static_cast<double>(row) + 0.5});
        counts.insert(counts.end(), 2, static_cast<double>(density));
      }
    }
  }
  const PriorGrid grid(ctx, map);
  const Var cell = Trunc(Mean(grid.step));
  const Var centres = grid.centres - cell / 2 +
                      Trunc(cell / Pairs(map, counts)) * Pairs(map, places);
  const Var half = Pairs(map, sizes) / 2;
  const Var boxes =
      ClippedIfAsked(ctx, Concat({Maximum((centres - half) / grid.image, 0),
                                  Minimum((centres + half) / grid.image, 1)},
                                 -1));
  return ctx.Attr<bool>("flatten_to_2d")
             ? boxes.Then("flatten2", {{"axis", int64_t{3}}})
             : boxes;
}

Var Anchors(const CompositeContext& ctx, const Var& map) {
  const auto& stride = ctx.Attr<Floats>("stride");
  if (stride.size() != 2)
    throw ValueError("stride has ", stride.size(), " numbers; expected 2");
  const auto& sides = ctx.Attr<Floats>("anchor_sizes");
  const auto& ratios = ctx.Attr<Floats>("aspect_ratios");
  RequireFewBoxes(sides.size() * ratios.size());
  Floats spans;  // Between the centres of the end pixels.
  for (const double ratio : ratios) {
    const double width = std::round(std::sqrt(stride[0] * stride[1] / ratio));
    const double height = std::round(static_cast<float>(width * ratio));
    for (const double side : sides)
      spans.insert(spans.end(), {side / stride[0] * width - 1,
                                 side / stride[1] * height - 1});
  }
  const Var step = sym::Literal(map, stride, map.dtype());
  return CentredBoxes{
      CellsForBoxes(map) * step + (step - 1) * ctx.Attr<double>("offset"),
      Pairs(map, spans)}
      .Corners(0);
}

OpDef AnchorOp(std::string type, std::string doc, framework::Key output,
               Var (*lay)(const CompositeContext&, const Var& map)) {
  const auto with_variances = [lay](CompositeContext& ctx, const Var& map) {
    RequireRank(ctx, "Input", 4);
    const auto& variances = ctx.Attr<Floats>("variances");
    if (variances.size() != 4)
      throw ValueError("variances has ", variances.size(),
                       " numbers; expected 4");
    const Var boxes = lay(ctx, map);
    SetFloats(
        ctx, "Variances",
        sym::BroadcastLike(sym::Literal(map, variances, map.dtype()), boxes));
    return boxes;
  };
  return FloatComposite(std::move(type), std::move(doc), with_variances,
                        {"Input", output})
      .Output("Variances")
      .Attr<Floats>("variances",
                    "The four numbers that Variances has for each box.",
                    {0.1, 0.1, 0.2, 0.2})
      .Attr<double>("offset", "Where in its cell a box's centre is.", 0.5)
      .ZeroGrad();
}

OpDef PriorOp(std::string type, std::string doc,
              Var (*lay)(const CompositeContext&, const Var& map)) {
  return AnchorOp(std::move(type), std::move(doc), "Boxes", lay)
      .Input("Image")
      .Attr<double>("step_w",
                    "A cell's width. If either is 0, the cells fill the image.",
                    0)
      .Attr<double>("step_h", "A cell's height.", 0)
      .Attr<bool>("clip", "Whether the boxes are clipped to the image.", true);
}

}  // namespace

void RegisterAnchorOps(framework::OpRegistry& ops) {
  ops.Add(
      PriorOp("prior_box",
              "SSD's boxes for each cell of Input, as shares of Image's size.",
              PriorBoxes)
          .Attr<Floats>(
              "min_sizes",
              "The sides of squares, each of which comes in every ratio.")
          .Attr<Floats>(
              "max_sizes",
              "Each adds a square of the geometric mean with its min_size.", {})
          .Attr<Floats>("aspect_ratios", "Widths over heights, beside 1.", {})
          .Attr<bool>("flip", "Whether each ratio's reciprocal is used too.",
                      true)
          .Attr<bool>("min_max_aspect_ratios_order",
                      "Whether the larger square comes second, not last.",
                      false)
          .Pir("prior_box"));
  ops.Add(PriorOp("density_prior_box",
                  "As prior_box, with each box at several places in its cell.",
                  DensePriorBoxes)
              .Attr<Floats>(
                  "fixed_sizes",
                  "The sides of squares, each of which comes in every ratio.")
              .Attr<Floats>("fixed_ratios", "Widths over heights.")
              .Attr<Ints>(
                  "densities",
                  "For each size, how many places there are along each axis.")
              .Attr<bool>("flatten_to_2d", "Whether the result is [boxes, 4].",
                          false)
              .Trait(ExportTrait::kAsParts));
  ops.Add(AnchorOp("anchor_generator",
                   "Faster R-CNN's boxes for each cell of Input, in pixels.",
                   "Anchors", Anchors)
              .Attr<Floats>(
                  "anchor_sizes",
                  "The sides of squares, each of which comes in every ratio.")
              .Attr<Floats>("aspect_ratios", "Heights over widths.")
              .Attr<Floats>("stride", "A cell's width and height.", {16, 16})
              .Pir("anchor_generator"));
}

}  // namespace paddle::operators
