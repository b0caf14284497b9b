#include "paddle/io/model/saved_program.h"

#include "framework/tensor/tensor_array.h"

namespace paddle::io {

const SavedVar* SavedProgram::Find(std::string_view name, int block) const {
  for (; block != -1; block = blocks[block].parent) {
    const auto found = blocks[block].vars.find(name);
    if (found != blocks[block].vars.end()) return &found->second;
  }
  return nullptr;
}

SavedVar ArrayOf(const SavedVar& element) {
  return {.meta = framework::TensorArray::Meta(),
          .foreign_type = element.foreign_type,
          .element = element.meta};
}

std::string NameMaker::Make(const std::string& wish) {
  std::string name = wish;
  while (!taken_.insert(name).second)
    name = wish + '_' + std::to_string(next_++);
  return name;
}

void Rename(SavedOp& op, const std::string& from, const std::string& to) {
  if (auto entry = op.attrs.extract(from))
    op.attrs[to] = std::move(entry.mapped());
  for (framework::SlotMap* slots :
       {&op.variable_attrs, &op.inputs, &op.outputs}) {
    if (auto entry = slots->extract(from))
      (*slots)[to] = std::move(entry.mapped());
  }
}

void Respell(SavedOp& op, const std::string& type,
             const framework::Spelling& from) {
  op.type = type;
  for (const auto& [theirs, ours] : from.renamed) Rename(op, theirs, ours);
  for (const auto& [attr, value] : from.implied) op.attrs[attr] = value;
  op.is_respelled = true;
}

std::optional<int> BlockOf(const framework::OpDesc& op) {
  for (const auto& [name, value] : op.attrs) {
    if (const auto* block = std::get_if<framework::BlockIndex>(&value))
      return block->index;
  }
  return std::nullopt;
}

}  // namespace paddle::io
