// Which loops an expression gets, and that generated ones agree with compiled
// ones.

#include <algorithm>
#include <array>
#include <numeric>

#include "framework/op/op_registry.h"
#include "operators/engines/elementwise/cpu/loop_calls.h"
#include "operators/engines/elementwise/jit/trace.h"
#include "platform/cpu/isa.h"
#include "platform/cpu/streaming.h"
#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/common/random_program.h"
#include "tests/operators/passes/plans.h"

namespace paddle::test {
namespace {

using operators::ElementwiseExpr;
using operators::Generation;
using operators::Primitive;
using platform::Isa;

TEST(LoopChoiceTest, AQuotientAndItsRemainderShareALoop) {
  for (const DataType dtype : {kInt32, kUInt64, kFloat32}) {
    ElementwiseExpr expr;
    const ElementwiseExpr::Value a = expr.Input(dtype);
    const ElementwiseExpr::Value remainder =
        expr.Apply(Primitive::kMod, {a, expr.Constant(7, dtype)});
    const ElementwiseExpr::Value quotient =
        expr.Apply(Primitive::kFloorDiv, {a, expr.Constant(7, dtype)});
    expr.Output(remainder);
    expr.Output(quotient);
    const auto calls =
        ChooseLoops(expr, platform::ActiveIsa(), Generation::kOff).calls;
    ASSERT_EQ(calls.size(), 1);
    EXPECT_THAT(calls[0].results, ElementsAre(quotient.step, remainder.step));
  }
}

TEST(LoopChoiceTest, AGeneratedLoopDividesOnceToo) {
  ElementwiseExpr expr;
  const ElementwiseExpr::Value a = expr.Input(kInt32);
  const ElementwiseExpr::Value b = expr.Input(kInt32);
  const std::array steps = {expr.Apply(Primitive::kFloorDiv, {a, b}).step,
                            expr.Apply(Primitive::kMod, {a, b}).step};
  namespace jit = operators::jit;
  const jit::VectorCode code =
      jit::Trace(expr, 4, std::array{a.step, b.step}, steps, steps);
  EXPECT_EQ(std::ranges::count(code.instructions, jit::Opcode::kDiv,
                               &jit::Instruction::opcode),
            1);
}

TEST(LoopChoiceTest, CheapStepsBetweenCostlyOnesBecomeOneLoop) {
  ElementwiseExpr expr;
  ElementwiseExpr::Value x = expr.Input(kFloat32);
  for (const Primitive primitive :
       {Primitive::kAbs, Primitive::kSqrt, Primitive::kFloor, Primitive::kExp,
        Primitive::kNeg, Primitive::kRelu}) {
    x = expr.Apply(primitive, {x});
  }
  expr.Output(x);
  for (const Isa isa : platform::SupportedIsas()) {
    const bool generates = isa == Isa::kAvx2 || isa == Isa::kAvx512;
    EXPECT_EQ(ChooseLoops(expr, isa, Generation::kOn).calls.size(),
              generates ? 3 : 6)
        << IsaName(isa);
  }
}

// A step on each side puts the op in a generated loop, if it can be in one.
Var Wrapped(const Var& x) { return x.dtype() == kBool ? LogicalNot(x) : -x; }

TEST(GeneratedLoopTest, EveryOpOnSpecialValues) {
  int programs = 0;
  for (const DataType dtype : {kBool, kInt32, kFloat16, kFloat32, kFloat64}) {
    const auto [x_values, y_values] =
        Cross(SpecialValues(dtype), SpecialValues(dtype));
    const Dims dims = {1024 / x_values.numel() + 1, x_values.numel()};
    const FeedMap feed = {{"x", x_values.BroadcastTo(dims).Clone()},
                          {"y", y_values.BroadcastTo(dims).Clone()}};
    for (const std::string& type : ElementwiseOpTypes()) {
      const framework::OpDef* op = &framework::OpRegistry::Global().Get(type);
      SCOPED_TRACE(StrCat(op->type(), " on ", dtype));
      Program program;
      const Var x = program.Input("x", dtype, dims);
      const Var y = program.Input("y", dtype, dims);
      VarSlots inputs;
      for (const framework::SlotDef& slot : op->inputs()) {
        if (slot.name != "ScaleTensor")
          inputs.emplace_back(slot.name,
                              inputs.size() % 2 == 0 ? Wrapped(x) : y);
      }
      AttributeMap attrs = RecordOf(type).elementwise_attrs.front();
      if (op->type() == "cast")
        attrs["out_dtype"] = dtype == kBool ? kFloat64 : kBool;
      if (op->type() == "elementwise_div")
        attrs.emplace("zero_division", "zero");
      if (op->type() == "elementwise_pow" && dtype == kInt32) continue;
      try {
        program.Output("out",
                       Wrapped(program.AppendOp(op->type(), inputs, attrs)));
      } catch (const TypeError&) {
        continue;  // The op does not take this type.
      }
      ExpectPassesChangeNothing(program, {feed});
      ++programs;
    }
  }
  EXPECT_GT(programs, 200);
}

TEST(GeneratedLoopTest, MoreValuesThanRegisters) {
  for (const DataType dtype : {kFloat32, kFloat64}) {
    Program program;
    const Var x = program.Input("x", dtype, {-1});
    std::vector masks(12, x);
    std::vector terms(40, x);
    for (size_t i = 0; i < masks.size(); ++i) masks[i] = x > i;
    for (size_t i = 0; i < terms.size(); ++i) terms[i] = x * (i + 0.5);
    Var total = x;
    for (size_t i = 0; i < terms.size(); ++i)
      total = Where(masks[i % masks.size()], total + terms[i], total);
    program.Output("total", total);
    ExpectPassesChangeNothing(program,
                              {{{"x", Sampler().Ordinary(dtype, {1001})}}});
  }
}

// Both kinds of loop, from the start of a cache line and from inside one.
TEST(StreamingTest, LargeOutputsAreWrittenWholeAndNoFurther) {
  int64_t count = 1 << 16;
  while (!platform::IsWorthStreaming(8 * count)) count += count / 4;
  Tensor source(kInt32, {count});
  std::iota(source.data<int32_t>(), source.data<int32_t>() + count, 0);
  const ScopedSettings settings;
  for (const Isa isa : platform::SupportedIsas()) {
    SetIsa(isa);
    for (const int32_t factor : {1, 3}) {
      Program program;
      const Var x = program.Input("x", kInt32, {-1});
      program.Output("y", (factor == 1 ? x : x * factor) + 7);
      for (const int64_t start : {16, 1 + 4 * factor}) {
        Tensor room(kInt32, {count + 32});
        int32_t* data = room.data<int32_t>();
        std::fill_n(data, room.numel(), -1);
        Tensor out = room.Slice(0, start, count);
        Executor().Prepare(program).Run({&source, 1}, {&out, 1});
        int64_t wrong = 0;
        for (int64_t i = -start; i < room.numel() - start; ++i) {
          wrong +=
              data[start + i] != (i < 0 || i >= count ? -1 : i * factor + 7);
        }
        EXPECT_EQ(wrong, 0) << IsaName(isa) << " from " << start;
      }
    }
  }
}

}  // namespace
}  // namespace paddle::test
