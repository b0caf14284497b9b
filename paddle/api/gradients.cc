#include "paddle/api/gradients.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "framework/autodiff/backward.h"
#include "framework/builder/program_builder.h"
#include "operators/symbols.h"

namespace paddle {
namespace {

using framework::Symbol;
namespace sym = operators::sym;

void RequireFloats(const Var& var, const char* role) {
  if (IsFloat(var.dtype())) return;
  throw TypeError("cannot differentiate ", role, Quote(var.name()),
                  ", which is ", var.dtype(), "; expected floats");
}

// For each of `xs`, the values that count as it: what it is fed, or each that
// it has if it is persistable, or else its latest.
std::vector<std::vector<Symbol>> ValuesOf(const Program& program,
                                          const std::vector<Var>& xs) {
  for (const Var& x : xs) program.Find(program.NameOf(x));  // Reads any state.
  const framework::Graph& graph = program.builder().graph();
  std::unordered_map<std::string_view, std::vector<Symbol>> by_name;
  for (framework::ValueId id = 0; id < std::ssize(graph.names()); ++id) {
    const framework::VarDesc* var = program.desc().FindVar(graph.names()[id]);
    if (var != nullptr && var->persistable)
      by_name[var->name].push_back(Var::Pin(program, id));
  }
  for (const framework::ValueId id : graph.inputs())
    by_name[graph.names()[id]] = {Var::Pin(program, id)};
  std::vector<std::vector<Symbol>> values;
  for (const Var& x : xs) {
    const auto found = by_name.find(x.name());
    values.push_back(found != by_name.end()
                         ? found->second
                         : std::vector{Var::Pin(program, x.id())});
  }
  return values;
}

Symbol UpstreamOf(const Var& y, const std::optional<Var>& given) {
  const Symbol value = Var::Pin(y.program(), y.id());
  if (given) {
    framework::RequireAsDeclared(
        "upstream gradient", y.program().NameOf(*given),
        {given->dtype(), given->shape()}, {value.dtype(), value.dims()});
    return *given;
  }
  if (value.dims() != Dims::Filled(value.rank(), 1)) {
    throw ValueError("cannot differentiate ", Quote(y.name()),
                     ", which has the shape ", value.dims(),
                     "; expected one element, such as its sum or mean");
  }
  return sym::FullLike(value, 1, value.dtype());
}

// A gradient, or nothing where it is zero throughout, and what it is by.
struct Total {
  Symbol by;
  std::optional<Symbol> gradient;
};

std::vector<Total> Differentiate(const Var& y, const std::vector<Var>& xs,
                                 const std::optional<Var>& upstream) {
  RequireFloats(y, "");
  for (const Var& x : xs) RequireFloats(x, "by ");
  std::vector<Total> totals;
  std::vector<Symbol> inputs;
  std::vector<size_t> owners;
  for (const std::vector<Symbol>& values : ValuesOf(y.program(), xs)) {
    inputs.insert(inputs.end(), values.begin(), values.end());
    owners.resize(inputs.size(), totals.size());
    totals.push_back({values.back()});
  }
  for (size_t i = 0;
       const std::optional<Symbol>& term :
       framework::Differentiate(y, UpstreamOf(y, upstream), inputs)) {
    std::optional<Symbol>& total = totals[owners[i++]].gradient;
    if (term) total = total ? *total + *term : *term;
  }
  return totals;
}

// With all that is known of its shape.
Var Finished(const Total& total) {
  const auto& [by, gradient] = total;
  Symbol result = gradient ? *gradient : sym::FullLike(by, 0, by.dtype());
  if (result.dims() != by.dims()) result = sym::ReshapeLike(result, by);
  // Its own variable, since two gradients may be one value.
  return result.Then("assign");
}

}  // namespace

std::vector<Var> Gradients(const Var& y, const std::vector<Var>& xs,
                           const std::optional<Var>& upstream) {
  return AllOrNothing(y.program(), [&] {
    std::vector<Var> gradients;
    for (const Total& total : Differentiate(y, xs, upstream))
      gradients.push_back(Finished(total));
    return gradients;
  });
}

std::vector<ParameterGradient> AppendBackward(
    const Var& loss, const std::vector<Var>& parameters) {
  const Program program = loss.program();
  return AllOrNothing(program, [&] {
    std::vector<Var> xs = parameters;
    for (const auto& [name, id] : program.builder().graph().state_reads()) {
      if (parameters.empty() && IsFloat(program.Find(name).dtype()))
        xs.push_back(program.Find(name));
    }
    const std::vector<Total> totals = Differentiate(loss, xs, std::nullopt);
    std::vector<ParameterGradient> pairs;
    for (size_t i = 0; i < xs.size(); ++i) {
      if (totals[i].gradient || !parameters.empty())
        pairs.push_back({xs[i], Finished(totals[i])});
    }
    return pairs;
  });
}

Var StopGradient(const Var& x) {
  const Var copy = x.program().AppendOp("assign", {{"X", x}});
  copy.set_stop_gradient(true);
  return copy;
}

}  // namespace paddle
