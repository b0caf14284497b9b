// Tests an op under GoogleTest, as a one-op program:
//
//   OpTest("elementwise_floordiv")
//       .Input("X", Tensor::Of<int32_t>({2}, {7, -7}))
//       .Attr("scalar_y", 2)
//       .Expect(Tensor::Of<int32_t>({2}, {3, -4}));
//
//   OpTest("eye").Attr("num_rows", -2).ExpectError<ValueError>("num_rows");
//
// The program runs on each available place that the op has a kernel for, and on
// the CPU with each supported instruction set. A GPU gets the inputs in its own
// memory, with their strides and alignment. Expect runs it
//
//  - on one thread, and then again on several;
//  - with the inputs' sizes declared unknown;
//  - into the caller's outputs, which lie misaligned between guard bytes.
//
// No run may change an input. The first run to go wrong fails the test.
//
// On a GPU, a case of an elementwise op or of a gradient compiles kernels. With
// PADDLET_TEST_GPU_ONE_IN=N it gets each test's first such case, and a seeded
// one in N of the rest. PADDLET_TEST_PLACE names the one place to run on.

#pragma once

#include <optional>
#include <source_location>
#include <string>
#include <typeinfo>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/tensor/tensor.h"
#include "paddle/testing/tensor_match.h"
#include "platform/errors.h"
#include "platform/place.h"

namespace paddle::test {

class OpTest {
 public:
  explicit OpTest(std::string type,
                  std::source_location where = std::source_location::current());

  // Each of these returns a changed copy, so one OpTest can start many.

  // Naming a slot again appends to its list.
  [[nodiscard]] OpTest Input(std::string slot, framework::Tensor tensor) const;
  [[nodiscard]] OpTest Attr(const std::string& name,
                            framework::Attribute value) const;
  // Without this, results must match bit for bit; see TensorsMatch.
  [[nodiscard]] OpTest WithinUlps(int max_ulps) const;
  // Also lets a float be this far off, as a sum near 0 must be.
  [[nodiscard]] OpTest Within(double max_error) const;
  // Runs only on `place`, and fails if it cannot.
  [[nodiscard]] OpTest On(Place place) const;

  // Leaves a slot's floats out of CheckGrad.
  [[nodiscard]] OpTest Constant(std::string slot) const;

  // For an op whose gradient has none of its own.
  [[nodiscard]] OpTest OnlyFirstDerivatives() const;

  // Checks the op's first output slot.
  void Expect(const framework::Tensor& output) const;

  // Checks several outputs, each named by its slot.
  void ExpectOutputs(const std::vector<NamedTensor>& outputs) const;

  // Checks the first and second derivatives by each float input against central
  // differences, under random upstream gradients. The floats must be float64,
  // and not within 1e-5 of a kink. `output_slots` names a list once for each of
  // its tensors, and defaults to the required slots.
  void CheckGrad(std::vector<std::string> output_slots = {}) const;

  // Checks that preparing or running throws exactly an E, with each of `parts`
  // in its message, whether or not the sizes are declared.
  template <typename E, typename... Parts>
  void ExpectError(const Parts&... parts) const {
    ExpectThrown(typeid(E), {parts...});
  }

  const std::string& type() const { return type_; }
  const std::vector<NamedTensor>& inputs() const { return inputs_; }
  const framework::AttributeMap& attrs() const { return attrs_; }

 private:
  void ExpectThrown(const std::type_info& type,
                    const std::vector<std::string>& parts) const;
  void Report(const Mismatch& mismatch) const;
  std::vector<Place> Places(bool is_gradient = false) const;
  std::string Describe() const;

  std::string type_;
  std::source_location where_;
  std::vector<NamedTensor> inputs_;
  framework::AttributeMap attrs_;
  std::vector<std::string> constant_slots_;
  int orders_ = 2;
  int max_ulps_ = 0;
  double max_error_ = 0;
  std::optional<Place> place_;
};

}  // namespace paddle::test
