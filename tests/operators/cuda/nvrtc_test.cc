// What NVRTC makes of the generated kernels. Compiling needs no GPU.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "operators/engines/elementwise/cuda/kernel_writer.h"
#include "platform/cuda/compiler.h"
#include "platform/cuda/runtime.h"
#include "tests/operators/cuda/exprs.h"
#include "tests/throws.h"

namespace paddle::test {
namespace {

using platform::cuda::Source;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr int kHopper = 90;

Source SourceFor(const ElementwiseExpr& expr,
                 const std::vector<Tensor>& operands,
                 operators::Geometry::Limits limits = {}) {
  const operators::Geometry geometry(AsOperands(operands), expr.inputs().size(),
                                     limits);
  return operators::KernelWriter(expr).Source(geometry.layout());
}

std::vector<Tensor> DenseOperands(const ElementwiseExpr& expr) {
  std::vector<Tensor> operands;
  for (const auto* values : {&expr.inputs(), &expr.outputs()}) {
    for (const ElementwiseExpr::Value value : *values)
      operands.emplace_back(value.dtype, Dims{64, 64});
  }
  return operands;
}

// Returns the PTX.
std::string ExpectCompiles(const Source& source, int architecture = kHopper) {
  const platform::cuda::Binary binary = Compile(source, architecture);
  EXPECT_EQ(binary.log, "") << source.text;
  EXPECT_THAT(binary.cubin, StartsWith("\177ELF"));
  return binary.ptx;
}

ElementwiseExpr ExprOf(DataType dtype, Var (*formula)(const Var&, const Var&)) {
  Program program;
  const Var a = program.Input("a", dtype, {-1});
  program.Output("y", formula(a, program.Input("b", dtype, {-1})));
  return ExprsOf(program).at(0).expr;
}

Var Plus(const Var& a, const Var& b) { return a + b; }

int64_t Count(const std::string& ptx, const std::string& pattern) {
  const std::regex regex(pattern);
  return std::distance(std::sregex_iterator(ptx.begin(), ptx.end(), regex), {});
}

// How many loads or stores ("ld" or "st") of global memory move 16 bytes.
int64_t CountWide(const std::string& ptx, const std::string& instruction) {
  return Count(ptx, instruction + R"(\.global\.(v4\.[a-z]32|v2\.[a-z]64))");
}

class NvrtcTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string why = platform::cuda::WhyCompilerIsUnavailable();
    if (platform::cuda::IsBuilt()) {
      ASSERT_EQ(why, "");
    } else {
      GTEST_SKIP() << why;
    }
  }
};

class NvrtcOpTest : public NvrtcTest,
                    public ::testing::WithParamInterface<std::string> {};

TEST_P(NvrtcOpTest, CompilesOnEveryType) {
  std::set<std::string> seen;
  for (const auto& [name, expr] : ExprsOfOp(GetParam())) {
    const Source source = SourceFor(expr, DenseOperands(expr));
    if (seen.insert(source.text).second) ExpectCompiles(source);
  }
  EXPECT_GE(seen.size(), kFloatTypes.size());
}

INSTANTIATE_TEST_SUITE_P(, NvrtcOpTest,
                         ::testing::ValuesIn(ElementwiseOpTypes()),
                         [](const auto& info) { return info.param; });

TEST_F(NvrtcTest, CompilesRandomFusedGroupsInAnyLayout) {
  Sampler sampler;
  for (const auto& [name, expr] :
       RandomGroups(sampler, 40, RandomProgram::Ops::kAll)) {
    std::vector<Tensor> operands = DenseOperands(expr);
    for (Tensor& input : std::span(operands).first(expr.inputs().size())) {
      if (sampler.OneIn(3))
        input = Tensor(input.dtype(), sampler.Shrink(input.dims()));
      if (sampler.OneIn(3)) input = sampler.Scatter(input);
    }
    const int64_t narrow_index = sampler.OneIn(4) ? 0 : INT32_MAX;
    ExpectCompiles(SourceFor(expr, operands, {.narrow_index = narrow_index}));
  }
}

TEST_F(NvrtcTest, CompilesForTheOldestAndNewerGpus) {
  for (const DataType dtype : {kFloat16, kBFloat16}) {
    const ElementwiseExpr expr = ExprOf(dtype, Plus);
    for (const int architecture : {75, 80, 120})
      ExpectCompiles(SourceFor(expr, DenseOperands(expr)), architecture);
  }
}

TEST_F(NvrtcTest, GivesPtxForAGpuThatIsNewerThanItself) {
  const ElementwiseExpr expr = ExprOf(kFloat32, Plus);
  EXPECT_THAT(Compile(SourceFor(expr, DenseOperands(expr)), 990).image(),
              HasSubstr(".target sm_1"));
}

TEST_F(NvrtcTest, AlignedOperandsMove16BytesAtOnceThroughRegisters) {
  for (const DataType dtype : kAllDataTypes) {
    SCOPED_TRACE(dtype);
    const ElementwiseExpr expr = ExprOf(dtype, Plus);
    const std::string ptx =
        ExpectCompiles(SourceFor(expr, DenseOperands(expr)));
    EXPECT_GE(CountWide(ptx, "st"), 1);
    EXPECT_EQ(CountWide(ptx, "ld"), 2 * CountWide(ptx, "st"));
    EXPECT_THAT(ptx, Not(HasSubstr(".local")));
  }
}

TEST_F(NvrtcTest, TransposedAndBroadcastOperandsDoToo) {
  const Tensor x(kFloat32, {64, 64});
  for (const Tensor& y : {x.Transpose({1, 0}), x.Slice(0, 0, 1)}) {
    const std::string ptx =
        ExpectCompiles(SourceFor(ExprOf(kFloat32, Plus), {x, y, x}));
    EXPECT_GE(CountWide(ptx, "st"), 1);
    EXPECT_EQ(CountWide(ptx, "ld"), 2 * CountWide(ptx, "st"));
  }
}

TEST_F(NvrtcTest, MisalignedOperandsDoNot) {
  const Tensor x = Tensor(kFloat32, {99}).Slice(0, 1, 98);
  const std::string ptx =
      ExpectCompiles(SourceFor(ExprOf(kFloat32, Plus), {x, x, x}));
  EXPECT_EQ(CountWide(ptx, "(ld|st)"), 0);
}

TEST_F(NvrtcTest, NeitherIndicesNorConstantDivisorsDivide) {
  const ElementwiseExpr expr = ExprOf(
      kInt64, [](const Var& a, const Var& b) { return FloorDivide(a, 7) + b; });
  const Tensor x(kInt64, {5, 7, 9});
  for (const int64_t narrow_index : {0, INT32_MAX}) {
    const std::string ptx = ExpectCompiles(
        SourceFor(expr, {x, x.Slice(1, 0, 1), x}, {narrow_index}));
    EXPECT_THAT(ptx, HasSubstr("mul.hi"));
    EXPECT_THAT(ptx, Not(ContainsRegex("\t(div|rem)\\.")));
  }
}

TEST_F(NvrtcTest, AQuotientAndItsRemainderShareADivision) {
  const auto divisions = [](Var (*formula)(const Var&, const Var&)) {
    const ElementwiseExpr expr = ExprOf(kInt32, formula);
    return Count(ExpectCompiles(SourceFor(expr, DenseOperands(expr))),
                 "\t(div|rem)\\.");
  };
  const int64_t alone =
      divisions([](const Var& a, const Var& b) { return FloorDivide(a, b); });
  EXPECT_GT(alone, 0);
  EXPECT_EQ(divisions([](const Var& a, const Var& b) {
              return FloorDivide(a, b) ^ a % b;
            }),
            alone);
}

TEST_F(NvrtcTest, NothingIsContractedFlushedOrApproximated) {
  const ElementwiseExpr expr = ExprOf(
      kFloat32, [](const Var& a, const Var& b) { return Sqrt(a * b + a) / b; });
  const std::string ptx = ExpectCompiles(SourceFor(expr, DenseOperands(expr)));
  // With .rn, the assembler may not contract them either.
  for (const char* exact : {"mul.rn.f32", "add.rn.f32", "sqrt.rn", "div.rn"})
    EXPECT_THAT(ptx, HasSubstr(exact));
  EXPECT_THAT(ptx, Not(ContainsRegex("fma\\.|\\.ftz|\\.approx")));
}

TEST(KernelWriterTest, ScalarsAndNamesAreNotInTheText) {
  const auto text_for = [](const std::string& name, int64_t number) {
    Program program;
    const Var x = program.Input(name, kInt32, {-1});
    program.Output("y", FloorDivide(x, number) + number);
    const ElementwiseExpr expr = ExprsOf(program).at(0).expr;
    return SourceFor(expr, DenseOperands(expr)).text;
  };
  EXPECT_EQ(text_for("x", 7), text_for("*/ asm(\"trap;\");", -12345));
}

TEST_F(NvrtcTest, SeesNoHeaderButThoseItIsGiven) {
  for (const char* header : {"cmath", "cuda_fp16.h"}) {
    EXPECT_THAT(
        [&] { Compile(Source{StrCat("#include <", header, ">")}, kHopper); },
        ThrowsWith<DeviceError>("cannot compile", header));
  }
}

}  // namespace
}  // namespace paddle::test
