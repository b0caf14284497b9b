// For tests that choose an op's memory or count its threads, as OpTest cannot.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "framework/runtime/executor.h"
#include "paddle/testing/tensor_match.h"

namespace paddle::test {

// An op with its inputs, prepared for the active instruction set.
class PreparedOp {
 public:
  PreparedOp(const std::string& type, const std::vector<NamedTensor>& inputs,
             const framework::AttributeMap& attrs = {},
             Place place = CPUPlace());

  // Returns the result, which is `out` if that is defined.
  framework::Tensor Run(framework::Tensor out = {}) const;

 private:
  std::vector<framework::Tensor> inputs_;
  framework::PreparedProgram prepared_;
};

void ForEachIsa(const std::function<void()>& body);

}  // namespace paddle::test
