#include "tests/operators/gradients/cases.h"

#include "tests/operators/common/samples.h"

namespace paddle::test {

Tensor Reals(const Dims& dims, Number low, Number high) {
  static Sampler sampler;
  return Tabulate(kFloat64, dims,
                  [&](const Ints&) { return sampler.Uniform(low, high); });
}

const Cases& AllCases() {
  static const Cases all = [] {
    Cases cases;
    AddElementwiseCases(cases);
    AddShapeCases(cases);
    AddNetworkCases(cases);
    return cases;
  }();
  return all;
}

}  // namespace paddle::test
