// Sizes that no machine could serve. Were one of them tried and not refused,
// its test would run out of memory or of time.

#include <gmock/gmock.h>

#include "paddle/paddlet.h"
#include "paddle/testing/op_test.h"
#include "platform/memory/host_pool.h"
#include "tests/operators/reference/numbers.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle::test {
namespace {

using framework::Ints;

constexpr int64_t kTwoTo32 = int64_t{1} << 32;
constexpr int64_t kTwoTo50 = int64_t{1} << 50;

TEST(LimitsTest, CountsOfElementsAndBytesDoNotWrap) {
  EXPECT_THAT([] { Tensor(kInt8, {kTwoTo32, kTwoTo32}); },
              ThrowsWith<Error>("4294967296, 4294967296"));
  EXPECT_THAT([] { Tensor(kFloat64, {int64_t{1} << 61}); },
              ThrowsWith<Error>("2305843009213693952"));
  Program program;
  const Var x = program.Input("x", kInt8, {kTwoTo32, 1});
  EXPECT_THAT([&] { x + Reshape(x, {1, kTwoTo32}); },
              ThrowsWith<Error>("elementwise_add", "4294967296, 4294967296"));
  EXPECT_THAT([&] { Tile(x, {kTwoTo32, 1}); }, ThrowsWith<Error>("tile"));
}

TEST(LimitsTest, ATensorTooLargeForMemoryGivesItsSize) {
  Program program;
  const Var count = program.Input("count", kInt64, {});
  program.Output("y", Arange(program, 0, count));
  Executor executor;
  const auto run = [&](int64_t n) {
    return executor.Run(program, {{"count", Tensor::Of<int64_t>({}, {n})}})[0];
  };
  EXPECT_THAT([&] { run(kTwoTo50); },
              ThrowsWith<OutOfMemoryError>("range", "9007199254740992"));
  EXPECT_THAT(run(3).ToVector<int64_t>(), ::testing::ElementsAre(0, 1, 2));
}

TEST(LimitsTest, RankIsAtMost16HoweverItArises) {
  const Tensor x = MakeTensor(kFloat32, Dims::Filled(16, 1), {2});
  OpTest("square").Input("X", x).Expect(MakeTensor(kFloat32, x.dims(), {4}));
  for (const OpTest& op : {
           OpTest("unsqueeze2").Attr("axes", Ints{0}),
           OpTest("stack"),
           OpTest("reshape2").Attr("shape", Ints(17, 1)),
           OpTest("expand_v2").Attr("shape", Ints(17, 1)),
           OpTest("tile").Attr("repeat_times", Ints(17, 1)),
       }) {
    op.Input("X", x).ExpectError<ValueError>("16");
  }
}

TEST(LimitsTest, DeepJsonIsRefusedWithoutRecursion) {
  const std::string deep = "{\"ops\": " + std::string(10'000'000, '[');
  EXPECT_THAT([&] { ParseProgram(deep); }, ThrowsWith<ValueError>("256"));
  EXPECT_THAT([&] { ParseModel(deep); }, ThrowsWith<ValueError>("256"));
}

TEST(LimitsTest, TheDeepestBlocksRun) {
  ProgramDesc program;
  program.AddInput("go", {kBool, {}});
  program.AddInput("x", {kInt32, {}});
  int block = 0;
  for (int depth = 1; depth < framework::kMaxNesting; ++depth) {
    const int inner = program.AppendBlock(block);
    program.AppendOp({"conditional_block",
                      {{"Cond", {"go"}}, {"Input", {"go", "x"}}},
                      {{"Out", {"x"}}},
                      {{"sub_block", framework::BlockIndex{inner}}}},
                     block);
    block = inner;
  }
  EXPECT_THAT([&] { program.AppendBlock(block); },
              ThrowsWith<ValueError>("256"));
  program.AppendOp({"square", {{"X", {"x"}}}, {{"Out", {"x"}}}, {}}, block);
  const FeedMap feed = {{"go", MakeTensor(kBool, {}, {1})},
                        {"x", MakeTensor(kInt32, {}, {7})}};
  EXPECT_TRUE(TensorsMatch(Executor().Run(program, feed, {"x"})[0],
                           MakeTensor(kInt32, {}, {49})));
}

TEST(LimitsTest, AFilesSizesAreCheckedBeforeAnythingIsAllocated) {
  const ScratchFolder scratch;
  ProgramDesc program;
  program.DeclareVar({"w", {kUInt8, {kUnknownSize}}, /*persistable=*/true});
  WriteFile("x.npy", NpyBytes(NpyDict("|u1", "(4294967296,)"), "abc"));
  const std::string header =
      R"({"w":{"dtype":"U8","shape":[4294967296],"data_offsets":[0,4294967296]}})";
  WriteFile("w.safetensors", BytesOf<uint64_t>({header.size()}) + header);
  // Two versions, no LoD, and a description of uint8[2^32].
  const std::string record = std::string(16, '\0') + BytesOf<int32_t>({8}) +
                             "\x08\x14\x10\x80\x80\x80\x80\x10" + "abc";

  const auto requests = platform::HostPool::Global().stats().requests;
  Scope scope;
  EXPECT_THAT([] { LoadNpy("x.npy"); }, ThrowsWith<ValueError>("4294967296"));
  EXPECT_THAT([&] { LoadCheckpoint("w.safetensors", program, scope); },
              ThrowsWith<ValueError>("w.safetensors"));
  EXPECT_THAT([&] { ParseModel(ToJson(program), record); },
              ThrowsWith<ValueError>("4294967296"));
  EXPECT_EQ(platform::HostPool::Global().stats().requests, requests);
}

}  // namespace
}  // namespace paddle::test
