#include "paddle/testing/op_test.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <utility>

#include "framework/op/op_registry.h"
#include "framework/runtime/executor.h"
#include "paddle/testing/gpu_share.h"
#include "paddle/testing/gradient_check.h"
#include "paddle/testing/mirror.h"
#include "paddle/testing/scoped_settings.h"
#include "platform/cpu/isa.h"
#include "platform/device_context.h"

namespace paddle::test {
namespace {

using framework::Dims;
using framework::Executor;
using framework::OpDesc;
using framework::OpRegistry;
using framework::PreparedProgram;
using framework::ProgramDesc;
using framework::Tensor;
using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

// Odd, so that the shares are uneven.
constexpr int kSeveralThreads = 3;

enum class Sizes : uint8_t { kDeclared, kUnknown };

// An output that shows writes outside it, and elements that were not written.
class GuardedOutput {
 public:
  GuardedOutput(const Tensor& expected, Place place)
      : memory_(expected.dtype(), {expected.numel() + 2 * kGuardElements}) {
    const auto inside = [&] {
      return memory_.View(expected.dims(), DenseStrides(expected.dims()),
                          kGuardElements);
    };
    std::ranges::fill(Bytes(memory_), kGuard);
    tensor_ = inside();
    tensor_.CopyFrom(expected);
    for (std::byte& byte : Bytes(tensor_)) byte = ~byte;
    memory_ = memory_.To(place);
    tensor_ = inside();
  }

  const Tensor& tensor() const { return tensor_; }

  bool GuardsAreIntact() const {
    Tensor memory = memory_.To(CPUPlace());
    const auto is_guard = [](std::byte byte) { return byte == kGuard; };
    const size_t size = kGuardElements * SizeOf(memory_.dtype());
    return std::ranges::all_of(Bytes(memory).first(size), is_guard) &&
           std::ranges::all_of(Bytes(memory).last(size), is_guard);
  }

 private:
  // More than the widest vector, and not a multiple of any.
  static constexpr int64_t kGuardElements = 65;
  static constexpr std::byte kGuard{0xa5};

  static std::span<std::byte> Bytes(Tensor& dense) {
    return {dense.raw_data(), static_cast<size_t>(ByteSize(dense.meta()))};
  }

  Tensor memory_;
  Tensor tensor_;
};

// The op with its inputs, and a copy of them to tell whether a run wrote there.
class OneOpProgram {
 public:
  // A defined tensor in `outputs` declares that output's type and shape, so
  // that inference is held to them too.
  OneOpProgram(const std::string& type, const framework::AttributeMap& attrs,
               const std::vector<NamedTensor>& inputs,
               const std::vector<NamedTensor>& outputs) {
    OpDesc op{.type = type, .attrs = attrs};
    for (const auto& [slot, tensor] : inputs) {
      const std::string name = StrCat("in", feed_.size());
      op.inputs[slot].push_back(name);
      declared_.AddInput(name, tensor.meta());
      unknown_.AddInput(name,
                        {tensor.dtype(),
                         Dims::Filled(tensor.rank(), framework::kUnknownSize)});
      feed_.push_back(tensor);
      originals_.push_back({slot, tensor.Clone()});
    }
    for (const auto& [slot, tensor] : outputs) {
      const std::string name = StrCat("out", declared_.outputs().size());
      op.outputs[slot].push_back(name);
      for (ProgramDesc* program : {&declared_, &unknown_}) {
        if (tensor.defined()) program->DeclareVar({name, tensor.meta()});
        program->AddOutput(name);
      }
    }
    declared_.AppendOp(op);
    unknown_.AppendOp(op);
  }

  // The same, with its inputs on another place.
  OneOpProgram On(Place place) const {
    OneOpProgram program = *this;
    program.place_ = place;
    for (Tensor& input : program.feed_) input = Mirror(input, place);
    return program;
  }

  Place place() const { return place_; }

  PreparedProgram Prepare(Sizes sizes) const {
    Executor executor(place_);
    executor.SkipPasses({"all"});  // They could do the kernel's work for it.
    return executor.Prepare(sizes == Sizes::kDeclared ? declared_ : unknown_);
  }

  const std::vector<Tensor>& feed() const { return feed_; }

  AssertionResult InputsAreUntouched() const {
    for (size_t i = 0; i < feed_.size(); ++i) {
      const auto& [slot, original] = originals_[i];
      if (const AssertionResult same =
              TensorsMatch(Mirror(feed_[i], CPUPlace()), original);
          !same) {
        return AssertionFailure()
               << "the input " << slot << " was changed: " << same.message();
      }
    }
    return AssertionSuccess();
  }

 private:
  Place place_;
  ProgramDesc declared_;
  ProgramDesc unknown_;
  std::vector<Tensor> feed_;
  std::vector<NamedTensor> originals_;
};

// Runs a program in each of the ways that op_test.h lists.
struct OutputCheck {
  AssertionResult operator()() const {
    const char* how = "on one thread";
    try {
      const PreparedProgram prepared = program.Prepare(Sizes::kDeclared);
      platform::SetNumThreads(1);
      AssertionResult result = Run(prepared);
      if (result) {
        how = "run again, on several threads";
        platform::SetNumThreads(kSeveralThreads);
        result = Run(prepared);
        platform::SetNumThreads(1);
      }
      if (result) {
        how = "with sizes declared unknown";
        result = Run(program.Prepare(Sizes::kUnknown));
      }
      if (result) {
        how = "into the caller's outputs";
        result = RunGuarded(prepared);
      }
      if (result) return result;
      return AssertionFailure() << how << ": " << result.message();
    } catch (const Error& error) {
      return AssertionFailure() << how << ": threw " << error.what();
    }
  }

  AssertionResult Run(const PreparedProgram& prepared,
                      std::vector<Tensor> outputs = {}) const {
    const bool is_last = !outputs.empty();
    outputs.resize(expected.size());
    prepared.Run(program.feed(), outputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto& [slot, tensor] = expected[i];
      const AssertionResult match =
          TensorsMatch(outputs[i], tensor, max_ulps, sources, max_error);
      if (!match) return AssertionFailure() << slot << ": " << match.message();
    }
    // A GPU is slow to read back, so it is asked only after the last run.
    return program.place().is_cpu() || is_last ? program.InputsAreUntouched()
                                               : AssertionSuccess();
  }

  AssertionResult RunGuarded(const PreparedProgram& prepared) const {
    std::vector<GuardedOutput> guarded;
    std::vector<Tensor> outputs;
    outputs.reserve(expected.size());
    for (const NamedTensor& output : expected) {
      outputs.push_back(
          guarded.emplace_back(output.tensor, program.place()).tensor());
    }
    const AssertionResult result = Run(prepared, outputs);
    for (size_t i = 0; i < guarded.size(); ++i) {
      if (!guarded[i].GuardsAreIntact()) {
        return AssertionFailure() << "wrote outside " << expected[i].name;
      }
    }
    return result;
  }

  const OneOpProgram& program;
  const std::vector<NamedTensor>& expected;
  const std::vector<NamedTensor>& sources;
  int max_ulps;
  double max_error;
};

std::string TypeName(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

AssertionResult Throws(const OneOpProgram& program, Sizes sizes,
                       const std::type_info& type,
                       const std::vector<std::string>& parts) {
  try {
    const PreparedProgram prepared = program.Prepare(sizes);
    std::vector<Tensor> outputs(prepared.output_names().size());
    prepared.Run(program.feed(), outputs);
    for (const Tensor& output : outputs) output.AwaitChecks();
    return AssertionFailure()
           << "gave " << Join(outputs) << "; expected " << TypeName(type);
  } catch (const Error& error) {
    const std::string message = error.what();
    if (typeid(error) != type) {
      return AssertionFailure() << "threw " << TypeName(typeid(error)) << " ("
                                << message << "); expected " << TypeName(type);
    }
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos) {
        return AssertionFailure()
               << "the message lacks " << Quote(part) << ": " << message;
      }
    }
    return program.InputsAreUntouched();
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

void OpTest::Expect(const Tensor& output) const {
  ExpectOutputs({{OpRegistry::Global().Get(type_).outputs()[0].name, output}});
}

void OpTest::ExpectOutputs(const std::vector<NamedTensor>& outputs) const {
  const OneOpProgram program(type_, attrs_, inputs_, outputs);
  // Under an `axis`, broadcasting would pair a result with the wrong inputs.
  const std::vector<NamedTensor> sources =
      attrs_.contains("axis") ? std::vector<NamedTensor>() : inputs_;
  OnEachTarget([&](Place place) {
    return OutputCheck{program.On(place), outputs, sources, max_ulps_,
                       max_error_}();
  });
}

void OpTest::CheckGrad(std::vector<std::string> output_slots) const {
  if (output_slots.empty()) {
    for (const auto& slot : OpRegistry::Global().Get(type_).outputs()) {
      if (!IsOptional(slot.arity)) output_slots.push_back(slot.name);
    }
  }
  const GradientCase op = {type_, attrs_, inputs_, std::move(output_slots),
                           constant_slots_};
  // The kernels have their own tests, so one instruction set will do.
  for (const Place place : Places(/*is_gradient=*/true)) {
    if (const AssertionResult result = GradientsMatchDifferences(op, place);
        !result)
      return Fail(StrCat("on ", place, ", ", result.message()));
  }
}

void OpTest::Fail(const std::string& message) const {
  ADD_FAILURE_AT(where_.file_name(), static_cast<int>(where_.line()))
      << Describe() << "\n"
      << message;
}

void OpTest::ExpectThrown(const std::type_info& type,
                          const std::vector<std::string>& parts) const {
  std::vector<NamedTensor> outputs;
  for (const auto& slot : OpRegistry::Global().Get(type_).outputs()) {
    outputs.push_back({slot.name, Tensor()});
  }
  const OneOpProgram program(type_, attrs_, inputs_, outputs);
  OnEachTarget([&](Place place) -> AssertionResult {
    const OneOpProgram placed = program.On(place);
    AssertionResult result = Throws(placed, Sizes::kDeclared, type, parts);
    if (!result) return result;
    result = Throws(placed, Sizes::kUnknown, type, parts);
    if (result) return result;
    return AssertionFailure()
           << "with sizes declared unknown: " << result.message();
  });
}

void OpTest::OnEachTarget(
    const std::function<AssertionResult(Place)>& check) const {
  const auto attempt = [&check](Place place) -> AssertionResult {
    try {
      return check(place);
    } catch (const DeviceError& error) {
      return AssertionFailure() << "threw " << error.what();
    }
  };
  const ScopedSettings settings;
  for (const Place place : Places()) {
    for (const platform::Isa isa : platform::SupportedIsas()) {
      platform::SetIsa(isa);
      if (const AssertionResult result = attempt(place); !result) {
        const std::string with_isa =
            place.is_cpu() ? StrCat(" with ", IsaName(isa)) : "";
        return Fail(StrCat("on ", place, with_isa, ", ", result.message()));
      }
      if (!place.is_cpu()) break;
    }
  }
}

std::vector<Place> OpTest::Places(bool is_gradient) const {
  if (place_) return {*place_};
  const framework::OpDef& op = OpRegistry::Global().Get(type_);
  const std::vector<DeviceType> devices = op.devices();
  const auto has_kernel = [&](Place place) {
    return std::ranges::count(devices, place.type) > 0;
  };
  if (std::ranges::none_of(platform::AvailablePlaces(), has_kernel))
    Fail("no available place has a kernel");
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
