// Small int32 ops, one for each way that the framework treats an op. They are
// registered before main, as an op from outside the library would be.
//
//   test_scale    Out = X * factor, by default 2; 0 in X is an error if
//                 on_zero is "error". It also has a float32 kernel.
//   test_sum      Out = the sum of the list X, all of one shape.
//   test_add      Out = X + Y, broadcast; kElementwise.
//   test_reverse  Out = X backwards along axis 0; kView.
//   test_flatten  Out = X with one axis; kView.
//   test_iota     Out = 0, 1, ... up to the element of X.
//   test_nonzero  Out = the elements of X that are not 0; kAllocatesOutputs.
//   test_branch   Out = X; it requires the block attribute `body`.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/tensor/tensor.h"

namespace paddle::framework {

// How often the framework has called into test_scale.
struct ScaleCalls {
  std::atomic<int> type_inferences;
  std::atomic<int> shape_inferences;
  std::atomic<int> kernel_constructions;
};
extern ScaleCalls scale_calls;

// An op with its slots X and Out filled.
OpDesc Op(const std::string& type, const Strings& x, const std::string& out,
          const AttributeMap& attrs = {});
OpDesc Add(const std::string& x, const std::string& y, const std::string& out);

// A program whose inputs are int32 vectors of any length.
ProgramDesc Program(const Strings& inputs, const std::vector<OpDesc>& ops,
                    const Strings& outputs);

using Values = std::vector<int32_t>;

Tensor Vector(const Values& values);
// 0, 1, 2 and so on, in row-major order.
Tensor Counting(const Dims& dims);
Values ValuesOf(const Tensor& tensor);
Tensor Reversed(const Tensor& tensor);

}  // namespace paddle::framework
