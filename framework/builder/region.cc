#include "framework/builder/region.h"

#include <span>
#include <utility>

namespace paddle::framework {

Region Region::Of(const ProgramDesc& program, int block, size_t first) {
  Region region;
  for (const OpDesc& desc :
       std::span(program.block(block).ops).subspan(first)) {
    Op& op = region.ops.emplace_back(Op{desc});
    for (const auto& [name, value] : desc.attrs) {
      if (const auto* inner = std::get_if<BlockIndex>(&value))
        op.body = std::make_shared<Region>(Of(program, inner->index));
    }
  }
  return region;
}

void Region::AppendTo(ProgramDesc& program, int block) const {
  for (auto [desc, body] : ops) {
    for (auto& [name, value] : desc.attrs) {
      if (auto* inner = std::get_if<BlockIndex>(&value))
        inner->index = body->AddTo(program, block);
    }
    program.AppendOp(std::move(desc), block);
  }
}

int Region::AddTo(ProgramDesc& program, int parent) const {
  const int block = program.AppendBlock(parent);
  AppendTo(program, block);
  return block;
}

Region Region::Renamed(
    platform::FunctionRef<std::string(const std::string&)> rename) const {
  Region renamed = *this;
  for (auto& [desc, body] : renamed.ops) {
    ForEachName(desc, [&](std::string& name) { name = rename(name); });
    if (body) body = std::make_shared<Region>(body->Renamed(rename));
  }
  return renamed;
}

std::set<std::string> Region::Names(SlotMap OpDesc::* slots) const {
  std::set<std::string> all;
  for (const Op& op : ops) {
    for (const auto& [slot, names] : op.desc.*slots)
      all.insert(names.begin(), names.end());
  }
  return all;
}

}  // namespace paddle::framework
