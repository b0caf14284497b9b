#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "framework/op/op_def.h"
#include "platform/base/export.h"

namespace paddle::framework {

// The ops, by type. Safe to share among threads; an op, once added, stays.
class PADDLET_API OpRegistry {
 public:
  // The registry that programs use. It starts with the built-in ops.
  static OpRegistry& Global();

  // Throws ValueError if the type is taken or the definition is incomplete.
  void Add(const OpDef& op);

  // Throws NameError, with the nearest type, for an unknown one.
  const OpDef& Get(std::string_view type) const;

  // Or null.
  const OpDef* Find(std::string_view type) const;

  // Sorted by type.
  std::vector<const OpDef*> All() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, OpDef, std::less<>> ops_;
};

}  // namespace paddle::framework
