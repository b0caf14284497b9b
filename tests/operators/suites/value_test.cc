// Each op gives its reference's results, on every type that it takes.

#include "paddle/testing/gpu_share.h"
#include "tests/operators/suites/suite.h"

namespace paddle::test {
namespace {

class OpValueTest : public RecordTest {
 protected:
  void Check(const OpSample& sample) const {
    // OpTest has no blocks, and also runs an op with its sizes unknown.
    if (sample.attrs.contains("sub_block") || sample.needs_known_sizes) {
      SCOPED_TRACE(Describe(sample));
      for (const Place place : PlacesForNextCase())
        ExpectResults(ProgramOf(sample), sample, place);
      return;
    }
    const std::vector<NamedTensor> expected = ExpectedOutputs(sample);
    const DataType dtype = expected[0].tensor.dtype();
    TestOf(sample)
        .WithinUlps(record.MaxUlps(dtype))
        .Within(record.MaxError(dtype))
        .ExpectOutputs(expected);
  }
};

TEST_P(OpValueTest, MatchesTheReferenceOrRefusesTheType) {
  for (const DataType dtype : kAllDataTypes) {
    const Samples samples = record.SamplesOf(dtype);
    ASSERT_FALSE(samples.empty());
    if (!record.Takes(dtype)) {
      TestOf(samples[0]).ExpectError<TypeError>();
      continue;
    }
    for (const OpSample& sample : samples) Check(sample);
  }
}

INSTANTIATE_TEST_SUITE_P(, OpValueTest, EachRecord(), OpName);

}  // namespace
}  // namespace paddle::test
