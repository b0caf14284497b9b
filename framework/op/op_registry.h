#pragma once

#include <map>
#include <optional>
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

  // Throws ValueError if the type is taken, or the definition is incomplete or
  // names what it does not define. A name in PaddlePaddle's formats goes to the
  // op that claims it last, so a plugin goes on loading when a release takes
  // the same name.
  void Add(const OpDef& op);

  // Throws NameError, with the nearest type, for an unknown one.
  const OpDef& Get(std::string_view type) const;

  // Or null.
  const OpDef* Find(std::string_view type) const;

  // An op, and how a file of PaddlePaddle's writes it.
  struct Spelled {
    const OpDef* op;
    const Spelling* spelling;
  };
  std::optional<Spelled> FindPir(std::string_view name) const;
  std::optional<Spelled> FindAlias(std::string_view name) const;

  // Sorted by type.
  std::vector<const OpDef*> All() const;

 private:
  using Spellings = std::map<std::string, Spelled, std::less<>>;

  std::optional<Spelled> FindIn(const Spellings& spellings,
                                std::string_view name) const;

  std::map<std::string, OpDef, std::less<>> ops_;
  Spellings pir_;
  Spellings aliases_;
};

}  // namespace paddle::framework
