#include "framework/builder/program_builder.h"

#include <utility>

#include "framework/op/op_registry.h"

namespace paddle::framework {

ProgramBuilder::ProgramBuilder(ProgramDesc desc)
    : desc_(std::move(desc)), graph_(desc_) {}

void ProgramBuilder::AddInput(const std::string& name, const TensorMeta& meta) {
  desc_.AddInput(name, meta);
  graph_.AddInput(name, meta);
}

void ProgramBuilder::SetStopGradient(const std::string& name, bool stops) {
  if (desc_.FindVar(name) == nullptr) {
    const Symbol value = Read(name);
    desc_.DeclareVar({name, {value.dtype(), value.dims()}});
  }
  desc_.SetStopGradient(name, stops);
}

const Node& ProgramBuilder::Append(OpDesc op) {
  desc_.RequireAppendable(op);
  const Node& node = graph_.Append(op, desc_);
  desc_.AppendOp(std::move(op));
  return node;
}

const Node& ProgramBuilder::AppendWithNewOutputs(OpDesc op) {
  const int first_name = next_name_;
  try {
    for (const SlotDef& slot : OpRegistry::Global().Get(op.type).outputs()) {
      if (!IsOptional(slot.arity)) op.outputs[slot.name] = {NewName()};
    }
    return Append(std::move(op));
  } catch (...) {
    next_name_ = first_name;
    throw;
  }
}

void ProgramBuilder::Rename(const std::string& from, const std::string& to,
                            int first_op) {
  desc_.RenameVar(from, to, first_op);
  graph_.Rename(from, to);
}

bool ProgramBuilder::Uses(const std::string& name) const {
  return graph_.Has(name) || desc_.FindVar(name) != nullptr;
}

std::string ProgramBuilder::NewName() {
  while (true) {
    std::string name = "tmp_" + std::to_string(next_name_++);
    if (!Uses(name) && !reserved_.contains(name)) return name;
  }
}

Symbol ProgramBuilder::Read(const std::string& name) {
  return {*this, graph_.Read(name, desc_)};
}

std::string ProgramBuilder::NameOf(ValueId id) {
  std::string name = graph_.names()[id];
  if (Read(name).id() == id) return name;
  if (!copies_.contains(id)) {
    OpDesc copy = CopyOp(name, NewName());
    desc_.RequireAppendable(copy);
    const Node& node = graph_.InsertBeforeOverwriting(id, copy, desc_);
    copies_[id] = node.outputs.ids[0];
    desc_.InsertOp(node.position, std::move(copy));
    shape_sources_ = {};
  }
  return graph_.names()[copies_[id]];
}

void ProgramBuilder::Rebuild(platform::FunctionRef<void(OpDesc op)> append) {
  reserved_.insert(graph_.names().begin(), graph_.names().end());
  std::vector<OpDesc> ops = desc_.TakeOps();
  graph_.ForgetOps();
  copies_.clear();
  shape_sources_ = {};
  for (OpDesc& op : ops) append(std::move(op));
  reserved_.clear();
}

DataType Symbol::dtype() const { return builder_->graph().metas()[id_].dtype; }

Dims Symbol::dims() const { return builder_->graph().metas()[id_].dims; }

Symbol Symbol::Emit(const std::string& type, const SymbolSlots& inputs,
                    AttributeMap attrs) const {
  OpDesc op = {.type = type, .attrs = std::move(attrs)};
  for (const auto& [slot, input] : inputs)
    op.inputs[slot].push_back(builder_->NameOf(input.id_));
  return {*builder_,
          builder_->AppendWithNewOutputs(std::move(op)).outputs.ids[0]};
}

Symbol Symbol::Then(const std::string& type, AttributeMap attrs) const {
  return Emit(type, {{"X", *this}}, std::move(attrs));
}

Symbol Symbol::ShapeSource() const {
  return {*builder_, builder_->ShapeSource(id_)};
}

}  // namespace paddle::framework
