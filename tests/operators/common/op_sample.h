#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/ir/program_desc.h"
#include "tests/operators/reference/operand.h"

namespace paddle::test {

using framework::Floats;
using framework::Ints;

// A reason for NotInPaddle, with which the op is still read from PIR.
inline constexpr char kOnlyInPir[] = "the protobuf format cannot express it";

// One use of an op: its inputs, its attributes, and the outputs asked for.
struct OpSample {
  struct SlotTensor {
    std::string slot;
    Tensor tensor;
  };

  // Each of these returns a changed copy, so one sample can start many.

  // Naming a slot again appends to its list.
  OpSample Input(std::string_view slot, const Tensor& tensor) const;
  OpSample Attr(std::string_view name, const framework::Attribute& value) const;
  // Names a list once for each of its tensors. The default is the required
  // slots.
  OpSample Outputs(std::initializer_list<const char*> slots) const;
  // The gradient check leaves out this slot, or the whole sample.
  OpSample Constant(std::string_view slot) const;
  OpSample SkipGradient() const;
  // The result's rank depends on an input's size, which must be declared.
  OpSample NeedsKnownSizes() const;
  // PaddlePaddle cannot give its answers, so the exporter must refuse it.
  OpSample NotInPaddle(const char* why) const;

  // For references, which state the defaults of attributes themselves.

  bool Has(std::string_view slot) const;
  // Throws if there is none.
  const Tensor& In(std::string_view slot, size_t index = 0) const;
  std::vector<Tensor> All(std::string_view slot) const;
  const Tensor& x() const { return In("X"); }
  // The tensor in `slot`, or else the number in `attr`, or else nothing.
  std::optional<Operand> Either(std::string_view slot,
                                std::string_view attr) const;

  bool Flag(std::string_view attr, bool by_default = false) const;
  Number Real(std::string_view attr, Number by_default = 0) const;
  std::string Text(std::string_view attr, const char* by_default) const;
  DataType Type(std::string_view attr, DataType by_default) const;
  Floats Reals(std::string_view attr) const;
  // The first of `slots` that is given overrides the attribute.
  int64_t Integer(std::string_view attr, int64_t by_default = 0,
                  std::initializer_list<const char*> slots = {}) const;
  Ints Integers(std::string_view attr, const Ints& by_default = {},
                std::initializer_list<const char*> slots = {}) const;

  // Those of all the op's results that the sample asks for, in its order.
  std::vector<Tensor> Asked(std::vector<SlotTensor> results) const;

  std::string type;
  std::vector<SlotTensor> inputs;
  framework::AttributeMap attrs;
  std::vector<std::string> output_slots;
  std::vector<std::string> constant_slots;
  bool skips_gradient = false;
  bool needs_known_sizes = false;
  const char* why_not_in_paddle = nullptr;
};

using Samples = std::vector<OpSample>;

// The op with its required outputs, and nothing else.
OpSample BareSample(const std::string& type);

// The op with its inputs' shapes and its attributes, for messages.
std::string Describe(const OpSample& sample);

}  // namespace paddle::test
