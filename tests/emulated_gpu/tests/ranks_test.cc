// Two ranks with a GPU each, or one between them. A process chooses its way of
// communicating once, so each test needs an mpirun of its own.

#include <nccl.h>

#include "platform/distributed/world.h"
#include "tests/emulated_gpu/tests/emulator_test.h"
#include "tests/paddle/api/classifier.h"

namespace paddle::test {
namespace {

class TwoRanksTest : public EmulatorTest {
 protected:
  void SetUp() override {
    if (platform::WorldSize() != 2) GTEST_SKIP() << "it needs mpirun -n 2";
  }

  // Each rank gives its number plus 1.
  Tensor Exchange(const std::string& op, DataType dtype, Place place,
                  const AttributeMap& attrs = {}) const {
    Program one;
    one.Output("y",
               one.AppendOp(op, {{"X", one.Input("x", dtype, {1})}}, attrs));
    return Executor(place).Run(one, {{"x", Vector(dtype, {rank_ + 1.0L})}})[0];
  }

  int SumOnOwnGpu() const {
    return Exchange("c_allreduce_sum", kInt32, CUDAPlace(rank_))
        .At(0)
        .To<int>();
  }

  void ExpectCollectivesWork(Place place) const {
    for (const DataType dtype :
         {kFloat16, kFloat32, kFloat64, kInt32, kInt64}) {
      EXPECT_TRUE(TensorsMatch(Exchange("c_allreduce_sum", dtype, place),
                               Vector(dtype, {3})));
    }
    EXPECT_TRUE(
        TensorsMatch(Exchange("c_broadcast", kInt8, place, {{"root", 1}}),
                     Vector(kInt8, {2})));
  }

  const int rank_ = platform::WorldRank();
};

TEST_F(TwoRanksTest, TrainThroughNccl) {
  ExpectCollectivesWork(CUDAPlace(rank_));
  const TrainingOptions options = {
      .optimizer = Momentum(), .learning_rate = 0.02, .data_parallel = true};
  Classifier on_cpu(options);
  Classifier on_gpu(options, CUDAPlace(rank_));
  on_gpu.batch = on_cpu.batch;
  for (int step = 0; step < 4; ++step)
    EXPECT_NEAR(on_gpu.Steps(1), on_cpu.Steps(1), 1e-4) << "step " << step;

  FailCalls("ncclAllReduce", ncclSystemError);
  EXPECT_THAT([&] { SumOnOwnGpu(); }, ThrowsWith<DeviceError>("ncclAllReduce"));
  EXPECT_THAT([&] { SumOnOwnGpu(); }, ThrowsWith<DeviceError>("an earlier"));
}

TEST_F(TwoRanksTest, ShareAGpuThroughTheHost) { ExpectCollectivesWork(kGpu); }

TEST_F(TwoRanksTest, DoNotWaitForEverForOneThatFailed) {
  EXPECT_EQ(SumOnOwnGpu(), 3);
  // The other must outlast it, to meet it at the exit.
  const ScopedVariable patience("PADDLET_COLLECTIVE_TIMEOUT_S",
                                rank_ == 0 ? "1" : "60");
  if (rank_ == 1) FailCalls("ncclAllReduce", ncclSystemError);
  EXPECT_THAT(
      [&] { SumOnOwnGpu(); },
      ThrowsWith<DeviceError>(rank_ == 0 ? "has waited 1 s" : "failed"));
  EXPECT_EQ(Iota(kInt32, {2}).To(CUDAPlace(rank_)).At(1).To<int>(), 1);
}

}  // namespace
}  // namespace paddle::test
