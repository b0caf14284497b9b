// Non-maximum suppression. The few boxes that pass the score threshold become a
// list, which each later step sorts or shortens.

#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/families.h"
#include "operators/sequence/sequences.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::OpDef;
using sym::Extent;

// A box with a class. A group is one class of one image.
struct Candidates {
  static Candidates Above(const CompositeContext& ctx);

  void Select(const Var& positions) {
    for (Var* field : {&rows, &groups, &scores})
      *field = sym::Take(*field, positions);
  }

  Var images() const { return FloorDivide(groups, classes.operand()); }
  Var boxes() const { return sym::Take(all_boxes, rows); }
  Var GroupLengths() const { return sym::CountEach(groups, batch * classes); }

  // The positions by `owners`, and within one by falling score, of the best
  // `limit` of each.
  Var Ranking(const Var& owners, const Extent& count, int64_t limit) const {
    Var order = sym::SortedOrder(scores, /*descending=*/true);
    order = sym::Take(order, sym::SortedOrder(sym::Take(owners, order)));
    if (limit < 0) return order;
    const Var ranks = sym::Range(order, {order, 0}) -
                      sym::Take(sym::Starts(sym::CountEach(owners, count)),
                                sym::Take(owners, order));
    return sym::Take(order, sym::NonZero(ranks < limit));
  }

  Var all_boxes;  // One in each row.
  Extent batch;
  Extent classes;

  Var rows;
  Var groups;
  Var scores;
};

// Scores are [images, classes, boxes], or [boxes, classes] where each class has
// a box of its own. The result has the best nms_top_k of each group, in order.
Candidates Candidates::Above(const CompositeContext& ctx) {
  const Var scores = FloatInput(ctx, "Scores");
  const bool is_dense = scores.rank() == 3;
  if (!is_dense) RequireRank(ctx, "Scores", 2);
  RequireRank(ctx, "BBoxes", 3);
  const Var given = FloatInput(ctx, "BBoxes");
  const Extent classes(scores, 1);
  const Extent width(scores, -1);
  const Var all_boxes =
      sym::ReshapeTo(given, {Extent(scores, 0) * width, {given, 2}});
  const Var found = sym::NonZero(
      (scores > ctx.Attr<double>("score_threshold")) &
      (sym::Positions(scores, 1) != ctx.Attr<int64_t>("background_label")));
  const Var lines = FloorDivide(found, width.operand());
  Candidates all = {all_boxes, {scores, 0},
                    classes,   found,
                    lines,     sym::Take(sym::Flatten(scores), found)};
  if (is_dense) {
    all.rows = all.images() * width + found % width;
  } else {
    const Sequences images(ctx, scores, "RoisNum");
    all.batch = images.count();
    all.groups = sym::Take(images.ids, lines) * classes + found % classes;
  }
  all.Select(all.Ranking(all.groups, all.batch * classes,
                         ctx.Attr<int64_t>("nms_top_k")));
  return all;
}

void SetDetections(CompositeContext& ctx, const Candidates& kept,
                   framework::Key counts) {
  const Var boxes = kept.boxes();
  const auto column = [&](const Var& x) {
    return sym::Unsqueeze(sym::Cast(x, boxes.dtype()), {1});
  };
  SetFloats(
      ctx, "Out",
      Concat({column(kept.groups % kept.classes), column(kept.scores), boxes},
             1));
  ctx.Set("Index", sym::Unsqueeze(sym::Cast(kept.rows, DataType::kInt32), {1}));
  ctx.Set(counts, sym::Cast(sym::CountEach(kept.images(), kept.batch),
                            DataType::kInt32));
}

void MulticlassNms(CompositeContext& ctx) {
  Candidates all = Candidates::Above(ctx);
  all.Select(sym::NonZero(
      all.rows.Emit("suppress_boxes",
                    {{"Boxes", all.boxes()}, {"Lengths", all.GroupLengths()}},
                    {{"threshold", ctx.Attr<double>("nms_threshold")},
                     {"eta", ctx.Attr<double>("nms_eta")},
                     {"normalized", ctx.Attr<bool>("normalized")},
                     // A class cannot use more than its image may.
                     {"limit", ctx.Input("Scores").dims.rank() == 3
                                   ? ctx.Attr<int64_t>("keep_top_k")
                                   : -1}})));
  // In that form, a class's boxes are listed in the order that they came.
  if (ctx.Input("Scores").dims.rank() == 2)
    all.Select(
        sym::SortedOrder(all.groups * Extent(all.all_boxes, 0) + all.rows));
  if (const int64_t limit = ctx.Attr<int64_t>("keep_top_k"); limit >= 0) {
    const Var best = all.Ranking(all.images(), all.batch, limit);
    all.Select(sym::Take(best, sym::SortedOrder(best)));
  }
  SetDetections(ctx, all, "NmsRoisNum");
}

void MatrixNms(CompositeContext& ctx) {
  RequireRank(ctx, "Scores", 3);
  Candidates all = Candidates::Above(ctx);
  all.scores =
      all.scores *
      all.rows.Emit("decay_boxes",
                    {{"Boxes", all.boxes()}, {"Lengths", all.GroupLengths()}},
                    {{"use_gaussian", ctx.Attr<bool>("use_gaussian")},
                     {"gaussian_sigma", ctx.Attr<double>("gaussian_sigma")},
                     {"normalized", ctx.Attr<bool>("normalized")}});
  all.Select(sym::NonZero(all.scores > ctx.Attr<double>("post_threshold")));
  all.Select(
      all.Ranking(all.images(), all.batch, ctx.Attr<int64_t>("keep_top_k")));
  SetDetections(ctx, all, "RoisNum");
}

void OldMulticlassNms(CompositeContext& ctx) {
  const auto results =
      ctx.program().AppendOp("multiclass_nms3", ctx.AllValues(), ctx.AllAttrs(),
                             {"Out", "Index", "NmsRoisNum"});
  const Var& rows = results[0][0];
  ctx.Set("Index", results[1][0]);
  ctx.Set("NmsRoisNum", results[2][0]);
  if (ctx.HasOutput("Index")) return ctx.Set("Out", rows);
  const Var count = sym::Size(rows, {0});
  const sym::Shape shape = {Extent(Maximum(count, 1)),
                            Extent(Where(count == 0, 1, sym::Size(rows, {1})))};
  const Var marked =
      Concat({sym::Flatten(rows), sym::Filled(rows, {1}, -1, rows.dtype())});
  ctx.Set("Out",
          sym::ReshapeTo(sym::Slice(marked, 0, 0, Product(shape)), shape));
}

OpDef NmsOp(std::string type, std::string doc) {
  return OpDef(std::move(type), std::move(doc))
      .Input("BBoxes")
      .Input("Scores")
      .Output("Out")
      .Output("Index", Arity::kOptional)
      .Attr<double>("score_threshold", "A box must score more than this.")
      .Attr<int64_t>("nms_top_k",
                     "The most boxes of a class to look at; -1 means all.")
      .Attr<int64_t>("keep_top_k",
                     "The most boxes of an image to keep; -1 means all.")
      .Attr<int64_t>("background_label", "A class to leave out; -1 means none.",
                     0)
      .Attr<bool>("normalized",
                  "Whether a box's width is right - left, not 1 more.", true)
      .NoGrad();
}

OpDef MulticlassNmsOp(std::string type, std::string doc) {
  return NmsOp(std::move(type), std::move(doc))
      .Input("RoisNum", Arity::kOptional)
      .Output("NmsRoisNum", Arity::kOptional)
      .Attr<double>("nms_threshold", "The greatest overlap with a better box.",
                    0.3)
      .Attr<double>("nms_eta", "As the eta of suppress_boxes.", 1)
      .Trait(LodTrait{{{"BBoxes", "RoisNum"}},
                      {{"Out", "NmsRoisNum"}, {"Index", "NmsRoisNum"}},
                      /*has_paddle_slots=*/true});
}

}  // namespace

void RegisterNmsOps(framework::OpRegistry& ops) {
  ops.Add(MulticlassNmsOp("multiclass_nms3",
                          "A row of (class, score, box) for each box that no "
                          "better one of its class overlaps. "
                          "Scores are [images, classes, boxes], or [boxes, "
                          "classes] with RoisNum for each image.")
              .Composite(MulticlassNms)
              .Pir("multiclass_nms3"));
  ops.Add(MulticlassNmsOp("multiclass_nms",
                          "multiclass_nms3, but without the output Index, no "
                          "boxes at all give [[-1]].")
              .Composite(OldMulticlassNms)
              .Trait(ExportTrait::kAsParts)
              .Alias({"multiclass_nms2"}));
  ops.Add(
      NmsOp("matrix_nms",
            "As multiclass_nms3, but an overlap lowers a box's score, and the "
            "rows are in order of score.")
          .Output("RoisNum", Arity::kOptional)
          .Attr<double>("post_threshold",
                        "A lowered score must be more than this.", 0)
          .Attr<bool>("use_gaussian",
                      "Whether the decay is Gaussian, or linear.", false)
          .Attr<double>("gaussian_sigma", "The factor of the squared overlaps.",
                        2)
          .Composite(MatrixNms)
          .Trait(LodTrait{.outputs = {{"Out", "RoisNum"}, {"Index", "RoisNum"}},
                          .has_paddle_slots = true})
          .Pir("matrix_nms"));
  ops.Add(
      Composite(
          "nms",
          "The positions of the boxes that no earlier, kept box overlaps.",
          [](const CompositeContext& ctx, const Var& x) {
            return sym::NonZero(
                x.Emit("suppress_boxes", {{"Boxes", FloatInput(ctx, "Boxes")}},
                       {{"threshold", ctx.Attr<double>("iou_threshold")},
                        {"merges_points", false}}));
          },
          {"Boxes", "KeepBoxesIdxs"})
          .Attr<double>("iou_threshold",
                        "The greatest intersection over union.", 1)
          .ZeroGrad()
          .Pir({.name = "nms", .renamed = {{"threshold", "iou_threshold"}}}));
}

}  // namespace paddle::operators
