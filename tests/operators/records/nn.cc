// The layers of networks. The activations are in elementwise.cc.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "tests/operators/records/families.h"

namespace paddle::test {
namespace {

// Small sums of products of these are exact in any order.
constexpr Domain kEighths = {-2, 2, 0.125};

constexpr const char* kOtherSlots = "its op of this name has other slots";

OpRecord Layer(const char* type) {
  return OpRecord(type).Types(kFloatTypes).Over(kEighths);
}

// The references work with channels on axis 1.
class Layout {
 public:
  Layout(const OpSample& s, const char* attr)
      : has_channels_last_(s.Text(attr, "NCHW").ends_with('C')) {}

  Tensor ToFirst(const Tensor& x) const { return MoveAxis(x, x.rank() - 1, 1); }
  Tensor FromFirst(const Tensor& x) const {
    return MoveAxis(x, 1, x.rank() - 1);
  }

 private:
  Tensor MoveAxis(const Tensor& x, int from, int to) const {
    if (!has_channels_last_) return x;
    Ints axes;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (axis != from) axes.push_back(axis);
    }
    axes.insert(axes.begin() + to, from);
    return x.Transpose(axes);
  }

  bool has_channels_last_;
};

Ints SpatialSizes(const Dims& dims) { return {dims.begin() + 2, dims.end()}; }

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
      Dims extent;
      for (size_t i = 0; i < runs_.size(); ++i)
        extent.push_back(runs_[i][at[2 + i]].count);
      std::vector<Ints> inside;
      ForEachPoint(extent, [&](const Ints& tap) {
        Ints pixel = at;
        for (size_t i = 0; i < runs_.size(); ++i)
          pixel[2 + i] = runs_[i][at[2 + i]].first + tap[i];
        if (pixels.Contains(pixel)) inside.push_back(pixel);
      });
      // The first of equal maxima takes all.
      if (is_max_)
        inside = {*std::ranges::max_element(inside, {}, std::cref(pixels))};
      const int64_t divisor = counts_padding_ && !is_max_ ? NumElements(extent)
                                                          : std::ssize(inside);
      for (const Ints& pixel : inside) {
        if (spreads) sums[pixel] += terms(at) / divisor;
        if (!spreads) sums[at] += terms(pixel);
      }
      if (!spreads) sums[at] /= divisor;
    });
    return layout_.FromFirst(sums.ToTensor(x_.dtype()));
  }

 private:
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

// Resizing is a linear map along each spatial axis in turn. With `spreads`,
// this applies its transpose to Values. Coordinates are in float32, as
// PaddlePaddle's are, since a nearest pixel can depend on the rounding.
Tensor Resample(const OpSample& s, bool spreads) {
  const Layout layout(s, "data_layout");
  const bool is_nearest = s.Text("mode", "nearest") == "nearest";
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
        pixel[axis] = std::min(static_cast<int64_t>(index), from - 1);
        next[spreads ? pixel : at] += weight * values(spreads ? at : pixel);
      };
      const auto i = static_cast<float>(at[axis]);
      const double point = coordinates == "half_pixel"
                               ? std::max(step * (i + 0.5F) - 0.5F, 0.0F)
                               : step * i;
      if (is_nearest)
        return link(coordinates == "asymmetric" ? point : point + 0.5, 1);
      link(point, 1 - (point - std::floor(point)));
      link(point + 1, point - std::floor(point));
    });
    values = next;
  }
  return layout.FromFirst(values.ToTensor(given.dtype()));
}

// PaddlePaddle's four ops, in the terms of resize.
Tensor Interpolate(const OpSample& s) {
  const bool is_linear = s.type.starts_with("bilinear");
  const char* coordinates = s.Flag("align_corners", true) ? "align_corners"
                            : is_linear && s.Integer("align_mode", 1) == 0
                                ? "half_pixel"
                                : "asymmetric";
  const Ints size = s.Reals("scale").empty()
                        ? Ints{s.Integer("out_h"), s.Integer("out_w")}
                        : Ints();
  return Resample(s.Attr("mode", is_linear ? "linear" : "nearest")
                      .Attr("coordinates", coordinates)
                      .Attr("recompute_scale", !s.type.ends_with("_v2"))
                      .Attr("size", s.Integers("", size, {"OutSize"})),
                  false);
}

Samples ResizeSamples(Draw& draw) {
  constexpr const char* kOnlyImages = "only images are exported to its ops";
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
              .Attr("data_layout", "NHWC")
              .NotInPaddle(kOnlyImages),
          draw.X({1, 1, 2, 1, 2}).Input("SizeTensor", Indices({3}, {3, 2, 1}))};
}

Samples ResizeGradientSamples(Draw& draw) {
  Samples samples = ResizeSamples(draw);
  for (OpSample& sample : samples)
    sample = sample.Input("Values", draw(Resample(sample, false).dims()));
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

void AddResizing(OpRecords& records) {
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
}

// The elements with the same `set` share their statistics, and each has the
// Scale and Bias at its `channel`. Both are given the row-major index.
Tensor Normalize(const OpSample& s, const Tensor& x,
                 const std::function<int64_t(int64_t)>& set,
                 const std::function<int64_t(int64_t)>& channel,
                 bool has_statistics = false) {
  struct Moments {
    Number count, sum, squares;
  };
  Numbers values = ValuesOf(x);
  std::map<int64_t, Moments> moments;
  for (int64_t i = 0; i < x.numel(); ++i) {
    Moments& of_set = moments[set(i)];
    of_set = {of_set.count + 1, of_set.sum + values[i],
              of_set.squares + values[i] * values[i]};
  }
  const auto weights = [&s](const char* slot) {
    return s.Has(slot) ? ValuesOf(s.In(slot)) : Numbers();
  };
  const Numbers means = weights("Mean");
  const Numbers variances = weights("Variance");
  const Numbers scales = weights("Scale");
  const Numbers biases = weights("Bias");
  const Number epsilon = s.Real("epsilon", 1e-5);
  for (int64_t i = 0; i < x.numel(); ++i) {
    const auto [count, sum, squares] = moments[set(i)];
    const Number mean = has_statistics ? means[channel(i)] : sum / count;
    const Number variance =
        has_statistics ? variances[channel(i)] : squares / count - mean * mean;
    values[i] = (values[i] - mean) / std::sqrt(variance + epsilon);
    if (!scales.empty()) values[i] *= scales[channel(i)];
    if (!biases.empty()) values[i] += biases[channel(i)];
  }
  return MakeTensor(x.dtype(), x.dims(), values);
}

Tensor LayerNorm(const OpSample& s) {
  const Dims& dims = s.x().dims();
  const int64_t first = FromStart(s.Integer("begin_norm_axis", 1), dims.rank());
  const int64_t length =
      NumElements(Dims(Ints(dims.begin() + first, dims.end())));
  return Normalize(
      s, s.x(), [=](int64_t i) { return i / length; },
      [=](int64_t i) { return i % length; });
}

// Batch, group and instance norms, which have a weight for each channel.
Tensor ChannelNorm(const OpSample& s) {
  const Layout layout(s, "data_layout");
  const Tensor x = layout.ToFirst(s.x());
  const int64_t channels = x.dims()[1];
  const int64_t pixels = NumElements(Dims(SpatialSizes(x.dims())));
  const auto channel = [=](int64_t i) { return i / pixels % channels; };
  if (s.type == "batch_norm") {
    const bool has_statistics =
        s.Flag("use_global_stats") ||
        (s.Flag("is_test") && !s.Flag("trainable_statistics"));
    return layout.FromFirst(Normalize(s, x, channel, channel, has_statistics));
  }
  const int64_t length = channels / s.Integer("groups", channels) * pixels;
  return layout.FromFirst(
      Normalize(s, x, [=](int64_t i) { return i / length; }, channel));
}

OpSample Weighted(Draw& draw, const Dims& x, int64_t size) {
  return draw.X(x).Input("Scale", draw({size})).Input("Bias", draw({size}));
}

void AddNorms(OpRecords& records) {
  const auto norm = [](const char* type) {
    return Layer(type).Within({.ulps_of_one = 16});
  };
  records.Add(norm("batch_norm")
                  .Samples([](Draw& draw) -> Samples {
                    const auto on = [&draw](const Dims& x) {
                      return Weighted(draw, x, 2)
                          .Input("Mean", draw({2}))
                          .Input("Variance", draw({2}, 1, 2))
                          .Constant("Mean")
                          .Constant("Variance");
                    };
                    return {on({5, 2}), on({2, 2, 2, 3}),
                            on({2, 2, 3}).Attr("is_test", true),
                            on({2, 2, 3, 2}).Attr("data_layout", "NHWC")};
                  })
                  .Reference(ChannelNorm));
  records.Add(norm("group_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {Weighted(draw, {2, 4, 3}, 4).Attr("groups", 2),
                            Weighted(draw, {2, 2, 2, 4}, 4)
                                .Attr("groups", 2)
                                .Attr("data_layout", "NHWC"),
                            draw.X({2, 8}).Attr("groups", 2)};
                  })
                  .Reference(ChannelNorm));
  records.Add(norm("instance_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {Weighted(draw, {2, 2, 2, 3}, 2)};
                  })
                  .Reference(ChannelNorm));
  records.Add(norm("layer_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {Weighted(draw, {2, 2, 3}, 6),
                            Weighted(draw, {0, 4}, 4),
                            draw.X({2, 2, 5}).Attr("begin_norm_axis", 2)};
                  })
                  .Reference(LayerNorm));
}

// The start of the row along `axis` that holds a point.
Ints RowOf(Ints at, int64_t axis) {
  if (!at.empty()) at[FromStart(axis, std::ssize(at))] = 0;
  return at;
}

Grid Shares(const Tensor& logits, int64_t axis) {
  Grid shares(logits);
  Grid sums(logits.dims());
  ForEachPoint(logits.dims(), [&](const Ints& at) {
    sums[RowOf(at, axis)] += shares[at] = std::exp(shares(at));
  });
  ForEachPoint(logits.dims(),
               [&](const Ints& at) { shares[at] /= sums(RowOf(at, axis)); });
  return shares;
}

Tensor Softmax(const OpSample& s) {
  const Grid shares = Shares(s.x(), s.Integer("axis", -1));
  return Tabulate(s.x().dtype(), s.x().dims(), [&](const Ints& at) {
    return s.type == "log_softmax" ? std::log(shares(at)) : shares(at);
  });
}

// A label that is ignored matches no class.
Tensor CrossEntropy(const OpSample& s) {
  const Tensor& logits = s.In("Logits");
  const auto axis =
      static_cast<int>(FromStart(s.Integer("axis", -1), logits.rank()));
  const Grid shares = Shares(logits, axis);
  const Grid labels(s.In("Label"));
  Dims dims = logits.dims();
  dims[axis] = 1;
  Grid losses(dims);
  ForEachPoint(logits.dims(), [&](const Ints& at) {
    const Ints row = RowOf(at, axis);
    const Number weight =
        s.Flag("soft_label") ? labels(at) : labels(row) == at[axis];
    losses[row] -= weight * std::log(shares(at));
  });
  return losses.ToTensor(logits.dtype());
}

Samples SoftmaxSamples(Draw& draw) {
  return {draw.X({2, 4}), draw.X({}), draw.X({3, 2, 2}).Attr("axis", 0)};
}

void AddSoftmaxes(OpRecords& records) {
  records.Add(Layer("softmax")
                  .Samples(SoftmaxSamples)
                  .Reference(Softmax)
                  .Within({.ulps = 8}));
  records.Add(Layer("log_softmax")
                  .Samples(SoftmaxSamples)
                  .Reference(Softmax)
                  .Within({.ulps = 8, .ulps_of_one = 8}));
  records.Add(
      Layer("softmax_with_cross_entropy")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op = draw.Op().Input("Logits", draw({3, 4}));
            return {
                op.Input("Label", Indices({3, 1}, {3, -100, 0})),
                op.Input("Label", Indices({1, 4}, {2, 0, 1, 1}))
                    .Attr("axis", 0),
                op.Input("Label", draw({3, 4}, 0, 1)).Attr("soft_label", true)};
          })
          .Reference(CrossEntropy)
          .Within({.ulps = 2}));
}

Numbers Affine(const Tensor& matrix, const Numbers& x, const Tensor& bias) {
  Numbers y = ValuesOf(bias);
  const Grid weights(matrix);
  ForEachPoint(matrix.dims(),
               [&](const Ints& at) { y[at[0]] += weights(at) * x.at(at[1]); });
  return y;
}

// Given the two projections, moves the state `h` and the memory `c` on.
void StepCell(const std::string& mode, const Numbers& a, const Numbers& b,
              Numbers& h, Numbers& c) {
  const size_t hidden = h.size();
  for (size_t i = 0; i < hidden; ++i) {
    const auto sum = [&](size_t n) {
      return a[n * hidden + i] + b[n * hidden + i];
    };
    const auto gate = [&](size_t n) { return 1 / (1 + std::exp(-sum(n))); };
    if (mode == "LSTM") {
      c[i] = gate(1) * c[i] + gate(0) * std::tanh(sum(2));
      h[i] = gate(3) * std::tanh(c[i]);
    } else if (mode == "GRU") {
      const Number fresh =
          std::tanh(a[2 * hidden + i] + gate(0) * b[2 * hidden + i]);
      h[i] = gate(1) * h[i] + (1 - gate(1)) * fresh;
    } else {
      h[i] =
          mode == "RNN_TANH" ? std::tanh(sum(0)) : std::max<Number>(sum(0), 0);
    }
  }
}

// A sweep is one direction of one layer. WeightList has two matrices for each
// sweep, and then two biases for each.
Tensors Rnn(const OpSample& s) {
  const Tensor& x = s.In("Input");
  const int64_t steps = x.dims()[0];
  const int64_t batch = x.dims()[1];
  const int64_t hidden = s.Integer("hidden_size");
  const int64_t directions = s.Flag("is_bidirec") ? 2 : 1;
  const int64_t sweeps = s.Integer("num_layers", 1) * directions;
  const Ints lengths = s.Integers("", Ints(batch, steps), {"SequenceLength"});
  const Tensors weights = s.All("WeightList");
  const Tensors initial = s.All("PreState");
  const auto row = [](const Tensor& t, int64_t i, int64_t j) {
    return ValuesOf(t.Slice(0, i, 1).Slice(1, j, 1));
  };

  const Dims out_dims = {steps, batch, directions * hidden};
  Grid out(out_dims);
  std::array last = {Grid(initial[0]), Grid(initial[0])};
  for (int64_t n = 0; n < batch; ++n) {
    std::vector<Numbers> inputs(lengths[n]);
    std::vector<Numbers> outputs(lengths[n]);
    for (int64_t t = 0; t < lengths[n]; ++t) outputs[t] = row(x, t, n);
    for (int64_t sweep = 0; sweep < sweeps; ++sweep) {
      const bool is_forward = sweep % directions == 0;
      if (is_forward)
        inputs = std::exchange(outputs, std::vector<Numbers>(lengths[n]));
      const Tensor* matrices = &weights[2 * sweep];
      const Tensor* biases = &weights[2 * (sweeps + sweep)];
      Numbers h = row(initial.front(), sweep, n);
      Numbers c = row(initial.back(), sweep, n);
      for (int64_t i = 0; i < lengths[n]; ++i) {
        const int64_t t = is_forward ? i : lengths[n] - 1 - i;
        StepCell(s.Text("mode", "LSTM"),
                 Affine(matrices[0], inputs[t], biases[0]),
                 Affine(matrices[1], h, biases[1]), h, c);
        outputs[t].insert(outputs[t].end(), h.begin(), h.end());
      }
      for (int64_t i = 0; i < hidden; ++i) {
        last[0][{sweep, n, i}] = h[i];
        last[1][{sweep, n, i}] = c[i];
      }
    }
    ForEachPoint({lengths[n], directions * hidden}, [&](const Ints& at) {
      out[{at[0], n, at[1]}] = outputs[at[0]][at[1]];
    });
  }
  Tensors results = {out.ToTensor(x.dtype()), last[0].ToTensor(x.dtype()),
                     last[1].ToTensor(x.dtype())};
  results.resize(s.output_slots.size());
  return results;
}

Samples RnnSamples(Draw& draw) {
  static constexpr int64_t kHidden = 2;
  const auto cell = [&draw](const char* mode, int64_t gates) {
    const int64_t rows = gates * kHidden;
    return draw.Op()
        .Attr("mode", mode)
        .Attr("hidden_size", kHidden)
        .Input("Input", draw({3, 2, 4}))
        .Input("WeightList", draw({rows, 4}))
        .Input("WeightList", draw({rows, kHidden}))
        .Input("WeightList", draw({rows}))
        .Input("WeightList", draw({rows}))
        .Input("PreState", draw({1, 2, kHidden}))
        .Outputs({"Out", "State"});
  };
  return {cell("GRU", 3), cell("RNN_TANH", 1), cell("RNN_RELU", 1),
          cell("LSTM", 4)
              .Input("PreState", draw({1, 2, kHidden}))
              .Input("SequenceLength", Vector(kInt32, {2, 3}))
              .Outputs({"Out", "State", "State"})};
}

}  // namespace

void AddNetworkRecords(OpRecords& records) {
  AddConvolutions(records);
  AddPooling(records);
  AddResizing(records);
  AddNorms(records);
  AddSoftmaxes(records);
  records.Add(Layer("rnn")
                  .Over({-0.5, 0.5, 0.125})
                  .NoGradient("only inference is supported")
                  .Samples(RnnSamples)
                  .Reference(Rnn)
                  .Within({.ulps_of_one = 16}));
}

}  // namespace paddle::test
