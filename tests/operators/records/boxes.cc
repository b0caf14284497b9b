// The ops that turn a network's numbers into boxes, and back.

#include <algorithm>
#include <cmath>

#include "tests/operators/records/boxes.h"
#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

Tensor CodedBoxes(const OpSample& s) {
  const Tensor& targets = s.In("TargetBox");
  const bool encodes = targets.rank() == 2;
  const Number extra = s.Flag("box_normalized", true) ? 0 : 1;
  const Dims dims = encodes
                        ? Dims{targets.dims()[0], s.In("PriorBox").dims()[0], 4}
                        : targets.dims();
  return Tabulate(targets.dtype(), dims, [&](const Ints& at) {
    const int64_t which = at[1 - s.Integer("axis")];
    const Box prior = BoxAt(s.In("PriorBox"), which);
    const Box target =
        BoxAt(targets, encodes ? at[0] : at[0] * dims[1] + at[1]);
    Box variance = {1, 1, 1, 1};
    std::ranges::copy(s.Reals("variance"), variance.begin());
    if (s.Has("PriorBoxVar")) variance = BoxAt(s.In("PriorBoxVar"), which);
    const int64_t i = at[2] % 2;
    const Number size = prior[i + 2] - prior[i] + extra;
    const Number centre = prior[i] + size / 2;
    if (encodes) {
      return (at[2] < 2
                  ? ((target[i] + target[i + 2]) / 2 - centre) / size
                  : std::log((target[i + 2] - target[i] + extra) / size)) /
             variance[at[2]];
    }
    const Number half = std::exp(target[i + 2] * variance[i + 2]) * size / 2;
    return centre + target[i] * variance[i] * size +
           (at[2] < 2 ? -half : half - extra);
  });
}

Samples CoderSamples(Draw& draw) {
  const OpSample op = draw.Op().Input("PriorBox", DrawBoxes(draw, {2}));
  const OpSample encoding = op.Input("TargetBox", DrawBoxes(draw, {3}));
  const OpSample decoding = op.Input("TargetBox", draw({2, 2, 4}, -1, 1))
                                .Attr("code_type", "decode_center_size");
  return {encoding,
          encoding.Attr("box_normalized", false)
              .Input("PriorBoxVar", draw({2, 4}, 0.5, 1)),
          decoding.Input("PriorBoxVar", draw({2, 4}, 0.5, 1)),
          decoding.Attr("axis", 1)
              .Attr("box_normalized", false)
              .Attr("variance", Floats{0.125, 0.25, 0.5, 1})};
}

Tensor ClippedBoxes(const OpSample& s) {
  const Grid info(s.In("ImInfo"));
  Grid boxes(s.In("Input"));
  for (int64_t image = 0; const Ints& rows : SegmentsOf(s, s.In("Input"))) {
    ForEachPoint({std::ssize(rows), 4}, [&](const Ints& at) {
      Number& edge = boxes[{rows[at[0]], at[1]}];
      edge = std::clamp<Number>(
          edge, 0,
          std::round(info({image, 1 - at[1] % 2}) / info({image, 2})) - 1);
    });
    ++image;
  }
  return boxes.ToTensor(s.In("Input").dtype());
}

Tensors YoloBoxes(const OpSample& s) {
  const Dims& dims = s.x().dims();
  const Grid x(s.x());
  const Ints sizes = s.Integers("anchors");
  const int64_t anchors = std::ssize(sizes) / 2;
  const int64_t classes = s.Integer("class_num");
  const bool has_iou = s.Flag("iou_aware");
  const Number stretch = s.Real("scale_x_y", 1);
  Numbers boxes;
  Numbers scores;
  ForEachPoint({dims[0], anchors, dims[2], dims[3]}, [&](const Ints& at) {
    const auto field = [&](int64_t i) {
      return x({at[0], (has_iou ? anchors : 0) + at[1] * (classes + 5) + i,
                at[2], at[3]});
    };
    const Number share = has_iou ? s.Real("iou_aware_factor", 0.5) : 0;
    const Number confidence = std::pow(Logistic(field(4)), 1 - share) *
                              std::pow(Logistic(x(at)), share);
    const bool counts = confidence >= s.Real("conf_thresh", 0.01);
    for (const int edge : {0, 1, 2, 3}) {
      const int i = edge % 2;
      const Number image = Grid(s.In("ImgSize"))({at[0], 1 - i});
      const Number half = std::exp(field(2 + i)) * sizes[2 * at[1] + i] /
                          s.Integer("downsample_ratio", 32) / 2;
      Number place = (at[3 - i] + 0.5L + (Logistic(field(i)) - 0.5L) * stretch +
                      (edge < 2 ? -half : half)) *
                     image / dims[3 - i];
      if (s.Flag("clip_bbox", true))
        place =
            edge < 2 ? std::max<Number>(place, 0) : std::min(place, image - 1);
      boxes.push_back(counts ? place : 0);
    }
    for (const int64_t k : UpTo(classes))
      scores.push_back(counts ? confidence * Logistic(field(5 + k)) : 0);
  });
  const int64_t count = anchors * dims[2] * dims[3];
  return {MakeTensor(s.x().dtype(), {dims[0], count, 4}, boxes),
          MakeTensor(s.x().dtype(), {dims[0], count, classes}, scores)};
}

}  // namespace

void AddBoxRecords(OpRecords& records) {
  records.Add(Formula("box_coder")
                  .Within({.ulps = 8, .ulps_of_one = 16})
                  .Samples(CoderSamples)
                  .Reference(CodedBoxes));
  records.Add(OpRecord("box_clip")
                  .Types(kFloatTypes)
                  .Over({-2, 8})
                  .Samples([](Draw& draw) -> Samples {
                    return {AsSequences(
                        draw.Op()
                            .Input("Input", draw({6, 4}))
                            .Input("ImInfo", draw.Given({3, 3}, {4, 6, 1, 9, 12,
                                                                 2, 7, 3, 1}))
                            .Constant("ImInfo"))[0]};
                  })
                  .Reference(ClippedBoxes));
  records.Add(Formula("yolo_box")
                  .Within({.ulps = 8, .ulps_of_one = 16})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.Op()
                            .Input("ImgSize",
                                   MakeTensor(kInt32, {1, 2}, {4, 6}))
                            .Attr("anchors", Ints{2, 3, 5, 4})
                            .Attr("class_num", 2)
                            .Attr("downsample_ratio", 8)
                            .Attr("conf_thresh", 0.375);
                    return {op.Input("X", draw({1, 14, 2, 2})),
                            op.Input("X", draw({1, 16, 1, 2}))
                                .Attr("iou_aware", true)
                                .Attr("iou_aware_factor", 0.25)
                                .Attr("scale_x_y", 1.25)
                                .Attr("clip_bbox", false)};
                  })
                  .Reference(YoloBoxes));
}

}  // namespace paddle::test
