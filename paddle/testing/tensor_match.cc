#include "paddle/testing/tensor_match.h"

namespace paddle::test {

::testing::AssertionResult TensorsMatch(const framework::Tensor& actual,
                                        const framework::Tensor& expected,
                                        int max_ulps,
                                        const std::vector<NamedTensor>& sources,
                                        double max_error) {
  const Mismatch mismatch =
      Compare(actual, expected, max_ulps, sources, max_error);
  return mismatch ? ::testing::AssertionFailure() << *mismatch
                  : ::testing::AssertionSuccess();
}

}  // namespace paddle::test
