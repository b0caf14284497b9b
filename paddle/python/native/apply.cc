#include "paddle/python/native/apply.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "paddle/api/ops.h"
#include "paddle/python/native/borrowed_arrays.h"
#include "paddle/python/native/call.h"
#include "paddle/python/native/objects.h"

namespace paddle::python {
namespace {

using framework::TypeKind;

// The type that NumPy gives a number on its own.
DataType NaturalType(const Scalar& number) {
  if (number.kind() == TypeKind::kBool) return DataType::kBool;
  return number.kind() == TypeKind::kFloat ? DataType::kFloat64
                                           : DataType::kInt64;
}

// Its inputs are the operands that are not left as numbers, in any order.
class ElementwiseCall : public Computation {
 public:
  ElementwiseCall(const Function& function, const CallOptions& options)
      : function_(function), options_(options) {}

  // Returns false if an operand is no kind of array.
  bool Take(std::span<const nb::handle> objects) {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (IsPlainNumber(objects[i])) continue;
      Argument& argument = arguments_[i];
      argument.object = objects[i];
      if (const Var* var = AsVariable(objects[i])) {
        argument.var = some_var_ = var;
        partner_ = var->dtype();
      } else if (const Tensor* tensor = arrays_.AddInput(objects[i])) {
        argument.input = LastInput();
        partner_ = tensor->dtype();
      } else if (options_.is_operator) {
        return false;
      } else {
        ThrowNotAnArray(objects[i]);
      }
    }
    for (size_t i = 0; i < objects.size(); ++i) {
      if (!arguments_[i].is_number()) continue;
      if (const std::optional<Scalar> number = ToScalar(objects[i])) {
        arguments_[i].number = *number;
      } else {
        TakeHugeInt(arguments_[i], objects[i], objects);
      }
    }
    return true;
  }

  nb::object Finish() {
    if (!some_var_) {
      TakeDestinations();
      place_ = arrays_.FindPlace();
    }
    if (!partner_) return RunOnNumbers();
    if (function_.arity == 3)
      MakeTensor(arguments_[0], NaturalType(arguments_[0].number));
    if (some_var_) return Append();
    // A GPU takes a number sooner as its kernel's argument than as a tensor.
    if (place_.is_cpu()) FeedNumbers();
    return Run([this](size_t i) { return arrays_.Result(i); });
  }

  Results Build(Program& /*program*/,
                const std::vector<Var>& inputs) const override {
    std::vector<Operand> operands;
    for (const Argument& argument : arguments()) {
      operands.push_back(argument.is_number() ? Operand(argument.number)
                                              : inputs[argument.input]);
    }
    Results results;
    for (const Var& result : function_.build(operands)) {
      results.push_back(
          {options_.dtype ? Cast(result, *options_.dtype) : result});
    }
    return results;
  }

  size_t num_results() const override { return function_.num_results; }

  PlanKey Key() const override {
    PlanKey key(&function_);
    key.Add(options_.dtype);
    key.Add(std::array{arguments_[0].input, arguments_[1].input,
                       arguments_[2].input});
    for (const Argument& argument : arguments()) {
      if (argument.is_number()) key.Add(argument.number);
    }
    return key;
  }

  // By its position among all the operands.
  std::string InputName(size_t index) const override {
    const auto found = std::ranges::find(arguments_, index, &Argument::input);
    return Computation::InputName(found - arguments_.begin());
  }

 private:
  static constexpr uint8_t kNoInput = 0xff;

  // An input, a variable, or else a number.
  struct Argument {
    nb::handle object;  // Unless it was given as a number.
    const Var* var = nullptr;
    uint8_t input = kNoInput;
    Scalar number;

    bool is_number() const { return input == kNoInput && var == nullptr; }
  };

  uint8_t LastInput() const {
    return static_cast<uint8_t>(arrays_.inputs().size() - 1);
  }

  std::span<Argument> arguments() {
    return std::span(arguments_).first(function_.arity);
  }
  std::span<const Argument> arguments() const {
    return std::span(arguments_).first(function_.arity);
  }

  // An int beyond 64 bits is welcome where a float can stand for it.
  void TakeHugeInt(Argument& argument, nb::handle object,
                   std::span<const nb::handle> all) {
    const auto is_float = [](nb::handle x) { return PyFloat_Check(x.ptr()); };
    const bool compares = function_.numbers == Function::kCompares;
    DataType type = partner_.value_or(DataType::kFloat64);
    if (function_.numbers == Function::kTests) {
      argument.number = true;
    } else if ((partner_ && IsFloat(type)) ||
               function_.numbers == Function::kDivides ||
               std::ranges::any_of(all, is_float)) {
      argument.number = static_cast<double>(nb::float_(object));
      if (!IsFloat(type)) type = DataType::kFloat32;
      if (std::isfinite(TensorOf(argument.number, type).At(0).To<double>()))
        return;
      if (!compares) throw OverflowError("a Python int does not fit in ", type);
      MakeTensor(argument, DataType::kFloat64);
    } else if (compares && partner_) {
      argument.number = nb::borrow(object) < nb::int_(0) ? -HUGE_VAL : HUGE_VAL;
    } else {
      throw OverflowError("a Python int does not fit in 64 bits");
    }
  }

  void MakeTensor(Argument& argument, DataType dtype) {
    if (!argument.is_number()) return;
    arrays_.AddInput(argument.number, dtype);
    argument.input = LastInput();
  }

  // A number that would take the tensor's type anyway is fed as a 0-D tensor,
  // so that one program serves all its values.
  void FeedNumbers() {
    if (function_.numbers > Function::kCompares) return;
    for (Argument& argument : arguments()) {
      if (argument.is_number() && argument.number.kind() <= KindOf(*partner_) &&
          argument.number.FitsIn(*partner_)) {
        MakeTensor(argument, *partner_);
      }
    }
  }

  // Python's numbers have 64 bits, so what would be float32 is done in float64.
  nb::object RunOnNumbers() {
    Program probe;
    std::vector<Operand> operands;
    for (const Argument& argument : arguments()) {
      operands.emplace_back(Full(probe, {}, 0, NaturalType(argument.number)));
    }
    const bool needs_floats = IsFloat(function_.build(operands)[0].dtype());
    for (Argument& argument : arguments()) {
      MakeTensor(argument, needs_floats ? DataType::kFloat64
                                        : NaturalType(argument.number));
    }
    return Run([this](size_t i) {
      return arrays_.has_out(i) ? arrays_.Result(i)
                                : ToPython(arrays_.output(i).At(0));
    });
  }

  nb::object Append() {
    RequireNoOut(options_.out);
    Program program = some_var_->program();
    std::vector<Var> inputs;
    for (Argument& argument : arguments()) {
      if (argument.is_number()) continue;
      inputs.push_back(
          argument.object.is_valid()
              ? ToVar(program, argument.object)
              : Constant(program, arrays_.inputs()[argument.input].Clone()));
      argument.input = static_cast<uint8_t>(inputs.size() - 1);
    }
    const Results results = Build(program, inputs);
    if (results.size() == 1) return ToPython(results[0][0]);
    return nb::make_tuple(ToPython(results[0][0]), ToPython(results[1][0]));
  }

  void TakeDestinations() {
    const nb::handle out = options_.out;
    if (out.is_none()) {
      for (size_t i = 0; i < function_.num_results; ++i) arrays_.AddOutput(out);
      return;
    }
    const bool is_tuple = nb::isinstance<nb::tuple>(out);
    const size_t count = is_tuple ? nb::len(out) : 1;
    if (count != function_.num_results) {
      throw ValueError("out has ", count, " entries; expected ",
                       function_.num_results);
    }
    if (!is_tuple) return arrays_.AddOutput(out);
    for (const nb::handle entry : nb::borrow<nb::tuple>(out))
      arrays_.AddOutput(entry);
  }

  template <typename Result>
  nb::object Run(const Result& result) {
    arrays_.Run(*this, place_);
    if (function_.num_results == 1) return result(0);
    return nb::make_tuple(result(0), result(1));
  }

  const Function& function_;
  const CallOptions& options_;
  std::array<Argument, kMostOperands> arguments_;
  BorrowedArrays arrays_;
  const Var* some_var_ = nullptr;
  Place place_;
  // The type of the last operand that has one.
  std::optional<DataType> partner_;
};

}  // namespace

nb::object Apply(const Function& function, std::span<const nb::handle> operands,
                 const CallOptions& options) {
  if (operands.size() != function.arity) {
    throw TypeError("got ", operands.size(), " operands; expected ",
                    function.arity);
  }
  if (const auto number = std::ranges::find_if(operands, IsSymbolicNumber);
      number != operands.end()) {
    nb::list listed;
    for (const nb::handle operand : operands) listed.append(operand);
    return number->attr("_apply")(function.name, listed, options.out);
  }
  ElementwiseCall call(function, options);
  return call.Take(operands) ? call.Finish() : nb::borrow(Py_NotImplemented);
}

}  // namespace paddle::python
