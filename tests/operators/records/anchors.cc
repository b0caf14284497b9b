// The ops that lay boxes on each cell of a feature map.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

struct Anchor {
  std::array<Number, 2> size;
  std::array<Number, 2> shift = {};  // From the cell's centre.
};

// `edge` gives a box's coordinate along x or y, on the side -1 or 1.
Tensors Laid(const OpSample& s, const std::vector<Anchor>& anchors,
             const std::function<Number(const Anchor&, int64_t cell, int axis,
                                        int side)>& edge) {
  const Tensor& map = s.In("Input");
  const Dims dims = {map.dims()[2], map.dims()[3], std::ssize(anchors), 4};
  const Floats variances = s.Reals("variances");
  const Tensor boxes = Tabulate(map.dtype(), dims, [&](const Ints& at) {
    const auto axis = static_cast<int>(at[3] % 2);
    return edge(anchors[at[2]], at[1 - axis], axis, at[3] < 2 ? -1 : 1);
  });
  const Dims shape =
      s.Flag("flatten_to_2d") ? Dims{boxes.numel() / 4, 4} : dims;
  return {Reshaped(boxes, shape),
          Tabulate(map.dtype(), shape,
                   [&](const Ints& at) { return variances[at.back()]; })};
}

Number CellSize(const OpSample& s, int axis) {
  return s.Real(axis == 0 ? "step_w" : "step_h",
                static_cast<Number>(s.In("Image").dims()[3 - axis]) /
                    s.In("Input").dims()[3 - axis]);
}

Tensors LaidAsShares(const OpSample& s, const std::vector<Anchor>& anchors) {
  return Laid(
      s, anchors, [&](const Anchor& anchor, int64_t cell, int axis, int side) {
        const Number share =
            ((cell + s.Real("offset", 0.5)) * CellSize(s, axis) +
             anchor.shift[axis] + side * anchor.size[axis] / 2) /
            s.In("Image").dims()[3 - axis];
        return s.Flag("clip", true) ? std::clamp<Number>(share, 0, 1) : share;
      });
}

Anchor OfRatio(Number side, Number ratio) {
  return {{side * std::sqrt(ratio), side / std::sqrt(ratio)}};
}

Tensors Priors(const OpSample& s) {
  std::vector<Anchor> anchors;
  for (size_t i = 0; const Number side : s.Reals("min_sizes")) {
    std::vector<Anchor> own = {OfRatio(side, 1)};
    for (const Number ratio : s.Reals("aspect_ratios")) {
      if (ratio != 1) own.push_back(OfRatio(side, ratio));
      if (ratio != 1 && s.Flag("flip", true))
        own.push_back(OfRatio(side, 1 / ratio));
    }
    if (!s.Reals("max_sizes").empty())
      own.insert(
          s.Flag("min_max_aspect_ratios_order") ? own.begin() + 1 : own.end(),
          OfRatio(std::sqrt(side * s.Reals("max_sizes")[i++]), 1));
    anchors.insert(anchors.end(), own.begin(), own.end());
  }
  return LaidAsShares(s, anchors);
}

Tensors DensePriors(const OpSample& s) {
  const Number cell = std::floor((CellSize(s, 0) + CellSize(s, 1)) / 2);
  std::vector<Anchor> anchors;
  for (size_t i = 0; const int64_t density : s.Integers("densities")) {
    const Number side = s.Reals("fixed_sizes")[i++];
    const auto shift = [&](int64_t place) {
      return (place + 0.5L) * std::floor(cell / density) - cell / 2;
    };
    for (const Number ratio : s.Reals("fixed_ratios"))
      ForEachPoint({density, density}, [&](const Ints& at) {
        anchors.push_back(
            {OfRatio(side, ratio).size, {shift(at[1]), shift(at[0])}});
      });
  }
  return LaidAsShares(s, anchors);
}

Tensors AnchorsInPixels(const OpSample& s) {
  const Floats stride = s.Reals("stride");
  std::vector<Anchor> anchors;
  for (const Number ratio : s.Reals("aspect_ratios")) {
    const Number width = std::round(std::sqrt(stride[0] * stride[1] / ratio));
    for (const Number side : s.Reals("anchor_sizes"))
      anchors.push_back({{side / stride[0] * width,
                          side / stride[1] * std::round(width * ratio)}});
  }
  return Laid(s, anchors,
              [&](const Anchor& anchor, int64_t cell, int axis, int side) {
                return cell * stride[axis] +
                       s.Real("offset", 0.5) * (stride[axis] - 1) +
                       side * (anchor.size[axis] - 1) / 2;
              });
}

OpSample OnMap(Draw& draw) {
  return draw.Op()
      .Input("Input", draw({1, 1, 2, 3}))
      .Attr("variances", Floats{0.125, 0.25, 0.5, 1});
}
OpSample OnMapOfImage(Draw& draw) {
  return OnMap(draw).Input("Image", draw({1, 1, 8, 15})).Constant("Image");
}

}  // namespace

void AddAnchorRecords(OpRecords& records) {
  records.Add(
      Formula("prior_box")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = OnMapOfImage(draw)
                                    .Attr("min_sizes", Floats{2, 4})
                                    .Attr("aspect_ratios", Floats{1, 2});
            const OpSample with_most = op.Attr("max_sizes", Floats{5, 7});
            return {op, with_most.Attr("flip", false).Attr("clip", false),
                    with_most.Attr("min_max_aspect_ratios_order", true)
                        .Attr("step_w", 3.0)
                        .Attr("step_h", 2.0)
                        .Attr("offset", 0.25)};
          })
          .Reference(Priors));
  records.Add(Formula("density_prior_box")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = OnMapOfImage(draw)
                                            .Attr("fixed_sizes", Floats{2, 4})
                                            .Attr("densities", Ints{3, 1})
                                            .Attr("fixed_ratios", Floats{1, 2});
                    return {op, op.Attr("flatten_to_2d", true)};
                  })
                  .Reference(DensePriors));
  records.Add(Formula("anchor_generator")
                  .Samples([](Draw& draw) -> Samples {
                    return {OnMap(draw)
                                .Attr("anchor_sizes", Floats{8, 20})
                                .Attr("aspect_ratios", Floats{0.5, 1})
                                .Attr("stride", Floats{8, 4})};
                  })
                  .Reference(AnchorsInPixels));
}

}  // namespace paddle::test
