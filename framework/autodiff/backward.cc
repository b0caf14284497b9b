#include "framework/autodiff/backward.h"

#include <algorithm>
#include <ranges>

#include "framework/autodiff/grad_context.h"
#include "framework/builder/composite_context.h"
#include "framework/builder/program_builder.h"
#include "framework/op/op_library.h"
#include "framework/tensor/tensor_array.h"
#include "platform/errors.h"

namespace paddle::framework {

class Backward {
 public:
  explicit Backward(const Program& program)
      : program_(program), builder_(program.builder()) {}

  void Run(std::span<const WeightedOutput> outputs,
           std::span<const Symbol> inputs) {
    SeeNewValues();
    for (const Symbol& input : inputs) Want(input.id());
    const std::vector<Node> affected = FindAffected(0);
    for (const auto& [output, upstream] : outputs) {
      if (Wants(output.id())) Add(output.id(), upstream);
    }
    for (const Node& node : std::views::reverse(affected)) Visit(node);
  }

  Symbol SymbolOf(ValueId id) const { return Var::Pin(program_, id); }
  bool Wants(ValueId id) const { return is_wanted_[id]; }
  const std::optional<Symbol>& GradientOf(ValueId id) const {
    return gradients_[id];
  }

  // What an op's output passes on. State that has been stored is a new start,
  // or a loss would be differentiated through an earlier update.
  std::optional<Symbol> UpstreamOf(ValueId id) const {
    return IsState(id) ? std::nullopt : gradients_[id];
  }

  void Add(ValueId id, Symbol term) {
    if (!MayBeEqual(term.dims(), metas_[id].dims)) {
      throw ValueError("the gradient of ", Quote(builder_.graph().names()[id]),
                       " has the shape ", term.dims(), "; expected ",
                       metas_[id].dims);
    }
    term = Builtins().cast(term, metas_[id].dtype);
    std::optional<Symbol>& total = gradients_[id];
    total = total ? Builtins().add(*total, term) : term;
  }

 private:
  const VarDesc* DeclarationOf(ValueId id) const {
    return builder_.desc().FindVar(builder_.graph().names()[id]);
  }

  bool IsState(ValueId id) const {
    const VarDesc* var = DeclarationOf(id);
    return var != nullptr && var->persistable;
  }

  void Want(ValueId id) {
    const VarDesc* var = DeclarationOf(id);
    // An array counts, or a gradient that met one would silently be 0.
    is_wanted_[id] =
        (IsFloat(metas_[id].dtype) || metas_[id] == TensorArray::Meta()) &&
        !(var && var->stop_gradient);
  }

  void SeeNewValues() {
    const std::vector<TensorMeta>& all = builder_.graph().metas();
    metas_.insert(metas_.end(), all.begin() + std::ssize(metas_), all.end());
    is_wanted_.resize(all.size());
    gradients_.resize(all.size());
  }

  // The nodes from `first` on that read a wanted value. Their outputs become
  // wanted. They are copies, since the makers add to the graph.
  std::vector<Node> FindAffected(size_t first) {
    std::vector<Node> affected;
    const auto is_wanted = [this](ValueId id) { return Wants(id); };
    for (const Node& node :
         std::span(builder_.graph().nodes()).subspan(first)) {
      if (node.def->gradient() == Gradient::kZero ||
          std::ranges::none_of(node.inputs.ids, is_wanted))
        continue;
      affected.push_back(node);
      for (const ValueId id : node.outputs.ids) {
        if (!IsState(id)) Want(id);
      }
    }
    return affected;
  }

  // Appends the composite's ops, on copies of its inputs, and differentiates
  // those. The passes drop the copies, and merge the ops with the first ones.
  void VisitParts(const Node& node) {
    std::vector<ValueId> copies;
    copies.reserve(node.inputs.ids.size());
    for (const ValueId id : node.inputs.ids)
      copies.push_back(SymbolOf(id).Then(Builtins().copy).id());
    const size_t first = builder_.graph().nodes().size();
    const std::vector<Var> results =
        CompositeContext::Decompose(node, metas_.data(), program_, copies);
    SeeNewValues();
    for (size_t i = 0; i < copies.size(); ++i)
      is_wanted_[copies[i]] = Wants(node.inputs.ids[i]);
    const std::vector<Node> affected = FindAffected(first);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::optional<Symbol> upstream = UpstreamOf(node.outputs.ids[i]);
      if (upstream && Wants(results[i].id())) Add(results[i].id(), *upstream);
    }
    for (const Node& part : std::views::reverse(affected)) Visit(part);
    for (size_t i = 0; i < copies.size(); ++i) {
      if (const auto& gradient = gradients_[copies[i]])
        Add(node.inputs.ids[i], *gradient);
    }
  }

  void Visit(const Node& node) {
    if (std::ranges::none_of(node.outputs.ids, [this](ValueId id) {
          return UpstreamOf(id).has_value();
        }))
      return;
    try {
      if (node.def->gradient() != Gradient::kMade) {
        throw ValueError(node.def->type(),
                         " has no gradient; set stop_gradient on its result, "
                         "or on what it reads");
      }
      if (!node.def->grad_maker()) return VisitParts(node);
      GradContext ctx(node, metas_.data(), program_, *this);
      node.def->grad_maker()(ctx);
    } catch (Error& error) {
      error.AddContext("cannot differentiate " +
                       builder_.graph().Describe(node, metas_.data()));
      throw;
    }
  }

  const Program program_;
  const ProgramBuilder& builder_;
  // By ValueId, for the values that are being differentiated.
  std::vector<TensorMeta> metas_;
  std::vector<bool> is_wanted_;
  std::vector<std::optional<Symbol>> gradients_;
};

std::vector<std::optional<Symbol>> Differentiate(
    Symbol output, Symbol upstream, std::span<const Symbol> inputs) {
  const WeightedOutput only = {std::move(output), std::move(upstream)};
  return Differentiate({&only, 1}, inputs);
}

std::vector<std::optional<Symbol>> Differentiate(
    std::span<const WeightedOutput> outputs, std::span<const Symbol> inputs) {
  if (outputs.empty()) return std::vector<std::optional<Symbol>>(inputs.size());
  Backward backward(outputs[0].output.program());
  backward.Run(outputs, inputs);
  std::vector<std::optional<Symbol>> gradients;
  for (const Symbol& input : inputs)
    gradients.push_back(backward.GradientOf(input.id()));
  return gradients;
}

Symbol GradContext::Result(size_t position) const {
  return backward_.SymbolOf(node().outputs.ids.at(position));
}

Symbol GradContext::Upstream(size_t position) const {
  const Symbol result = Result(position);
  const std::optional<Symbol> gradient = backward_.UpstreamOf(result.id());
  return gradient ? *gradient : Builtins().zeros_like(result);
}

std::optional<Symbol> GradContext::UpstreamIfAny(size_t position) const {
  return backward_.UpstreamOf(node().outputs.ids.at(position));
}

Symbol GradContext::ValueAt(size_t position) const {
  return backward_.SymbolOf(node().inputs.ids.at(position));
}

bool GradContext::WantsAt(size_t position) const {
  return backward_.Wants(node().inputs.ids.at(position));
}

void GradContext::GiveAt(size_t position, const Symbol& gradient) {
  backward_.Add(node().inputs.ids.at(position), gradient);
}

const Block& GradContext::block() const { return *node().block; }

void GradContext::Give(Key slot, platform::FunctionRef<Symbol()> make,
                       size_t index) {
  if (HasInput(slot) && backward_.Wants(InputId(slot, index)))
    backward_.Add(InputId(slot, index), make());
}

}  // namespace paddle::framework
