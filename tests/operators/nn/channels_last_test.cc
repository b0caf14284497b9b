// Images that stay with their channels last between packed layers.

#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

TEST(ChannelsLastTest, EveryKindOfOpReadsThem) {
  Network net;
  const Var y = net.Conv(net.Input("x", kAnyImage), {11, 2, 1, 1});
  const auto output = [&](const Var& z) {
    net.Output(net.Conv(z, {11, 1, 1, 1}, {{"groups", 11}}));
  };
  for (const char* type : {"max", "avg"}) {
    for (AttributeMap attrs : {AttributeMap{{"ksize", Ints{3, 2}},
                                            {"paddings", Ints{1, 1}},
                                            {"strides", Ints{2, 1}}},
                               {{"ksize", Ints{3, 3}},
                                {"paddings", Ints{1, 2}},
                                {"exclusive", false},
                                {"ceil_mode", true}},
                               {{"ksize", Ints{2, 5}}, {"adaptive", true}},
                               {{"global_pooling", true}}}) {
      attrs["pooling_type"] = type;
      output(net.Op("pool2d", y, attrs));
    }
  }
  for (const char* type : {"nearest_interp_v2", "bilinear_interp_v2"})
    output(net.Op(type, y, {{"scale", framework::Floats{1.5, 0.7}}}));
  output(net.Op(
      "resize_grad",
      {{"X", y},
       {"Values", net.Op("resize", y, {{"scale", framework::Floats{2}}})}},
      {{"scale", framework::Floats{2}}, {"mode", "linear"}}));
  output(net.Op("concat", {{"X", y}, {"X", y * y}}, {{"axis", 2}}));
  output(y * net.Op("pool2d", y, {{"global_pooling", true}}));
  output(net.Op("softmax", y, {{"axis", 1}}));
  net.Output(net.Op("reshape2", y, {{"shape", Ints{-1}}}));
  net.Output(net.Op("reduce_sum", y, {{"dim", Ints{1, 3}}}));
  for (const Dims& dims : {Dims{2, 2, 7, 6}, Dims{1, 2, 19, 29}})
    net.ExpectPlainResults({{"x", net.Whole(dims)}}, 3e-7);
}

TEST(ChannelsLastTest, LargeMeansStayAccurate) {
  Network net;
  const Var y = net.Conv(net.Input("x", kAnyImage), {3, 1, 1, 1});
  for (const int64_t side : {1, 2}) {
    const AttributeMap attrs = {{"pooling_type", "avg"},
                                {"adaptive", true},
                                {"ksize", Ints{side, side}}};
    net.Output(
        net.Conv(net.Op("pool2d", y, attrs), {3, 1, 1, 1}, {{"groups", 3}}));
  }
  net.ExpectPlainResults(
      {{"x", Vector(kFloat32, {0.1}).BroadcastTo({1, 1, 400, 400})}}, 1e-6);
}

TEST(ChannelsLastTest, ResultsAreRowMajor) {
  Network net;
  net.Output(net.Conv(net.Input("x", kAnyImage), {3, 2, 1, 1}));
  const std::vector x = {net.Whole({1, 2, 4, 5})};
  std::vector<Tensor> fresh(1);
  std::vector given = {Tensor(kFloat32, {1, 3, 4, 5})};
  net.Prepare().Run(x, fresh);
  net.Prepare().Run(x, given);
  EXPECT_TRUE(fresh[0].is_contiguous());
  ExpectSameBits(given, fresh);
}

}  // namespace
}  // namespace paddle::test
