// What the checks of OpTest find. They know no test framework, so that Python's
// share them.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "framework/tensor/tensor.h"

namespace paddle::test {

// What is wrong, if anything.
using Mismatch = std::optional<std::string>;

using Comparison = std::function<Mismatch(const framework::Tensor& actual,
                                          const framework::Tensor& expected)>;

struct NamedTensor {
  std::string name;
  framework::Tensor tensor;
};

// See TensorsMatch.
Mismatch Compare(const framework::Tensor& actual,
                 const framework::Tensor& expected, int max_ulps = 0,
                 const std::vector<NamedTensor>& sources = {},
                 double max_error = 0);

}  // namespace paddle::test
