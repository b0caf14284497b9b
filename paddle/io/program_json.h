// Programs as JSON, in the format of docs/programs.md. Writing a program and
// reading it back gives the same program.

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "framework/ir/program_desc.h"
#include "platform/base/export.h"

namespace paddle {

// The version that is written, and the newest that is read.
inline constexpr int kProgramJsonVersion = 1;

// Errors give the line and column. The ops are checked against the registry
// later, when the program is prepared.
PADDLET_API framework::ProgramDesc ParseProgram(std::string_view text);

// Throws ValueError if a name or a string is not UTF-8.
PADDLET_API std::string ToJson(const framework::ProgramDesc& program);

// These also throw IoError. A failed save leaves an existing file as it was.
PADDLET_API framework::ProgramDesc LoadProgram(
    const std::filesystem::path& path);
PADDLET_API void SaveProgram(const std::filesystem::path& path,
                             const framework::ProgramDesc& program);

}  // namespace paddle
