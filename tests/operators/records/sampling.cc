// The ops that read images at computed points, or pool their regions.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "tests/operators/records/boxes.h"
#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// One channel of one image at a point. Each pixel counts by how near it is
// along every axis.
Number Interpolated(const Tensor& x, int64_t image, int64_t channel,
                    const Numbers& point) {
  const Grid pixels(x);
  Number sum = 0;
  ForEachPoint(SpatialSizes(x.dims()), [&](Ints at) {
    Number weight = 1;
    for (size_t i = 0; i < at.size(); ++i)
      weight *= std::max<Number>(1 - std::abs(point[i] - at[i]), 0);
    at.insert(at.begin(), {image, channel});
    sum += weight * pixels(at);
  });
  return sum;
}

Number PixelFor(const OpSample& s, Number unit, Number size) {
  const std::string padding = s.Text("padding_mode", "zeros");
  while (padding == "reflection" && std::abs(unit) > 1)
    unit = std::copysign(2.0L, unit) - unit;
  Number pixel = (size - 1) / 2 +
                 unit * (s.Flag("align_corners", true) ? size - 1 : size) / 2;
  if (padding != "zeros") pixel = std::clamp<Number>(pixel, 0, size - 1);
  return s.Text("mode", "bilinear") == "nearest" ? std::rint(pixel) : pixel;
}

Tensor GridSampled(const OpSample& s) {
  const Ints sizes = SpatialSizes(s.x().dims());
  const Grid grid(s.In("Grid"));
  Ints shape = ToInts(s.In("Grid").dims());
  shape.pop_back();
  shape.insert(shape.begin() + 1, s.x().dims()[1]);
  return Tabulate(s.x().dtype(), shape, [&](const Ints& at) {
    Ints from = at;
    from.erase(from.begin() + 1);
    from.push_back(std::ssize(sizes));
    Numbers point;
    for (const int64_t size : sizes) {
      --from.back();
      point.push_back(PixelFor(s, grid(from), size));
    }
    return Interpolated(s.x(), at[0], at[1], point);
  });
}

Samples GridSamples(Draw& draw) {
  const OpSample op =
      draw.X({2, 2, 2, 3}).Input("Grid", draw({2, 2, 2, 2}, -1.5, 1.5));
  const OpSample by_edges = op.Attr("align_corners", false);
  return {op,
          by_edges,
          op.Attr("mode", "nearest"),
          by_edges.Attr("padding_mode", "border"),
          op.Attr("padding_mode", "reflection"),
          by_edges.Attr("padding_mode", "reflection"),
          draw.X({1, 1, 2, 3, 2})
              .Input("Grid", draw({1, 2, 1, 2, 3}, -1.25, 1.25))};
}

Tensor SampledAtPoints(const OpSample& s) {
  const int axes = s.x().rank() - 2;
  const Tensor x =
      s.x().Transpose(axes == 2 ? Dims{0, 3, 1, 2} : Dims{0, 4, 1, 2, 3});
  Ints shape = ToInts(s.In("Points").dims());
  shape.push_back(x.dims()[1]);
  return Tabulate(x.dtype(), shape, [&](const Ints& at) {
    Numbers point;
    for (int axis = 0; axis < axes; ++axis) {
      const Number place = Grid(s.In("Points", axis))({at[0], at[1]});
      point.push_back(s.Flag("interpolates", true) ? place : std::floor(place));
    }
    return Interpolated(x, at[0], at[2], point);
  });
}

Samples PointSamples(Draw& draw) {
  const auto with_points = [&](const Dims& x) {
    OpSample op = draw.X(x);
    for (int axis = 2; axis < x.rank(); ++axis)
      op = op.Input("Points", draw({x[0], 4}, -1.5, 2.5));
    return op;
  };
  return {with_points({2, 2, 3, 2}), with_points({1, 2, 2, 2, 1}),
          with_points({1, 3, 2, 2}).Attr("interpolates", false)};
}

Tensor AffineGrid(const OpSample& s) {
  Ints shape = s.Integers("output_shape", {}, {"OutputShape"});
  shape.erase(shape.begin() + 1);
  const int64_t axes = std::ssize(shape) - 1;
  shape.push_back(axes);
  const Grid theta(s.In("Theta"));
  return Tabulate(s.In("Theta").dtype(), shape, [&](const Ints& at) {
    Number sum = theta({at[0], at.back(), axes});
    for (const int64_t i : UpTo(axes)) {
      const Number size = shape[axes - i];
      sum +=
          theta({at[0], at.back(), i}) *
          (s.Flag("align_corners", true) ? 2 * at[axes - i] / (size - 1) - 1
                                         : (2 * at[axes - i] + 1) / size - 1);
    }
    return sum;
  });
}

Tensor DeformedConv(const OpSample& s) {
  const Tensor& x = s.In("Input");
  const Dims& taps = s.In("Filter").dims();
  const Grid filter(s.In("Filter"));
  const Grid offsets(s.In("Offset"));
  Dims dims = s.In("Offset").dims();
  dims[1] = taps[0];
  return Tabulate(x.dtype(), dims, [&](const Ints& at) {
    Number sum = 0;
    ForEachPoint({taps[1], taps[2], taps[3]}, [&](const Ints& tap) {
      const int64_t channel =
          at[1] / (taps[0] / s.Integer("groups", 1)) * taps[1] + tap[0];
      const int64_t field =
          (channel / (x.dims()[1] / s.Integer("deformable_groups", 1)) *
               taps[2] +
           tap[1]) *
              taps[3] +
          tap[2];
      Numbers point;
      for (const int i : {0, 1})
        point.push_back(at[2 + i] * s.Integers("strides", {1, 1})[i] -
                        s.Integers("paddings", {0, 0})[i] +
                        tap[1 + i] * s.Integers("dilations", {1, 1})[i] +
                        offsets({at[0], 2 * field + i, at[2], at[3]}));
      const Number mask =
          s.Has("Mask") ? Grid(s.In("Mask"))({at[0], field, at[2], at[3]}) : 1;
      sum += mask * filter({at[1], tap[0], tap[1], tap[2]}) *
             Interpolated(x, at[0], channel, point);
    });
    return sum;
  });
}

// The edges of one bin, as (top, bottom) and (left, right).
using Bin = std::array<std::array<Number, 2>, 2>;

Number AlignedMean(const OpSample& s, int64_t image, int64_t channel,
                   const Bin& bin) {
  Ints samples;
  for (const auto& [low, high] : bin)
    samples.push_back(s.Integer("sampling_ratio",
                                static_cast<int64_t>(std::ceil(high - low))));
  Number sum = 0;
  ForEachPoint(samples, [&](const Ints& at) {
    Numbers point;
    for (const int i : {0, 1}) {
      const Number place =
          std::lerp(bin[i][0], bin[i][1], (at[i] + 0.5L) / samples[i]);
      const Number size = s.x().dims()[2 + i];
      if (place < -1 || place > size) return;
      point.push_back(std::clamp<Number>(place, 0, size - 1));
    }
    sum += Interpolated(s.x(), image, channel, point);
  });
  return sum / framework::NumElements(samples);
}

Number PooledPixels(const OpSample& s, int64_t image, int64_t channel,
                    const Bin& bin) {
  const Grid x(s.x());
  Numbers pixels;
  ForEachPoint(SpatialSizes(s.x().dims()), [&](const Ints& at) {
    if (at[0] + 1 > bin[0][0] && at[0] < bin[0][1] && at[1] + 1 > bin[1][0] &&
        at[1] < bin[1][1])
      pixels.push_back(x({image, channel, at[0], at[1]}));
  });
  if (pixels.empty()) return 0;
  return s.type == "roi_pool" ? std::ranges::max(pixels)
                              : Total(pixels) / pixels.size();
}

std::array<Number, 2> RegionAlong(const OpSample& s, Number low, Number high) {
  const Number scale = s.Real("spatial_scale", 1);
  if (s.type == "roi_pool")
    return {std::round(low * scale), std::round(high * scale) + 1};
  if (s.type == "psroi_pool")
    return {std::round(low) * scale, (std::round(high) + 1) * scale};
  if (s.Flag("aligned")) return {low * scale - 0.5L, high * scale - 0.5L};
  return {low * scale, std::max(high * scale, low * scale + 1)};
}

Tensor PooledRegions(const OpSample& s) {
  const Tensor& rois = s.In("ROIs");
  const Ints bins = {s.Integer("pooled_height"), s.Integer("pooled_width")};
  const auto images = SegmentsOf(s, rois, "RoisNum");
  return Tabulate(
      s.x().dtype(),
      {rois.dims()[0], s.Integer("output_channels", s.x().dims()[1]), bins[0],
       bins[1]},
      [&](const Ints& at) {
        const int64_t image =
            std::ranges::find_if(images,
                                 [&](const Ints& rows) {
                                   return std::ranges::count(rows, at[0]) > 0;
                                 }) -
            images.begin();
        const Box box = BoxAt(rois, at[0]);
        Bin bin;
        for (const int i : {0, 1}) {
          const auto [low, high] = RegionAlong(s, box[1 - i], box[3 - i]);
          bin[i] = {low + (high - low) * at[2 + i] / bins[i],
                    low + (high - low) * (at[2 + i] + 1) / bins[i]};
        }
        if (s.type == "roi_align") return AlignedMean(s, image, at[1], bin);
        return PooledPixels(s, image,
                            s.type == "roi_pool"
                                ? at[1]
                                : (at[1] * bins[0] + at[2]) * bins[1] + at[3],
                            bin);
      });
}

Samples RegionSamples(Draw& draw) {
  OpSample op = draw.Op().Attr("pooled_height", 2).Attr("pooled_width", 2);
  if (op.type == "psroi_pool") op = op.Attr("output_channels", 2);
  const OpSample of_two = op.Input("X", draw({2, 8, 3, 4}))
                              .Input("ROIs", DrawBoxes(draw, {4}))
                              .Input("RoisNum", Vector(kInt32, {1, 3}));
  Samples samples = {
      of_two, of_two.Attr("spatial_scale", 0.5),
      op.Input("X", draw({1, 8, 3, 4})).Input("ROIs", DrawBoxes(draw, {0}))};
  if (op.type == "roi_align")
    samples.push_back(of_two.Attr("aligned", true).Attr("sampling_ratio", 2));
  return samples;
}

}  // namespace

void AddSamplingRecords(OpRecords& records) {
  records.Add(OpRecord("sample_points")
                  .Types(std::array{kFloat32, kFloat64})
                  .NotInPaddle()
                  .Within({.ulps_of_one = 16})
                  .Samples(PointSamples)
                  .Reference(SampledAtPoints));
  records.Add(Formula("grid_sampler")
                  .Within({.ulps_of_one = 16})
                  .Samples(GridSamples)
                  .Reference(GridSampled));
  records.Add(
      Formula("affine_grid")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.Op().Input("Theta", draw({2, 2, 3}));
            return {op.Attr("output_shape", Ints{2, 1, 2, 3}),
                    op.Input("OutputShape", Vector(kInt32, {2, 1, 3, 2}))
                        .Attr("align_corners", false)
                        .NeedsKnownSizes()
                        .SkipGradient(),
                    draw.Op()
                        .Input("Theta", draw({1, 3, 4}))
                        .Attr("output_shape", Ints{1, 1, 2, 3, 2})};
          })
          .Reference(AffineGrid));
  records.Add(Formula("deformable_conv")
                  .Over({-1, 1})
                  .Within({.ulps_of_one = 16})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.Op().Input("Input", draw({1, 2, 3, 3}));
                    return {op.Input("Offset", draw({1, 4, 2, 3}))
                                .Input("Filter", draw({2, 2, 2, 1})),
                            op.Input("Offset", draw({1, 8, 3, 1}))
                                .Input("Filter", draw({2, 1, 1, 2}))
                                .Input("Mask", draw({1, 4, 3, 1}))
                                .Attr("groups", 2)
                                .Attr("deformable_groups", 2)
                                .Attr("strides", Ints{2, 1})
                                .Attr("paddings", Ints{1, 0})
                                .Attr("dilations", Ints{1, 2})};
                  })
                  .Reference(DeformedConv));
  for (const char* type : {"roi_align", "roi_pool", "psroi_pool"})
    records.Add(Formula(type)
                    .Types(kRealTypes)
                    .Within({.ulps_of_one = 16})
                    .NoGradient("Paddlet does not train detectors")
                    .Samples(RegionSamples)
                    .Reference(PooledRegions));
}

}  // namespace paddle::test
