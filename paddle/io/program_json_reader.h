#pragma once

#include "framework/ir/program_desc.h"
#include "paddle/io/json_document.h"

namespace paddle::io {

// ParseProgram, for text that has been parsed.
framework::ProgramDesc ReadProgram(JsonValue root);

}  // namespace paddle::io
