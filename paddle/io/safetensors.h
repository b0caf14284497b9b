#pragma once

#include <filesystem>

#include "paddle/io/model.h"
#include "platform/base/export.h"

namespace paddle {

// The tensors of a .safetensors file, by name. Throws IoError or ValueError,
// with the path.
PADDLET_API Weights LoadSafetensors(const std::filesystem::path& path);

}  // namespace paddle
