#include "paddle/io/model/saved_program.h"

namespace paddle::io {

const SavedVar* SavedProgram::Find(std::string_view name, int block) const {
  for (; block != -1; block = blocks[block].parent) {
    const auto found = blocks[block].vars.find(name);
    if (found != blocks[block].vars.end()) return &found->second;
  }
  return nullptr;
}

std::string NameMaker::Make(const std::string& wish) {
  std::string name = wish;
  while (!taken_.insert(name).second)
    name = wish + '_' + std::to_string(next_++);
  return name;
}

std::optional<int> BlockOf(const framework::OpDesc& op) {
  for (const auto& [name, value] : op.attrs) {
    if (const auto* block = std::get_if<framework::BlockIndex>(&value))
      return block->index;
  }
  return std::nullopt;
}

}  // namespace paddle::io
