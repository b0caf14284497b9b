// NumPy's .npy files. docs/command-line.md says which forms are read.

#pragma once

#include <filesystem>

#include "framework/tensor/tensor.h"
#include "platform/base/export.h"

namespace paddle {

// Returns a contiguous CPU tensor. `path` may be a pipe. Throws IoError if the
// file cannot be read, TypeError for a dtype that tensors lack, and ValueError
// for any other content.
PADDLET_API framework::Tensor LoadNpy(const std::filesystem::path& path);

// Takes any strides and any place. Throws IoError, and then leaves an existing
// file as it was.
PADDLET_API void SaveNpy(const std::filesystem::path& path,
                         const framework::Tensor& tensor);

}  // namespace paddle
