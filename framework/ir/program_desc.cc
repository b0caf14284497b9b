#include "framework/ir/program_desc.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "platform/errors.h"

namespace paddle::framework {
namespace {

uint64_t NewRevision() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

void RequireName(const std::string& name) {
  if (name.empty()) throw ValueError("a variable's name is empty");
}

}  // namespace

ProgramDesc::ProgramDesc() : blocks_(1), revision_(NewRevision()) {}

const BlockDesc& ProgramDesc::block(int index) const {
  if (index < 0 || std::cmp_greater_equal(index, blocks_.size())) {
    throw ValueError("there is no block ", index, "; the program has ",
                     blocks_.size());
  }
  return blocks_[index];
}

const VarDesc* ProgramDesc::FindVar(std::string_view name, int block) const {
  for (; block != -1; block = blocks_[block].parent) {
    const auto& vars = this->block(block).vars;
    if (const auto found = vars.find(name); found != vars.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

void ProgramDesc::AddInput(const std::string& name, const TensorMeta& meta,
                           bool shape_is_hint) {
  DeclareVar({.name = name, .meta = meta, .shape_is_hint = shape_is_hint});
  inputs_.push_back(name);
}

void ProgramDesc::AddOutput(const std::string& name) {
  RequireName(name);
  Edit(0);
  outputs_.push_back(name);
}

void ProgramDesc::DeclareVar(const VarDesc& var, int block) {
  RequireName(var.name);
  if (std::ranges::any_of(var.meta.dims,
                          [](int64_t size) { return size < kUnknownSize; })) {
    throw ValueError("the variable ", Quote(var.name), " has the shape ",
                     var.meta.dims, "; expected sizes of 0 or more, or -1");
  }
  if (!Edit(block).vars.emplace(var.name, var).second) {
    throw ValueError("the variable ", Quote(var.name), " is declared twice");
  }
}

void ProgramDesc::RequireAppendable(const OpDesc& op) const {
  if (num_ops_ == kMaxOps) {
    throw ValueError("a program can have at most ", kMaxOps, " ops");
  }
  ForEachName(op, RequireName);
}

void ProgramDesc::AppendOp(OpDesc op, int block) {
  RequireAppendable(op);
  for (SlotMap* slots : {&op.inputs, &op.outputs}) {
    std::erase_if(*slots, [](const auto& slot) { return slot.second.empty(); });
  }
  Edit(block).ops.push_back(std::move(op));
  ++num_ops_;
}

void ProgramDesc::SetStopGradient(const std::string& name, bool stops) {
  if (FindVar(name) == nullptr)
    throw NameError("the variable ", Quote(name), " is not declared");
  Edit(0).vars.at(name).stop_gradient = stops;
}

void ProgramDesc::InsertOp(int position, OpDesc op) {
  if (position < 0 || position > std::ssize(block().ops)) {
    throw ValueError("the position is ", position, "; expected from 0 to ",
                     block().ops.size());
  }
  AppendOp(std::move(op));
  std::vector<OpDesc>& ops = Edit(0).ops;
  std::rotate(ops.begin() + position, ops.end() - 1, ops.end());
}

void ProgramDesc::EraseOp(int position) {
  std::vector<OpDesc>& ops = Edit(0).ops;
  ops.erase(ops.begin() + position);
  --num_ops_;
}

void ProgramDesc::Undeclare(const std::string& name) {
  Edit(0).vars.erase(name);
  std::erase(inputs_, name);
}

void ProgramDesc::KeepOutputs(size_t count) {
  Edit(0);
  outputs_.resize(count);
}

std::vector<OpDesc> ProgramDesc::TakeOps() {
  num_ops_ -= static_cast<int>(block().ops.size());
  return std::exchange(Edit(0).ops, {});
}

void ProgramDesc::KeepBlocks(size_t count) {
  Edit(0);
  for (; blocks_.size() > count; blocks_.pop_back())
    num_ops_ -= static_cast<int>(blocks_.back().ops.size());
}

int ProgramDesc::AppendBlock(int parent) {
  int depth = 1;
  for (int outer = block(parent).parent; outer != -1; ++depth) {
    outer = blocks_[outer].parent;
  }
  if (depth == kMaxNesting) {
    throw ValueError("blocks can nest at most ", kMaxNesting, " deep");
  }
  Edit(parent);
  blocks_.emplace_back().parent = parent;
  return static_cast<int>(blocks_.size()) - 1;
}

void ProgramDesc::RenameVar(const std::string& from, const std::string& to,
                            int first_op) {
  RequireName(to);
  std::vector<OpDesc>& ops = Edit(0).ops;
  for (size_t i = first_op; i < ops.size(); ++i) {
    ForEachName(ops[i], [&](std::string& name) {
      if (name == from) name = to;
    });
  }
}

bool ProgramDesc::operator==(const ProgramDesc& other) const {
  return blocks_ == other.blocks_ && inputs_ == other.inputs_ &&
         outputs_ == other.outputs_;
}

BlockDesc& ProgramDesc::Edit(int index) {
  block(index);
  revision_ = NewRevision();
  return blocks_[index];
}

}  // namespace paddle::framework
