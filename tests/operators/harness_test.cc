// OpTest must fail on each kind of faulty op. Like an op author's test, this
// one links the shared library.

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <set>
#include <utility>

#include "framework/op/op_kernel.h"
#include "framework/op/op_registry.h"
#include "operators/symbols.h"
#include "paddle/testing/op_test.h"
#include "paddle/testing/scoped_settings.h"
#include "platform/cpu/isa.h"

namespace paddle::test {
namespace {

using framework::ExecutionContext;
using framework::InferContext;
using framework::OpDef;
using framework::Symbol;
using framework::Tensor;
using platform::Isa;

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

Tensor Floats(const std::vector<float>& values) {
  return Tensor::Of<float>({std::ssize(values)}, values);
}

// The op "copy" copies X to Out, and then does what a test has asked for.
std::function<void(Tensor& x, Tensor& out)> after_copy;
std::function<void(InferContext&)> after_inference;
std::function<Symbol(Symbol upstream, Symbol x)> gradient_of_copy;

class CopyKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    Tensor x = ctx.Input("X");  // A writable view of the same memory.
    ctx.Output("Out").CopyFrom(x);
    after_copy(x, ctx.Output("Out"));
  }
};

// The op "swap" gives its two inputs back in the other order.
class SwapKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    ctx.Output("First").CopyFrom(ctx.Input("X", 1));
    ctx.Output("Second").CopyFrom(ctx.Input("X", 0));
  }
};

class IdleKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const ExecutionContext& /*ctx*/) const override {}
};

OpDef ShapedLikeX(const std::string& type) {
  return OpDef(type, "An op for testing the harness.")
      .Input("X")
      .Output("Out")
      .InferType([](InferContext& ctx) {
        ctx.Output("Out").dtype = ctx.Input("X").dtype;
      })
      .InferShape([](InferContext& ctx) {
        ctx.Output("Out").dims = ctx.Input("X").dims;
        after_inference(ctx);
      });
}

void RegisterTestOps() {
  const auto swap = [](InferContext& ctx) {
    ctx.Output("First") = ctx.Input("X", 1);
    ctx.Output("Second") = ctx.Input("X", 0);
  };
  auto& registry = framework::OpRegistry::Global();
  registry.Add(ShapedLikeX("copy").Kernel<CopyKernel>().Grad(
      [](framework::GradContext& ctx) {
        ctx.Give("X", [&] {
          return gradient_of_copy(ctx.Upstream(), ctx.Value("X"));
        });
      }));
  registry.Add(ShapedLikeX("idle").Kernel<IdleKernel>());
  registry.Add(OpDef("swap", "An op for testing the harness.")
                   .Input("X", framework::Arity::kList)
                   .Output("First")
                   .Output("Second")
                   .InferType(swap)
                   .InferShape(swap)
                   .Kernel<SwapKernel>());
}

class HarnessTest : public ::testing::Test {
 protected:
  HarnessTest() {
    [[maybe_unused]] static const bool registered = (RegisterTestOps(), true);
    after_copy = [](Tensor&, Tensor&) {};
    after_inference = [](InferContext&) {};
  }

  const Tensor x = Floats({1, 2, 3});
  const OpTest copy = OpTest("copy").Input("X", x.Clone());
};

TEST_F(HarnessTest, RunsOnEveryIsaAndRestoresTheSettings) {
  const ScopedSettings settings;
  platform::SetIsa(Isa::kScalar);
  platform::SetNumThreads(7);
  std::set<Isa> seen;
  after_copy = [&](Tensor&, Tensor&) { seen.insert(platform::ActiveIsa()); };
  copy.Expect(x);
  EXPECT_EQ(seen.size(), platform::SupportedIsas().size());
  EXPECT_EQ(platform::ActiveIsa(), Isa::kScalar);
  EXPECT_EQ(platform::NumThreads(), 7);
}

TEST_F(HarnessTest, ShowsAWrongElementWithItsInputs) {
  EXPECT_NONFATAL_FAILURE(
      copy.Expect(Floats({1, 2.5, 3})),
      "copy(X=float32[3])\n"
      "on cpu with scalar, on one thread: Out: 1 of 3 elements differ\n"
      "  at [1]: got 2.0 (0x40000000); expected 2.5 (0x40200000); X = 2.0");
}

TEST_F(HarnessTest, CatchesAWrongTypeOrShape) {
  EXPECT_NONFATAL_FAILURE(copy.Expect(Tensor::Of<double>({3}, {1, 2, 3})),
                          "is float32[3]; expected float64[3]");
  EXPECT_NONFATAL_FAILURE(copy.Expect(x.Reshape({1, 3})),
                          "is float32[3]; expected float32[1, 3]");
}

TEST_F(HarnessTest, CatchesAFaultOfOneIsa) {
  const Isa best = platform::SupportedIsas().back();
  after_copy = [&](Tensor&, Tensor& out) {
    if (platform::ActiveIsa() == best) out.data<float>()[2] = 0;
  };
  EXPECT_NONFATAL_FAILURE(copy.Expect(x), StrCat("with ", IsaName(best)));
}

TEST_F(HarnessTest, CatchesAFaultOfSeveralThreads) {
  after_copy = [](Tensor&, Tensor& out) {
    if (platform::NumThreads() > 1) out.data<float>()[0] = 0;
  };
  EXPECT_NONFATAL_FAILURE(copy.Expect(x), "on several threads");
}

TEST_F(HarnessTest, CatchesInferenceThatNeedsKnownSizes) {
  after_inference = [](InferContext& ctx) {
    if (!ctx.Input("X").dims.is_known()) ctx.Output("Out").dims = {1};
  };
  EXPECT_NONFATAL_FAILURE(copy.Expect(x), "with sizes declared unknown");
}

TEST_F(HarnessTest, CatchesAChangedInput) {
  after_copy = [](Tensor& input, Tensor&) { input.data<float>()[0] = 9; };
  EXPECT_NONFATAL_FAILURE(copy.Expect(x), "the input X was changed");
}

TEST_F(HarnessTest, CatchesAWriteOnEitherSideOfTheOutput) {
  for (const int offset : {-1, 3}) {
    after_copy = [offset](Tensor&, Tensor& out) {
      // Only the guarded output is misaligned, and safe to overrun.
      if (reinterpret_cast<uintptr_t>(out.raw_data()) % 16 != 0) {
        out.data<float>()[offset] = 0;
      }
    };
    EXPECT_NONFATAL_FAILURE(copy.Expect(x), "wrote outside Out");
  }
}

TEST_F(HarnessTest, CatchesAnUnwrittenOutputThoughThePoolHeldTheAnswer) {
  copy.Expect(x);
  EXPECT_NONFATAL_FAILURE(OpTest("idle").Input("X", x).Expect(x),
                          "elements differ");
}

TEST_F(HarnessTest, ChecksEveryOutput) {
  const Tensor y = Floats({4});
  const OpTest swap = OpTest("swap").Input("X", x).Input("X", y);
  swap.ExpectOutputs({{"First", y}, {"Second", x}});
  EXPECT_NONFATAL_FAILURE(
      swap.ExpectOutputs({{"First", y}, {"Second", Floats({1, 2, 4})}}),
      "Second: 1 of 3");
}

TEST_F(HarnessTest, AppliesTheTolerance) {
  const Tensor near = Floats({1 + 0x1p-22, 2, 3});
  copy.WithinUlps(2).Expect(near);
  EXPECT_NONFATAL_FAILURE(copy.WithinUlps(1).Expect(near), "more than 1 ULP");
}

TEST_F(HarnessTest, ChecksAnErrorsTypeAndMessage) {
  EXPECT_NONFATAL_FAILURE(copy.ExpectError<ValueError>(), "gave float32[3]");
  after_copy = [](Tensor&, Tensor&) { throw ValueError("too hot"); };
  copy.ExpectError<ValueError>("copy", "too hot");
  EXPECT_NONFATAL_FAILURE(copy.ExpectError<TypeError>(),
                          "expected paddle::platform::TypeError");
  EXPECT_NONFATAL_FAILURE(copy.ExpectError<ValueError>("too cold"),
                          "lacks \"too cold\"");
  EXPECT_NONFATAL_FAILURE(copy.Expect(x), "too hot");
}

TEST_F(HarnessTest, DoesNotTakeAMisspeltAttributeForTheValueErrorAskedFor) {
  EXPECT_NONFATAL_FAILURE(copy.Attr("axes", 9).ExpectError<ValueError>(),
                          "NameError");
}

TEST_F(HarnessTest, FailsOnAPlaceThatCannotRunTheOp) {
  EXPECT_NONFATAL_FAILURE(copy.On(CUDAPlace()).Expect(x), "on cuda:0");
}

TEST_F(HarnessTest, CatchesAWrongDerivativeOfEitherOrder) {
  const OpTest test =
      OpTest("copy").Input("X", Tensor::Of<double>({2}, {1, 2})).On(CPUPlace());
  gradient_of_copy = [](Symbol g, Symbol) { return g; };
  test.CheckGrad();
  gradient_of_copy = [](Symbol g, Symbol) { return g * 1.0001; };
  EXPECT_NONFATAL_FAILURE(test.CheckGrad(), "the first derivative by X:");
  gradient_of_copy = [](Symbol g, Symbol) {
    return (g * 1e9).Then("round") / 1e9;
  };
  EXPECT_NONFATAL_FAILURE(test.CheckGrad(), "the second derivative");
  EXPECT_NONFATAL_FAILURE(test.Constant("X").CheckGrad(), "expected float64");
  EXPECT_NONFATAL_FAILURE(copy.CheckGrad(), "expected float64");
}

TEST_F(HarnessTest, AGradientMayCompareSymbols) {
  gradient_of_copy = [](Symbol g, Symbol x) {
    return operators::sym::Where((x == 1) | (x != 1), g, 0);
  };
  OpTest("copy")
      .Input("X", Tensor::Of<double>({2}, {1, 2}))
      .On(CPUPlace())
      .CheckGrad();
}

TEST(TensorsMatchTest, AnyNanMatchesOnlyAnotherNan) {
  EXPECT_TRUE(TensorsMatch(Floats({kNan}), Floats({-std::nanf("7")})));
  EXPECT_FALSE(TensorsMatch(Floats({kNan}), Floats({kInf}), 1 << 30));
  EXPECT_FALSE(TensorsMatch(Floats({1}), Floats({kNan}), 1 << 30));
}

TEST(TensorsMatchTest, NoToleranceCrossesZeroOrReachesInfinity) {
  const float largest = std::numeric_limits<float>::max();
  EXPECT_FALSE(TensorsMatch(Floats({0.0}), Floats({-0.0}), 4));
  EXPECT_FALSE(TensorsMatch(Floats({largest}), Floats({kInf}), 4));
  EXPECT_FALSE(TensorsMatch(Floats({-kInf}), Floats({kInf}), 4));
}

TEST(TensorsMatchTest, IntegersHaveNoTolerance) {
  EXPECT_FALSE(TensorsMatch(Tensor::Of<int32_t>({}, {1}),
                            Tensor::Of<int32_t>({}, {2}), 4));
}

TEST(TensorsMatchTest, ComparesShapesAndValuesButNotLayouts) {
  const Tensor reversed = Floats({3, 2, 1}).Slice(0, 2, 3, -1);
  EXPECT_TRUE(TensorsMatch(reversed, Floats({1, 2, 3})));
  EXPECT_FALSE(TensorsMatch(reversed, Floats({3, 2, 1})));
  EXPECT_FALSE(TensorsMatch(reversed.Reshape({3, 1}), reversed));
}

}  // namespace
}  // namespace paddle::test
