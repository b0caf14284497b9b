// A block's ops, apart from any program. A loop or a branch is built like other
// ops, taken out as a region, and put back as a block.

#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "framework/ir/program_desc.h"
#include "platform/base/function_ref.h"

namespace paddle::framework {

struct Region {
  struct Op {
    OpDesc desc;
    std::shared_ptr<const Region> body;  // If it runs a block.
  };

  // The ops of a block, from `first` on.
  static Region Of(const ProgramDesc& program, int block, size_t first = 0);

  void AppendTo(ProgramDesc& program, int block) const;

  // As a new block, whose index it returns.
  int AddTo(ProgramDesc& program, int parent) const;

  Region Renamed(
      platform::FunctionRef<std::string(const std::string&)> rename) const;

  // The variables in its ops' input slots, or in their output slots.
  std::set<std::string> Names(SlotMap OpDesc::* slots) const;

  std::vector<Op> ops;
};

}  // namespace paddle::framework
