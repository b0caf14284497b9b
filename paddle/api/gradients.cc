#include "paddle/api/gradients.h"

#include <algorithm>
#include <utility>

#include "framework/autodiff/backward.h"
#include "operators/symbols.h"
#include "paddle/api/program_state.h"

namespace paddle {
namespace {

using framework::Symbol;
using State = Program::State;
namespace sym = operators::sym;

void RequireFloats(const Var& var, const char* role) {
  if (IsFloat(var.dtype())) return;
  throw TypeError("cannot differentiate ", role, Quote(var.name()),
                  ", which is ", var.dtype(), "; expected floats");
}

// The values that count as `x`: what it is fed, or each that it has if it is
// persistable, or else its latest.
std::vector<Symbol> ValuesOf(const Program& program, const Var& x) {
  framework::ProgramBuilder& builder = State::Of(program).builder;
  const framework::Graph& graph = builder.graph();
  // NOLINTNEXTLINE(performance-unnecessary-copy-*): Read may move the names.
  const std::string name = program.NameOf(x);
  const Symbol latest = builder.Read(name);
  for (const framework::ValueId id : graph.inputs()) {
    if (graph.names()[id] == name) return {{builder, id}};
  }
  const framework::VarDesc* var = builder.desc().FindVar(name);
  if (var == nullptr || !var->persistable) return {latest};
  std::vector<Symbol> values;
  for (framework::ValueId id = 0; std::cmp_less(id, graph.names().size());
       ++id) {
    if (graph.names()[id] == name) values.emplace_back(builder, id);
  }
  return values;
}

Symbol UpstreamOf(const Var& y, const std::optional<Var>& given) {
  const Symbol value = State::SymbolOf(y);
  if (given) {
    framework::RequireAsDeclared(
        "upstream gradient", y.program().NameOf(*given),
        {given->dtype(), given->shape()}, {value.dtype(), value.dims()});
    return State::SymbolOf(*given);
  }
  if (value.dims() != Dims::Filled(value.rank(), 1)) {
    throw ValueError("cannot differentiate ", Quote(y.name()),
                     ", which has the shape ", value.dims(),
                     "; expected one element, such as its sum or mean");
  }
  return sym::FullLike(value, 1, value.dtype());
}

std::vector<std::optional<Symbol>> Differentiate(
    const Var& y, const std::vector<Var>& xs,
    const std::optional<Var>& upstream) {
  const Program program = y.program();
  RequireFloats(y, "");
  std::vector<Symbol> inputs;
  std::vector<size_t> owners;
  for (size_t i = 0; i < xs.size(); ++i) {
    RequireFloats(xs[i], "by ");
    for (const Symbol& value : ValuesOf(program, xs[i])) {
      inputs.push_back(value);
      owners.push_back(i);
    }
  }
  std::vector<std::optional<Symbol>> totals(xs.size());
  for (size_t i = 0;
       const std::optional<Symbol>& term :
       framework::Differentiate(State::Of(program).builder, State::SymbolOf(y),
                                UpstreamOf(y, upstream), inputs)) {
    std::optional<Symbol>& total = totals[owners[i++]];
    if (term) total = total ? *total + *term : *term;
  }
  return totals;
}

// With all that is known of the shape of `x`.
Var Finished(const std::optional<Symbol>& gradient, const Var& x) {
  const Symbol value = ValuesOf(x.program(), x).back();
  Symbol result = gradient ? *gradient : ZerosLike(value);
  if (result.dims() != value.dims()) result = sym::ReshapeLike(result, value);
  // Its own variable, since two gradients may be one value.
  return State::VarOf(x.program(), result.Then("assign"));
}

}  // namespace

std::vector<Var> Gradients(const Var& y, const std::vector<Var>& xs,
                           const std::optional<Var>& upstream) {
  return AllOrNothing(y.program(), [&] {
    std::vector<Var> gradients;
    for (const auto& gradient : Differentiate(y, xs, upstream))
      gradients.push_back(Finished(gradient, xs[gradients.size()]));
    return gradients;
  });
}

std::vector<ParameterGradient> AppendBackward(
    const Var& loss, const std::vector<Var>& parameters) {
  const Program program = loss.program();
  return AllOrNothing(program, [&] {
    std::vector<Var> xs = parameters;
    for (const auto& [name, id] :
         State::Of(program).builder.graph().state_reads()) {
      if (parameters.empty() && IsFloat(program.Find(name).dtype()))
        xs.push_back(program.Find(name));
    }
    const auto gradients = Differentiate(loss, xs, std::nullopt);
    std::vector<ParameterGradient> pairs;
    for (size_t i = 0; i < xs.size(); ++i) {
      if (gradients[i] || !parameters.empty())
        pairs.push_back({xs[i], Finished(gradients[i], xs[i])});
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
