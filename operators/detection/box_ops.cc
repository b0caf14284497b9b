// The ops that turn a network's numbers into boxes, and back.

#include <string>

#include "operators/common/composite_arguments.h"
#include "operators/detection/boxes.h"
#include "operators/families.h"
#include "operators/sequence/sequences.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Floats;
using framework::Ints;
using framework::kUnknownSize;
using sym::Extent;

Var CodeBoxes(const CompositeContext& ctx, const Var& given) {
  const bool encodes =
      ctx.Attr<std::string>("code_type") == "encode_center_size";
  RequireShape(ctx, "PriorBox", {kUnknownSize, 4});
  RequireShape(ctx, "PriorBoxVar", given.dims());
  RequireShape(
      ctx, "TargetBox",
      encodes ? Dims{kUnknownSize, 4} : Dims{kUnknownSize, kUnknownSize, 4});
  const int extra = ctx.Attr<bool>("box_normalized") ? 0 : 1;
  const int64_t axis = IntAttr(ctx, "axis", 0, 1);
  const auto laid = [&](const Var& x) {
    return sym::Unsqueeze(x, {encodes ? 0 : axis});
  };
  const auto& listed = ctx.Attr<Floats>("variance");
  if (!listed.empty() && listed.size() != 4)
    throw ValueError("variance has ", listed.size(),
                     " numbers; expected 4, or none");
  const Var variance =
      ctx.HasInput("PriorBoxVar")
          ? laid(FloatInput(ctx, "PriorBoxVar"))
          : sym::Literal(given, listed.empty() ? Floats(4, 1) : listed,
                         given.dtype());
  const auto priors = CentredBoxes::Of(laid(given), extra);
  const Var target = FloatInput(ctx, "TargetBox");
  if (!encodes) {
    const Var scaled = target * variance;
    return priors
        .Adjusted(CentredBoxes::FirstHalf(scaled),
                  CentredBoxes::SecondHalf(scaled))
        .Corners(extra);
  }
  // PaddlePaddle finds a target's centre without the extra pixel.
  const auto targets = CentredBoxes::Of(sym::Unsqueeze(target, {1}), 0);
  return Concat({(targets.centre - priors.centre) / priors.size,
                 Log(Abs((targets.size + extra) / priors.size))},
                -1) /
         variance;
}

Var ClipToImages(const CompositeContext& ctx, const Var& boxes) {
  RequireLeastRank(ctx, "Input", 2);
  RequireShape(ctx, "ImInfo", {kUnknownSize, 3});
  const Var info = FloatInput(ctx, "ImInfo");
  const Var last =
      sym::RoundHalfAway(WidthAndHeight(info) / sym::Slice(info, 1, 2)) - 1;
  const Var fours = sym::ReshapeTo(
      boxes, {{boxes, 0}, Product(sym::ShapeOf(boxes, 1)) / 4, 4});
  return sym::ReshapeLike(
      ClipBoxes(fours, sym::Unsqueeze(Sequences(ctx, boxes).Spread(last), {1})),
      boxes);
}

Var YoloBoxes(CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 4);
  const auto& sizes = ctx.Attr<Ints>("anchors");
  const int64_t anchors = std::ssize(sizes) / 2;
  IntsAttr(ctx, "anchors", 2 * std::max<int64_t>(anchors, 1), 0);
  const int64_t classes = IntAttr(ctx, "class_num", 1);
  const bool has_iou = ctx.Attr<bool>("iou_aware");
  const Extent n(x, 0);
  const sym::Shape map = sym::ShapeOf(x, 2);

  // Each of these is [images, anchors, height, width, its numbers].
  const Var fields =
      sym::MoveAxis(sym::ReshapeTo(sym::Slice(x, 1, has_iou ? anchors : 0),
                                   sym::Shape{n, anchors, classes + 5} + map),
                    2, -1);
  const Var image =
      sym::ReshapeTo(sym::Cast(WidthAndHeight(ctx.Value("ImgSize")), x.dtype()),
                     {n, 1, 1, 1, 2});
  const Var priors =
      Reshape(sym::Literal(x, {sizes.begin(), sizes.end()}, x.dtype()),
              {anchors, 1, 1, 2});
  Var confidence = Sigmoid(sym::Slice(fields, -1, 4, 5));
  if (has_iou) {
    const double share = ctx.Attr<double>("iou_aware_factor");
    confidence =
        Pow(confidence, 1 - share) *
        Pow(Sigmoid(sym::Unsqueeze(sym::Slice(x, 1, 0, anchors), {4})), share);
  }

  const double stretch = ctx.Attr<double>("scale_x_y");
  const Var cells = SizeOfMap(x, x.dtype());
  const Var centre =
      (CellsOf(x) + Sigmoid(sym::Slice(fields, -1, 0, 2)) * stretch +
       (1 - stretch) / 2) *
      image / cells;
  const Var size = Exp(sym::Slice(fields, -1, 2, 4)) * priors * image /
                   (cells * IntAttr(ctx, "downsample_ratio", 1));
  Var low = centre - size / 2;
  Var high = centre + size / 2;
  if (ctx.Attr<bool>("clip_bbox")) {
    low = Fmax(low, 0);
    high = Fmin(high, image - 1);
  }
  const auto listed = [&](const Var& values, int64_t width) {
    return sym::ReshapeTo(
        Where(confidence < ctx.Attr<double>("conf_thresh"), 0, values),
        {n, Product(map) * anchors, width});
  };
  SetFloats(ctx, "Scores",
            listed(confidence * Sigmoid(sym::Slice(fields, -1, 5)), classes));
  return listed(Concat({low, high}, -1), 4);
}

}  // namespace

void RegisterBoxOps(framework::OpRegistry& ops) {
  ops.Add(FloatComposite("box_coder",
                         "Each TargetBox as a shift and a growth from each "
                         "PriorBox, or such numbers as boxes.",
                         CodeBoxes, {"PriorBox", "OutputBox"})
              .Input("PriorBoxVar", Arity::kOptional)
              .Input("TargetBox")
              .ChoiceAttr("code_type", "Whether to encode or decode.",
                          {"encode_center_size", "decode_center_size"})
              .Attr<bool>("box_normalized",
                          "Whether a box's width is right - left, not 1 more.",
                          true)
              .Attr<int64_t>("axis",
                             "In decoding, the axis of TargetBox along which "
                             "the priors repeat.",
                             0)
              .Attr<Floats>(
                  "variance",
                  "The units of the four numbers, unless PriorBoxVar has them.",
                  {})
              .Pir("box_coder"));
  ops.Add(
      OnSequences(FloatComposite(
                      "box_clip",
                      "Boxes clipped to their images. A row of ImInfo is an "
                      "image's height, its "
                      "width, and the scale that they have been multiplied by.",
                      ClipToImages, {"Input", "Output"})
                      .Input("ImInfo"),
                  {"Output"})
          .Pir("box_clip"));
  ops.Add(FloatComposite("yolo_box",
                         "The Boxes and the classes' Scores from a head of "
                         "YOLOv3, in the pixels of ImgSize.",
                         YoloBoxes, {.output = "Boxes"})
              .Input("ImgSize")
              .Output("Scores")
              .Attr<Ints>("anchors", "Each anchor's width and height.")
              .Attr<int64_t>("class_num", "The number of classes.")
              .Attr<double>("conf_thresh",
                            "A box with less confidence gives zeros.", 0.01)
              .Attr<int64_t>("downsample_ratio",
                             "The network's input pixels for each cell.", 32)
              .Attr<bool>("clip_bbox",
                          "Whether boxes are clipped to the image.", true)
              .Attr<double>("scale_x_y",
                            "How many cells wide a centre's range is.", 1)
              .Attr<bool>(
                  "iou_aware",
                  "Whether the first channels predict each anchor's overlap.",
                  false)
              .Attr<double>("iou_aware_factor",
                            "That prediction's share in the confidence.", 0.5)
              .Pir("yolo_box"));
}

}  // namespace paddle::operators
