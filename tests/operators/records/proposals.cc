// A two-stage detector's regions, and their way through a feature pyramid.

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/operators/records/boxes.h"
#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// One image's candidates from the best down, as rows of (box, score).
std::vector<Numbers> CandidatesIn(const OpSample& s, int64_t image,
                                  Number extra) {
  const Tensor scores = Slices(s.In("Scores"), {image}).Transpose({0, 2, 3, 1});
  const Tensor deltas =
      Slices(s.In("BboxDeltas"), {image}).Transpose({0, 2, 3, 1});
  const Numbers info =
      ValuesOf(Slices(s.In(s.Has("ImInfo") ? "ImInfo" : "ImShape"), {image}));
  std::vector<Numbers> rows;
  for (const int64_t k :
       FirstFew(OrderOf(ValuesOf(scores), /*descending=*/true),
                s.Integer("pre_nms_topN"))) {
    const Box anchor = BoxAt(s.In("Anchors"), k);
    const Box delta = BoxAt(deltas, k);
    const Box variance = BoxAt(s.In("Variances"), k);
    Numbers row = {0, 0, 0, 0, ValuesOf(scores)[k]};
    bool fits = true;
    for (const int i : {0, 1}) {
      const Number size = anchor[i + 2] - anchor[i] + extra;
      const Number centre = anchor[i] + size * (0.5L + delta[i] * variance[i]);
      const Number half = size * std::exp(delta[i + 2] * variance[i + 2]) / 2;
      row[i] = std::clamp<Number>(centre - half, 0, info[1 - i] - extra);
      row[i + 2] =
          std::clamp<Number>(centre + half - extra, 0, info[1 - i] - extra);
      fits &=
          (row[i + 2] - row[i]) / (info.size() == 3 ? info[2] : 1) + extra >=
          s.Real("min_size");
    }
    if (fits) rows.push_back(row);
  }
  if (rows.empty()) rows.emplace_back(5);
  return rows;
}

Tensors Proposals(const OpSample& s) {
  const Number extra = s.Flag("pixel_offset", true) ? 1 : 0;
  Tensors parts;
  Numbers counts;
  for (const int64_t image : UpTo(s.In("Scores").dims()[0])) {
    const auto rows = CandidatesIn(s, image, extra);
    const auto table = [&](DataType dtype, int64_t width) {
      return Tabulate(dtype, {std::ssize(rows), width},
                      [&](const Ints& at) { return rows[at[0]][at[1]]; });
    };
    const Ints kept =
        FirstFew(Survivors(table(kFloat64, 4), UpTo(std::ssize(rows)),
                           s.Real("nms_thresh"), 1, extra),
                 s.Integer("post_nms_topN"));
    parts.push_back(Slices(table(s.In("Scores").dtype(), 5), kept));
    counts.push_back(kept.size());
  }
  return {Slices(Joined(parts), {0, 1, 2, 3}, 1), Slices(Joined(parts), {4}, 1),
          Vector(kInt32, counts)};
}

Samples ProposalSamples(Draw& draw, const char* slot, const Tensor& info) {
  const OpSample op =
      draw.Op()
          .Input("Scores", DistinctScores(draw.dtype(), {2, 2, 2, 3}))
          .Input("BboxDeltas", draw({2, 8, 2, 3}, -0.5, 0.5))
          .Input(slot, info)
          .Input("Anchors", DrawBoxes(draw, {2, 3, 2}))
          .Input("Variances", draw({2, 3, 2, 4}, 0.5, 1))
          .Attr("pre_nms_topN", 10)
          .Attr("post_nms_topN", 4)
          .Attr("nms_thresh", 0.51)
          .Attr("min_size", 1.7)
          .Outputs({"RpnRois", "RpnRoiProbs", "RpnRoisNum"});
  return {op, op.Attr("min_size", 50.0)};
}

OpRecord Proposer(const char* type) {
  return Formula(type)
      .Within({.ulps = 8, .ulps_of_one = 16})
      .NoGradient(kChoosesBoxes)
      .Reference(Proposals);
}

Tensors Distributed(const OpSample& s) {
  const Tensor& rois = s.In("FpnRois");
  const auto level_of = [&](int64_t row) {
    const Box box = BoxAt(rois, row);
    const Number extra = s.Flag("pixel_offset", true) ? 1 : 0;
    const Number side =
        std::sqrt((box[2] - box[0] + extra) * (box[3] - box[1] + extra));
    return std::clamp<Number>(
        std::floor(s.Real("refer_level") +
                   std::log2(side / s.Real("refer_scale"))),
        s.Real("min_level"), s.Real("max_level"));
  };
  std::vector<OpSample::SlotTensor> results;
  Numbers order;
  for (int64_t level = s.Integer("min_level"); level <= s.Integer("max_level");
       ++level) {
    auto images = SegmentsOf(s, rois, "RoisNum");
    for (Ints& rows : images)
      std::erase_if(rows, [&](int64_t row) { return level_of(row) != level; });
    const Ints members = EndToEnd(images);
    order.insert(order.end(), members.begin(), members.end());
    results.push_back({"MultiFpnRois", Slices(rois, members)});
    results.push_back({"MultiLevelRoIsNum", LengthsOf(images, kInt32)});
  }
  results.push_back({"RestoreIndex", Reshaped(FromInts(OrderOf(order), kInt32),
                                              {rois.dims()[0], 1})});
  return s.Asked(results);
}

Tensors Collected(const OpSample& s) {
  Ints image_of;
  for (const Tensor& counts : s.All("MultiLevelRoIsNum")) {
    for (int64_t image = 0; const int64_t count : IntsOf(counts))
      image_of.insert(image_of.end(), count, image++);
  }
  std::vector<Ints> images(s.In("MultiLevelRoIsNum").numel());
  for (const int64_t row :
       FirstFew(OrderOf(ValuesOf(Joined(s.All("MultiLevelScores"))),
                        /*descending=*/true),
                s.Integer("post_nms_topN")))
    images[image_of[row]].push_back(row);
  return {Slices(Joined(s.All("MultiLevelRois")), EndToEnd(images)),
          LengthsOf(images, kInt32)};
}

}  // namespace

void AddProposalRecords(OpRecords& records) {
  records.Add(Proposer("generate_proposals").Samples([](Draw& draw) {
    return ProposalSamples(draw, "ImInfo",
                           draw.Given({2, 3}, {5, 6, 1, 6, 4, 2}));
  }));
  records.Add(
      Proposer("generate_proposals_v2").Samples([](Draw& draw) -> Samples {
        Samples samples =
            ProposalSamples(draw, "ImShape", draw.Given({2, 2}, {5, 6, 6, 4}));
        samples.push_back(samples[0].Attr("pixel_offset", false));
        return samples;
      }));
  records.Add(
      OpRecord("distribute_fpn_proposals")
          .Types(kFloatTypes)
          .Samples([](Draw& draw) -> Samples {
            const OpSample op =
                draw.Op()
                    .Input("FpnRois", DrawBoxes(draw, {8}))
                    .Input("RoisNum", Vector(kInt32, {5, 3}))
                    .Attr("min_level", 2)
                    .Attr("max_level", 3)
                    .Attr("refer_level", 3)
                    .Attr("refer_scale", 3)
                    .Outputs({"MultiFpnRois", "MultiFpnRois",
                              "MultiLevelRoIsNum", "MultiLevelRoIsNum",
                              "RestoreIndex"});
            return {op, op.Attr("pixel_offset", false).Attr("refer_scale", 9)};
          })
          .Reference(Distributed));
  records.Add(
      OpRecord("collect_fpn_proposals")
          .Types(kFloatTypes)
          .Samples([](Draw& draw) -> Samples {
            const Tensor scores = DistinctScores(draw.dtype(), {7, 1});
            return {draw.Op()
                        .Input("MultiLevelRois", DrawBoxes(draw, {4}))
                        .Input("MultiLevelRois", DrawBoxes(draw, {3}))
                        .Input("MultiLevelScores", Slices(scores, {0, 1, 2, 3}))
                        .Input("MultiLevelScores", Slices(scores, {4, 5, 6}))
                        .Input("MultiLevelRoIsNum", Vector(kInt32, {1, 3}))
                        .Input("MultiLevelRoIsNum", Vector(kInt32, {2, 1}))
                        .Attr("post_nms_topN", 5)
                        .Outputs({"FpnRois", "RoisNum"})};
          })
          .Reference(Collected));
}

}  // namespace paddle::test
