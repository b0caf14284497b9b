#include "paddle/api/program.h"

#include <unordered_map>

#include "framework/graph.h"
#include "framework/op_registry.h"

namespace paddle {

struct Program::State {
  ProgramDesc desc;
  framework::Graph graph;
  // The variables that nobody has named, and the op that makes each.
  std::unordered_map<std::string, int> temporaries;
  int next_temporary = 0;

  bool Uses(const std::string& name) const {
    return graph.Has(name) || desc.FindVar(name) != nullptr;
  }
};

Program::Program() : state_(std::make_shared<State>()) {}

Program::Program(ProgramDesc desc) : Program() {
  state_->graph = framework::Graph(desc);
  state_->desc = std::move(desc);
}

Var Program::Input(const std::string& name, DataType dtype, const Dims& shape) {
  RequireUnused(name);
  state_->desc.AddInput(name, {dtype, shape});
  state_->graph.AddInput(name, {dtype, shape});
  return Find(name);
}

Var Program::Persistable(const std::string& name, DataType dtype,
                         const Dims& shape) {
  RequireUnused(name);
  state_->desc.DeclareVar({name, {dtype, shape}, /*persistable=*/true});
  return Find(name);
}

void Program::Output(const std::string& name, const Var& value) {
  const std::string current = NameOf(value);
  if (name != current) {
    RequireUnused(name);
    const auto temporary = state_->temporaries.find(current);
    // Renaming visits every later op, and the passes drop a copy anyway.
    constexpr int kFurthestRenamed = 256;
    if (temporary == state_->temporaries.end() ||
        std::ssize(desc().block().ops) - temporary->second > kFurthestRenamed) {
      AppendOp({"assign", {{"X", {current}}}, {{"Out", {name}}}});
    } else {
      state_->desc.RenameVar(current, name, temporary->second);
      state_->graph.Rename(current, name);
    }
  }
  state_->temporaries.erase(current);
  state_->desc.AddOutput(name);
}

void Program::Assign(const Var& target, const Var& value) {
  framework::RequireAsDeclared("new value of", NameOf(target), value.meta(),
                               target.meta());
  AppendOp({"assign", {{"X", {NameOf(value)}}}, {{"Out", {NameOf(target)}}}});
}

Var Program::AppendOp(const std::string& type, const VarSlots& inputs,
                      AttributeMap attrs) {
  OpDesc op = {.type = type, .attrs = std::move(attrs)};
  for (const auto& [slot, var] : inputs) op.inputs[slot].push_back(NameOf(var));
  std::vector<std::string> outputs;
  int next = state_->next_temporary;
  for (const framework::SlotDef& slot :
       framework::OpRegistry::Global().Get(type).outputs()) {
    if (IsOptional(slot.arity) && !outputs.empty()) continue;
    std::string name;
    do {
      name = "tmp_" + std::to_string(next++);
    } while (state_->Uses(name));
    op.outputs[slot.name] = {outputs.emplace_back(name)};
  }
  const auto position = static_cast<int>(desc().block().ops.size());
  AppendOp(std::move(op));
  state_->next_temporary = next;
  for (const std::string& name : outputs) state_->temporaries[name] = position;
  return Find(outputs.front());
}

void Program::AppendOp(OpDesc op) {
  state_->desc.RequireAppendable(op);
  const framework::Node& node = state_->graph.Append(op, state_->desc);
  state_->desc.AppendOp(std::move(op));
  // Output could not rename a variable that is written twice.
  for (const framework::ValueId id : node.outputs.ids) {
    state_->temporaries.erase(state_->graph.names()[id]);
  }
}

Var Program::Find(const std::string& name) const {
  return {*this, state_->graph.Read(name, state_->desc)};
}

const ProgramDesc& Program::desc() const { return state_->desc; }

const std::string& Program::NameOf(const Var& var) const {
  const std::string& name = var.program_.state_->graph.names()[var.value_];
  if (var.program_.state_ != state_) {
    throw ValueError("the variable ", Quote(name),
                     " belongs to another program");
  }
  return name;
}

void Program::RequireUnused(const std::string& name) const {
  if (state_->Uses(name)) {
    throw ValueError("the program already has a variable ", Quote(name));
  }
}

const TensorMeta& Var::meta() const {
  return program_.state_->graph.metas()[value_];
}

}  // namespace paddle
