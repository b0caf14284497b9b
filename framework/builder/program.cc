#include "framework/builder/program.h"

#include "framework/builder/program_builder.h"
#include "platform/errors.h"

namespace paddle {

using framework::ProgramBuilder;

Program::Program() : builder_(std::make_shared<ProgramBuilder>()) {}

Program::Program(ProgramDesc desc, ProgramDesc startup)
    : builder_(std::make_shared<ProgramBuilder>(std::move(desc))) {
  if (startup == ProgramDesc()) return;
  builder_->startup.emplace(std::move(startup)).builder_->family =
      builder_->family;
}

Program Program::startup() const {
  if (!builder_->startup)
    builder_->startup.emplace().builder_->family = builder_->family;
  return *builder_->startup;
}

int64_t Program::random_seed() const { return builder_->family->random_seed; }

void Program::set_random_seed(int64_t seed) {
  if (builder_->family->is_seed_used && seed != random_seed()) {
    throw ValueError(
        "the program already has random numbers, which a new seed would not "
        "change; set the seed first");
  }
  builder_->family->random_seed = seed;
}

Var Program::Input(const std::string& name, DataType dtype, const Dims& shape) {
  RequireUnused(name);
  builder_->AddInput(name, {dtype, shape});
  return Find(name);
}

Var Program::Persistable(const std::string& name, DataType dtype,
                         const Dims& shape) {
  RequireUnused(name);
  builder_->Declare({name, {dtype, shape}, /*persistable=*/true});
  return Find(name);
}

void Program::Output(const std::string& name, const Var& value) {
  const std::string current = NameOf(value);
  if (name != current) {
    RequireUnused(name);
    if (!builder_->TryRename(current, name))
      AppendOp(framework::CopyOp(current, name));
  }
  builder_->AddOutput(name);
}

void Program::Assign(const Var& target, const Var& value) {
  const std::string to = NameOf(target);
  framework::RequireAsDeclared("new value of", to, value.meta(), target.meta());
  AppendOp(framework::CopyOp(NameOf(value), to));
}

namespace {

OpDesc Describe(const Program& program, const std::string& type,
                const VarSlots& inputs, AttributeMap attrs) {
  OpDesc op = {.type = type, .attrs = std::move(attrs)};
  for (const auto& [slot, var] : inputs)
    op.inputs[slot].push_back(program.NameOf(var));
  return op;
}

}  // namespace

Var Program::AppendOp(const std::string& type, const VarSlots& inputs,
                      AttributeMap attrs) {
  const framework::Node& node = builder_->AppendWithNewOutputs(
      Describe(*this, type, inputs, std::move(attrs)), {});
  return {*this, node.outputs.ids[0]};
}

std::vector<std::vector<Var>> Program::AppendOp(
    const std::string& type, const VarSlots& inputs, AttributeMap attrs,
    const framework::Strings& outputs) {
  const framework::Node& node = builder_->AppendWithNewOutputs(
      Describe(*this, type, inputs, std::move(attrs)), outputs);
  const std::vector<framework::SlotDef>& slots = node.def->outputs();
  std::vector<std::vector<Var>> results;
  for (const std::string& name : outputs) {
    const auto slot = std::ranges::find(slots, name, &framework::SlotDef::name);
    std::vector<Var>& vars = results.emplace_back();
    for (const framework::ValueId id : node.outputs.slot(slot - slots.begin()))
      vars.push_back({*this, id});
  }
  return results;
}

void Program::AppendOp(OpDesc op) { builder_->Append(std::move(op)); }

Var Program::Find(const std::string& name) const {
  return {*this, builder_->Read(name)};
}

const ProgramDesc& Program::desc() const { return builder_->desc(); }

const std::string& Program::NameOf(const Var& var) const {
  const std::string& name = var.program_.builder_->graph().names()[var.value_];
  if (var.program_.builder_ != builder_) {
    throw ValueError("the variable ", Quote(name),
                     " belongs to another program");
  }
  return var.is_pinned_ ? builder_->NameOf(var.value_) : name;
}

void Program::RequireUnused(const std::string& name) const {
  if (builder_->Uses(name)) {
    throw ValueError("the program already has a variable ", Quote(name));
  }
}

Var Var::Emit(const std::string& type, const VarSlots& inputs,
              AttributeMap attrs) const {
  return program().AppendOp(type, inputs, std::move(attrs));
}

Var Var::Then(const std::string& type, AttributeMap attrs) const {
  return Emit(type, {{"X", *this}}, std::move(attrs));
}

bool Var::stop_gradient() const {
  const framework::VarDesc* var = program_.desc().FindVar(name());
  return var != nullptr && var->stop_gradient;
}

void Var::set_stop_gradient(bool stops) const {
  program_.builder().SetStopGradient(name(), stops);
}

int Var::id() const {
  return is_pinned_ ? value_ : program_.builder().Read(name());
}

Var Var::ShapeSource() const {
  return Pin(program_, program_.builder().ShapeSource(id()));
}

const TensorMeta& Var::meta() const {
  return program_.builder().graph().metas()[value_];
}

}  // namespace paddle
