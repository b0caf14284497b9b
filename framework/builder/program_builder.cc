#include "framework/builder/program_builder.h"

#include <algorithm>
#include <utility>

#include "framework/op/find_def.h"
#include "framework/op/op_library.h"
#include "framework/op/op_registry.h"
#include "platform/errors.h"

namespace paddle::framework {

ProgramBuilder::ProgramBuilder(ProgramDesc desc)
    : desc_(std::move(desc)), graph_(desc_) {}

void ProgramBuilder::AddInput(const std::string& name, const TensorMeta& meta) {
  desc_.AddInput(name, meta);
  OnRollback([this, name] { desc_.Undeclare(name); });
  graph_.AddInput(name, meta);
}

void ProgramBuilder::AddOutput(const std::string& name) {
  desc_.AddOutput(name);
  temporaries_.erase(name);
}

void ProgramBuilder::Declare(VarDesc var) {
  const std::string_view stem =
      std::string_view(var.name).substr(0, var.name.find('.'));
  if (family->owns_names && made_up_.contains(stem)) var.owner = family;
  if (desc_.FindVar(var.name) == nullptr)
    OnRollback([this, name = var.name] { desc_.Undeclare(name); });
  desc_.DeclareVar(var);
  temporaries_.erase(var.name);
}

void ProgramBuilder::SetStopGradient(const std::string& name, bool stops) {
  if (const VarDesc* var = desc_.FindVar(name)) {
    OnRollback([this, name, stopped = var->stop_gradient] {
      desc_.SetStopGradient(name, stopped);
    });
  } else {
    const ValueId id = Read(name);
    Declare({name, graph_.metas()[id]});
  }
  desc_.SetStopGradient(name, stops);
}

const Node& ProgramBuilder::Append(OpDesc op) {
  desc_.RequireAppendable(op);
  const Node& node = graph_.Append(op, desc_);
  desc_.AppendOp(std::move(op));
  // A variable that is written twice cannot be renamed.
  for (const ValueId id : node.outputs.ids)
    temporaries_.erase(graph_.names()[id]);
  return node;
}

const Node& ProgramBuilder::AppendWithNewOutputs(OpDesc op,
                                                 const Strings& slots) {
  const OpDef& def = OpRegistry::Global().Get(op.type);
  for (const std::string& slot : slots)
    FindDef(def.outputs(), slot, def.type(), " has no output slot");
  Transaction transaction(*this);
  for (const SlotDef& slot : def.outputs()) {
    if (IsOptional(slot.arity) && std::ranges::count(slots, slot.name) == 0)
      continue;
    Strings names(graph_.CountOutputs(op, slot, desc_));
    for (std::string& name : names) name = NewName();
    op.outputs[slot.name] = std::move(names);
  }
  const Node& node = Append(std::move(op));
  for (const ValueId id : node.outputs.ids)
    temporaries_[graph_.names()[id]] = node.position;
  transaction.Commit();
  return node;
}

bool ProgramBuilder::TryRename(const std::string& from, const std::string& to) {
  // Renaming visits every later op, and the passes drop a copy anyway.
  constexpr int kFurthestRenamed = 256;
  const auto temporary = temporaries_.find(from);
  if (temporary == temporaries_.end()) return false;
  const int first_op = temporary->second;
  if (std::ssize(desc_.block().ops) - first_op > kFurthestRenamed) return false;
  desc_.RenameVar(from, to, first_op);
  graph_.Rename(from, to);
  temporaries_.erase(temporary);
  OnRollback([this, from, to, first_op] {
    desc_.RenameVar(to, from, first_op);
    graph_.Rename(to, from);
  });
  return true;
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

std::string ProgramBuilder::UnusedName(const std::string& stem) {
  const auto& vars = desc_.block().vars;
  for (int& number = first_unused_[stem];; ++number) {
    std::string name = StrCat(stem, "_", number);
    const auto next = vars.lower_bound(name + '.');
    if (!Uses(name) &&
        (next == vars.end() || !next->first.starts_with(name + '.'))) {
      made_up_.insert(name);
      return name;
    }
  }
}

int64_t ProgramBuilder::UseRandomSeed() {
  if (!std::exchange(family->is_seed_used, true))
    OnRollback([this] { family->is_seed_used = false; });
  return family->random_seed;
}

const std::string& ProgramBuilder::NameOf(ValueId id) {
  const std::string name = graph_.names()[id];
  if (Read(name) == id) return graph_.names()[id];
  if (!copies_.contains(id)) {
    OpDesc copy = CopyOp(name, NewName());
    desc_.RequireAppendable(copy);
    const Node& node = graph_.InsertBeforeOverwriting(id, copy, desc_);
    copies_[id] = node.outputs.ids[0];
    desc_.InsertOp(node.position, std::move(copy));
    shape_sources_.NoteInsertion(node.position);
  }
  return graph_.names()[copies_[id]];
}

void ProgramBuilder::Rebuild(platform::FunctionRef<void(OpDesc op)> append) {
  OnRollback([this, desc = desc_, graph = graph_, copies = copies_,
              temporaries = temporaries_]() mutable {
    desc_ = std::move(desc);
    graph_ = std::move(graph);
    copies_ = std::move(copies);
    temporaries_ = std::move(temporaries);
    reserved_.clear();
  });
  reserved_.insert(graph_.names().begin(), graph_.names().end());
  std::vector<OpDesc> ops = desc_.TakeOps();
  graph_.ForgetOps();
  copies_.clear();
  temporaries_.clear();
  shape_sources_ = {};
  for (OpDesc& op : ops) append(std::move(op));
  reserved_.clear();
}

Region ProgramBuilder::Capture(platform::FunctionRef<void()> build) {
  Transaction transaction(*this);
  const auto first_value = static_cast<ValueId>(graph_.names().size());
  const size_t blocks = desc_.blocks().size();
  const size_t outputs = desc_.outputs().size();
  build();
  if (desc_.outputs().size() != outputs)
    throw ValueError(
        "a loop or a branch cannot add an output to its program; return the "
        "value");
  // Counted from the end, since NameOf may have put copies among the earlier
  // ops.
  auto first = static_cast<int>(graph_.nodes().size());
  while (first > 0 && graph_.nodes()[first - 1].outputs.ids[0] >= first_value)
    --first;
  Region region = Region::Of(desc_, 0, first);
  for (const std::string& name : region.Names(&OpDesc::outputs))
    temporaries_.erase(name);
  for (auto i = static_cast<int>(graph_.nodes().size()); i-- > first;)
    desc_.EraseOp(i);
  desc_.KeepBlocks(blocks);
  graph_.DropNodesFrom(first);
  std::erase_if(copies_, [&](const auto& copy) {
    return !graph_.Has(graph_.names()[copy.second]);
  });
  shape_sources_.NoteRemoval(first);
  transaction.Commit();
  return region;
}

void ProgramBuilder::AppendWithBody(Region::Op op) {
  Transaction transaction(*this);
  if (op.body) {
    OnRollback(
        [this, count = desc_.blocks().size()] { desc_.KeepBlocks(count); });
    op.desc.attrs["sub_block"] = BlockIndex{op.body->AddTo(desc_, 0)};
  }
  // A block knows its inputs by name, so they must keep theirs.
  for (const ValueId id : Append(std::move(op.desc)).inputs.ids)
    temporaries_.erase(graph_.names()[id]);
  transaction.Commit();
}

void ProgramBuilder::OnRollback(std::function<void()> undo) {
  if (open_transactions_ > 0) undo_log_.push_back(std::move(undo));
}

ProgramBuilder::Transaction::Transaction(ProgramBuilder& builder)
    : builder_(builder),
      num_values_(static_cast<ValueId>(builder.graph_.names().size())),
      num_outputs_(builder.desc_.outputs().size()),
      log_size_(builder.undo_log_.size()),
      next_name_(builder.next_name_) {
  ++builder_.open_transactions_;
}

ProgramBuilder::Transaction::~Transaction() {
  if (!is_committed_) RollBack();
  if (--builder_.open_transactions_ == 0) builder_.undo_log_.clear();
}

void ProgramBuilder::Transaction::RollBack() {
  ProgramBuilder& b = builder_;
  for (; b.undo_log_.size() > log_size_; b.undo_log_.pop_back())
    b.undo_log_.back()();
  for (auto i = static_cast<int>(b.desc_.block().ops.size()); i-- > 0;) {
    if (b.graph_.nodes()[i].outputs.ids[0] >= num_values_) b.desc_.EraseOp(i);
  }
  if (b.desc_.outputs().size() > num_outputs_)
    b.desc_.KeepOutputs(num_outputs_);
  b.graph_.DropValuesFrom(num_values_);
  std::erase_if(b.temporaries_,
                [&](const auto& entry) { return !b.graph_.Has(entry.first); });
  std::erase_if(b.copies_,
                [&](const auto& copy) { return copy.second >= num_values_; });
  b.next_name_ = next_name_;
  b.first_unused_.clear();
  b.shape_sources_ = {};
}

OpDesc CopyOp(const std::string& from, const std::string& to) {
  return {Builtins().copy, {{"X", {from}}}, {{"Out", {to}}}};
}

}  // namespace paddle::framework
