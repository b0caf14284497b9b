// Non-maximum suppression.

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <vector>

#include "tests/operators/records/boxes.h"
#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

Number ExtraOf(const OpSample& s) { return s.Flag("normalized", true) ? 0 : 1; }

// Matrix NMS's factor for each of `order`.
Numbers Decays(const OpSample& s, const Tensor& boxes, const Ints& order) {
  Numbers worst(order.size());
  Numbers factors(order.size(), 1);
  for (size_t i = 0; i < order.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const Number overlap = IntersectionOverUnion(
          BoxAt(boxes, order[i]), BoxAt(boxes, order[j]), ExtraOf(s));
      const auto decay = [&](Number x) {
        return s.Flag("use_gaussian")
                   ? std::exp(-x * x * s.Real("gaussian_sigma", 2))
                   : 1 - x;
      };
      worst[i] = std::max(worst[i], overlap);
      factors[i] = std::min(factors[i], decay(overlap) / decay(worst[j]));
    }
  }
  return factors;
}

struct Detection {
  int64_t label;
  Number score;
  int64_t box;
};

// `scores` has one class's score for each of the image's boxes, by the box's
// place in BBoxes.
std::vector<Detection> DetectionsOf(const OpSample& s, int64_t label,
                                    const std::map<int64_t, Number>& scores) {
  Ints order;
  for (const auto& [box, score] : scores) {
    if (score > s.Real("score_threshold")) order.push_back(box);
  }
  std::ranges::sort(order, std::greater(),
                    [&](int64_t box) { return scores.at(box); });
  order = FirstFew(order, s.Integer("nms_top_k"));
  std::vector<Detection> found;
  if (s.type == "matrix_nms") {
    for (size_t i = 0; const Number factor : Decays(s, s.In("BBoxes"), order)) {
      const int64_t box = order[i++];
      if (scores.at(box) * factor > s.Real("post_threshold"))
        found.push_back({label, scores.at(box) * factor, box});
    }
    return found;
  }
  order = Survivors(s.In("BBoxes"), order, s.Real("nms_threshold"),
                    s.Real("nms_eta", 1), ExtraOf(s));
  if (s.In("Scores").rank() == 2) std::ranges::sort(order);
  for (const int64_t box : order) found.push_back({label, scores.at(box), box});
  return found;
}

std::vector<Detection> DetectionsIn(const OpSample& s, int64_t image,
                                    const Ints& rows) {
  const Tensor& given = s.In("Scores");
  const Grid all(given);
  const int64_t classes = given.dims()[1];
  std::vector<Detection> found;
  for (const int64_t label : UpTo(classes)) {
    if (label == s.Integer("background_label")) continue;
    std::map<int64_t, Number> scores;
    for (const int64_t row : rows) {
      if (given.rank() == 2) scores[row * classes + label] = all({row, label});
      if (given.rank() == 3)
        scores[image * std::ssize(rows) + row] = all({image, label, row});
    }
    std::ranges::copy(DetectionsOf(s, label, scores),
                      std::back_inserter(found));
  }
  auto best = found;
  std::ranges::sort(best, std::greater(), &Detection::score);
  best = FirstFew(best, s.Integer("keep_top_k"));
  std::erase_if(found, [&](const Detection& one) {
    return one.score < best.back().score;
  });
  return s.type == "matrix_nms" ? best : found;
}

Tensors Detections(const OpSample& s) {
  const Tensor& scores = s.In("Scores");
  Numbers rows;
  Numbers boxes;
  Numbers counts;
  for (const Ints& own :
       scores.rank() == 2
           ? SegmentsOf(s, scores, "RoisNum")
           : std::vector<Ints>(scores.dims()[0], UpTo(scores.dims()[2]))) {
    const auto found = DetectionsIn(s, std::ssize(counts), own);
    counts.push_back(found.size());
    for (const auto& [label, score, box] : found) {
      rows.insert(rows.end(), {static_cast<Number>(label), score});
      std::ranges::copy(BoxAt(s.In("BBoxes"), box), std::back_inserter(rows));
      boxes.push_back(box);
    }
  }
  const int64_t count = std::ssize(boxes);
  const bool is_marked =
      count == 0 && s.type == "multiclass_nms" && s.output_slots.size() == 1;
  return s.Asked(
      {{"Out", is_marked ? MakeTensor(scores.dtype(), {1, 1}, {-1})
                         : MakeTensor(scores.dtype(), {count, 6}, rows)},
       {"Index", MakeTensor(kInt32, {count, 1}, boxes)},
       {"NmsRoisNum", Vector(kInt32, counts)},
       {"RoisNum", Vector(kInt32, counts)}});
}

Samples DetectionSamples(Draw& draw, const char* counts) {
  const OpSample op =
      draw.Op()
          .Input("BBoxes", DrawBoxes(draw, {2, 8}))
          .Input("Scores", DistinctScores(draw.dtype(), {2, 3, 8}))
          .Attr("score_threshold", 0.2)
          .Attr("nms_top_k", -1)
          .Attr("keep_top_k", -1)
          .Outputs({"Out", "Index", counts});
  return {op,
          op.Attr("nms_top_k", 5)
              .Attr("keep_top_k", 4)
              .Attr("background_label", -1)
              .Attr("normalized", false),
          op.Attr("score_threshold", 2.0)};
}

Samples MulticlassSamples(Draw& draw) {
  Samples samples = DetectionSamples(draw, "NmsRoisNum");
  for (OpSample& op : samples) op = op.Attr("nms_threshold", 0.31);
  samples.push_back(samples[0].Attr("nms_threshold", 0.7).Attr("nms_eta", 0.3));
  samples.push_back(samples[2].Outputs({"Out"}));
  OpSample& by_class = samples.emplace_back(samples[1]);
  by_class.inputs = {{"BBoxes", DrawBoxes(draw, {9, 2})},
                     {"Scores", DistinctScores(draw.dtype(), {9, 2})},
                     {"RoisNum", Vector(kInt32, {6, 3})}};
  return samples;
}

Samples GroupSamples(Draw& draw) {
  const OpSample op = draw.Op().Input("Boxes", DrawBoxes(draw, {40}));
  return {
      op,
      op.Input("Lengths", Indices({3}, {5, 0, 35})).Attr("normalized", false)};
}

Tensor Unsuppressed(const OpSample& s) {
  // The samples' polygons are boxes, from one corner round.
  const Tensor boxes = s.In("Boxes").dims()[1] == 4
                           ? s.In("Boxes")
                           : Slices(s.In("Boxes"), {0, 1, 4, 5}, 1);
  Numbers keeps(boxes.dims()[0]);
  for (const Ints& group : SegmentsOf(s, boxes)) {
    for (const int64_t i :
         FirstFew(Survivors(boxes, group, s.Real("threshold"), 1, ExtraOf(s)),
                  s.Integer("limit", -1)))
      keeps[i] = 1;
  }
  return Vector(kBool, keeps);
}

}  // namespace

void AddSuppressionRecords(OpRecords& records) {
  for (const char* type : {"multiclass_nms", "multiclass_nms3"})
    records.Add(OpRecord(type)
                    .Types(kFloatTypes)
                    .NoGradient(kChoosesBoxes)
                    .Samples(MulticlassSamples)
                    .Reference(Detections));
  records.Add(Formula("matrix_nms")
                  .NoGradient(kChoosesBoxes)
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples = DetectionSamples(draw, "RoisNum");
                    samples.push_back(samples[0]
                                          .Attr("use_gaussian", true)
                                          .Attr("post_threshold", 0.3));
                    return samples;
                  })
                  .Reference(Detections));
  records.Add(OpRecord("nms")
                  .Types(kFloatTypes)
                  .Samples([](Draw& draw) -> Samples {
                    return {GroupSamples(draw)[0].Attr("iou_threshold", 0.31)};
                  })
                  .Reference([](const OpSample& s) {
                    return FromInts(Survivors(s.In("Boxes"),
                                              UpTo(s.In("Boxes").dims()[0]),
                                              s.Real("iou_threshold"), 1, 0));
                  }));
  records.Add(OpRecord("suppress_boxes")
                  .Types(kRealTypes)
                  .NotInPaddle()
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples = GroupSamples(draw);
                    samples.push_back(samples[1].Attr("limit", 3));
                    samples.push_back(draw.Op().Input(
                        "Boxes", Slices(DrawBoxes(draw, {9}),
                                        {0, 1, 2, 1, 2, 3, 0, 3}, 1)));
                    for (OpSample& op : samples)
                      op = op.Attr("threshold", 0.31);
                    return samples;
                  })
                  .Reference(Unsuppressed));
  records.Add(Formula("decay_boxes")
                  .Types(kRealTypes)
                  .NotInPaddle()
                  .NoGradient(kChoosesBoxes)
                  .Within({.ulps_of_one = 32})
                  .Samples(GroupSamples)
                  .Reference([](const OpSample& s) {
                    Tensors factors;
                    for (const Ints& group : SegmentsOf(s, s.In("Boxes")))
                      factors.push_back(
                          Vector(s.In("Boxes").dtype(),
                                 Decays(s, s.In("Boxes"), group)));
                    return Joined(factors);
                  }));
}

}  // namespace paddle::test
