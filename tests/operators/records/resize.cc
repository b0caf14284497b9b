// Resizing.

#include <algorithm>
#include <cmath>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// Keys' filter, as a polynomial in each of its two ranges.
Number CubicWeight(Number distance, Number a) {
  const Number d = std::abs(distance);
  if (d >= 2) return 0;
  return d <= 1 ? (a + 2) * d * d * d - (a + 3) * d * d + 1
                : a * (d - 1) * (d - 2) * (d - 2);
}

// Pillow's weight for each of `count` pixels, whose edges are whole numbers.
Numbers WidenedWeights(Number centre, Number step, int64_t count,
                       bool is_cubic) {
  Numbers weights;
  for (const int64_t pixel : UpTo(count)) {
    const Number distance = (pixel + 0.5L - centre) / std::max<Number>(step, 1);
    weights.push_back(is_cubic ? CubicWeight(distance, -0.5)
                               : std::max<Number>(1 - std::abs(distance), 0));
  }
  for (const Number total = Total(weights); Number & weight : weights)
    weight /= total;
  return weights;
}

// Resizing is a linear map along each spatial axis in turn. With `spreads`,
// this applies its transpose to Values. Coordinates are in float32, as
// PaddlePaddle's are, since a nearest pixel can depend on the rounding.
Tensor Resample(const OpSample& s, bool spreads) {
  const Layout layout(s, "data_layout");
  const bool is_nearest = s.Text("mode", "nearest") == "nearest";
  const bool is_cubic = s.Text("mode", "") == "cubic";
  const std::string coordinates = s.Text("coordinates", "asymmetric");
  const Floats scales = s.Reals("scale");
  const Ints sizes = s.Integers("size", {}, {"SizeTensor"});
  const Dims image = layout.ToFirst(s.x()).dims();
  const Tensor given = layout.ToFirst(s.In(spreads ? "Values" : "X"));

  Dims dims = given.dims();
  Grid values(given);
  for (int axis = 2; axis < dims.rank(); ++axis) {
    const int64_t from = image[axis];
    const double scale =
        scales.empty() ? 0 : scales[(axis - 2) % scales.size()];
    const int64_t to = sizes.empty()
                           ? static_cast<int64_t>(static_cast<float>(from) *
                                                  static_cast<float>(scale))
                           : sizes[axis - 2];
    const int64_t ends = coordinates == "align_corners" ? 1 : 0;
    const float step =
        scale > 0 && ends == 0 && !s.Flag("recompute_scale")
            ? static_cast<float>(1 / scale)
            : static_cast<float>(from - ends) /
                  static_cast<float>(std::max<int64_t>(to - ends, 1));

    Dims resized = dims;
    resized[axis] = to;
    dims[axis] = spreads ? from : to;
    Grid next(dims);
    ForEachPoint(resized, [&](const Ints& at) {
      const auto link = [&](double index, Number weight) {
        Ints pixel = at;
        pixel[axis] =
            std::clamp<int64_t>(static_cast<int64_t>(index), 0, from - 1);
        next[spreads ? pixel : at] += weight * values(spreads ? at : pixel);
      };
      const auto i = static_cast<float>(at[axis]);
      if (s.Flag("antialias")) {
        for (int pixel = 0; const Number weight : WidenedWeights(
                                step * (i + 0.5F), step, from, is_cubic))
          link(pixel++, weight);
        return;
      }
      double point =
          coordinates == "half_pixel" ? step * (i + 0.5F) - 0.5F : step * i;
      if (is_cubic) {
        for (const int tap : {-1, 0, 1, 2})
          link(std::floor(point) + tap,
               CubicWeight(std::floor(point) + tap - point, -0.75));
        return;
      }
      point = std::max(point, 0.0);
      if (is_nearest)
        return link(coordinates == "asymmetric" ? point : point + 0.5, 1);
      link(point, 1 - (point - std::floor(point)));
      link(point + 1, point - std::floor(point));
    });
    values = next;
  }
  return layout.FromFirst(values.ToTensor(given.dtype()));
}

// PaddlePaddle's ops, in the terms of resize.
Tensor Interpolate(const OpSample& s) {
  const bool widens = s.type == "interp_antialias";
  const std::string method =
      widens ? s.Text("interp_method", "bilinear") : s.type;
  const std::string mode = method.starts_with("nearest")   ? "nearest"
                           : method.starts_with("bicubic") ? "cubic"
                                                           : "linear";
  const bool is_centred =
      mode == "cubic" || (mode == "linear" && s.Integer("align_mode", 1) == 0);
  const char* coordinates = s.Flag("align_corners", true) ? "align_corners"
                            : is_centred                  ? "half_pixel"
                                                          : "asymmetric";
  Ints size = {s.Integer("out_d"), s.Integer("out_h"), s.Integer("out_w")};
  size.erase(size.begin(),
             size.end() - (s.Reals("scale").empty() ? s.x().rank() - 2 : 0));
  return Resample(
      s.Attr("mode", mode)
          .Attr("antialias", widens)
          .Attr("coordinates", coordinates)
          .Attr("recompute_scale", !s.type.ends_with("_v2") && !widens)
          .Attr("size", s.Integers("", size, {"OutSize"})),
      false);
}

Samples ResizeSamples(Draw& draw) {
  const OpSample op = draw.X({1, 2, 3, 2}).Attr("size", Ints{2, 5});
  const OpSample linear = op.Attr("mode", "linear");
  return {op,
          op.Attr("coordinates", "half_pixel")
              .NotInPaddle("it has no such coordinates"),
          linear.Attr("coordinates", "half_pixel"),
          linear.Attr("coordinates", "align_corners"),
          draw.X({1, 3, 2})
              .Attr("mode", "linear")
              .Attr("scale", Floats{1.5})
              .Attr("data_layout", "NHWC"),
          op.Attr("mode", "cubic").Attr("coordinates", "half_pixel"),
          linear.Attr("coordinates", "half_pixel")
              .Attr("antialias", true)
              .NotInPaddle("only interp_antialias has it"),
          draw.X({1, 1, 2, 1, 2}).Input("SizeTensor", Indices({3}, {3, 2, 1}))};
}

Samples ResizeGradientSamples(Draw& draw) {
  Samples samples = ResizeSamples(draw);
  for (OpSample& sample : samples) {
    OpSample of_zeros = sample;
    of_zeros.inputs[0].tensor = Grid(sample.x().dims()).ToTensor(kFloat64);
    sample = sample.Input("Values", draw(Resample(of_zeros, false).dims()));
  }
  return samples;
}

Samples InterpolationSamples(Draw& draw) {
  const OpSample op = draw.X({2, 2, 3, 2});
  const OpSample scaled = op.Attr("align_corners", false).Attr("align_mode", 0);
  const OpSample in_quarters = op.Attr("out_h", 2).Attr("out_w", 5);
  // With any other weights, a rounding error could move a truncated result.
  if (!IsFloat(draw.dtype())) return {in_quarters};
  return {
      in_quarters,
      op.Input("OutSize", Vector(kInt32, {4, 3})).Attr("data_layout", "NHWC"),
      scaled.Attr("scale", Floats{1.5, 2})
          .NotInPaddle(op.type.ends_with("_v2")
                           ? nullptr
                           : "PaddlePaddle has one scale for both axes")};
}

}  // namespace

void AddResizeRecords(OpRecords& records) {
  records.Add(
      Layer("resize")
          .Samples(ResizeSamples)
          .Reference([](const OpSample& s) { return Resample(s, false); })
          .Within({.ulps_of_one = 4}));
  records.Add(
      Layer("resize_grad")
          .NotInPaddle()
          .Samples(ResizeGradientSamples)
          .Reference([](const OpSample& s) { return Resample(s, true); })
          .Within({.ulps_of_one = 8}));
  for (const char* type : {"nearest_interp", "nearest_interp_v2"})
    records.Add(
        OpRecord(type).Samples(InterpolationSamples).Reference(Interpolate));
  for (const char* type : {"bilinear_interp", "bilinear_interp_v2"})
    records.Add(OpRecord(type)
                    .Over(kEighths)
                    .Samples(InterpolationSamples)
                    .Reference(Interpolate)
                    .Within({.ulps_of_one = 4}));
  for (const char* type : {"bicubic_interp", "bicubic_interp_v2"})
    records.Add(Formula(type)
                    .Within({.ulps_of_one = 16})
                    .Samples(InterpolationSamples)
                    .Reference(Interpolate));
  for (const char* type : {"linear_interp", "linear_interp_v2"})
    records.Add(OpRecord(type)
                    .Over(kEighths)
                    .Within({.ulps_of_one = 4})
                    .Samples([](Draw& draw) -> Samples {
                      return {draw.X({2, 2, 3}).Attr("out_w", 5)};
                    })
                    .Reference(Interpolate));
  for (const char* type : {"trilinear_interp", "trilinear_interp_v2"})
    records.Add(OpRecord(type)
                    .Over(kEighths)
                    .Within({.ulps_of_one = 4})
                    .Samples([](Draw& draw) -> Samples {
                      return {draw.X({1, 2, 2, 3, 2})
                                  .Attr("out_d", 3)
                                  .Attr("out_h", 2)
                                  .Attr("out_w", 5)};
                    })
                    .Reference(Interpolate));
  records.Add(Formula("interp_antialias")
                  .NotInPaddle(kOnlyInPir)
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({1, 1, 7, 3})
                                            .Attr("out_h", 3)
                                            .Attr("out_w", 4)
                                            .Attr("align_corners", false);
                    return {op, op.Attr("interp_method", "bicubic")};
                  })
                  .Reference(Interpolate));
}

}  // namespace paddle::test
