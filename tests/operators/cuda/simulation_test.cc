// Generated kernels, run over a simulated grid, give the CPU kernels' bits.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "operators/engines/elementwise/cpu/cpu_expr.h"
#include "operators/engines/elementwise/cuda/kernel_writer.h"
#include "paddle/testing/mirror.h"
#include "paddle/testing/tensor_match.h"
#include "platform/cpu/isa.h"
#include "tests/operators/cuda/exprs.h"
#include "tests/operators/cuda/simulated_gpu.h"

namespace paddle::test {
namespace {

using operators::Access;
using operators::Geometry;
using operators::KernelLayout;
using operators::KernelWriter;

// An expression and its operands: the inputs, then the outputs.
struct Trial {
  Trial(const NamedExpr& named, std::vector<Tensor> operands,
        Geometry::Limits limits)
      : name(named.name),
        writer(named.expr),
        tensors(std::move(operands)),
        geometry(AsOperands(tensors), named.expr.inputs().size(), limits) {}

  std::string name;
  KernelWriter writer;
  std::vector<Tensor> tensors;
  Geometry geometry;
};

// Gathers trials, since the compiler is slow to start.
class SimulationTest : public ::testing::Test {
 protected:
  void Add(const NamedExpr& named, std::vector<Tensor> operands,
           Geometry::Limits limits = {}) {
    trials_.emplace_back(named, std::move(operands), limits);
  }

  void AddRandom(const NamedExpr& named, const Dims& dims) {
    std::vector<Tensor> operands;
    for (const ElementwiseExpr::Value input : named.expr.inputs()) {
      const Dims own = sampler_.OneIn(3) ? sampler_.Shrink(dims) : dims;
      operands.push_back(LayOut(Values(input.dtype, own)));
    }
    for (const ElementwiseExpr::Value output : named.expr.outputs())
      operands.push_back(LayOut(sampler_.Bits(output.dtype, dims)));
    Geometry::Limits limits;
    if (sampler_.OneIn(4)) limits.narrow_index = 0;
    if (sampler_.OneIn(3)) limits.blocks = sampler_.Between(1, 2);
    Add(named, std::move(operands), limits);
  }

  Tensor Values(DataType dtype, const Dims& dims) {
    return sampler_.OneIn(2) ? sampler_.Bits(dtype, dims)
                             : sampler_.Ordinary(dtype, dims);
  }

  Tensor LayOut(const Tensor& dense) {
    if (sampler_.OneIn(6)) return Fenced(sampler_.Scatter(dense));
    if (sampler_.OneIn(6)) return Fenced(dense, sampler_.Between(1, 3));
    if (dense.rank() < 2 || !sampler_.OneIn(4)) return Fenced(dense);
    Dims axes = dense.dims();
    for (int i = 0; i < axes.rank(); ++i) axes[i] = i;
    std::swap(axes[axes.rank() - 1], axes[axes.rank() - 2]);
    return Fenced(dense.Transpose(axes).Clone().Transpose(axes));
  }

  Dims Shape() {
    const std::array<int64_t, 9> sizes = {1, 2, 4, 7, 16, 24, 33, 64, 68};
    Dims dims;
    for (int64_t i = sampler_.Between(0, 3); i > 0; --i)
      dims.push_back(sampler_.Pick(sizes));
    if (dims.rank() == 3) dims[0] = sampler_.Between(1, 3);
    if (dims.rank() == 1) dims[0] = sampler_.Between(1, 5000);
    return dims;
  }

  void RunAll() {
    ASSERT_FALSE(trials_.empty());
    std::vector<platform::cuda::Source> sources;
    std::vector<size_t> kernels;
    for (const Trial& trial : trials_) {
      const platform::cuda::Source source =
          trial.writer.Source(trial.geometry.layout());
      kernels.push_back(std::ranges::find(sources, source.text,
                                          &platform::cuda::Source::text) -
                        sources.begin());
      if (kernels.back() == sources.size()) sources.push_back(source);
    }
    const SimulatedGpu gpu(sources);
    for (size_t i = 0; i < trials_.size() && !HasFailure(); ++i) {
      SCOPED_TRACE(trials_[i].name + "\n" + sources[kernels[i]].text);
      Compare(gpu, kernels[i], trials_[i]);
    }
  }

  Sampler sampler_;
  std::deque<Trial> trials_;

 private:
  static void Compare(const SimulatedGpu& gpu, size_t kernel,
                      const Trial& trial) {
    const ElementwiseExpr& expr = trial.writer.expr();
    std::vector<Tensor> expected;
    expected.reserve(trial.tensors.size());
    for (const Tensor& tensor : trial.tensors)
      expected.push_back(Fenced(tensor));

    std::vector<int32_t> raised(trial.writer.checks().size());
    std::vector<int32_t*> flags;
    flags.reserve(raised.size());
    for (int32_t& flag : raised) flags.push_back(&flag);
    gpu.Launch(kernel, trial.geometry.launched_blocks(),
               trial.writer.Arguments(trial.geometry, flags));

    try {
      // The scalar loops call the C library, as kernels on the host do.
      operators::CpuExpr(expr, platform::Isa::kScalar)
          .Compute(platform::CPUDeviceContext(), AsOperands(expected));
    } catch (const ElementwiseExpr::Check& check) {
      const auto& checks = trial.writer.checks();
      EXPECT_EQ(raised.at(std::ranges::find(checks, check) - checks.begin()),
                1);
      return;
    }
    EXPECT_THAT(raised, ::testing::Each(0));
    // With the gaps between their elements, and the inputs too.
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(
          TensorsMatch(Footprint(trial.tensors[i]), Footprint(expected[i])))
          << "operand " << i;
    }
  }
};

TEST_F(SimulationTest, EveryOpOnEveryTypeAtItsSpecialValues) {
  for (const std::string& type : ElementwiseOpTypes()) {
    for (const NamedExpr& named : ExprsOfOp(type)) {
      const std::vector<ElementwiseExpr::Value>& inputs = named.expr.inputs();
      const Tensor special = SpecialValues(inputs.back().dtype);
      const TensorPair pairs = Cross(special, special);
      // Values that a check refuses would hide all the results.
      for (const bool is_tame : {false, true}) {
        std::vector<Tensor> operands;
        for (const ElementwiseExpr::Value input : inputs) {
          const bool is_last = operands.size() + 1 == inputs.size();
          Tensor values = (is_last ? pairs.y : pairs.x).Clone();
          if (operands.size() + 2 < inputs.size())
            values = sampler_.Ordinary(input.dtype, values.dims());
          if (is_last && is_tame) {
            Numbers tame = ValuesOf(values);
            for (Number& value : tame) value = value > 0 ? value : 1;
            values = MakeTensor(input.dtype, values.dims(), tame);
          }
          operands.push_back(Fenced(values));
        }
        operands.push_back(Fenced(
            sampler_.Bits(named.expr.outputs()[0].dtype, pairs.x.dims())));
        Add(named, operands);
        if (trials_.back().writer.checks().empty()) break;
      }
    }
  }
  RunAll();
}

TEST_F(SimulationTest, EveryTailAndMisalignment) {
  for (const NamedExpr& named : ExprsOfOp("elementwise_add")) {
    const DataType dtype = named.expr.outputs()[0].dtype;
    if (!IsSignedInteger(dtype)) continue;  // One of each size.
    std::vector<int64_t> lengths = {255, 257, 1023, 1024, 1025, 4095, 8193};
    for (int64_t length = 1; length < 35; ++length) lengths.push_back(length);
    for (const int64_t length : lengths) {
      for (const int misaligned : {-1, 0, 2}) {
        std::vector<Tensor> operands;
        operands.reserve(3);
        for (int i = 0; i < 3; ++i) {
          operands.push_back(
              Fenced(sampler_.Bits(dtype, {length}), i == misaligned ? 1 : 0));
        }
        Add(named, operands);
      }
    }
  }
  RunAll();
}

TEST_F(SimulationTest, EveryKindOfLayout) {
  std::vector<NamedExpr> exprs = ExprsOfOp("elementwise_sub");
  std::ranges::move(ExprsOfOp("less_than"), std::back_inserter(exprs));
  for (int i = 0; i < 160; ++i) AddRandom(sampler_.Pick(exprs), Shape());

  std::set<Access> accesses;
  std::set<std::pair<bool, bool>> patches;
  for (const Trial& trial : trials_) {
    const KernelLayout& layout = trial.geometry.layout();
    accesses.insert(layout.accesses.begin(), layout.accesses.end());
    patches.emplace(layout.is_tiled, layout.has_wide_index);
  }
  EXPECT_EQ(accesses.size(), static_cast<size_t>(Access::kScattered) + 1);
  EXPECT_EQ(patches.size(), 4U);
  RunAll();
}

TEST_F(SimulationTest, RandomFusedGroups) {
  for (const NamedExpr& group : RandomGroups(sampler_, 80))
    AddRandom(group, Shape());
  RunAll();
}

TEST_F(SimulationTest, DivisionByConstants) {
  for (const DataType dtype : {kInt8, kInt32, kInt64, kUInt32, kUInt64}) {
    for (const int64_t divisor : {0, 1, -1, 7, -7, 64, 127}) {
      if (divisor < 0 && !IsSignedInteger(dtype)) continue;
      Program program;
      const Var x = program.Input("x", dtype, {-1});
      program.Output("y", FloorDivide(x, divisor) + x % divisor * 3);
      const Tensor special = SpecialValues(dtype);
      Add(ExprsOf(program).at(0), {Fenced(special), Fenced(special)});
    }
  }
  RunAll();
}

TEST_F(SimulationTest, CatchesAStrayOrMisalignedAccess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const NamedExpr named = ExprsOfOp("abs").back();
  Tensor memory = Fenced(Iota(named.expr.inputs()[0].dtype, {4096}));
  const auto view = [&](int64_t start, int64_t count) {
    return Tensor::Wrap(memory.raw_data() + start * SizeOf(memory.dtype()),
                        memory.dtype(), {count}, {1});
  };
  const Trial whole(named, {memory, memory}, {});
  const SimulatedGpu gpu(
      std::array{whole.writer.Source(whole.geometry.layout())});
  const auto launch = [&](const Tensor& input) {
    const Trial trial(named, {input, Fenced(Iota(input.dtype(), input.dims()))},
                      {});
    gpu.Launch(0, trial.geometry.launched_blocks(),
               trial.writer.Arguments(trial.geometry, {}));
  };
  EXPECT_DEATH(launch(view(0, 4097)), "heap-buffer-overflow");
  EXPECT_EXIT(
      launch(view(1, 4000)), [](int status) { return WIFSIGNALED(status); },
      "");
}

}  // namespace
}  // namespace paddle::test
