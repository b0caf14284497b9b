// What OpTest::CheckGrad does on one place.

#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "framework/ir/program_desc.h"
#include "paddle/testing/tensor_match.h"
#include "platform/place.h"

namespace paddle::test {

struct GradientCase {
  std::string type;
  framework::AttributeMap attrs;
  std::vector<NamedTensor> inputs;  // Each named by its slot.
  std::vector<std::string> output_slots;
  std::vector<std::string> constant_slots;
};

::testing::AssertionResult GradientsMatchDifferences(const GradientCase& op,
                                                     Place place);

}  // namespace paddle::test
