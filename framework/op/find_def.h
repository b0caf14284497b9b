#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "platform/errors.h"

namespace paddle::framework {

// The SlotDef or AttrDef of that name. If there is none, throws a NameError
// whose message starts with `complaint`.
template <typename Def>
const Def& FindDef(const std::vector<Def>& defs, std::string_view name,
                   const auto&... complaint) {
  const auto found = std::ranges::find(defs, name, &Def::name);
  if (found != defs.end()) return *found;
  std::vector<std::string> valid;
  valid.reserve(defs.size());
  for (const Def& def : defs) valid.push_back(def.name);
  throw NameError(complaint..., " ", Quote(name), Suggest(name, valid));
}

}  // namespace paddle::framework
