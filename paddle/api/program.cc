#include "paddle/api/program.h"

#include "paddle/api/program_state.h"

namespace paddle {

std::string Program::State::UnusedName(const std::string& stem) const {
  const auto& vars = builder.desc().block().vars;
  for (int number = 0;; ++number) {
    std::string name = StrCat(stem, "_", number);
    const auto next = vars.lower_bound(name + '.');
    if (!builder.Uses(name) &&
        (next == vars.end() || !next->first.starts_with(name + '.')))
      return name;
  }
}

Program::Program() : state_(std::make_shared<State>()) {}

Program::Program(ProgramDesc desc, ProgramDesc startup) : Program() {
  state_->builder = framework::ProgramBuilder(std::move(desc));
  if (startup != ProgramDesc()) state_->startup.emplace(std::move(startup));
}

Program Program::startup() const {
  return state_->startup ? *state_->startup : state_->startup.emplace();
}

int64_t Program::random_seed() const { return state_->random_seed; }

void Program::set_random_seed(int64_t seed) { state_->random_seed = seed; }

Var Program::Input(const std::string& name, DataType dtype, const Dims& shape) {
  RequireUnused(name);
  state_->builder.AddInput(name, {dtype, shape});
  return Find(name);
}

Var Program::Persistable(const std::string& name, DataType dtype,
                         const Dims& shape) {
  RequireUnused(name);
  state_->builder.Declare({name, {dtype, shape}, /*persistable=*/true});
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
      state_->builder.Rename(current, name, temporary->second);
    }
  }
  state_->temporaries.erase(current);
  state_->builder.AddOutput(name);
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
  const framework::Node& node =
      state_->builder.AppendWithNewOutputs(std::move(op));
  for (const framework::ValueId id : node.outputs.ids)
    state_->temporaries[state_->builder.graph().names()[id]] = node.position;
  return {*this, node.outputs.ids[0]};
}

void Program::AppendOp(OpDesc op) {
  const framework::Node& node = state_->builder.Append(std::move(op));
  // Output could not rename a variable that is written twice.
  for (const framework::ValueId id : node.outputs.ids) {
    state_->temporaries.erase(state_->builder.graph().names()[id]);
  }
}

Var Program::Find(const std::string& name) const {
  return {*this, state_->builder.Read(name).id()};
}

const ProgramDesc& Program::desc() const { return state_->builder.desc(); }

const std::string& Program::NameOf(const Var& var) const {
  const std::string& name =
      var.program_.state_->builder.graph().names()[var.value_];
  if (var.program_.state_ != state_) {
    throw ValueError("the variable ", Quote(name),
                     " belongs to another program");
  }
  return name;
}

void Program::RequireUnused(const std::string& name) const {
  if (state_->builder.Uses(name)) {
    throw ValueError("the program already has a variable ", Quote(name));
  }
}

bool Var::stop_gradient() const {
  const framework::VarDesc* var = program_.desc().FindVar(name());
  return var != nullptr && var->stop_gradient;
}

void Var::set_stop_gradient(bool stops) const {
  program_.state_->builder.SetStopGradient(name(), stops);
  program_.state_->temporaries.erase(
      name());  // It is declared by that name now.
}

const TensorMeta& Var::meta() const {
  return program_.state_->builder.graph().metas()[value_];
}

}  // namespace paddle
