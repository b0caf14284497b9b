// What the suites that are driven by the op records share.

#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "framework/op/op_registry.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/common/sample_program.h"

namespace paddle::test {

// Instantiate it with EachRecord() and OpName.
class RecordTest : public ::testing::TestWithParam<std::string> {
 protected:
  // The samples of those of `dtypes` that the op takes.
  Samples SamplesOf(const std::vector<DataType>& dtypes) const {
    Samples samples;
    for (const DataType dtype : dtypes) {
      if (!record.Takes(dtype)) continue;
      for (const OpSample& sample : record.SamplesOf(dtype))
        samples.push_back(sample);
    }
    return samples;
  }

  // Expects the reference's results from a program that computes the sample.
  void ExpectResults(const framework::ProgramDesc& program,
                     const OpSample& sample, Place place = CPUPlace()) const {
    // An importer drops the inputs that nothing reads.
    const framework::FeedMap given = FeedOf(sample);
    framework::FeedMap feed;
    for (const std::string& name : program.inputs())
      feed[name] = given.at(name);

    const Tensors results = framework::Executor(place).Run(program, feed);
    const Tensors expected = record.Expected(sample);
    ASSERT_EQ(results.size(), expected.size());
    for (size_t i = 0; i < results.size(); ++i) {
      const DataType dtype = expected[i].dtype();
      EXPECT_TRUE(TensorsMatch(results[i], expected[i], record.MaxUlps(dtype),
                               {}, record.MaxError(dtype)))
          << "output " << i;
    }
  }

  const OpRecord& record = RecordOf(GetParam());
  const framework::OpDef& def = framework::OpRegistry::Global().Get(GetParam());
};

inline auto EachRecord(bool (*is_wanted)(const OpRecord&) = nullptr) {
  return ::testing::ValuesIn(OpRecords::Global().Types(is_wanted));
}

}  // namespace paddle::test
