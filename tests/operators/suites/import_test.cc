// Each op gives its reference's results after a trip through PaddlePaddle's
// formats.

#include <gmock/gmock.h>

#include "paddle/io/model.h"
#include "paddle/io/model/saved_program.h"
#include "tests/operators/suites/pir_writer.h"
#include "tests/operators/suites/suite.h"
#include "tests/throws.h"

namespace paddle::test {
namespace {

using OpImportTest = RecordTest;

// PaddlePaddle's attributes are float32, so float64 results would lose digits.
constexpr std::array kSavedTypes = {kFloat32, kInt64, kBool};

// Without the copy of Paddlet's own JSON that SaveModel adds, and that
// LoadModel would read instead.
std::string AsPdmodel(const OpSample& sample) {
  return io::WriteProtobuf({io::Export(ProgramOf(sample))});
}

TEST_P(OpImportTest, ComesBackFromPdmodel) {
  for (const OpSample& sample :
       SamplesOf({kSavedTypes.begin(), kSavedTypes.end()})) {
    SCOPED_TRACE(Describe(sample));
    if (sample.why_not_in_paddle) {
      EXPECT_THAT([&] { AsPdmodel(sample); }, ThrowsWith<ValueError>(".json"))
          << "the record says: " << sample.why_not_in_paddle;
    } else {
      EXPECT_NO_THROW(
          ExpectResults(ParseModel(AsPdmodel(sample)).program, sample));
    }
  }
}

TEST_P(OpImportTest, ComesFromPirUnderEachOfItsNames) {
  int count = 0;
  for (const DataType dtype : kSavedTypes) {
    for (const OpSample& sample : SamplesOf({dtype})) {
      // No file has an op that promotes, since PaddlePaddle's do not.
      const bool promotes =
          !IsFloat(dtype) && IsFloat(record.Expected(sample)[0].dtype());
      const char* const why = sample.why_not_in_paddle;
      if (promotes || (why != nullptr && why != kOnlyInPir)) continue;
      for (const framework::Spelling& spelling : def.pir()) {
        const std::optional<std::string> file = AsPir(sample, spelling);
        if (!file) continue;
        SCOPED_TRACE(StrCat(Describe(sample), " as ", *file));
        EXPECT_NO_THROW(ExpectResults(ParseModel(*file).program, sample));
        ++count;
      }
    }
  }
  EXPECT_EQ(count > 0, !def.pir().empty())
      << "the record needs a sample that PIR can express";
}

INSTANTIATE_TEST_SUITE_P(, OpImportTest, EachRecord(), OpName);

}  // namespace
}  // namespace paddle::test
