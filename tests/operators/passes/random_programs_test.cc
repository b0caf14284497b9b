// Optimised and plain runs of seeded random programs give the same bits.

#include "tests/operators/common/random_program.h"
#include "tests/operators/passes/plans.h"

namespace paddle::test {
namespace {

TEST(RandomProgramsTest, PassesChangeNoBit) {
  Sampler sampler;
  for (int i = 0; i < 600 && !HasFailure(); ++i) {
    RandomProgram program(sampler);
    SCOPED_TRACE(ToJson(program.desc()));
    ExpectPassesChangeNothing(program.desc(), {program.Feed(), program.Feed()});
  }
}

TEST(RandomProgramsTest, NorDoesAnySubsetOfThem) {
  Sampler sampler;
  for (int i = 0; i < 400 && !HasFailure(); ++i) {
    RandomProgram program(sampler);
    Strings skipped;
    for (const char* pass : {"dead", "copies", "common", "fold", "fuse"}) {
      if (sampler.OneIn(2)) skipped.emplace_back(pass);
    }
    SCOPED_TRACE(
        StrCat("without ", Join(skipped), ": ", ToJson(program.desc())));
    const FeedMap feed = program.Feed();
    ExpectSameBits(PrepareWithout(skipped, program.desc()).Run(feed),
                   PrepareWithout({"all"}, program.desc()).Run(feed));
  }
}

}  // namespace
}  // namespace paddle::test
