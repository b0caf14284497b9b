#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "framework/op/op_context.h"
#include "framework/tensor/data_type.h"
#include "framework/tensor/scalar.h"
#include "operators/engines/elementwise/primitive.h"

namespace paddle::operators {

// What is done to each element, with every type settled: straight-line code
// from an expression's inputs to its outputs. It knows no shapes and no device.
class ElementwiseExpr {
 public:
  // The result of a step.
  struct Value {
    int step = -1;
    framework::DataType dtype = framework::DataType::kBool;

    bool operator==(const Value&) const = default;
  };

  enum class Kind : uint8_t { kInput, kConstant, kCast, kApply, kCheck };

  // Why an element is refused.
  enum class Fault : uint8_t { kZeroDivisor, kNegativeExponent };

  // A run that fails one throws this.
  struct Check {
    Fault fault;
    int origin;  // What SetOrigin was last given.

    bool operator==(const Check&) const = default;
  };

  struct Step {
    Kind kind;
    framework::DataType dtype;
    int arity = 0;
    std::array<Value, kMaxArity> arguments;
    int input = 0;               // kInput: its index.
    framework::Scalar constant;  // kConstant: exact in `dtype`.
    Primitive primitive{};       // kApply
    Check check{};               // kCheck

    bool operator==(const Step&) const = default;
  };

  // The next input.
  Value Input(framework::DataType dtype);

  // These two convert as the `cast` op does.
  Value Constant(const framework::Scalar& value, framework::DataType dtype);
  Value Cast(Value x, framework::DataType dtype);

  // The arguments must have a type that the primitive's functor takes.
  Value Apply(Primitive primitive, std::initializer_list<Value> arguments);

  // Makes the run throw if `is_bad`, a bool, is true anywhere.
  void Refuse(Value is_bad, Fault fault);
  void SetOrigin(int origin) { origin_ = origin; }

  // The next output.
  void Output(Value value) { outputs_.push_back(value); }

  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<Value>& inputs() const { return inputs_; }
  const std::vector<Value>& outputs() const { return outputs_; }

  // Null unless the value is a constant.
  const framework::Scalar* AsConstant(Value value) const;

  // Whether the step divides integers by a constant, which a multiplication and
  // shifts can do.
  bool DividesByConstant(const Step& step) const;

 private:
  void Simplify(Step& step) const;
  Value Append(const Step& step);

  std::vector<Step> steps_;
  std::vector<Value> inputs_;
  std::vector<Value> outputs_;
  int origin_ = 0;
};

// Makes the error that users see.
framework::MakeError ErrorFor(ElementwiseExpr::Fault fault);

}  // namespace paddle::operators
