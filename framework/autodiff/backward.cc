#include "framework/autodiff/backward.h"

#include <algorithm>
#include <ranges>

#include "framework/autodiff/grad_context.h"
#include "platform/errors.h"

namespace paddle::framework {

class Backward {
 public:
  explicit Backward(ProgramBuilder& builder)
      : builder_(builder),
        metas_(builder.graph().metas()),
        is_wanted_(metas_.size()),
        gradients_(metas_.size()) {}

  void Run(Symbol output, Symbol upstream, std::span<const Symbol> inputs) {
    for (const Symbol& input : inputs) Want(input.id());
    // Copies, since the makers add to the graph.
    std::vector<Node> affected;
    const auto is_wanted = [this](ValueId id) { return Wants(id); };
    for (const Node& node : builder_.graph().nodes()) {
      if (node.def->gradient() == Gradient::kZero ||
          std::ranges::none_of(node.inputs.ids, is_wanted))
        continue;
      affected.push_back(node);
      for (const ValueId id : node.outputs.ids) {
        if (!IsState(id)) Want(id);
      }
    }
    if (Wants(output.id())) Add(output.id(), upstream);
    for (const Node& node : std::views::reverse(affected)) Visit(node);
  }

  Symbol SymbolOf(ValueId id) const { return {builder_, id}; }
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
    term = ConvertTo(term, metas_[id].dtype);
    std::optional<Symbol>& total = gradients_[id];
    total = total ? Accumulate(*total, term) : term;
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
    is_wanted_[id] = IsFloat(metas_[id].dtype) && !(var && var->stop_gradient);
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
      GradContext ctx(node, metas_.data(), *this);
      node.def->grad_maker()(ctx);
    } catch (Error& error) {
      error.AddContext("cannot differentiate " +
                       builder_.graph().Describe(node, metas_.data()));
      throw;
    }
  }

  ProgramBuilder& builder_;
  // By ValueId, for the values that were there at the start.
  std::vector<TensorMeta> metas_;
  std::vector<bool> is_wanted_;
  std::vector<std::optional<Symbol>> gradients_;
};

std::vector<std::optional<Symbol>> Differentiate(
    ProgramBuilder& builder, Symbol output, Symbol upstream,
    std::span<const Symbol> inputs) {
  Backward backward(builder);
  backward.Run(output, upstream, inputs);
  std::vector<std::optional<Symbol>> gradients;
  for (const Symbol& input : inputs)
    gradients.push_back(backward.GradientOf(input.id()));
  return gradients;
}

Symbol GradContext::Value(Key slot, size_t index) const {
  return backward_.SymbolOf(InputId(slot, index));
}

Symbol GradContext::Result(size_t position) const {
  return backward_.SymbolOf(node().outputs.ids.at(position));
}

Symbol GradContext::Upstream(size_t position) const {
  const Symbol result = Result(position);
  const std::optional<Symbol> gradient = backward_.UpstreamOf(result.id());
  return gradient ? *gradient : ZerosLike(result);
}

void GradContext::Give(Key slot, platform::FunctionRef<Symbol()> make,
                       size_t index) {
  if (HasInput(slot) && backward_.Wants(InputId(slot, index)))
    backward_.Add(InputId(slot, index), make());
}

SymbolSlots GradContext::AllValues() const {
  SymbolSlots values;
  for (size_t slot = 0; slot < def().inputs().size(); ++slot) {
    for (const ValueId id : node().inputs.slot(slot))
      values.emplace_back(def().inputs()[slot].name, backward_.SymbolOf(id));
  }
  return values;
}

AttributeMap GradContext::AllAttrs() const {
  AttributeMap attrs;
  for (size_t i = 0; i < node().attrs.size(); ++i) {
    if (const auto& value = node().attrs[i])
      attrs[def().attrs()[i].name] = *value;
  }
  return attrs;
}

}  // namespace paddle::framework
