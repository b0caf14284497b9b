#include "framework/ir/graph.h"

#include <algorithm>
#include <map>
#include <utility>

#include "framework/builder/composite_context.h"
#include "framework/op/find_def.h"
#include "framework/op/op_registry.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

template <typename Resolve>
SlotValues BindSlots(const char* what, const std::vector<SlotDef>& defs,
                     const SlotMap& given, const Resolve& resolve) {
  for (const auto& [name, vars] : given) FindDef(defs, name, "unknown ", what);
  SlotValues slots;
  slots.starts.reserve(defs.size() + 1);
  slots.starts.push_back(0);
  for (const SlotDef& def : defs) {
    const auto found = given.find(def.name);
    const size_t count = found == given.end() ? 0 : found->second.size();
    if (count == 0 && !IsOptional(def.arity)) {
      throw ValueError("the ", what, " ", def.name, " is missing");
    }
    if (count > 1 && !IsList(def.arity)) {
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
  for (const auto& [name, value] : given)
    FindDef(defs, name, "unknown attribute");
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

const BlockIndex* BlockOf(const Node& node) {
  for (const std::optional<Attribute>& attr : node.attrs) {
    if (attr && TypeOf(*attr) == AttrType::kBlock)
      return &std::get<BlockIndex>(*attr);
  }
  return nullptr;
}

TensorMeta WithAnySizes(const TensorMeta& meta) {
  return {meta.dtype, Dims::Filled(meta.dims.rank(), kUnknownSize)};
}

TensorMeta Accepted(const VarDesc& var) {
  return var.shape_is_hint ? WithAnySizes(var.meta) : var.meta;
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
    AddInput(name, Accepted(body.vars.at(name)));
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
    BindOperands(op, program, node);
    node.outputs =
        BindSlots("output slot", node.def->outputs(), op.outputs,
                  [&](const std::string& name) { return NewValue(name, {}); });
    node.attrs = BindAttrs(node.def->attrs(), op.attrs, program);
    const BlockIndex* inner = BlockOf(node);
    if (inner) node.block = CheckBlock(node, inner->index, program);
    Infer(node, program);
    node.is_collective = node.def->is_collective() ||
                         (inner && node.block->graph.HasCollectives()) ||
                         (node.body && node.body->HasCollectives());
    if (inner) inner_blocks_.push_back(inner->index);
  } catch (Error& error) {
    error.AddContext(Describe(node, metas_.data()));
    DropValuesFrom(first_new);
    throw;
  }
  for (const ValueId id : node.outputs.ids) {
    overwritten_[id] =
        std::exchange(latest_.try_emplace(names_[id], -1).first.value(), id);
  }
  return nodes_.emplace_back(std::move(node));
}

size_t Graph::CountOutputs(const OpDesc& op, const SlotDef& slot,
                           const ProgramDesc& program) {
  if (slot.count == nullptr) return 1;
  Node node;
  node.position = static_cast<int>(nodes_.size());
  try {
    BindOperands(op, program, node);
    node.attrs = BindAttrs(node.def->attrs(), op.attrs, program);
    const size_t count = slot.count(InferContext(node, metas_.data()));
    if (count > kMaxOps) {
      throw ValueError(slot.name, " would have ", count,
                       " variables; expected at most ", kMaxOps);
    }
    return count;
  } catch (Error& error) {
    error.AddContext(Describe(node, metas_.data()));
    throw;
  }
}

void Graph::BindOperands(const OpDesc& op, const ProgramDesc& program,
                         Node& node) {
  node.def = &OpRegistry::Global().Get(op.type);
  node.inputs =
      BindSlots("input slot", node.def->inputs(), op.inputs,
                [&](const std::string& name) { return Read(name, program); });
}

void Graph::Rename(const std::string& from, const std::string& to) {
  const ValueId id = latest_.at(from);
  latest_.erase(from);
  names_[id] = to;
  latest_[to] = id;
}

const Node& Graph::InsertBeforeOverwriting(ValueId value, const OpDesc& op,
                                           const ProgramDesc& program) {
  const std::string name = names_[value];
  const auto overwrites = [&](const Node& node) {
    return std::ranges::any_of(node.outputs.ids, [&](ValueId id) {
      return id > value && names_[id] == name;
    });
  };
  const auto position = static_cast<int>(
      std::ranges::find_if(nodes_, overwrites) - nodes_.begin());
  const ValueId latest = std::exchange(latest_[name], value);
  Append(op, program);
  latest_[name] = latest;
  std::rotate(nodes_.begin() + position, nodes_.end() - 1, nodes_.end());
  for (int i = position; i < std::ssize(nodes_); ++i) nodes_[i].position = i;
  return nodes_[position];
}

void Graph::ForgetOps() {
  nodes_.clear();
  inner_blocks_.clear();
  state_reads_.clear();
  latest_.clear();
  for (const ValueId id : inputs_) latest_[names_[id]] = id;
}

ValueId Graph::Read(const std::string& name, const ProgramDesc& program) {
  if (const auto found = latest_.find(name); found != latest_.end()) {
    return found->second;
  }
  if (block_ != 0) {
    throw NameError("the variable ", Quote(name), " has no value in block ",
                    block_,
                    ", which sees only the inputs of the op that runs it");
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

std::string Graph::Describe(const Node& node, const TensorMeta* metas) const {
  if (!node.members.empty()) {
    const ValueId id = node.outputs.ids.back();
    return StrCat("ops ", node.members.front().position, " to ",
                  node.members.back().position, " (", node.def->type(), " -> ",
                  Quote(names_[id]), " ", metas[id], ")");
  }
  if (node.def == nullptr) return StrCat("op ", node.position);
  std::string text = StrCat("op ", node.position, " (");
  if (node.part_of) text += node.part_of->type() + "'s ";
  text += node.def->type();
  for (size_t slot = 0; slot + 1 < node.inputs.starts.size(); ++slot) {
    constexpr size_t kMostShown = 6;
    const std::span<const ValueId> ids = node.inputs.slot(slot);
    for (const ValueId id : ids.first(std::min(ids.size(), kMostShown))) {
      text += StrCat(", ", node.def->inputs()[slot].name, "=",
                     Quote(names_[id]), " ", metas[id]);
    }
    if (ids.size() > kMostShown)
      text += StrCat(" and ", ids.size() - kMostShown, " more");
  }
  if (!node.outputs.ids.empty()) {
    text += " -> " + Quote(names_[node.outputs.ids[0]]);
  }
  return text + ")";
}

ValueId Graph::NewValue(const std::string& name, const TensorMeta& meta) {
  names_.push_back(name);
  metas_.push_back(meta);
  overwritten_.push_back(-1);
  return static_cast<ValueId>(names_.size()) - 1;
}

// A block is run by one op, in its parent. So none runs itself, and checking
// takes time in proportion to the program.
std::shared_ptr<const Block> Graph::CheckBlock(
    const Node& node, int index, const ProgramDesc& program) const {
  if (program.block(index).parent != block_) {
    throw ValueError("block ", index, " has the parent ",
                     program.block(index).parent, "; expected ", block_);
  }
  if (std::ranges::count(inner_blocks_, index) > 0)
    throw ValueError("block ", index, " is already run by another op");

  auto block = std::make_shared<Block>();
  Graph& inner = block->graph;
  inner.block_ = index;
  std::map<std::string_view, std::vector<size_t>> positions;
  for (const ValueId id : node.outputs.ids) positions[names_[id]];
  for (const ValueId id : node.inputs.ids) {
    const auto written = positions.find(names_[id]);
    if (written != positions.end())
      written->second.push_back(inner.inputs_.size());
    inner.AddInput(names_[id], written == positions.end()
                                   ? metas_[id]
                                   : WithAnySizes(metas_[id]));
  }
  for (const OpDesc& op : program.block(index).ops) inner.Append(op, program);
  for (const ValueId id : node.outputs.ids) {
    inner.AddResult(inner.Read(names_[id], program));
    block->overwritten_inputs.push_back(positions[names_[id]]);
  }
  const std::vector<int> uses = inner.CountUses();
  for (const ValueId id : inner.inputs_) {
    const std::string& name = inner.names_[id];
    if (inner.latest_.at(name) >= std::ssize(inner.inputs_) &&
        !positions.contains(name))
      throw ValueError("the block writes ", Quote(name),
                       ", so it must be an output too");
    block->reads_input.push_back(uses[id] > 0);
  }
  return block;
}

void Graph::Infer(Node& node, const ProgramDesc& program) {
  if (node.def->is_composite()) {
    node.body = TraceComposite(node, metas_.data());
    for (size_t i = 0; i < node.outputs.ids.size(); ++i)
      metas_[node.outputs.ids[i]] = node.body->metas_[node.body->results_[i]];
  } else {
    InferContext ctx(node, metas_.data());
    node.def->infer_type()(ctx);
    node.def->infer_shape()(ctx);
  }
  for (const ValueId id : node.outputs.ids) {
    if (metas_[id].dims.is_known()) ByteSize(metas_[id]);
    if (const VarDesc* var = program.FindVar(names_[id], block_)) {
      RequireAsDeclared("result", var->name, metas_[id], Accepted(*var));
    }
  }
}

void Graph::UndoWrite(ValueId id) {
  const auto latest = latest_.find(names_[id]);
  if (latest == latest_.end() || latest->second != id) return;
  if (overwritten_[id] < 0) {
    latest_.erase(latest);
  } else {
    latest.value() = overwritten_[id];
  }
}

void Graph::DropNodesFrom(int first) {
  for (; std::ssize(nodes_) > first; nodes_.pop_back()) {
    const Node& node = nodes_.back();
    for (const ValueId id : node.outputs.ids) UndoWrite(id);
    if (node.block) std::erase(inner_blocks_, node.block->graph.block_);
  }
}

void Graph::DropValuesFrom(ValueId first) {
  for (auto id = static_cast<ValueId>(overwritten_.size()); id-- > first;)
    UndoWrite(id);
  const auto is_new = [first](ValueId id) { return id >= first; };
  std::erase_if(nodes_, [&](const Node& node) {
    if (!is_new(node.outputs.ids[0])) return false;
    if (node.block) std::erase(inner_blocks_, node.block->graph.block_);
    return true;
  });
  for (int i = 0; i < std::ssize(nodes_); ++i) nodes_[i].position = i;
  std::erase_if(inputs_, is_new);
  std::erase_if(state_reads_,
                [&](const StateLink& read) { return is_new(read.value); });
  names_.resize(first);
  metas_.resize(first);
  overwritten_.resize(first);
}

AttributeMap AttrsOf(const Node& node) {
  AttributeMap attrs;
  for (size_t i = 0; i < node.attrs.size(); ++i) {
    if (const auto& value = node.attrs[i])
      attrs[node.def->attrs()[i].name] = *value;
  }
  return attrs;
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
