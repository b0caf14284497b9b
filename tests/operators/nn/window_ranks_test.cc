// Convolution and pooling at ranks other than 2. The library has only rank 3,
// so this program registers its own.

#include <algorithm>
#include <functional>
#include <map>

#include "framework/op/op_registry.h"
#include "operators/nn/conv_ops.h"
#include "operators/nn/pool_ops.h"
#include "paddle/testing/op_test.h"
#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

constexpr std::array kRanks = {1, 3, 4};

[[maybe_unused]] const bool window_ops_registered = [] {
  auto& ops = framework::OpRegistry::Global();
  for (const int rank : kRanks) {
    const std::string conv = StrCat("my.conv", rank, "d");
    const std::string pool = StrCat("my.pool", rank, "d");
    ops.Add(operators::ConvOp(conv, {rank, conv + "_grad"}));
    ops.Add(operators::ConvTransposeOp(conv + "_transpose",
                                       {rank, conv + "_grad"}));
    ops.Add(operators::ConvGradOp({rank, conv + "_grad"}));
    ops.Add(operators::PoolOp(pool, {rank, pool + "_grad"}));
    ops.Add(operators::PoolGradOp({rank, pool + "_grad"}));
  }
  return true;
}();

Ints Joined(Ints first, const Ints& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

using Sums = std::map<Ints, Number>;

Tensor TensorOf(DataType dtype, const Dims& dims, Sums& sums) {
  return Tabulate(dtype, dims, [&](const Ints& at) { return sums[at]; });
}

// One number for each spatial axis, in every list.
struct RandomWindow {
  RandomWindow(Sampler& sampler, int rank, int64_t most_dilation) {
    for (int i = 0; i < rank; ++i) {
      kernel.push_back(sampler.Between(1, rank > 3 ? 2 : 3));
      strides.push_back(sampler.Between(1, 2));
      dilations.push_back(sampler.Between(1, most_dilation));
      paddings.push_back(sampler.Between(0, kernel[i] - 1));
      const int64_t span = (kernel[i] - 1) * dilations[i] + 1;
      image.push_back(span + sampler.Between(0, rank == 1 ? 40 : 2));
      positions.push_back((image[i] + 2 * paddings[i] - span) / strides[i] + 1);
    }
  }

  // The pixel under a tap, for a result at [sample, channel, position...].
  Ints PixelUnder(const Ints& result, int64_t channel, const Ints& tap) const {
    Ints pixel = {result[0], channel};
    for (size_t i = 0; i < tap.size(); ++i) {
      pixel.push_back(result[i + 2] * strides[i] + tap[i] * dilations[i] -
                      paddings[i]);
    }
    return pixel;
  }

  OpTest Op(const std::string& type) const {
    return OpTest(type)
        .Attr("strides", strides)
        .Attr("paddings", paddings)
        .Within(1e-30);
  }

  Ints kernel, strides, dilations, paddings, image, positions;
};

class WindowRankTest : public ::testing::TestWithParam<int> {
 protected:
  const int rank_ = GetParam();
  const std::string conv_ = StrCat("my.conv", rank_, "d");
  const std::string pool_ = StrCat("my.pool", rank_, "d");
  const char* const channels_last_ = rank_ == 1   ? "NLC"
                                     : rank_ == 3 ? "NDHWC"
                                                  : "NDDHWC";
  Sampler sampler_;
};

TEST_P(WindowRankTest, ConvolvesInEveryDirection) {
  for (int round = 0; round < 12; ++round) {
    const RandomWindow window(sampler_, rank_, 2);
    const DataType dtype = kFloatTypes[round % kFloatTypes.size()];
    const int64_t groups = sampler_.Between(1, 2);
    const int64_t inputs = sampler_.Between(1, 2);
    const Tensor image =
        Steps(dtype, Joined({2, groups * inputs}, window.image));
    const Tensor filter =
        Steps(dtype, Joined({groups * 2, inputs}, window.kernel));
    const Tensor features =
        Steps(dtype, Joined({2, groups * 2}, window.positions));
    const Grid pixels(image);
    const Grid weights(filter);
    const Grid results(features);
    Sums to_features;
    Sums to_image;
    Sums to_filter;
    ForEachPoint(features.dims(), [&](const Ints& at) {
      for (int64_t input = 0; input < inputs; ++input) {
        ForEachPoint(window.kernel, [&](const Ints& tap) {
          const Ints pixel =
              window.PixelUnder(at, at[1] / 2 * inputs + input, tap);
          const Ints weight = Joined({at[1], input}, tap);
          if (!pixels.Contains(pixel)) return;
          to_features[at] += pixels(pixel) * weights(weight);
          to_image[pixel] += results(at) * weights(weight);
          to_filter[weight] += results(at) * pixels(pixel);
        });
      }
    });
    const auto op = [&](const char* suffix) {
      return window.Op(conv_ + suffix)
          .Attr("dilations", window.dilations)
          .Attr("groups", groups)
          .Input("Filter", filter);
    };
    const Tensor convolved = TensorOf(dtype, features.dims(), to_features);
    op("").Input("Input", image).Expect(convolved);
    op("")
        .Input("Input", ChannelsLast(image))
        .Attr("data_format", channels_last_)
        .Expect(ChannelsLast(convolved));
    op("_transpose")
        .Input("Input", features)
        .Attr("output_size", window.image)
        .Expect(TensorOf(dtype, image.dims(), to_image));
    op("_grad")
        .Input("Input", image)
        .Input("Output", features)
        .Attr("result", "Filter")
        .Expect(TensorOf(dtype, filter.dims(), to_filter));
  }
}

TEST_P(WindowRankTest, PoolsAndSpreads) {
  for (int round = 0; round < 12; ++round) {
    const RandomWindow window(sampler_, rank_, 1);
    const bool is_max = round % 3 == 0;
    const bool exclusive = round % 3 == 1;
    const DataType dtype = round % 2 == 0 ? kFloat32 : kFloat64;
    const Tensor x = Steps(dtype, Joined({2, 5}, window.image));
    const Tensor values = Steps(dtype, Joined({2, 5}, window.positions));
    const Grid pixels(x);
    const Grid terms(values);
    Sums pooled;
    Sums spread;
    ForEachPoint(values.dims(), [&](const Ints& at) {
      std::vector<Ints> inside;
      ForEachPoint(window.kernel, [&](const Ints& tap) {
        const Ints pixel = window.PixelUnder(at, at[1], tap);
        if (pixels.Contains(pixel)) inside.push_back(pixel);
      });
      if (is_max)
        inside = {*std::ranges::max_element(inside, {}, std::cref(pixels))};
      const int64_t count = is_max || exclusive
                                ? std::ssize(inside)
                                : framework::NumElements(window.kernel);
      for (const Ints& pixel : inside) {
        pooled[at] += pixels(pixel) / count;
        spread[pixel] += terms(at) / count;
      }
    });
    const auto op = [&](const char* suffix) {
      return window.Op(pool_ + suffix)
          .Attr("ksize", window.kernel)
          .Attr("pooling_type", is_max ? "max" : "avg")
          .Attr("exclusive", exclusive)
          .Within(ErrorNearOne(dtype));
    };
    const Tensor out = TensorOf(dtype, values.dims(), pooled);
    op("").Input("X", x).Expect(out);
    op("")
        .Input("X", ChannelsLast(x))
        .Attr("data_format", channels_last_)
        .Expect(ChannelsLast(out));
    op("_grad")
        .Input("X", x)
        .Input("Values", values)
        .Expect(TensorOf(dtype, x.dims(), spread));
  }
}

TEST_P(WindowRankTest, PoolsGlobally) {
  const Tensor x = Iota(kFloat32, Joined({1, 1}, Ints(rank_, 3)));
  const auto last = static_cast<Number>(x.numel() - 1);
  const OpTest test = OpTest(pool_).Input("X", x).Attr("global_pooling", true);
  const Dims one = Dims::Filled(rank_ + 2, 1);
  test.Expect(MakeTensor(kFloat32, one, {last}));
  test.Attr("pooling_type", "avg")
      .Expect(MakeTensor(kFloat32, one, {last / 2}));
}

TEST_P(WindowRankTest, GradientsMatchCentralDifferences) {
  const auto reals = [&](int64_t side) {
    const Dims dims = Joined({1, 1}, Ints(rank_, side));
    Number next = 0;
    return Tabulate(kFloat64, dims,
                    [&](const Ints&) { return std::fmod(next += 0.618L, 1); });
  };
  for (const std::string& type : {conv_, conv_ + "_transpose"})
    OpTest(type).Input("Input", reals(2)).Input("Filter", reals(2)).CheckGrad();
  OpTest(pool_)
      .Input("X", reals(3))
      .Attr("ksize", Ints(rank_, 2))
      .Attr("pooling_type", "avg")
      .CheckGrad();
}

TEST_P(WindowRankTest, PassesLeaveConstantFiltersUnpacked) {
  Network net;
  const Dims image = Joined({1, 16}, Ints(rank_, 3));
  net.Output(Relu(net.Conv(net.Input("x", image),
                           Joined({16, 16}, Ints(rank_, 3)), {}, conv_)));
  EXPECT_THAT(net.OpsLeft(), ElementsAre(conv_, "relu"));
  net.ExpectPlainResults({{"x", net.Whole(image)}});
}

TEST_P(WindowRankTest, RefusesOtherRanks) {
  const OpTest test = OpTest(pool_).Attr("ksize", Ints{1, 1});
  test.Input("X", Iota(kFloat32, {1, 1, 1, 1}))
      .ExpectError<ValueError>(StrCat(rank_ + 2));
  test.Input("X", Iota(kFloat32, Dims::Filled(rank_ + 2, 1)))
      .ExpectError<ValueError>("ksize", StrCat("expected ", rank_, " number"));
}

INSTANTIATE_TEST_SUITE_P(Ranks, WindowRankTest, ::testing::ValuesIn(kRanks));

}  // namespace
}  // namespace paddle::test
