#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "framework/runtime/executor.h"
#include "platform/errors.h"
#include "platform/memory/host_pool.h"
#include "tests/framework/test_ops.h"

namespace {

thread_local int64_t calls_to_new = 0;

}  // namespace

[[gnu::noinline]] void* operator new(size_t size) {
  ++calls_to_new;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, size_t /*size*/) noexcept {
  operator delete(memory);
}

namespace paddle::framework {
namespace {

platform::HostPool::Stats PoolStats() {
  return platform::HostPool::Global().stats();
}

// Dense ops and views, with an intermediate that must be made contiguous.
ProgramDesc Diamond() {
  return Program(
      {"x"},
      {Op("test_scale", {"x"}, "a"), Op("test_reverse", {"a"}, "b"),
       Op("test_scale", {"b"}, "c"), Op("test_sum", {"a", "c", "x"}, "d"),
       Op("test_flatten", {"d"}, "out")},
      {"out"});
}

TEST(ExecutorMemory, ARerunAllocatesOnlyItsOutput) {
  const PreparedProgram prepared = Executor().Prepare(Diamond());
  const Tensor x = Reversed(Vector({2, 1}));
  Tensor first;
  Tensor second;
  prepared.Run({&x, 1}, {&first, 1});

  const int64_t blocks = PoolStats().requests;
  const int64_t news = calls_to_new;
  prepared.Run({&x, 1}, {&second, 1});
  EXPECT_EQ(calls_to_new - news, 1);
  EXPECT_EQ(PoolStats().requests - blocks, 1);
  EXPECT_EQ(ValuesOf(second), Values({11, 10}));
  EXPECT_FALSE(second.MayOverlap(first));
}

TEST(ExecutorMemory, ARerunIntoTheCallersTensorAllocatesNothing) {
  ProgramDesc program = Diamond();
  program.AppendOp(Op("test_scale", {"out"}, "out"));
  const PreparedProgram prepared = Executor().Prepare(program);
  const Tensor x = Vector({1, 2});
  Tensor out = Vector({0, 0});
  prepared.Run({&x, 1}, {&out, 1});

  const int64_t news = calls_to_new;
  prepared.Run({&x, 1}, {&out, 1});
  EXPECT_EQ(calls_to_new - news, 0);
  EXPECT_EQ(ValuesOf(out), Values({22, 20}));
}

TEST(ExecutorMemory, AChainTakesTurnsWithTwoBlocks) {
  const OpDesc step = Op("test_scale", {"x"}, "x", {{"factor", -1}});
  const PreparedProgram chain =
      Executor().Prepare(Program({"x"}, std::vector(100, step), {"x"}));
  const FeedMap feed = {{"x", Vector({1})}};
  const int64_t blocks = PoolStats().requests;
  chain.Run(feed);
  EXPECT_EQ(PoolStats().requests - blocks, 2 + 1);  // And the output.
}

// Flattening a reversed tensor copies it, into memory that the kernel takes.
TEST(ExecutorMemory, DoesNotGrowFromRunToRun) {
  const PreparedProgram prepared = Executor().Prepare(
      Program({"x"},
              {Op("test_reverse", {"x"}, "r"), Op("test_flatten", {"r"}, "f"),
               Op("test_sum", {"r", "f"}, "out")},
              {"out"}));
  const FeedMap feed = {{"x", Vector({1, 2, 3})}};
  for (int i = 0; i < 2; ++i) prepared.Run(feed);
  const size_t idle_bytes = PoolStats().idle_bytes;
  const int64_t system_allocations = PoolStats().system_allocations;
  for (int i = 0; i < 100; ++i) prepared.Run(feed);
  EXPECT_EQ(PoolStats().idle_bytes, idle_bytes);
  EXPECT_EQ(PoolStats().system_allocations, system_allocations);
}

TEST(ExecutorMemory, LetsGoOfTheCallersMemoryEvenOnFailure) {
  const PreparedProgram prepared = Executor().Prepare(
      Program({"x"},
              {Op("test_flatten", {"x"}, "view"),
               Op("test_scale", {"view"}, "out", {{"on_zero", "error"}})},
              {"out"}));
  const auto element = std::make_shared<int32_t>(1);
  const auto run = [&] {
    prepared.Run({{"x", Tensor::Wrap(element.get(), DataType::kInt32, {1}, {1},
                                     element)}});
  };
  run();
  EXPECT_EQ(element.use_count(), 1);
  *element = 0;
  EXPECT_THROW(run(), ZeroDivisionError);
  EXPECT_EQ(element.use_count(), 1);
}

}  // namespace
}  // namespace paddle::framework
