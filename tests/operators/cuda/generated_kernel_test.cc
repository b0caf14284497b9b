// Generated kernels give the CPU's bits in every layout, those of huge tensors
// included, which lower limits bring about.

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "operators/common/on_device.h"
#include "operators/engines/elementwise/cpu/cpu_expr.h"
#include "operators/engines/elementwise/cuda/kernel_writer.h"
#include "paddle/testing/mirror.h"
#include "platform/cpu/isa.h"
#include "platform/cuda/kernel.h"
#include "tests/operators/cuda/exprs.h"
#include "tests/operators/cuda/gpu_test.h"

namespace paddle::test {
namespace {

using operators::Access;
using operators::Geometry;
using operators::KernelLayout;
using operators::KernelWriter;

class GpuGeneratedKernelTest : public GpuTest {
 protected:
  // The operands are the inputs, and then the outputs.
  static KernelLayout Check(const NamedExpr& named,
                            const std::vector<Tensor>& operands,
                            Geometry::Limits limits = {}) {
    std::vector<Tensor> on_gpu;
    on_gpu.reserve(operands.size());
    for (const Tensor& operand : operands)
      on_gpu.push_back(Mirror(operand, kGpu));
    const KernelWriter writer(named.expr);
    const Geometry geometry(AsOperands(on_gpu), named.expr.inputs().size(),
                            limits);
    const platform::cuda::Source source = writer.Source(geometry.layout());
    SCOPED_TRACE(named.name + "\n" + source.text);

    const auto& checks = writer.checks();
    Tensor raised = Vector(kInt32, Numbers(checks.size())).To(kGpu);
    std::vector<int32_t*> flags(checks.size());
    std::iota(flags.begin(), flags.end(), raised.data<int32_t>());
    const platform::CUDADeviceContext& device = operators::GpuOf(raised);
    platform::cuda::Kernel(device, source, operators::kKernelName)
        .Launch(device, geometry.launched_blocks(), operators::kBlockThreads,
                writer.Arguments(geometry, flags).data());
    try {
      operators::CpuExpr(named.expr, platform::Isa::kScalar)
          .Compute(platform::CPUDeviceContext(), AsOperands(operands));
    } catch (const ElementwiseExpr::Check& check) {
      const auto index = std::ranges::find(checks, check) - checks.begin();
      EXPECT_EQ(raised.At(index).To<int>(), 1);
      return geometry.layout();
    }
    EXPECT_THAT(raised.ToVector<int32_t>(), ::testing::Each(0));
    // With the gaps between their elements, and the inputs too.
    for (size_t i = 0; i < operands.size(); ++i) {
      EXPECT_TRUE(TensorsMatch(Footprint(on_gpu[i]), Footprint(operands[i])))
          << "operand " << i;
    }
    return geometry.layout();
  }

  KernelLayout CheckInRandomLayout(const NamedExpr& named) {
    const Dims dims = Shape();
    std::vector<Tensor> operands;
    for (const ElementwiseExpr::Value input : named.expr.inputs()) {
      const Dims own = sampler.OneIn(3) ? sampler.Shrink(dims) : dims;
      operands.push_back(LayOut(sampler.OneIn(2)
                                    ? sampler.Bits(input.dtype, own)
                                    : sampler.Ordinary(input.dtype, own)));
    }
    for (const ElementwiseExpr::Value output : named.expr.outputs())
      operands.push_back(LayOut(sampler.Bits(output.dtype, dims)));
    Geometry::Limits limits;
    if (sampler.OneIn(4)) limits.narrow_index = 0;
    if (sampler.OneIn(3)) limits.blocks = sampler.Between(1, 2);
    return Check(named, operands, limits);
  }

 private:
  Tensor LayOut(const Tensor& dense) {
    if (sampler.OneIn(6)) return sampler.Scatter(dense);
    if (sampler.OneIn(6))
      return sampler.Misaligned(dense, sampler.Between(1, 3));
    if (dense.rank() < 2 || !sampler.OneIn(4)) return dense;
    Dims axes = dense.dims();
    for (int i = 0; i < axes.rank(); ++i) axes[i] = i;
    std::swap(axes[axes.rank() - 1], axes[axes.rank() - 2]);
    return dense.Transpose(axes).Clone().Transpose(axes);
  }

  Dims Shape() {
    const std::array<int64_t, 9> sizes = {1, 2, 4, 7, 16, 24, 33, 64, 68};
    Dims dims;
    for (int64_t i = sampler.Between(0, 3); i > 0; --i)
      dims.push_back(sampler.Pick(sizes));
    if (dims.rank() == 3) dims[0] = sampler.Between(1, 3);
    if (dims.rank() == 1) dims[0] = sampler.Between(1, 5000);
    return dims;
  }
};

TEST_F(GpuGeneratedKernelTest, EveryTailAndMisalignment) {
  std::vector<int64_t> lengths = {255, 257, 1023, 1024, 1025, 4095, 8193};
  for (int64_t length = 1; length < 35; ++length) lengths.push_back(length);
  for (const NamedExpr& named : ExprsOfOp("elementwise_add")) {
    const DataType dtype = named.expr.outputs()[0].dtype;
    if (!IsSignedInteger(dtype)) continue;  // One of each size.
    for (const int64_t length : lengths) {
      for (const int misaligned : {-1, 0, 2}) {
        const auto operand = [&](int i) {
          return sampler.Misaligned(sampler.Bits(dtype, {length}),
                                    i == misaligned);
        };
        Check(named, {operand(0), operand(1), operand(2)});
      }
    }
  }
}

TEST_F(GpuGeneratedKernelTest, EveryKindOfLayout) {
  std::vector<NamedExpr> exprs = ExprsOfOp("elementwise_sub");
  std::ranges::move(ExprsOfOp("less_than"), std::back_inserter(exprs));
  std::set<Access> accesses;
  std::set<std::pair<bool, bool>> patches;
  for (int i = 0; i < 160 && !HasFailure(); ++i) {
    const KernelLayout layout = CheckInRandomLayout(sampler.Pick(exprs));
    accesses.insert(layout.accesses.begin(), layout.accesses.end());
    patches.emplace(layout.is_tiled, layout.has_wide_index);
  }
  EXPECT_EQ(accesses.size(), static_cast<size_t>(Access::kScattered) + 1);
  EXPECT_EQ(patches.size(), 4U);
}

TEST_F(GpuGeneratedKernelTest, RandomFusedGroups) {
  for (const NamedExpr& group :
       RandomGroups(sampler, 24, RandomProgram::Ops::kExact))
    CheckInRandomLayout(group);
}

TEST_F(GpuGeneratedKernelTest, DivisionByConstants) {
  for (const DataType dtype : {kInt8, kInt32, kInt64, kUInt32, kUInt64}) {
    for (const int64_t divisor : {0, 1, -1, 7, -7, 64, 127}) {
      if (divisor < 0 && !IsSignedInteger(dtype)) continue;
      Program one;
      const Var x = one.Input("x", dtype, {-1});
      one.Output("y", FloorDivide(x, divisor) + x % divisor * 3);
      Check(ExprsOf(one).at(0), {SpecialValues(dtype), SpecialValues(dtype)});
    }
  }
}

}  // namespace
}  // namespace paddle::test
