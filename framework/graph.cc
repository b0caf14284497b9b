#include "framework/graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "framework/op_registry.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

template <typename Def, typename Map>
void RequireKnownNames(const char* what, const std::vector<Def>& defs,
                       const Map& given) {
  for (const auto& [name, value] : given) {
    if (std::ranges::count(defs, name, &Def::name) > 0) continue;
    Strings valid;
    for (const Def& def : defs) valid.push_back(def.name);
    throw NameError("unknown ", what, " ", Quote(name), Suggest(name, valid));
  }
}

template <typename Resolve>
SlotValues BindSlots(const char* what, const std::vector<SlotDef>& defs,
                     const SlotMap& given, const Resolve& resolve) {
  RequireKnownNames(what, defs, given);
  SlotValues slots;
  slots.starts.reserve(defs.size() + 1);
  slots.starts.push_back(0);
  for (const SlotDef& def : defs) {
    const auto found = given.find(def.name);
    const size_t count = found == given.end() ? 0 : found->second.size();
    if (count == 0 && def.arity != Arity::kOptional) {
      throw ValueError("the ", what, " ", def.name, " is missing");
    }
    if (count > 1 && def.arity != Arity::kList) {
      throw ValueError("the ", what, " ", def.name, " has ", count,
                       " variables; expected one");
    }
    for (size_t i = 0; i < count; ++i) {
      slots.ids.push_back(resolve(found->second[i]));
    }
    slots.starts.push_back(static_cast<int>(slots.ids.size()));
  }
  return slots;
}

Attribute BindAttr(const AttrDef& def, const Attribute& given,
                   const ProgramDesc& program) {
  try {
    Attribute value = ConvertAttribute(given, def.type);
    if (const auto* block = std::get_if<BlockIndex>(&value)) {
      program.block(block->index);
    }
    const auto* text = std::get_if<std::string>(&value);
    if (!def.choices.empty() && std::ranges::count(def.choices, *text) == 0) {
      throw ValueError("unknown choice ", Quote(*text),
                       Suggest(*text, def.choices));
    }
    return value;
  } catch (Error& error) {
    error.AddContext("attribute " + def.name);
    throw;
  }
}

std::vector<std::optional<Attribute>> BindAttrs(
    const std::vector<AttrDef>& defs, const AttributeMap& given,
    const ProgramDesc& program) {
  RequireKnownNames("attribute", defs, given);
  std::vector<std::optional<Attribute>> attrs;
  attrs.reserve(defs.size());
  for (const AttrDef& def : defs) {
    if (const auto found = given.find(def.name); found != given.end()) {
      attrs.emplace_back(BindAttr(def, found->second, program));
    } else if (def.required) {
      throw ValueError("the attribute ", def.name, " is missing");
    } else {
      attrs.push_back(def.default_value);
    }
  }
  return attrs;
}

}  // namespace

Graph::Graph(const ProgramDesc& program) {
  const BlockDesc& body = program.block();
  const size_t values = program.inputs().size() + body.ops.size();
  nodes_.reserve(body.ops.size());
  names_.reserve(values);
  metas_.reserve(values);
  latest_.reserve(values);
  for (const std::string& name : program.inputs()) {
    AddInput(name, body.vars.at(name).meta);
  }
  for (const OpDesc& op : body.ops) Append(op, program);
}

void Graph::AddInput(const std::string& name, const TensorMeta& meta) {
  inputs_.push_back(latest_[name] = NewValue(name, meta));
}

const Node& Graph::Append(const OpDesc& op, const ProgramDesc& program) {
  const auto first_new = static_cast<ValueId>(names_.size());
  Node node;
  node.position = static_cast<int>(nodes_.size());
  try {
    node.def = &OpRegistry::Global().Get(op.type);
    node.inputs =
        BindSlots("input slot", node.def->inputs(), op.inputs,
                  [&](const std::string& name) { return Read(name, program); });
    node.outputs =
        BindSlots("output slot", node.def->outputs(), op.outputs,
                  [&](const std::string& name) { return NewValue(name, {}); });
    node.attrs = BindAttrs(node.def->attrs(), op.attrs, program);
    Infer(node, program);
  } catch (Error& error) {
    error.AddContext(Describe(node, metas_.data()));
    DropValuesFrom(first_new);
    throw;
  }
  for (const ValueId id : node.outputs.ids) latest_[names_[id]] = id;
  return nodes_.emplace_back(std::move(node));
}

void Graph::Rename(const std::string& from, const std::string& to) {
  const ValueId id = latest_.at(from);
  latest_.erase(from);
  names_[id] = to;
  latest_[to] = id;
}

ValueId Graph::Read(const std::string& name, const ProgramDesc& program) {
  if (const auto found = latest_.find(name); found != latest_.end()) {
    return found->second;
  }
  const VarDesc* var = program.FindVar(name);
  if (var != nullptr && var->persistable) {
    const ValueId id = latest_[name] = NewValue(name, var->meta);
    state_reads_.push_back({name, id});
    return id;
  }
  const auto writes_it = [&name](const OpDesc& op) {
    return std::ranges::any_of(op.outputs, [&name](const auto& slot) {
      return std::ranges::count(slot.second, name) > 0;
    });
  };
  if (var != nullptr || std::ranges::any_of(program.block().ops, writes_it)) {
    throw NameError("the variable ", Quote(name),
                    " is read before any op writes it");
  }
  Strings valid;
  for (const auto& [known, id] : latest_) valid.push_back(known);
  for (const auto& [declared, desc] : program.block().vars) {
    if (desc.persistable && !Has(declared)) valid.push_back(declared);
  }
  std::ranges::sort(valid);
  throw NameError("unknown variable ", Quote(name), Suggest(name, valid));
}

std::vector<Graph::StateLink> Graph::StateWrites(
    const ProgramDesc& program) const {
  std::vector<bool> was_read(names_.size());
  for (const StateLink& read : state_reads_) was_read[read.value] = true;
  std::vector<StateLink> writes;
  for (const auto& [name, var] : program.block().vars) {
    const auto found = latest_.find(name);
    if (var.persistable && found != latest_.end() && !was_read[found->second]) {
      writes.push_back({name, found->second});
    }
  }
  return writes;
}

void Graph::Rewrite(
    platform::FunctionRef<const std::vector<ValueId>*(const Node&)> rewrite) {
  std::vector<ValueId> stand_ins(metas_.size());
  std::iota(stand_ins.begin(), stand_ins.end(), 0);
  std::vector<bool> is_dropped(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    Node& node = nodes_[i];
    for (ValueId& id : node.inputs.ids) id = stand_ins[id];
    const std::vector<ValueId>* values = rewrite(node);
    is_dropped[i] = values != nullptr;
    for (size_t j = 0; is_dropped[i] && j < values->size(); ++j) {
      stand_ins[node.outputs.ids[j]] = (*values)[j];
    }
  }
  for (ValueId& id : results_) id = stand_ins[id];
  std::erase_if(nodes_, [&](const Node& node) {
    return is_dropped[&node - nodes_.data()];
  });
}

void Graph::AddConstant(ValueId id, const Tensor& tensor) {
  metas_[id] = tensor.meta();
  constants_.push_back({id, tensor});
}

std::vector<int> Graph::CountUses() const {
  std::vector<int> uses(metas_.size());
  for (const ValueId id : results_) ++uses[id];
  for (const Node& node : nodes_) {
    for (const ValueId id : node.inputs.ids) ++uses[id];
  }
  return uses;
}

std::string Graph::Describe(const Node& node, const TensorMeta* metas) const {
  if (!node.members.empty()) {
    const ValueId id = node.outputs.ids.back();
    return StrCat("ops ", node.members.front().position, " to ",
                  node.members.back().position, " (", node.def->type(), " -> ",
                  Quote(names_[id]), " ", metas[id], ")");
  }
  if (node.def == nullptr) return StrCat("op ", node.position);
  std::string text = StrCat("op ", node.position, " (", node.def->type());
  for (size_t slot = 0; slot + 1 < node.inputs.starts.size(); ++slot) {
    for (const ValueId id : node.inputs.slot(slot)) {
      text += StrCat(", ", node.def->inputs()[slot].name, "=",
                     Quote(names_[id]), " ", metas[id]);
    }
  }
  if (!node.outputs.ids.empty()) {
    text += " -> " + Quote(names_[node.outputs.ids[0]]);
  }
  return text + ")";
}

ValueId Graph::NewValue(const std::string& name, const TensorMeta& meta) {
  names_.push_back(name);
  metas_.push_back(meta);
  return static_cast<ValueId>(names_.size()) - 1;
}

void Graph::Infer(const Node& node, const ProgramDesc& program) {
  InferContext ctx(node, metas_.data());
  node.def->infer_type()(ctx);
  node.def->infer_shape()(ctx);
  for (const ValueId id : node.outputs.ids) {
    if (metas_[id].dims.is_known()) ByteSize(metas_[id]);
    if (const VarDesc* var = program.FindVar(names_[id])) {
      RequireAsDeclared("result", var->name, metas_[id], var->meta);
    }
  }
}

void Graph::DropValuesFrom(ValueId first) {
  while (!state_reads_.empty() && state_reads_.back().value >= first) {
    latest_.erase(state_reads_.back().name);
    state_reads_.pop_back();
  }
  names_.resize(first);
  metas_.resize(first);
}

void RequireAsDeclared(const char* role, const std::string& name,
                       const TensorMeta& actual, const TensorMeta& declared) {
  const bool same_type = actual.dtype == declared.dtype;
  if (same_type && MayBeEqual(actual.dims, declared.dims)) return;
  const std::string message = StrCat("the ", role, " ", Quote(name), " is ",
                                     actual, "; expected ", declared);
  if (!same_type) throw TypeError(message);
  throw ValueError(message);
}

}  // namespace paddle::framework
