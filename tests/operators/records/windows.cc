// Convolution and pooling.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// How a window moves along one spatial axis.
struct WindowAxis {
  int64_t Span() const { return (size - 1) * dilation + 1; }
  int64_t Pixel(int64_t position, int64_t tap) const {
    return position * stride + tap * dilation - before;
  }

  int64_t size;
  int64_t stride;
  int64_t dilation;
  int64_t before;
  int64_t after;
};

std::vector<WindowAxis> WindowOf(const OpSample& s, const Ints& input,
                                 const Ints& sizes) {
  const size_t rank = sizes.size();
  const Ints strides = s.Integers("strides", Ints(rank, 1));
  const Ints dilations = s.Integers("dilations", Ints(rank, 1));
  const Ints pads = s.Integers("paddings", Ints(rank, 0));
  const std::string algorithm = s.Text("padding_algorithm", "EXPLICIT");
  std::vector<WindowAxis> window;
  for (size_t i = 0; i < rank; ++i) {
    WindowAxis axis = {sizes[i], strides[i], dilations[i], 0, 0};
    if (algorithm == "EXPLICIT") {
      axis.before = pads[pads.size() == rank ? i : 2 * i];
      axis.after = pads[pads.size() == rank ? i : 2 * i + 1];
    } else if (algorithm == "SAME") {
      const int64_t positions = (input[i] + strides[i] - 1) / strides[i];
      const int64_t total = std::max<int64_t>(
          (positions - 1) * strides[i] + sizes[i] - input[i], 0);
      axis = {sizes[i], strides[i], 1, total / 2, total - total / 2};
    }
    window.push_back(axis);
  }
  return window;
}

// A convolution ties three tensors together. Each of them follows from the
// other two, by a sum over the triples of elements that meet.
enum Part : uint8_t { kFeatures, kImage, kFilter };

// Only the shape of parts[result] is read.
Tensor Convolve(const std::array<Tensor, 3>& parts, Part result,
                const std::vector<WindowAxis>& window, int64_t groups) {
  const Dims& filter = parts[kFilter].dims();
  const std::array grids = {Grid(parts[0]), Grid(parts[1]), Grid(parts[2])};
  Grid sums(parts[result].dims());
  std::array<Ints, 3> at;
  ForEachPoint(parts[kFeatures].dims(), [&](const Ints& feature) {
    at.fill(feature);
    at[kFilter][0] = feature[1];
    ForEachPoint(Ints(filter.begin() + 1, filter.end()), [&](const Ints& tap) {
      std::ranges::copy(tap, at[kFilter].begin() + 1);
      at[kImage][1] = feature[1] / (filter[0] / groups) * filter[1] + tap[0];
      for (size_t i = 0; i < window.size(); ++i)
        at[kImage][2 + i] = window[i].Pixel(feature[2 + i], tap[1 + i]);
      if (!grids[kImage].Contains(at[kImage])) return;
      const int a = (result + 1) % 3;
      const int b = (result + 2) % 3;
      sums[at[result]] += grids[a](at[a]) * grids[b](at[b]);
    });
  });
  return sums.ToTensor(parts[result].dtype());
}

Tensor Zeros(DataType dtype, const Dims& dims) {
  return Grid(dims).ToTensor(dtype);
}

Tensor Convolution(const OpSample& s) {
  const Layout layout(s, "data_format");
  const Tensor image = layout.ToFirst(s.In("Input"));
  const Tensor& filter = s.In("Filter");
  const Ints sizes = SpatialSizes(image.dims());
  const auto window = WindowOf(s, sizes, SpatialSizes(filter.dims()));
  Dims dims = {image.dims()[0], filter.dims()[0]};
  for (size_t i = 0; const WindowAxis& axis : window)
    dims.push_back((axis.before + sizes[i++] + axis.after - axis.Span()) /
                       axis.stride +
                   1);
  return layout.FromFirst(Convolve({Zeros(image.dtype(), dims), image, filter},
                                   kFeatures, window, s.Integer("groups", 1)));
}

Tensor TransposedConvolution(const OpSample& s) {
  const Layout layout(s, "data_format");
  const Tensor features = layout.ToFirst(s.In("Input"));
  const Tensor& filter = s.In("Filter");
  const int64_t groups = s.Integer("groups", 1);
  const Ints sizes = SpatialSizes(features.dims());
  const auto window = WindowOf(s, sizes, SpatialSizes(filter.dims()));
  Ints image = s.Integers("output_padding", Ints(sizes.size(), 0));
  for (size_t i = 0; i < image.size(); ++i)
    image[i] +=
        window[i].Pixel(sizes[i] - 1, window[i].size - 1) + 1 - window[i].after;
  image = s.Integers("output_size", image, {"OutputSizeTensor"});
  image.insert(image.begin(), {features.dims()[0], filter.dims()[1] * groups});
  return layout.FromFirst(
      Convolve({features, Zeros(features.dtype(), image), filter}, kImage,
               window, groups));
}

Tensor ConvolutionGradient(const OpSample& s) {
  const std::string result = s.Text("result", "");
  const Tensor& image = s.In("Input");
  const Tensor& filter = s.In("Filter");
  return Convolve(
      {s.In("Output"), image, filter},
      result == "Output"  ? kFeatures
      : result == "Input" ? kImage
                          : kFilter,
      WindowOf(s, SpatialSizes(image.dims()), SpatialSizes(filter.dims())),
      s.Integer("groups", 1));
}

OpSample Filtered(Draw& draw, const Dims& input, const Dims& filter) {
  return draw.Op().Input("Input", draw(input)).Input("Filter", draw(filter));
}

Samples ConvolutionSamples(Draw& draw) {
  return {Filtered(draw, {2, 2, 3, 3}, {2, 2, 2, 2}),
          Filtered(draw, {0, 2, 3, 3}, {2, 2, 2, 2}),
          Filtered(draw, {1, 2, 4, 5}, {2, 1, 2, 2})
              .Attr("groups", 2)
              .Attr("strides", Ints{2, 1})
              .Attr("dilations", Ints{1, 2})
              .Attr("paddings", Ints{1, 0, 0, 1}),
          Filtered(draw, {1, 3, 4, 2}, {2, 2, 3, 2})
              .Attr("data_format", "NHWC")
              .Attr("strides", Ints{2, 2})
              .Attr("padding_algorithm", "SAME")};
}

Samples DepthwiseSamples(Draw& draw) {
  return {Filtered(draw, {1, 2, 3, 3}, {2, 1, 2, 2}).Attr("groups", 2)};
}

Samples VolumeSamples(Draw& draw) {
  return {Filtered(draw, {1, 2, 2, 3, 2}, {2, 2, 2, 2, 1}),
          Filtered(draw, {1, 2, 3, 2, 2}, {2, 1, 2, 1, 2})
              .Attr("groups", 2)
              .Attr("strides", Ints{2, 1, 1})
              .Attr("paddings", Ints{1, 0, 0}),
          Filtered(draw, {1, 2, 3, 2, 2}, {2, 2, 1, 2, 2})
              .Attr("data_format", "NDHWC")
              .Attr("dilations", Ints{1, 2, 1})};
}

void AddConvolutions(OpRecords& records) {
  // The transposed kernels round their partial sums to 16 bits.
  const auto exact = [](const char* type) {
    return Layer(type)
        .Over({-2, 2, 0.5})
        .Within({.ignores_sign_of_zero = true});
  };
  records.Add(
      exact("conv2d").Samples(ConvolutionSamples).Reference(Convolution));
  records.Add(exact("depthwise_conv2d")
                  .Samples(DepthwiseSamples)
                  .Reference(Convolution));
  records.Add(exact("conv2d_transpose")
                  .Samples([](Draw& draw) {
                    Samples samples = ConvolutionSamples(draw);
                    samples.push_back(Filtered(draw, {1, 1, 2, 2}, {1, 2, 2, 2})
                                          .Attr("strides", Ints{2, 2})
                                          .Attr("output_padding", Ints{1, 0}));
                    return samples;
                  })
                  .Reference(TransposedConvolution));
  records.Add(exact("depthwise_conv2d_transpose")
                  .Samples(DepthwiseSamples)
                  .Reference(TransposedConvolution));
  records.Add(
      exact("conv2d_grad")
          .NotInPaddle(kOtherSlots)
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = Filtered(draw, {1, 2, 3, 3}, {3, 2, 2, 2})
                                    .Input("Output", draw({1, 3, 2, 2}));
            return {op.Attr("result", "Input"), op.Attr("result", "Filter"),
                    op.Attr("result", "Output")};
          })
          .Reference(ConvolutionGradient));
  records.Add(exact("conv3d").Samples(VolumeSamples).Reference(Convolution));
  records.Add(exact("conv3d_transpose")
                  .Samples(VolumeSamples)
                  .Reference(TransposedConvolution));
  records.Add(
      exact("conv3d_grad")
          .NotInPaddle(kOtherSlots)
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = Filtered(draw, {1, 1, 2, 3, 2}, {2, 1, 2, 2, 1})
                                    .Input("Output", draw({1, 2, 1, 2, 2}));
            return {op.Attr("result", "Input"), op.Attr("result", "Filter"),
                    op.Attr("result", "Output")};
          })
          .Reference(ConvolutionGradient));
}

// Pooling is a linear map, once X has decided where each maximum is.
class Pooling {
 public:
  explicit Pooling(const OpSample& s)
      : layout_(s, "data_format"), x_(layout_.ToFirst(s.x())) {
    const Ints image = SpatialSizes(x_.dims());
    const bool is_global = s.Flag("global_pooling");
    const Ints sizes = is_global ? Ints(image.size(), 1)
                                 : s.Integers("ksize", {}, {"KsizeTensor"});
    is_max_ = s.Text("pooling_type", "max") == "max";
    counts_padding_ = !s.Flag("exclusive", true);
    pooled_ = {x_.dims()[0], x_.dims()[1]};
    for (size_t i = 0; const WindowAxis& axis : WindowOf(s, image, sizes)) {
      runs_.push_back(is_global || s.Flag("adaptive")
                          ? AdaptiveRuns(image[i], axis.size)
                          : SlidingRuns(image[i], axis, s.Flag("ceil_mode")));
      pooled_.push_back(std::ssize(runs_[i++]));
    }
  }

  // From X's shape to the pooled one, or if `spreads`, the other way.
  Tensor Apply(const Tensor& values, bool spreads) const {
    const Grid pixels(x_);
    const Grid terms(layout_.ToFirst(values));
    Grid sums(spreads ? x_.dims() : pooled_);
    ForEachPoint(pooled_, [&](const Ints& at) {
      std::vector<Ints> inside = Inside(at);
      // The first of equal maxima takes all.
      if (is_max_)
        inside = {*std::ranges::max_element(inside, {}, std::cref(pixels))};
      const int64_t divisor = counts_padding_ && !is_max_
                                  ? NumElements(ExtentAt(at))
                                  : std::ssize(inside);
      for (const Ints& pixel : inside) {
        if (spreads) sums[pixel] += terms(at) / divisor;
        if (!spreads) sums[at] += terms(pixel);
      }
      if (!spreads) sums[at] /= divisor;
    });
    return layout_.FromFirst(sums.ToTensor(x_.dtype()));
  }

  // Each window's own sum, of X to a power.
  Tensor Norms(Number order) const {
    const Grid pixels(x_);
    return layout_.FromFirst(Tabulate(x_.dtype(), pooled_, [&](const Ints& at) {
      Number sum = 0;
      for (const Ints& pixel : Inside(at))
        sum += std::pow(pixels(pixel), order);
      return std::pow(sum, 1 / order);
    }));
  }

 private:
  Dims ExtentAt(const Ints& at) const {
    Dims extent;
    for (size_t i = 0; i < runs_.size(); ++i)
      extent.push_back(runs_[i][at[2 + i]].count);
    return extent;
  }

  // A window's pixels, without those of the padding.
  std::vector<Ints> Inside(const Ints& at) const {
    const Grid image(x_.dims());
    std::vector<Ints> inside;
    ForEachPoint(ExtentAt(at), [&](const Ints& tap) {
      Ints pixel = at;
      for (size_t i = 0; i < runs_.size(); ++i)
        pixel[2 + i] = runs_[i][at[2 + i]].first + tap[i];
      if (image.Contains(pixel)) inside.push_back(pixel);
    });
    return inside;
  }

  // The pixels of one window along one axis, those of the padding included.
  struct Run {
    int64_t first;
    int64_t count;
  };

  static std::vector<Run> AdaptiveRuns(int64_t image, int64_t count) {
    std::vector<Run> runs(count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t first = i * image / count;
      runs[i] = {first, ((i + 1) * image + count - 1) / count - first};
    }
    return runs;
  }

  static std::vector<Run> SlidingRuns(int64_t image, const WindowAxis& axis,
                                      bool rounds_up) {
    const int64_t end = image + axis.after;
    const int64_t last = end - axis.size + (rounds_up ? axis.stride - 1 : 0);
    std::vector<Run> runs;
    for (int64_t first = -axis.before; first <= last; first += axis.stride)
      runs.push_back({first, std::min(axis.size, end - first)});
    return runs;
  }

  Layout layout_;
  Tensor x_;
  bool is_max_;
  bool counts_padding_;
  Dims pooled_;
  std::vector<std::vector<Run>> runs_;
};

OpSample Pooled(Draw& draw, const char* kind) {
  return draw.X({1, 2, 4, 5})
      .Attr("pooling_type", kind)
      .Attr("ksize", Ints{3, 2});
}

Tensors MaximaAndPlaces(const OpSample& s) {
  const int64_t area = framework::NumElements(SpatialSizes(s.x().dims()));
  int64_t place = 0;
  const Pooling pooling(s);
  const Tensor places =
      pooling.Apply(Tabulate(kInt32, s.x().dims(),
                             [&](const Ints&) { return place++ % area; }),
                    false);
  return {pooling.Apply(s.x(), false),
          MakeTensor(kInt32, places.dims(), ValuesOf(places))};
}

void AddOtherPooling(OpRecords& records) {
  records.Add(Layer("pool3d")
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples;
                    for (const char* kind : {"max", "avg"}) {
                      const OpSample op = draw.X({1, 2, 3, 2, 3})
                                              .Attr("pooling_type", kind)
                                              .Attr("ksize", Ints{2, 2, 2});
                      samples.insert(samples.end(),
                                     {op.Attr("strides", Ints{2, 1, 2})
                                          .Attr("paddings", Ints{1, 0, 1}),
                                      op.Attr("adaptive", true),
                                      op.Attr("data_format", "NDHWC")});
                    }
                    return samples;
                  })
                  .Reference([](const OpSample& s) {
                    return Pooling(s).Apply(s.x(), false);
                  }));
  records.Add(Layer("pool3d_grad")
                  .NotInPaddle(kOtherSlots)
                  .Within({.ulps_of_one = 2})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.X({1, 1, 3, 2, 3})
                            .Attr("ksize", Ints{2, 2, 2})
                            .Input("Values", draw({1, 1, 2, 1, 2}));
                    return {op.Attr("pooling_type", "max"),
                            op.Attr("pooling_type", "avg")};
                  })
                  .Reference([](const OpSample& s) {
                    return Pooling(s).Apply(s.In("Values"), true);
                  }));
  records.Add(
      Layer("max_pool2d_with_index")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.X({1, 2, 4, 5})
                                    .Attr("ksize", Ints{3, 2})
                                    .Outputs({"Out", "Mask"});
            return {op.Attr("strides", Ints{2, 2}).Attr("paddings", Ints{1, 0}),
                    op.Attr("adaptive", true)};
          })
          .Reference(MaximaAndPlaces));
  records.Add(Layer("max_pool3d_with_index")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({1, 2, 3, 2, 3})
                                .Attr("ksize", Ints{2, 2, 2})
                                .Outputs({"Out", "Mask"})};
                  })
                  .Reference(MaximaAndPlaces));
  records.Add(Formula("lp_pool2d")
                  .Over({0.5, 2})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.X({1, 2, 4, 3}).Attr("ksize", Ints{2, 2});
                    return {op, op.Attr("norm_type", 3.0)
                                    .Attr("paddings", Ints{1, 0})
                                    .Attr("data_format", "NHWC")};
                  })
                  .Reference([](const OpSample& s) {
                    return Pooling(s).Norms(s.Real("norm_type", 2));
                  }));
}

void AddPooling(OpRecords& records) {
  records.Add(
      Layer("pool2d")
          .Samples([](Draw& draw) {
            Samples samples;
            for (const char* kind : {"max", "avg"}) {
              const OpSample op = Pooled(draw, kind);
              samples.insert(
                  samples.end(),
                  {op, op.Attr("paddings", Ints{1, 1}).Attr("exclusive", false),
                   op.Attr("strides", Ints{2, 2}).Attr("ceil_mode", true),
                   op.Attr("strides", Ints{1, 3}).Attr("paddings", Ints{1, 1}),
                   op.Attr("adaptive", true), op.Attr("global_pooling", true),
                   op.Attr("ksize", Ints{2, 2}).Attr("data_format", "NHWC")});
            }
            return samples;
          })
          .Reference([](const OpSample& s) {
            return Pooling(s).Apply(s.x(), false);
          }));
  records.Add(Layer("pool2d_grad")
                  .NotInPaddle(kOtherSlots)
                  .Samples([](Draw& draw) {
                    Samples samples;
                    for (const char* kind : {"max", "avg"}) {
                      const OpSample op = Pooled(draw, kind);
                      samples.insert(samples.end(),
                                     {op.Input("Values", draw({1, 2, 2, 4})),
                                      op.Input("Values", draw({1, 2, 4, 5}))
                                          .Attr("spreads", false)});
                    }
                    return samples;
                  })
                  .Reference([](const OpSample& s) {
                    return Pooling(s).Apply(s.In("Values"),
                                            s.Flag("spreads", true));
                  })
                  .Within({.ulps_of_one = 2}));
}

}  // namespace

void AddWindowRecords(OpRecords& records) {
  AddConvolutions(records);
  AddPooling(records);
  AddOtherPooling(records);
}

}  // namespace paddle::test
