// Where a model's files are.

#pragma once

#include <filesystem>

#include "framework/ir/program_desc.h"

namespace paddle::io {

// The program's file, given that, its prefix, or a folder or archive that holds
// it. If there is none, it is `path`, so that opening it gives the system's
// reason.
std::filesystem::path FindProgram(const std::filesystem::path& path);

// The file or folder in which that program's format keeps its weights.
std::filesystem::path FindWeights(const std::filesystem::path& program);

// What LoadModel gives, without reading any weights.
framework::ProgramDesc LoadProgramOfModel(const std::filesystem::path& path);

}  // namespace paddle::io
