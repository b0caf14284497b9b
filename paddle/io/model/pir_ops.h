// What each op of PaddlePaddle 3's JSON is in the protobuf format.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "framework/ir/attribute.h"

namespace paddle::io {

// Operands and results have only positions. Here they get the slots' names, or
// with an @, the name of the attribute that they give. A - is only written to.
struct PirOp {
  std::string type;
  framework::Strings operands;
  framework::Strings results;        // Any further ones are side outputs.
  framework::Strings renamed_attrs;  // Each as from:to.
};

// `name` is without its dialect, and without the _ of an op that works in
// place.
std::optional<PirOp> FindPirOp(std::string_view name);

}  // namespace paddle::io
