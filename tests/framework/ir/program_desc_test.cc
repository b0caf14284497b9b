#include "framework/ir/program_desc.h"

#include <set>

#include "tests/framework/test_ops.h"
#include "tests/throws.h"

namespace paddle::framework {
namespace {

TEST(ProgramDesc, FindsDeclarationsInEnclosingBlocks) {
  ProgramDesc program = Program({"x"}, {}, {});
  const int outer = program.AppendBlock(0);
  const int inner = program.AppendBlock(outer);
  program.DeclareVar({"local"}, outer);
  EXPECT_EQ(program.FindVar("x", inner), program.FindVar("x"));
  EXPECT_NE(program.FindVar("local", inner), nullptr);
  EXPECT_EQ(program.FindVar("local"), nullptr);
}

TEST(ProgramDesc, ARefusedEditChangesNothing) {
  ProgramDesc program = Program({"x"}, {}, {});
  const ProgramDesc before = program;
  EXPECT_THAT([&] { program.AddInput("x", {}); },
              ThrowsWith<ValueError>("\"x\" is declared twice"));
  EXPECT_THROW(program.AddInput("", {}), ValueError);
  EXPECT_THROW(program.AddInput("y", {DataType::kBool, {-2}}), ValueError);
  EXPECT_THROW(program.AddOutput(""), ValueError);
  EXPECT_THROW(program.AppendOp(Op("any", {""}, "y")), ValueError);
  EXPECT_THROW(program.AppendOp(Op("any", {"x"}, "y"), 1), ValueError);
  EXPECT_THROW(program.AppendBlock(-1), ValueError);
  EXPECT_TRUE(program == before);
}

TEST(ProgramDesc, AnEmptySlotIsAMissingOne) {
  EXPECT_TRUE(Program({}, {Op("any", {}, "y")}, {}) ==
              Program({}, {{"any", {}, {{"Out", {"y"}}}}}, {}));
}

TEST(ProgramDesc, EveryEditMakesANewRevision) {
  ProgramDesc program;
  ProgramDesc copy = program;
  EXPECT_EQ(copy.revision(), program.revision());
  std::set<uint64_t> seen = {program.revision(), ProgramDesc().revision()};
  const auto is_new = [&](const ProgramDesc& edited) {
    return seen.insert(edited.revision()).second;
  };
  program.AddInput("x", {});
  EXPECT_TRUE(is_new(program));
  copy.AddInput("x", {});
  EXPECT_TRUE(is_new(copy));
  program.AppendOp(Op("any", {"x"}, "y"));
  EXPECT_TRUE(is_new(program));
  program.RenameVar("y", "z", 0);
  EXPECT_TRUE(is_new(program));
  program.AddOutput("z");
  EXPECT_TRUE(is_new(program));
  program.AppendBlock(0);
  EXPECT_TRUE(is_new(program));
}

TEST(ProgramDesc, RenamesFromAGivenOpOn) {
  ProgramDesc program =
      Program({}, {Op("first", {"t"}, "t"), Op("second", {"t"}, "t")}, {});
  program.RenameVar("t", "u", 1);
  EXPECT_TRUE(
      program ==
      Program({}, {Op("first", {"t"}, "t"), Op("second", {"u"}, "u")}, {}));
}

TEST(ProgramDesc, LimitsItsOpsAndNesting) {
  ProgramDesc program;
  int block = 0;
  for (int depth = 1; depth < kMaxNesting; ++depth) {
    block = program.AppendBlock(block);
  }
  EXPECT_THAT([&] { program.AppendBlock(block); },
              ThrowsWith<ValueError>("at most 256 deep"));
  for (int i = 0; i < kMaxOps; ++i) program.AppendOp({}, i % 16);
  EXPECT_THAT([&] { program.AppendOp({}); },
              ThrowsWith<ValueError>("at most 1000000 ops"));
}

}  // namespace
}  // namespace paddle::framework
