// JSON has fewer types than Attribute. A plain value is read as the simplest
// type that holds it, and converted when the op is checked, so "int32" does for
// a dtype. A tagged value, {"dtype": "int32"}, is read as the type it names.

#pragma once

#include <nlohmann/json_fwd.hpp>

#include "framework/ir/attribute.h"
#include "paddle/io/json_document.h"

namespace paddle::io {

framework::Attribute ReadAttribute(JsonValue json);

// As a person would write it. It converts back to `attribute`.
nlohmann::ordered_json ToPlainJson(const framework::Attribute& attribute);

// Tagged if that is what it takes to read back as the same type.
nlohmann::ordered_json ToExactJson(const framework::Attribute& attribute);

}  // namespace paddle::io
