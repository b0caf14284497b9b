// Runs random programs against an interpreter that has only values, and so
// cannot share the executor's mistakes about views, lifetimes and overlap.

#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "framework/runtime/executor.h"
#include "tests/framework/test_ops.h"

namespace paddle::framework {
namespace {

using ValuesByName = std::map<std::string, Values>;

void Interpret(const OpDesc& op, ValuesByName& variables) {
  Values out;
  for (const auto& [slot, names] : op.inputs) {
    for (const std::string& name : names) {
      const Values& term = variables.at(name);
      out.resize(term.size());
      for (size_t i = 0; i < out.size(); ++i) out[i] += term[i];
    }
  }
  if (op.type == "test_reverse") std::ranges::reverse(out);
  if (op.type == "test_scale") {
    for (int32_t& value : out) value *= 2;
  }
  variables[op.outputs.at("Out")[0]] = out;
}

class RandomProgramTest : public testing::Test {
 protected:
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }

  // It has the inputs x and y, and the persistable variable w.
  ProgramDesc RandomProgram() {
    ProgramDesc program = Program({"x", "y"}, {}, {});
    program.DeclareVar({"w", {DataType::kInt32, {-1}}, /*persistable=*/true});
    Strings names = {"x", "y", "w"};
    const auto any = [&] { return names[Below(names.size())]; };
    for (int ops = Below(12); ops > 0; --ops) {
      const std::string x = any();
      const std::string y = any();
      const std::string out = Below(4) == 0 ? any() : std::to_string(ops);
      const OpDesc choices[] = {Add(x, y, out), Op("test_sum", {x, y}, out),
                                Op("test_scale", {x}, out),
                                Op("test_reverse", {x}, out),
                                Op("test_flatten", {x}, out)};
      program.AppendOp(choices[Below(std::size(choices))]);
      names.push_back(out);
    }
    for (int i = Below(3); i >= 0; --i) program.AddOutput(any());
    return program;
  }

  Tensor RandomVector(int64_t size) {
    Values values(size);
    for (int32_t& value : values) value = Below(1000);
    return Vector(values);
  }

  Tensor MaybeReversed(const Tensor& tensor) {
    return Below(3) == 0 ? Reversed(tensor) : tensor;
  }

  // The inputs lie anywhere in a buffer, and each output that the caller gives
  // has a third of it.
  void CheckOneRun(const ProgramDesc& program, const PreparedProgram& prepared,
                   Scope& scope) {
    const int64_t size = Below(2) == 0 ? 3 : 1 + Below(40);
    const Tensor buffer = RandomVector(3 * size);
    const auto part = [&](int64_t start) {
      return MaybeReversed(buffer.Slice(0, start, size));
    };
    const std::vector<Tensor> inputs = {part(Below(2 * size)),
                                        part(Below(3) * size)};
    const Tensor w = MaybeReversed(RandomVector(size));
    scope.Set("w", w);
    ValuesByName expected = {{"x", ValuesOf(inputs[0])},
                             {"y", ValuesOf(inputs[1])},
                             {"w", ValuesOf(w)}};
    for (const OpDesc& op : program.block().ops) Interpret(op, expected);

    std::vector<Tensor> outputs(program.outputs().size());
    const Tensor expected_buffer = buffer.Clone();
    for (int i = 0; i < std::ssize(outputs); ++i) {
      if (Below(2) == 0) continue;
      outputs[i] = part(i * size);
      const Tensor third = expected_buffer.Slice(0, i * size, size);
      (outputs[i].is_contiguous() ? Tensor(third) : Reversed(third))
          .CopyFrom(Vector(expected.at(program.outputs()[i])));
    }

    prepared.Run(inputs, outputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      ASSERT_EQ(ValuesOf(outputs[i]), expected.at(program.outputs()[i]));
    }
    ASSERT_EQ(ValuesOf(buffer), ValuesOf(expected_buffer));
    ASSERT_EQ(ValuesOf(scope.Get("w")), expected.at("w"));
    ASSERT_FALSE(scope.Get("w").MayOverlap(buffer));
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(RandomProgramTest, AgreesWithAPlainInterpreter) {
  for (int round = 0; round < 3000; ++round) {
    const Executor executor;
    const ProgramDesc program = RandomProgram();
    const PreparedProgram prepared = executor.Prepare(program);
    for (int run = 0; run < 4; ++run) {
      ASSERT_NO_FATAL_FAILURE(CheckOneRun(program, prepared, executor.scope()))
          << "program " << round << ", run " << run;
    }
  }
}

}  // namespace
}  // namespace paddle::framework
