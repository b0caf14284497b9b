// The ops that cut images into patches, and put them back.

#include <algorithm>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

class Patches {
 public:
  Patches(const OpSample& s, const Ints& image)
      : kernel_(s.Integers("kernel_sizes")),
        strides_(s.Integers("strides", {1, 1})),
        paddings_(s.Integers("paddings", {0, 0, 0, 0})),
        dilations_(s.Integers("dilations", {1, 1})) {
    for (const int i : {0, 1})
      counts_.push_back((paddings_[i] + image[i] + paddings_[i + 2] -
                         (kernel_[i] - 1) * dilations_[i] - 1) /
                            strides_[i] +
                        1);
  }

  int64_t area() const { return kernel_[0] * kernel_[1]; }
  int64_t count() const { return counts_[0] * counts_[1]; }

  // From a place in [batch, channels * area, count] to one in the image.
  Ints PixelOf(const Ints& at) const {
    const Ints tap = {at[1] % area() / kernel_[1], at[1] % kernel_[1]};
    const Ints patch = {at[2] / counts_[1], at[2] % counts_[1]};
    Ints pixel = {at[0], at[1] / area()};
    for (const int i : {0, 1})
      pixel.push_back(patch[i] * strides_[i] + tap[i] * dilations_[i] -
                      paddings_[i]);
    return pixel;
  }

 private:
  Ints kernel_;
  Ints strides_;
  Ints paddings_;
  Ints dilations_;
  Ints counts_;
};

Tensor Unfolded(const OpSample& s) {
  const Dims& dims = s.x().dims();
  const Patches patches(s, SpatialSizes(dims));
  return Rearranged(
      s.x(), {dims[0], dims[1] * patches.area(), patches.count()},
      [&](const Ints& at) { return patches.PixelOf(at); }, 0);
}

Tensor Folded(const OpSample& s) {
  const Ints image = s.Integers("output_sizes");
  const Patches patches(s, image);
  const Dims dims = {s.x().dims()[0], s.x().dims()[1] / patches.area(),
                     image[0], image[1]};
  const Grid x(s.x());
  Grid sums(dims);
  ForEachPoint(s.x().dims(), [&](const Ints& at) {
    if (sums.Contains(patches.PixelOf(at))) sums[patches.PixelOf(at)] += x(at);
  });
  return Tabulate(s.x().dtype(), dims, [&](const Ints& at) {
    return Stored(sums(at), s.x().dtype());
  });
}

// The samples' windows lie side by side.
Tensor Unpooled(const OpSample& s) {
  Ints shape = ToInts(s.x().dims());
  for (size_t i = 2; i < shape.size(); ++i)
    shape[i] *= s.Integers("ksize")[i - 2];
  std::ranges::copy(s.Integers("output_size"), shape.begin() + 2);
  const Grid x(s.x());
  const Grid places(s.In("Indices"));
  Grid planes(
      Dims{shape[0], shape[1], framework::NumElements(SpatialSizes(shape))});
  ForEachPoint(s.x().dims(), [&](const Ints& at) {
    planes[{at[0], at[1], static_cast<int64_t>(places(at))}] = x(at);
  });
  return Reshaped(planes.ToTensor(s.x().dtype()), shape);
}

Samples UnpoolSamples(Draw& draw) {
  const Dims dims =
      draw.Op().type == "unpool" ? Dims{2, 2, 1, 2} : Dims{2, 2, 1, 1, 2};
  const Ints window(dims.rank() - 2, 2);
  const OpSample op =
      draw.X(dims)
          .Input("Indices", MakeTensor(kInt32, dims, {0, 2, 5, 7, 1, 6, 4, 3}))
          .Attr("ksize", window)
          .Attr("strides", window);
  return {op, op.Attr("output_size", Ints(window.size(), 5))};
}

Samples WithPatches(const OpSample& plain, const OpSample& spaced) {
  return {plain.Attr("kernel_sizes", Ints{2, 2}),
          spaced.Attr("kernel_sizes", Ints{2, 2})
              .Attr("strides", Ints{2, 1})
              .Attr("dilations", Ints{1, 2})
              .Attr("paddings", Ints{1, 0, 0, 1})};
}

}  // namespace

void AddPatchRecords(OpRecords& records) {
  for (const char* type : {"unpool", "unpool3d"})
    records.Add(OpRecord(type).Samples(UnpoolSamples).Reference(Unpooled));
  records.Add(OpRecord("unfold")
                  .Samples([](Draw& draw) -> Samples {
                    return WithPatches(draw.X({2, 2, 2, 3}),
                                       draw.X({1, 1, 3, 4}));
                  })
                  .Reference(Unfolded));
  records.Add(Exact("fold")
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples = WithPatches(
                        draw.X({1, 8, 2}).Attr("output_sizes", Ints{2, 3}),
                        draw.X({1, 4, 6}).Attr("output_sizes", Ints{3, 4}));
                    samples[1] = samples[1].NotInPaddle(kOnlyInPir);
                    return samples;
                  })
                  .Reference(Folded));
  records.Add(OpRecord("im2sequence")
                  .Samples([](Draw& draw) -> Samples {
                    return WithPatches(
                        draw.X({2, 2, 2, 3}),
                        draw.X({2, 1, 3, 4}).Outputs({"Out", "OutLengths"}));
                  })
                  .Reference([](const OpSample& s) {
                    const Tensor rows = Unfolded(s).Transpose({0, 2, 1});
                    const Dims& dims = rows.dims();
                    return s.Asked(
                        {{"Out", Reshaped(rows, {dims[0] * dims[1], dims[2]})},
                         {"OutLengths", FromInts(Ints(dims[0], dims[1]))}});
                  }));
}

}  // namespace paddle::test
