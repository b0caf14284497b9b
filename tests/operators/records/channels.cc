// The layers that scale, normalise or rearrange channels.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

// For a rule that sees the channels on axis 1.
Tensor OnImages(const OpSample& s,
                const std::function<Tensor(const Tensor&)>& rule) {
  const Layout layout(
      s, s.type == "affine_channel" ? "data_layout" : "data_format");
  return layout.FromFirst(rule(layout.ToFirst(s.x())));
}

Tensor LocalResponse(const OpSample& s) {
  const int64_t n = s.Integer("n", 5);
  return OnImages(s, [&](const Tensor& x) {
    return MapRows(x.dtype(), x, 1, [&](const Numbers& row) {
      Numbers results;
      for (const int64_t c : UpTo(std::ssize(row))) {
        Number sum = 0;
        for (const int64_t k : UpTo(std::ssize(row)))
          sum += k >= c - (n - 1) / 2 && k <= c + n / 2 ? row[k] * row[k] : 0;
        results.push_back(row[c] /
                          std::pow(s.Real("k", 2) + s.Real("alpha", 1e-4) * sum,
                                   s.Real("beta", 0.75)));
      }
      return results;
    });
  });
}

Tensor DataNormed(const OpSample& s) {
  const Grid x(s.x());
  const int64_t slot = s.Integer("slot_dim", -1);
  return Tabulate(s.x().dtype(), s.x().dims(), [&](const Ints& at) -> Number {
    const auto own = [&](const char* name) {
      return ValuesOf(s.In(name))[at[1]];
    };
    if (slot > 0 && x({at[0], at[1] - at[1] % slot}) == 0) return 0;
    const Number y = (x(at) - own("BatchSum") / own("BatchSize")) *
                     std::sqrt(own("BatchSize") / own("BatchSquareSum"));
    return s.Has("bias") ? y * own("scale_w") + own("bias") : y;
  });
}

Samples DataNormSamples(Draw& draw) {
  const OpSample op = draw.Op()
                          .Input("BatchSize", draw({4}, 1, 2))
                          .Input("BatchSum", draw({4}))
                          .Input("BatchSquareSum", draw({4}, 1, 2));
  return {op.Input("X", draw({2, 4})),
          op.Input("X", draw.Given({1, 4}, {0, 1, 1, 0}))
              .Constant("X")
              .Attr("slot_dim", 2)
              .Input("scale_w", draw({4}))
              .Input("bias", draw({4}))
              .Attr("enable_scale_and_shift", true)};
}

Tensor RmsNormed(const OpSample& s) {
  int64_t length = 1;
  for (const int64_t size :
       s.Integers("normalized_shape", {s.x().dims()[s.x().rank() - 1]}))
    length *= size;
  const Numbers scales =
      s.Has("Scale") ? ValuesOf(s.In("Scale")) : Numbers(length, 1);
  return Reshaped(
      MapRows(
          s.x().dtype(), Reshaped(s.x(), {s.x().numel() / length, length}), 1,
          [&](Numbers row) {
            Number mean = 0;
            for (const Number value : row) mean += value * value / length;
            for (const int64_t i : UpTo(length))
              row[i] *= scales[i] / std::sqrt(mean + s.Real("epsilon", 1e-5));
            return row;
          }),
      s.x().dims());
}

Tensor SpectralNormed(const OpSample& s) {
  const Tensor& weight = s.In("Weight");
  const Grid matrix(weight);
  const int64_t rows = s.Integer("dim");
  // The vector along each of the matrix's axes.
  std::array vectors = {ValuesOf(s.In(rows == 0 ? "U" : "V")),
                        ValuesOf(s.In(rows == 0 ? "V" : "U"))};
  for (int64_t i = 0; i < 2 * s.Integer("power_iters", 1); ++i) {
    const int64_t axis = i % 2 == 0 ? 1 - rows : rows;
    Numbers& product = vectors[axis];
    std::ranges::fill(product, 0);
    ForEachPoint(weight.dims(), [&](const Ints& at) {
      product[at[axis]] += matrix(at) * vectors[1 - axis][at[1 - axis]];
    });
    Number length = 0;
    for (const Number value : product) length = std::hypot(length, value);
    for (Number& value : product) value /= length + 1e-12;
  }
  Number greatest = 0;
  ForEachPoint(weight.dims(), [&](const Ints& at) {
    greatest += vectors[0][at[0]] * matrix(at) * vectors[1][at[1]];
  });
  return Map({weight}, [&](const Numbers& v) { return v[0] / greatest; });
}

Tensor Shuffled(const OpSample& s) {
  const int64_t groups = s.Integer("groups");
  return OnImages(s, [&](const Tensor& x) {
    Ints sources = UpTo(x.dims()[1]);
    for (int64_t& c : sources)
      c = c % groups * (x.dims()[1] / groups) + c / groups;
    return Slices(x, sources, 1);
  });
}

Tensor Unshuffled(const OpSample& s) {
  const int64_t r = s.Integer("downscale_factor");
  return OnImages(s, [r](const Tensor& x) {
    const Dims& dims = x.dims();
    return Rearranged(x, {dims[0], dims[1] * r * r, dims[2] / r, dims[3] / r},
                      [r](const Ints& at) {
                        return Ints{at[0], at[1] / (r * r),
                                    at[2] * r + at[1] / r % r,
                                    at[3] * r + at[1] % r};
                      });
  });
}

Tensor TimeShifted(const OpSample& s) {
  const int64_t frames = s.Integer("seg_num");
  return OnImages(s, [&](const Tensor& x) {
    const Number part = x.dims()[1] * s.Real("shift_ratio", 0.25);
    return Rearranged(
        x, x.dims(),
        [&](Ints at) {
          const int64_t shift = at[1] < std::floor(part)       ? -1
                                : at[1] < std::floor(2 * part) ? 1
                                                               : 0;
          const int64_t frame = at[0] % frames + shift;
          at[0] = frame < 0 || frame == frames ? -1 : at[0] + shift;
          return at;
        },
        0);
  });
}

Samples InBothLayouts(const OpSample& op, const char* attr = "data_format") {
  return {op, op.Attr(attr, "NHWC")};
}

}  // namespace

void AddChannelRecords(OpRecords& records) {
  records.Add(Layer("affine_channel")
                  .Samples([](Draw& draw) -> Samples {
                    return InBothLayouts(draw.X({1, 3, 2, 3})
                                             .Input("Scale", draw({3}))
                                             .Input("Bias", draw({3})),
                                         "data_layout");
                  })
                  .Reference([](const OpSample& s) {
                    const auto by_channel = [&](const char* slot) {
                      return Reshaped(s.In(slot), {s.In(slot).numel(), 1, 1});
                    };
                    return OnImages(s, [&](const Tensor& x) {
                      return Map(
                          {x, by_channel("Scale"), by_channel("Bias")},
                          [](const Numbers& v) { return v[0] * v[1] + v[2]; });
                    });
                  }));
  records.Add(Formula("lrn")
                  .Samples([](Draw& draw) -> Samples {
                    return InBothLayouts(
                        draw.X({1, 4, 1, 4}).Attr("n", 3).Attr("alpha", 0.5));
                  })
                  .Reference(LocalResponse));
  records.Add(
      Formula("data_norm").Samples(DataNormSamples).Reference(DataNormed));
  records.Add(Formula("rms_norm")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 4}).Input("Scale", draw({4})),
                            draw.X({2, 2, 3})
                                .Attr("normalized_shape", Ints{2, 3})
                                .Attr("epsilon", 0.5)};
                  })
                  .Reference(RmsNormed));
  records.Add(Formula("spectral_norm")
                  .Over({0.5, 2})
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.Op()
                                            .Input("Weight", draw({3, 3}))
                                            .Input("U", draw({3}))
                                            .Input("V", draw({3}));
                    return {op, op.Attr("dim", 1).Attr("power_iters", 2)};
                  })
                  .Reference(SpectralNormed));
  records.Add(OpRecord("channel_shuffle")
                  .Samples([](Draw& draw) -> Samples {
                    return InBothLayouts(
                        draw.X({1, 6, 1, 4}).Attr("groups", 2));
                  })
                  .Reference(Shuffled));
  records.Add(OpRecord("pixel_unshuffle")
                  .Samples([](Draw& draw) -> Samples {
                    return InBothLayouts(
                        draw.X({1, 2, 4, 2}).Attr("downscale_factor", 2));
                  })
                  .Reference(Unshuffled));
  records.Add(OpRecord("temporal_shift")
                  .Samples([](Draw& draw) -> Samples {
                    return InBothLayouts(
                        draw.X({4, 5, 1, 2}).Attr("seg_num", 2));
                  })
                  .Reference(TimeShifted));
}

}  // namespace paddle::test
