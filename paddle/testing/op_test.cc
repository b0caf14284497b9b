#include "paddle/testing/op_test.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "framework/op/op_registry.h"
#include "framework/runtime/executor.h"
#include "paddle/testing/gpu_share.h"
#include "paddle/testing/gradient_check.h"
#include "paddle/testing/output_check.h"
#include "platform/device_context.h"

namespace paddle::test {
namespace {

using framework::Dims;
using framework::OpRegistry;
using framework::PreparedProgram;
using framework::ProgramDesc;
using framework::Tensor;

// A defined tensor in `outputs` declares that output's type and shape, so
// that inference is held to them too.
TestProgram OneOpProgram(const OpTest& test,
                         const std::vector<NamedTensor>& outputs) {
  TestProgram program = {.inputs = test.inputs()};
  framework::OpDesc op = {.type = test.type(), .attrs = test.attrs()};
  for (const auto& [slot, tensor] : test.inputs()) {
    const std::string name = StrCat("in", program.declared.inputs().size());
    op.inputs[slot].push_back(name);
    program.declared.AddInput(name, tensor.meta());
    program.unknown.AddInput(
        name,
        {tensor.dtype(), Dims::Filled(tensor.rank(), framework::kUnknownSize)});
  }
  for (const auto& [slot, tensor] : outputs) {
    const std::string name = StrCat("out", program.declared.outputs().size());
    op.outputs[slot].push_back(name);
    for (ProgramDesc* desc : {&program.declared, &program.unknown}) {
      if (tensor.defined()) desc->DeclareVar({name, tensor.meta()});
      desc->AddOutput(name);
    }
  }
  program.declared.AppendOp(op);
  program.unknown.AppendOp(op);
  return program;
}

std::string TypeName(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

Mismatch Throws(const PlacedProgram& program, Sizes sizes,
                const std::type_info& type,
                const std::vector<std::string>& parts) {
  try {
    const PreparedProgram prepared = program.Prepare(sizes);
    std::vector<Tensor> outputs(prepared.output_names().size());
    prepared.Run(program.feed(), outputs);
    for (const Tensor& output : outputs) output.AwaitChecks();
    return StrCat("gave ", Join(outputs), "; expected ", TypeName(type));
  } catch (const Error& error) {
    const std::string message = error.what();
    if (typeid(error) != type) {
      return StrCat("threw ", TypeName(typeid(error)), " (", message,
                    "); expected ", TypeName(type));
    }
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos) {
        return StrCat("the message lacks ", Quote(part), ": ", message);
      }
    }
    return program.FindChangedInput();
  }
}

}  // namespace

OpTest::OpTest(std::string type, std::source_location where)
    : type_(std::move(type)), where_(where) {}

OpTest OpTest::Input(std::string slot, Tensor tensor) const {
  OpTest test = *this;
  test.inputs_.push_back({std::move(slot), std::move(tensor)});
  return test;
}

OpTest OpTest::Attr(const std::string& name, framework::Attribute value) const {
  OpTest test = *this;
  test.attrs_[name] = std::move(value);
  return test;
}

OpTest OpTest::WithinUlps(int max_ulps) const {
  OpTest test = *this;
  test.max_ulps_ = max_ulps;
  return test;
}

OpTest OpTest::Within(double max_error) const {
  OpTest test = *this;
  test.max_error_ = max_error;
  return test;
}

OpTest OpTest::On(Place place) const {
  OpTest test = *this;
  test.place_ = place;
  return test;
}

OpTest OpTest::Constant(std::string slot) const {
  OpTest test = *this;
  test.constant_slots_.push_back(std::move(slot));
  return test;
}

OpTest OpTest::OnlyFirstDerivatives() const {
  OpTest test = *this;
  test.orders_ = 1;
  return test;
}

void OpTest::Expect(const Tensor& output) const {
  ExpectOutputs({{OpRegistry::Global().Get(type_).outputs()[0].name, output}});
}

void OpTest::ExpectOutputs(const std::vector<NamedTensor>& outputs) const {
  const TestProgram program = OneOpProgram(*this, outputs);
  // Under an `axis`, broadcasting would pair a result with the wrong inputs.
  const std::vector<NamedTensor> sources =
      attrs_.contains("axis") ? std::vector<NamedTensor>() : inputs_;
  const auto compare = [&](const Tensor& actual, const Tensor& expected) {
    return Compare(actual, expected, max_ulps_, sources, max_error_);
  };
  Report(OnEachTarget(Places(), [&](Place place) {
    return CheckOutputs({program, place}, outputs, compare);
  }));
}

void OpTest::CheckGrad(std::vector<std::string> output_slots) const {
  if (output_slots.empty()) {
    for (const auto& slot : OpRegistry::Global().Get(type_).outputs()) {
      if (!IsOptional(slot.arity)) output_slots.push_back(slot.name);
    }
  }
  std::vector<NamedTensor> outputs;
  outputs.reserve(output_slots.size());
  for (std::string& slot : output_slots)
    outputs.push_back({std::move(slot), Tensor()});
  GradientCase op = {OneOpProgram(*this, outputs), {}, orders_};
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (IsFloat(inputs_[i].tensor.dtype()) &&
        std::ranges::count(constant_slots_, inputs_[i].name) == 0)
      op.by.push_back(i);
  }
  Report(CheckGradients(op, Places(/*is_gradient=*/true),
                        [](const Tensor& actual, const Tensor& expected) {
                          constexpr double kTolerance = 1e-6;
                          return Compare(actual, expected, 0, {}, kTolerance);
                        }));
}

void OpTest::Report(const Mismatch& mismatch) const {
  if (!mismatch) return;
  ADD_FAILURE_AT(where_.file_name(), static_cast<int>(where_.line()))
      << Describe() << "\n"
      << *mismatch;
}

void OpTest::ExpectThrown(const std::type_info& type,
                          const std::vector<std::string>& parts) const {
  std::vector<NamedTensor> outputs;
  for (const auto& slot : OpRegistry::Global().Get(type_).outputs()) {
    outputs.push_back({slot.name, Tensor()});
  }
  const TestProgram program = OneOpProgram(*this, outputs);
  Report(OnEachTarget(Places(), [&](Place place) -> Mismatch {
    const PlacedProgram placed(program, place);
    if (Mismatch mismatch = Throws(placed, Sizes::kDeclared, type, parts))
      return mismatch;
    const Mismatch mismatch = Throws(placed, Sizes::kUnknown, type, parts);
    return mismatch ? "with sizes declared unknown: " + *mismatch : mismatch;
  }));
}

std::vector<Place> OpTest::Places(bool is_gradient) const {
  if (place_) return {*place_};
  const framework::OpDef& op = OpRegistry::Global().Get(type_);
  const std::vector<DeviceType> devices = op.devices();
  const auto has_kernel = [&](Place place) {
    return std::ranges::count(devices, place.type) > 0;
  };
  if (std::ranges::none_of(platform::AvailablePlaces(), has_kernel))
    Report("no available place has a kernel");
  std::vector<Place> places =
      PlacesForNextCase(is_gradient || op.is_composite() ||
                        op.access() == framework::MemoryAccess::kElementwise);
  std::erase_if(places, std::not_fn(has_kernel));
  return places;
}

std::string OpTest::Describe() const {
  std::vector<std::string> arguments;
  arguments.reserve(inputs_.size() + attrs_.size());
  for (const auto& [slot, tensor] : inputs_) {
    arguments.push_back(StrCat(
        slot, "=", tensor.meta(),
        tensor.is_contiguous() ? "" : StrCat(" strides ", tensor.strides())));
  }
  for (const auto& [name, value] : attrs_) {
    arguments.push_back(StrCat(name, "=", ToString(value)));
  }
  return StrCat(type_, "(", Join(arguments), ")");
}

}  // namespace paddle::test
