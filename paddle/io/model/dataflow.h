#pragma once

#include "paddle/io/model/saved_program.h"

namespace paddle::io {

// Drops the ops that neither an output nor a persistable variable depends on,
// and lists exactly what each op with a block reads and leaves, which files do
// only roughly. An op lacks a side output that turns out to be read.
//
// Throws ValueError unless each block is run by one op at most, in its parent.
void SettleDataflow(SavedProgram& program);

}  // namespace paddle::io
