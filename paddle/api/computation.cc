#include "paddle/api/computation.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "framework/op/find_def.h"
#include "framework/op/op_registry.h"
#include "paddle/api/ops.h"
#include "platform/cpu/isa.h"

namespace paddle {
namespace {

using framework::Strings;

// Outputs are named "out", "out2" and so on, by their result. Those of a result
// with several are "out2.0", "out2.1" and so on.
constexpr std::string_view kOutputStem = "out";

std::string OutputName(size_t result, size_t item, size_t num_items) {
  std::string name(kOutputStem);
  if (result > 0) name += StrCat(result + 1);
  return num_items == 1 ? name : StrCat(name, ".", item);
}

void RequireStateless(const ProgramDesc& program) {
  for (const auto& [name, var] : program.block().vars) {
    if (var.persistable) {
      throw ValueError("an eager call keeps no state, but ", Quote(name),
                       " is persistable; run a Program with an Executor");
    }
  }
}

// One primitive op has nothing to fuse with. A program without inputs would be
// folded to a constant, which each run would then copy.
bool GainsFromPasses(const ProgramDesc& program) {
  const std::vector<OpDesc>& ops = program.block().ops;
  if (program.inputs().empty() || ops.empty()) return false;
  return ops.size() > 1 ||
         framework::OpRegistry::Global().Get(ops[0].type).is_composite();
}

void AddOutputs(Program& program, const Computation::Results& results,
                std::span<const Tensor> destinations) {
  size_t count = 0;
  for (const std::vector<Var>& result : results) count += result.size();
  if (!destinations.empty() && destinations.size() != count) {
    throw ValueError("out has ", destinations.size(), " entries; expected ",
                     count);
  }
  size_t output = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    for (size_t j = 0; j < results[i].size(); ++j, ++output) {
      Var value = results[i][j];
      if (!destinations.empty() && destinations[output].defined())
        value = CastForDestination(value, destinations[output].dtype());
      program.Output(OutputName(i, j, results[i].size()), value);
    }
  }
}

PreparedProgram Prepare(const Computation& computation,
                        std::span<const Tensor> inputs,
                        std::span<const Tensor> destinations, Place place) {
  Program program;
  std::vector<Var> variables;
  for (const Tensor& input : inputs) {
    variables.push_back(program.Input(
        computation.InputName(variables.size()), input.dtype(),
        computation.NeedsSizes() ? input.dims()
                                 : Dims::Filled(input.rank(), kUnknownSize)));
  }
  AddOutputs(program, computation.Build(program, variables), destinations);
  RequireStateless(program);
  Executor executor(place);
  if (!GainsFromPasses(program)) executor.SkipPasses({"all"});
  return executor.Prepare(program);
}

}  // namespace

std::string Computation::InputName(size_t index) const {
  return StrCat("x", index + 1);
}

SingleOp::SingleOp(const std::string& type, Strings input_slots,
                   AttributeMap attrs, std::optional<Strings> output_slots)
    : def_(framework::OpRegistry::Global().Get(type)),
      input_slots_(std::move(input_slots)),
      attrs_(std::move(attrs)),
      output_slots_(std::move(output_slots)) {
  if (!output_slots_) return;
  for (const std::string& slot : *output_slots_)
    is_list_.push_back(
        framework::IsList(framework::FindDef(def_.outputs(), slot, def_.type(),
                                             " has no output slot")
                              .arity));
}

Computation::Results SingleOp::Build(Program& program,
                                     const std::vector<Var>& inputs) const {
  VarSlots slots;
  for (size_t i = 0; i < inputs.size(); ++i)
    slots.emplace_back(input_slots_[i], inputs[i]);
  if (!output_slots_) return {{program.AppendOp(def_.type(), slots, attrs_)}};
  return program.AppendOp(def_.type(), slots, attrs_, *output_slots_);
}

size_t SingleOp::num_results() const {
  return output_slots_ ? output_slots_->size() : 1;
}

PlanKey SingleOp::Key() const {
  PlanKey key(&def_);
  key.Add(input_slots_);
  key.Add(attrs_);
  key.Add(output_slots_);
  return key;
}

// The length of a list may follow from a size, as that of unstack's does.
bool SingleOp::NeedsSizes() const {
  return std::ranges::any_of(def_.outputs(), framework::IsList,
                             &framework::SlotDef::arity);
}

std::string SingleOp::InputName(size_t index) const {
  std::string name = input_slots_[index];
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  const auto earlier = std::ranges::count(std::span(input_slots_).first(index),
                                          input_slots_[index]);
  const bool is_unique = earlier == 0 && !name.starts_with(kOutputStem);
  return is_unique ? name : StrCat(name, "_", earlier);
}

EagerPlan::EagerPlan(const Computation& computation,
                     std::span<const Tensor> inputs,
                     std::span<const Tensor> destinations, Place place)
    : place_(place) {
  constexpr DataType kNoType{0xff};
  PlanKey key = computation.Key();
  key.Add(std::array{place.is_cpu() ? -1 : place.index,
                     static_cast<int>(platform::ActiveIsa()),
                     static_cast<int>(inputs.size())});
  const bool needs_sizes = computation.NeedsSizes();
  for (const Tensor& input : inputs) {
    key.Add(std::array{static_cast<uint8_t>(input.dtype()),
                       static_cast<uint8_t>(input.rank())});
    if (needs_sizes) key.Add(input.dims());
  }
  for (const Tensor& destination : destinations)
    key.Add(destination.defined() ? destination.dtype() : kNoType);

  framework::PlanCache& cache = framework::PlanCache::Global();
  plan_ = cache.Find(key);
  if (plan_) return;
  plan_ = cache.Insert(key, Prepare(computation, inputs, destinations, place));
}

size_t EagerPlan::ResultOf(size_t output) const {
  const std::string number =
      plan_->output_names()[output].substr(kOutputStem.size());
  return number.empty() || number[0] == '.' ? 0 : std::stoul(number) - 1;
}

void EagerPlan::Run(std::span<const Tensor> inputs,
                    std::span<Tensor> outputs) const {
  // Eager plans are many, so a large temporary goes to the pool that they all
  // share. On a GPU, a plan keeps only its CUDA graphs.
  constexpr size_t kMostKept = size_t{64} << 10;
  plan_->Run(inputs, outputs);
  if (plan_->idle_bytes() > kMostKept && place_.is_cpu())
    plan_->ReleaseIdleMemory();
}

Var CastForDestination(const Var& result, DataType dtype) {
  // NumPy's rule "same_kind", in which signed integers are above unsigned ones.
  const auto level = [](DataType type) {
    return std::pair(KindOf(type), Scalar(-1).FitsIn(type));
  };
  if (level(dtype) < level(result.dtype())) {
    throw TypeError("the result is ", result.dtype(),
                    ", which cannot be stored in ", dtype, " without astype");
  }
  return dtype == result.dtype() ? result : Cast(result, dtype);
}

}  // namespace paddle
