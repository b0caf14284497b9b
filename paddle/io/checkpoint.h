// The state of a program: the values of its persistable variables.

#pragma once

#include <filesystem>

#include "framework/ir/program_desc.h"
#include "framework/runtime/scope.h"
#include "paddle/io/model.h"
#include "platform/base/export.h"

namespace paddle {

// Shares the scope's tensors. Throws ValueError if it lacks one.
PADDLET_API Weights WeightsOf(const framework::ProgramDesc& program,
                              const framework::Scope& scope);

// Writes one file, in the safetensors format. Whatever goes wrong, and even if
// the process is killed, `path` is the old checkpoint or the new one, whole.
PADDLET_API void SaveCheckpoint(const std::filesystem::path& path,
                                const framework::ProgramDesc& program,
                                const framework::Scope& scope);

// Puts the tensors on `place`. The file may have more than the program needs.
// Throws IoError, or ValueError if it is corrupt or does not fit, and then
// leaves the scope as it was.
PADDLET_API void LoadCheckpoint(const std::filesystem::path& path,
                                const framework::ProgramDesc& program,
                                framework::Scope& scope,
                                Place place = CPUPlace());

}  // namespace paddle
