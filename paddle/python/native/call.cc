#include "paddle/python/native/call.h"

#include <utility>

#include "paddle/python/native/borrowed_arrays.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/places.h"

namespace paddle::python {
namespace {

using Objects = std::vector<std::vector<nb::object>>;

std::optional<Program> ProgramOf(std::span<const nb::handle> arrays,
                                 const CallTarget& target) {
  if (target.program) return target.program;
  for (const nb::handle array : arrays) {
    if (const Var* var = AsVariable(array)) return var->program();
  }
  return GuardedProgram();
}

Objects Append(const Computation& computation,
               std::span<const nb::handle> arrays, Program program) {
  std::vector<Var> inputs;
  for (const nb::handle array : arrays) inputs.push_back(ToVar(program, array));
  Objects results;
  for (const std::vector<Var>& result : computation.Build(program, inputs)) {
    results.emplace_back();
    for (const Var& var : result) results.back().push_back(ToPython(var));
  }
  return results;
}

Objects RunNow(const Computation& computation,
               std::span<const nb::handle> arrays, const CallTarget& target) {
  CommonPlace place(target.device);
  std::vector<Tensor> inputs;
  inputs.reserve(arrays.size());
  for (const nb::handle array : arrays)
    place.AddInput(inputs.emplace_back(ToTensor(array)));

  std::vector<std::optional<Destination>> destinations;
  std::vector<Tensor> outputs;
  for (const nb::handle entry : EntriesOf(target.out)) {
    destinations.emplace_back();
    outputs.emplace_back();
    if (entry.is_none()) continue;
    outputs.back() = destinations.back().emplace(entry).tensor();
    place.Add(outputs.back());
  }

  const EagerPlan plan(computation, inputs, outputs, place.get());
  outputs.resize(plan.num_outputs());
  {
    const ReleasedGil released;
    plan.Run(inputs, outputs);
  }
  Objects results(computation.num_results());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const bool is_given = i < destinations.size() && destinations[i];
    results[plan.ResultOf(i)].push_back(
        is_given ? destinations[i]->Finish() : ToPython(std::move(outputs[i])));
  }
  return results;
}

}  // namespace

Objects Call(const Computation& computation, std::span<const nb::handle> arrays,
             const CallTarget& target) {
  const std::optional<Program> program = ProgramOf(arrays, target);
  if (!program) return RunNow(computation, arrays, target);
  RequireNoOut(target.out);
  return Append(computation, arrays, *program);
}

nb::object CallForOne(const Computation& computation,
                      std::span<const nb::handle> arrays,
                      const CallTarget& target, double elements) {
  if (ProgramOf(arrays, target) || nb::isinstance<nb::tuple>(target.out))
    return Call(computation, arrays, target)[0][0];
  BorrowedArrays borrowed;
  for (const nb::handle array : arrays) {
    if (borrowed.AddInput(array) == nullptr) ThrowNotAnArray(array);
  }
  borrowed.AddOutput(target.out);
  borrowed.Run(computation, borrowed.FindPlace(target.device), elements);
  return borrowed.Result(0);
}

nb::list RunProgram(const PreparedProgram& program,
                    std::span<const nb::handle> feed,
                    std::span<const nb::handle> outs) {
  std::vector<Tensor> inputs;
  inputs.reserve(feed.size());
  for (const nb::handle input : feed) inputs.push_back(ToTensor(input));
  const size_t count = program.output_names().size();
  if (outs.size() > count)
    throw ValueError("out has ", outs.size(), " entries; expected ", count);
  std::vector<Tensor> outputs;
  outputs.reserve(count);
  std::vector<Destination> destinations;
  destinations.reserve(outs.size());
  const auto is_given = [&](size_t i) {
    return i < outs.size() && !outs[i].is_none();
  };
  for (size_t i = 0; i < count; ++i) {
    if (is_given(i)) {
      outputs.push_back(destinations.emplace_back(outs[i]).tensor());
    } else {
      outputs.emplace_back();
    }
  }
  {
    const ReleasedGil released;
    program.Run(inputs, outputs);
  }
  nb::list results;
  auto destination = destinations.begin();
  for (size_t i = 0; i < count; ++i) {
    results.append(is_given(i) ? destination++->Finish()
                               : ToPython(std::move(outputs[i])));
  }
  return results;
}

std::vector<nb::handle> EntriesOf(nb::handle out) {
  if (out.is_none()) return {};
  if (!nb::isinstance<nb::tuple>(out)) return {out};
  std::vector<nb::handle> entries;
  entries.reserve(nb::len(out));
  for (const nb::handle entry : nb::borrow<nb::tuple>(out))
    entries.push_back(entry);
  return entries;
}

void RequireNoOut(nb::handle out) {
  if (out.is_none()) return;
  throw TypeError(
      "out= cannot be used while a program is being built or traced, nor += "
      "on a NumPy array");
}

}  // namespace paddle::python
