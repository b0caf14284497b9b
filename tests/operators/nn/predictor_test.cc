// A network that serves many requests.

#include <malloc.h>

#include <thread>

#include "platform/memory/host_pool.h"
#include "tests/operators/nn/network.h"

namespace paddle::test {
namespace {

// It has each kind of packed filter.
Network Detector() {
  Network net;
  const AttributeMap padded = {{"paddings", Ints{1, 1}}};
  const Var stem = Relu6(net.Norm(
      net.Conv(net.Input("x", {-1, 3, -1, -1}), {16, 3, 3, 3}, padded), 16));
  Var y = net.Op("hard_swish",
                 net.Conv(stem, {16, 1, 3, 3},
                          {{"paddings", Ints{1, 1}}, {"groups", 16}}));
  y = y * net.Op("hard_sigmoid", net.Conv(net.Op("pool2d", y,
                                                 {{"global_pooling", true},
                                                  {"pooling_type", "avg"}}),
                                          {16, 16, 1, 1}));
  y = net.Conv(y, {16, 16, 3, 3}, padded) + stem;
  net.Output(net.Conv(y, {16, 1, 2, 2}, {{"strides", Ints{2, 2}}},
                      "conv2d_transpose"));
  return net;
}

int64_t PooledBytes() {
  const auto stats = platform::HostPool::Global().stats();
  return static_cast<int64_t>(stats.busy_bytes + stats.idle_bytes);
}

TEST(PredictorTest, EightThreadsWithTheirOwnShapesShareIt) {
  Network net = Detector();
  const Predictor predictor(net.model());
  std::vector<FeedMap> feeds;
  std::vector<std::vector<Tensor>> expected;
  for (int64_t i = 0; i < 8; ++i) {
    feeds.push_back({{"x", net.Whole({1 + i % 2, 3, 5 + 3 * i, 24 - 2 * i})}});
    expected.push_back(net.Prepare().Run(feeds.back()));
  }
  std::vector<std::jthread> threads;
  threads.reserve(feeds.size());
  for (size_t first = 0; first < feeds.size(); ++first) {
    threads.emplace_back([&, first] {
      for (size_t i = first; i < first + 12; ++i)
        ExpectSameBits(predictor.Run(feeds[i % 8]), expected[i % 8]);
    });
  }
}

TEST(PredictorTest, HoldsOneCopyOfTheWeightsHoweverManyThreadsRunIt) {
  constexpr int64_t kSide = 512;
  const auto busy = [] {
    return static_cast<int64_t>(
        platform::HostPool::Global().stats().busy_bytes);
  };
  const int64_t before = busy();
  const Predictor predictor = [] {
    Network net;
    net.Output(
        net.Conv(net.Input("x", {1, kSide, 1, 1}), {kSide, kSide, 1, 1}));
    return Predictor(net.model());
  }();
  const FeedMap feed = {{"x", Steps(kFloat32, {1, kSide, 1, 1})}};
  {
    std::array<std::jthread, 8> threads;
    for (std::jthread& thread : threads)
      thread = std::jthread([&] { predictor.Run(feed); });
  }
  EXPECT_NEAR(busy() - before, kSide * kSide * 4, kSide * kSide);
}

TEST(PredictorTest, MemoryStaysFlatWhileSizesChange) {
  Network net = Detector();
  const Predictor predictor(net.model());
  const Tensor largest = net.Whole({1, 3, 12, 12});
  Sampler sampler;
  const auto run = [&](int count) {
    for (int i = 0; i < count; ++i)
      predictor.Run({{"x", largest.Slice(2, 0, sampler.Between(1, 12))
                               .Slice(3, 0, sampler.Between(1, 12))}});
    return std::pair(PooledBytes(), static_cast<int64_t>(mallinfo2().uordblks));
  };
  const auto [pooled, in_heap] = run(300);
  const auto [pooled_later, in_heap_later] = run(700);
  EXPECT_LE(pooled_later, pooled + (16 << 10));
  EXPECT_LE(in_heap_later, in_heap + (32 << 10));
}

TEST(PredictorTest, AWeightThatTheProgramWritesStaysAVariable) {
  Program program;
  const Var count = program.Persistable("count", kInt32, {});
  program.Assign(count, count + program.Persistable("step", kInt32, {}));
  program.Output("y", count);
  const Predictor predictor({program,
                             {{"count", Tensor::Of<int32_t>({}, {5})},
                              {"step", Tensor::Of<int32_t>({}, {2})}}});
  EXPECT_THAT(predictor.Run({})[0].ToVector<int32_t>(), ElementsAre(7));
  EXPECT_THAT(predictor.Run({})[0].ToVector<int32_t>(), ElementsAre(9));
}

}  // namespace
}  // namespace paddle::test
