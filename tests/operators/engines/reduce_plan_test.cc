// How passes are cut and shared out, which needs neither a GPU nor the memory.

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "operators/engines/reduce/cuda/teams.h"
#include "operators/engines/reduce/pass.h"
#include "tests/operators/common/samples.h"

namespace paddle::operators::reduce {
namespace {

constexpr int kH100Threads = 132 * 2048;

// How many threads would read each element.
std::vector<int> CountReaders(const Pass& pass, Team team, int pack) {
  std::vector<int> readers(pass.outer * pass.length * pass.inner);
  const int along = pass.inner == 1 ? pack : 1;
  for (int64_t block = 0; block < team.BlocksFor(pass); ++block) {
    for (int thread = 0; thread < kBlockThreads; ++thread) {
      const auto [task, lane, first] = team.SeatOf(pass, pack, block, thread);
      const int last = std::min(first + pack, task.columns);
      for (int row = lane * along; row < task.rows;
           row += team.lanes() * along) {
        for (int r = row; r < std::min(row + along, task.rows); ++r) {
          for (int column = first; column < last; ++column) {
            ++readers.at(task.input + r * pass.inner + column);
          }
        }
      }
    }
  }
  return readers;
}

TEST(ReducePlanTest, GpuThreadsReadEachElementOnce) {
  test::Sampler sampler;
  const auto up_to = [&](int bits) {
    return sampler.Between(1, int64_t{1} << sampler.Between(0, bits));
  };
  for (int round = 0; round < 300; ++round) {
    Extent extent = {up_to(4), up_to(16), sampler.OneIn(2) ? 1 : up_to(9)};
    extent.length = CeilDiv(extent.length, extent.outer * extent.inner) * 3;
    const int pack = 1 << sampler.Between(0, 3);
    const Purpose purpose =
        sampler.OneIn(2) ? Purpose::kScan : Purpose::kReduce;
    const Pass pass = PlanForGpu(extent, pack, purpose, kH100Threads);
    const std::vector<int> readers =
        CountReaders(pass, TeamFor(pass, pack, purpose), pack);
    ASSERT_EQ(std::ranges::count(readers, 1), std::ssize(readers))
        << extent.outer << " x " << extent.length << " x " << extent.inner;
  }
}

TEST(ReducePlanTest, LargeTensorsOfAnyShapeFillAGpuInFewPasses) {
  constexpr int kPack = 4;
  for (const Extent& extent : std::vector<Extent>{{1, 1 << 26, 1},
                                                  {8, 1 << 23, 1},
                                                  {1 << 24, 4, 1},
                                                  {1, 1 << 24, 4},
                                                  {1, 1 << 13, 1 << 13},
                                                  {64, 1 << 10, 1 << 10}}) {
    const Pass pass = PlanForGpu(extent, kPack, Purpose::kReduce, kH100Threads);
    const Team team = TeamFor(pass, kPack, Purpose::kReduce);
    EXPECT_GE(team.BlocksFor(pass) * kBlockThreads, kH100Threads / 2);
    const Pass second = PlanForGpu({pass.outer, pass.chunks, pass.inner},
                                   kPack / 2, Purpose::kReduce, kH100Threads);
    EXPECT_EQ(second.chunks, 1);
  }
}

TEST(ReducePlanTest, OffsetsHave64Bits) {
  constexpr int64_t kHuge = (int64_t{1} << 33) + 5;
  for (const Extent& extent :
       std::vector<Extent>{{1, kHuge, 1}, {kHuge, 3, 1}, {3, 5, kHuge}}) {
    const Pass pass =
        Cut(extent, {.tile = 128, .tasks = 1, .shortest_chunk = 2});
    const Task last = pass.TaskAt(pass.tasks() - 1);
    EXPECT_LE(pass.chunk, kLongestChunk);
    EXPECT_EQ(last.position + last.rows, extent.length);
    EXPECT_EQ(last.input + (last.rows - 1) * extent.inner + last.columns,
              extent.outer * extent.length * extent.inner);
  }
}

TEST(ReducePlanTest, TheLongestRunOfAxesGoesFirst) {
  Remainder remainder({8, 3, 5, 1, 7}, 0b10101);
  EXPECT_EQ(remainder.Next().length, 35);
  EXPECT_TRUE(remainder.Shrink(1));
  EXPECT_EQ(remainder.Next().length, 8);
  EXPECT_EQ(remainder.Next().inner, 3);
  EXPECT_FALSE(remainder.Shrink(1));
}

}  // namespace
}  // namespace paddle::operators::reduce
