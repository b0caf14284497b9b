// The regions that a two-stage detector proposes, and their way through a
// feature pyramid.

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "operators/common/composite_arguments.h"
#include "operators/detection/boxes.h"
#include "operators/families.h"
#include "operators/sequence/sequences.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::OpDef;
using sym::Extent;

Var CountsFor(const Var& images, const Extent& batch) {
  return sym::Cast(sym::CountEach(images, batch), DataType::kInt32);
}

// `info` has each image's height and width, and with `is_scaled` its scale.
void Propose(CompositeContext& ctx, const Var& info, int extra,
             bool is_scaled) {
  RequireRank(ctx, "Scores", 4);
  RequireRank(ctx, "BboxDeltas", 4);
  const Var all_scores =
      sym::MoveAxis(FloatInput(ctx, "Scores"), 1, -1).Then("flatten2");
  const Extent batch(all_scores, 0);
  const Extent total(all_scores, 1);
  const int64_t first_limit = ctx.Attr<int64_t>("pre_nms_topN");
  const Extent count = first_limit > 0 ? total.AtMost(first_limit) : total;

  // Each of these is [images, count, ...].
  const auto [scores, best] = sym::Top(all_scores, count, /*largest=*/true);
  const auto of_anchors = [&](framework::Key slot, const Var& index) {
    return sym::Take(sym::ReshapeTo(FloatInput(ctx, slot), {total, 4}), index);
  };
  const Var deltas =
      of_anchors("Variances", best) *
      sym::Take(
          sym::ReshapeTo(sym::MoveAxis(FloatInput(ctx, "BboxDeltas"), 1, -1),
                         {batch * total, 4}),
          best + sym::Positions(best, 0) * total);
  const Var sizes = sym::ReshapeTo(info, {batch, 1, {info, -1}});
  const Var image = WidthAndHeight(sizes);
  const double most_growth = std::log(1000.0 / 16);
  const Var boxes = ClipBoxes(
      CentredBoxes::Of(of_anchors("Anchors", best), extra)
          .Adjusted(CentredBoxes::FirstHalf(deltas),
                    Minimum(CentredBoxes::SecondHalf(deltas), most_growth))
          .Corners(extra),
      image - extra);

  const auto [centre, size] = CentredBoxes::Of(boxes, extra);
  const Var span = CentredBoxes::Of(boxes, 0).size;
  Var fits = (is_scaled ? span / sym::Slice(sizes, 2, 2, 3) + 1 : size) >=
             std::max(ctx.Attr<double>("min_size"), 1.0);
  if (extra > 0) fits = fits & (centre <= image);
  const Var is_valid = All(fits, {2});
  // An image with no proposal has one of zeros.
  const Var is_filler = LogicalNot(Any(is_valid, {1}, /*keepdims=*/true)) &
                        (sym::Positions(is_valid, 1) == 0);
  const Var rows = Where(sym::Unsqueeze(is_filler, {2}), 0,
                         Concat({boxes, sym::Unsqueeze(scores, {2})}, 2))
                       .Then("flatten2", {{"axis", int64_t{2}}});
  Var kept = sym::NonZero(is_valid | is_filler);
  const auto images = [&] { return FloorDivide(kept, count.operand()); };
  if (const double threshold = ctx.Attr<double>("nms_thresh"); threshold > 0) {
    const int64_t limit = ctx.Attr<int64_t>("post_nms_topN");
    kept = sym::Take(kept,
                     sym::NonZero(rows.Emit(
                         "suppress_boxes",
                         {{"Boxes", sym::Slice(sym::Take(rows, kept), 1, 0, 4)},
                          {"Lengths", CountsFor(images(), batch)}},
                         {{"threshold", threshold},
                          {"eta", ctx.Attr<double>("eta")},
                          {"normalized", extra == 0},
                          {"limit", limit > 0 ? limit : -1}})));
  }
  const Var proposals = sym::Take(rows, kept);
  SetFloats(ctx, "RpnRois", sym::Slice(proposals, 1, 0, 4));
  SetFloats(ctx, "RpnRoiProbs", sym::Slice(proposals, 1, 4));
  ctx.Set("RpnRoisNum", CountsFor(images(), batch));
}

OpDef ProposalOp(std::string type, std::string doc, framework::Key info) {
  return OpDef(std::move(type), std::move(doc))
      .Input("Scores")
      .Input("BboxDeltas")
      .Input(info)
      .Input("Anchors")
      .Input("Variances")
      .Output("RpnRois")
      .Output("RpnRoiProbs")
      .Output("RpnRoisNum", Arity::kOptional)
      .Attr<int64_t>("pre_nms_topN",
                     "The most anchors of an image to look at; 0 means all.")
      .Attr<int64_t>("post_nms_topN",
                     "The most that suppression leaves; 0 means all.")
      .Attr<double>("nms_thresh",
                    "The greatest overlap with a better box; 0 means any.")
      .Attr<double>("min_size",
                    "The least width and height, which is at least 1.")
      .Attr<double>("eta", "As for suppress_boxes.", 1)
      .Trait(LodTrait{
          .outputs = {{"RpnRois", "RpnRoisNum"}, {"RpnRoiProbs", "RpnRoisNum"}},
          .has_paddle_slots = true})
      .NoGrad();
}

size_t CountLevels(const framework::InferContext& ctx) {
  constexpr int64_t kHighest = 64;
  const int64_t lowest = IntAttr(ctx, "min_level", 0, kHighest);
  return IntAttr(ctx, "max_level", lowest, kHighest) - lowest + 1;
}

void Distribute(CompositeContext& ctx) {
  RequireShape(ctx, "FpnRois", {framework::kUnknownSize, 4});
  const size_t count = CountLevels(ctx);
  const Var rois = FloatInput(ctx, "FpnRois");
  const Sequences images(ctx, rois, "RoisNum");
  const Var span = CentredBoxes::Of(rois, 0).size;
  const Var area =
      Where(Any(span < 0, {1}), 0,
            Prod(span + (ctx.Attr<bool>("pixel_offset") ? 1 : 0), {1}));
  const Var octaves =
      (Sqrt(area) / ctx.Attr<int64_t>("refer_scale") + 1e-6).Then("log2");
  const int64_t lowest = ctx.Attr<int64_t>("min_level");
  const Var levels =
      Clip(sym::Cast(Floor(octaves + ctx.Attr<int64_t>("refer_level")),
                     DataType::kInt64),
           lowest, ctx.Attr<int64_t>("max_level")) -
      lowest;
  for (size_t level = 0; level < count; ++level) {
    const Var members = sym::NonZero(levels == static_cast<int64_t>(level));
    SetFloats(ctx, "MultiFpnRois", sym::Take(rois, members), level);
    ctx.Set("MultiLevelRoIsNum",
            CountsFor(sym::Take(images.ids, members), images.count()), level);
  }
  ctx.Set("RestoreIndex",
          sym::Unsqueeze(sym::Cast(sym::SortedOrder(sym::SortedOrder(levels)),
                                   DataType::kInt32),
                         {1}));
}

void Collect(CompositeContext& ctx) {
  const std::vector<Var> rois = ValuesIn(ctx, "MultiLevelRois");
  std::vector<Var> scores;
  std::vector<Var> images;
  Extent batch = 0;
  for (size_t level = 0; level < rois.size(); ++level) {
    const Sequences own(ctx, rois[level], "MultiLevelRoIsNum", level);
    scores.push_back(sym::ReshapeTo(FloatInput(ctx, "MultiLevelScores", level),
                                    {{rois[level], 0}}));
    images.push_back(own.ids);
    batch = own.count();
  }
  const Var all = Concat(scores);
  const Var best =
      sym::Top(all, Extent(all, 0).AtMost(IntAttr(ctx, "post_nms_topN", 0)),
               /*largest=*/true)[1];
  const Var owners = sym::Take(Concat(images), best);
  ctx.Set("FpnRois",
          sym::Take(Concat(rois), sym::Take(best, sym::SortedOrder(owners))));
  ctx.Set("RoisNum", CountsFor(owners, batch));
}

}  // namespace

void RegisterProposalOps(framework::OpRegistry& ops) {
  ops.Add(ProposalOp("generate_proposals_v2",
                     "The best-scoring Anchors of each image, moved by "
                     "BboxDeltas, clipped and suppressed.",
                     "ImShape")
              .Attr<bool>("pixel_offset",
                          "Whether a box's width is right - left + 1.", true)
              .Composite([](CompositeContext& ctx) {
                Propose(ctx, FloatInput(ctx, "ImShape"),
                        ctx.Attr<bool>("pixel_offset") ? 1 : 0,
                        /*is_scaled=*/false);
              })
              .Pir({.name = "generate_proposals",
                    .renamed = {{"pre_nms_top_n", "pre_nms_topN"},
                                {"post_nms_top_n", "post_nms_topN"}}}));
  ops.Add(ProposalOp("generate_proposals",
                     "generate_proposals_v2, with min_size from before each "
                     "image was scaled by the third "
                     "number of its ImInfo.",
                     "ImInfo")
              .Composite([](CompositeContext& ctx) {
                Propose(ctx, FloatInput(ctx, "ImInfo"), 1, /*is_scaled=*/true);
              })
              .SideOutputs({"RpnRoisLod"}));
  ops.Add(OpDef("distribute_fpn_proposals",
                "Boxes sorted by their size into the levels of a pyramid. "
                "RestoreIndex undoes that.")
              .Input("FpnRois")
              .Input("RoisNum", Arity::kOptional)
              .Output("MultiFpnRois", Arity::kList, CountLevels)
              .Output("MultiLevelRoIsNum", Arity::kOptionalList, CountLevels)
              .Output("RestoreIndex")
              .Attr<int64_t>("min_level", "The first level.")
              .Attr<int64_t>("max_level", "The last level.")
              .Attr<int64_t>("refer_level",
                             "The level of a box of refer_scale. Twice that "
                             "side is one level up.")
              .Attr<int64_t>("refer_scale", "The side of a square.")
              .Attr<bool>("pixel_offset",
                          "Whether a box's width is right - left + 1.", true)
              .Composite(Distribute)
              .Trait(LodTrait{{{"FpnRois", "RoisNum"}},
                              {{"MultiFpnRois", "MultiLevelRoIsNum"}},
                              /*has_paddle_slots=*/true})
              .Pir("distribute_fpn_proposals"));
  ops.Add(
      OpDef(
          "collect_fpn_proposals",
          "The best-scoring boxes of all levels and images together, by image.")
          .Input("MultiLevelRois", Arity::kList)
          .Input("MultiLevelScores", Arity::kList)
          .Input("MultiLevelRoIsNum", Arity::kOptionalList)
          .Output("FpnRois")
          .Output("RoisNum", Arity::kOptional)
          .Attr<int64_t>("post_nms_topN", "How many to keep.")
          .Composite(Collect)
          .Trait(LodTrait{{{"MultiLevelRois", "MultiLevelRoIsNum"}},
                          {{"FpnRois", "RoisNum"}},
                          /*has_paddle_slots=*/true})
          .Pir({.name = "collect_fpn_proposals",
                .renamed = {{"post_nms_topn", "post_nms_topN"}}}));
}

}  // namespace paddle::operators
