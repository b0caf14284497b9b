#include "paddle/python/native/apply.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "paddle/api/ops.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/places.h"
#include "platform/cpu/ieee_mode.h"
#include "platform/cpu/isa.h"

namespace paddle::python {
namespace {

using framework::TypeKind;

// Below this, handing over the GIL would take longer than the work.
constexpr int64_t kElementsWorthReleasing = 512;

Tensor TensorOf(const Scalar& number, DataType dtype) {
  const platform::ScopedIeeeMode ieee;
  number.RequireFitsIn(dtype);
  Tensor tensor(dtype, {});
  VisitDataType(dtype,
                [&]<typename T>() { *tensor.data<T>() = number.To<T>(); });
  return tensor;
}

// The type that NumPy gives a number on its own.
DataType NaturalType(const Scalar& number) {
  if (number.kind() == TypeKind::kBool) return DataType::kBool;
  return number.kind() == TypeKind::kFloat ? DataType::kFloat64
                                           : DataType::kInt64;
}

// All that decides which program a call runs, packed for hashing.
class CallKey {
 public:
  template <typename T>
  void Add(T value) {
    std::memcpy(bytes_.data() + size_, &value, sizeof(T));
    size_ += sizeof(T);
  }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 64> bytes_;
  size_t size_ = 0;
};

struct HashOfText : std::hash<std::string_view> {
  using is_transparent = void;
};

// Guarded by the GIL.
std::unordered_map<std::string, PreparedProgram, HashOfText, std::equal_to<>>&
PreparedCalls() {
  static auto* calls = new std::unordered_map<std::string, PreparedProgram,
                                              HashOfText, std::equal_to<>>;
  return *calls;
}

class Call {
 public:
  Call(const Function& function, const CallOptions& options)
      : function_(function), options_(options) {}

  // Returns false if an operand is no kind of array.
  bool Take(std::span<const nb::handle> objects) {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (IsPlainNumber(objects[i])) continue;
      Argument& argument = arguments_[i];
      if (const TensorObject* own = AsTensorObject(objects[i])) {
        argument.tensor = &own->tensor;
      } else if (const Var* var = AsVariable(objects[i])) {
        argument.var = some_var_ = var;
      } else if (const auto array =
                     ToForeignArray(objects[i], /*for_writing=*/false)) {
        argument.tensor = &argument.made.emplace(array->Read());
      } else if (options_.is_operator) {
        return false;
      } else {
        ThrowNotAnArray(objects[i]);
      }
      partner_ =
          argument.var ? argument.var->dtype() : argument.tensor->dtype();
    }
    for (size_t i = 0; i < objects.size(); ++i) {
      if (arguments_[i].tensor || arguments_[i].var) continue;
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
      FindPlace();
    }
    if (!partner_) return RunOnNumbers();
    if (function_.arity == 3)
      MakeTensor(arguments_[0], NaturalType(arguments_[0].number));
    if (some_var_) return Append();
    // A GPU takes a number sooner as its kernel's argument than as a tensor.
    if (place_.is_cpu()) FeedNumbers();
    return Run([](Tensor result) { return ToPython(std::move(result)); });
  }

 private:
  // A tensor, a variable, or else a number.
  struct Argument {
    const Tensor* tensor = nullptr;
    const Var* var = nullptr;
    Scalar number;
    std::optional<Tensor> made;
  };

  std::span<Argument> arguments() {
    return std::span(arguments_).first(function_.arity);
  }

  // An int beyond 64 bits is welcome where a float can stand for it.
  void TakeHugeInt(Argument& argument, nb::handle object,
                   std::span<const nb::handle> all) const {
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

  static void MakeTensor(Argument& argument, DataType dtype) {
    if (argument.tensor || argument.var) return;
    argument.tensor = &argument.made.emplace(TensorOf(argument.number, dtype));
  }

  // A number that would take the tensor's type anyway is fed as a 0-D tensor,
  // so that one program serves all its values.
  void FeedNumbers() {
    if (function_.numbers > Function::kCompares) return;
    for (Argument& argument : arguments()) {
      if (!argument.tensor && argument.number.kind() <= KindOf(*partner_) &&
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
    return Run([](const Tensor& result) { return ToPython(result.At(0)); });
  }

  std::vector<Var> Build(std::span<const Operand> operands) const {
    std::vector<Var> results = function_.build(operands);
    if (options_.dtype) results[0] = Cast(results[0], *options_.dtype);
    return results;
  }

  nb::object Append() {
    if (!options_.out.is_none()) {
      throw TypeError(
          "out= cannot be used while a program is being built or traced");
    }
    std::vector<Operand> operands;
    for (const Argument& argument : arguments()) {
      if (argument.var) {
        operands.emplace_back(*argument.var);
      } else if (argument.tensor) {
        operands.emplace_back(Constant(some_var_->program(), *argument.tensor));
      } else {
        operands.emplace_back(argument.number);
      }
    }
    const std::vector<Var> results = Build(operands);
    if (results.size() == 1) return ToPython(results[0]);
    return nb::make_tuple(ToPython(results[0]), ToPython(results[1]));
  }

  void TakeDestinations() {
    const nb::handle out = options_.out;
    if (out.is_none()) return;
    const bool is_tuple = nb::isinstance<nb::tuple>(out);
    const size_t count = is_tuple ? nb::len(out) : 1;
    if (count != function_.num_results) {
      throw ValueError("out has ", count, " entries; expected ",
                       function_.num_results);
    }
    for (size_t i = 0; i < count; ++i) {
      const nb::handle entry = is_tuple ? PyTuple_GET_ITEM(out.ptr(), i) : out;
      if (!entry.is_none()) destinations_[i].emplace(entry);
    }
  }

  void FindPlace() {
    CommonPlace place;
    for (const Argument& argument : arguments()) {
      if (argument.tensor) place.AddInput(*argument.tensor);
    }
    for (const std::optional<Destination>& destination : destinations_) {
      if (destination) place.Add(destination->tensor());
    }
    place_ = place.get();
  }

  CallKey Key() {
    constexpr uint8_t kNone = 0xff;
    CallKey key;
    key.Add(&function_);
    key.Add(place_.is_cpu() ? -1 : place_.index);
    key.Add(platform::ActiveIsa());
    key.Add(options_.dtype.value_or(DataType{kNone}));
    for (const std::optional<Destination>& destination : destinations_) {
      key.Add(destination ? destination->tensor().dtype() : DataType{kNone});
    }
    for (const Argument& argument : arguments()) {
      if (argument.tensor) {
        key.Add(static_cast<uint8_t>(argument.tensor->rank()));
        key.Add(argument.tensor->dtype());
        continue;
      }
      key.Add(kNone);
      argument.number.Visit([&key]<typename T>(T value) {
        key.Add(framework::kDataTypeOf<T>);
        key.Add(value);
      });
    }
    return key;
  }

  PreparedProgram Prepare() {
    Program program;
    std::vector<Operand> operands;
    for (const Argument& argument : arguments()) {
      const Tensor* tensor = argument.tensor;
      const std::string name = StrCat("x", operands.size() + 1);
      operands.push_back(
          tensor ? program.Input(name, tensor->dtype(),
                                 Dims::Filled(tensor->rank(), kUnknownSize))
                 : Operand(argument.number));
    }
    const std::vector<Var> results = Build(operands);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::optional<Destination>& out = destinations_[i];
      program.Output(i == 0 ? "out" : "out2",
                     out ? CastForDestination(results[i], out->tensor().dtype())
                         : results[i]);
    }
    return Executor(place_).Prepare(program);
  }

  PreparedProgram FindProgram() {
    constexpr size_t kMostPrograms = 4096;
    auto& calls = PreparedCalls();
    const CallKey key = Key();
    if (const auto found = calls.find(key.view()); found != calls.end())
      return found->second;
    if (calls.size() == kMostPrograms) calls.clear();
    return calls.emplace(key.view(), Prepare()).first->second;
  }

  template <typename Wrap>
  nb::object Run(const Wrap& wrap) {
    const PreparedProgram program = FindProgram();
    std::array<Tensor, kMostOperands> inputs;
    std::array<Tensor, kMostResults> outputs;
    size_t num_inputs = 0;
    double most_elements = 1;  // Broadcasting can multiply the sizes.
    for (const Argument& argument : arguments()) {
      if (!argument.tensor) continue;
      inputs[num_inputs++] = *argument.tensor;
      most_elements *= static_cast<double>(argument.tensor->numel());
    }
    for (size_t i = 0; i < function_.num_results; ++i) {
      if (!destinations_[i]) continue;
      outputs[i] = destinations_[i]->tensor();
      most_elements =
          std::max(most_elements, static_cast<double>(outputs[i].numel()));
    }
    {
      std::optional<ReleasedGil> release;
      if (most_elements > kElementsWorthReleasing || !place_.is_cpu())
        release.emplace();
      program.Run(std::span(inputs).first(num_inputs),
                  std::span(outputs).first(function_.num_results));
    }
    const auto result = [&](size_t i) {
      return destinations_[i] ? destinations_[i]->Finish()
                              : wrap(std::move(outputs[i]));
    };
    if (function_.num_results == 1) return result(0);
    return nb::make_tuple(result(0), result(1));
  }

  const Function& function_;
  const CallOptions& options_;
  std::array<Argument, kMostOperands> arguments_;
  std::array<std::optional<Destination>, kMostResults> destinations_;
  const Var* some_var_ = nullptr;
  Place place_;
  std::optional<DataType>
      partner_;  // The type of the last operand that has one.
};

}  // namespace

nb::object Apply(const Function& function, std::span<const nb::handle> operands,
                 const CallOptions& options) {
  if (operands.size() != function.arity) {
    throw TypeError("got ", operands.size(), " operands; expected ",
                    function.arity);
  }
  Call call(function, options);
  return call.Take(operands) ? call.Finish() : nb::borrow(Py_NotImplemented);
}

}  // namespace paddle::python
