#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/base/export.h"

namespace paddle {

// Registers the ops of a plugin (see paddle/plugin.h), and returns their types.
// Loading one again does no more. Throws IoError, or ValueError if a type is
// taken, and then registers none.
PADDLET_API std::vector<std::string> LoadPlugin(
    const std::filesystem::path& path);

}  // namespace paddle
