#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "framework/tensor/tensor.h"

namespace paddle::cli {

// Writes each tensor to `folder`/NAME.npy, making the folder if need be. Throws
// IoError if any cannot be written, and then leaves the disk as it was.
void SaveOutputs(const std::filesystem::path& folder,
                 std::span<const std::string> names,
                 std::span<const framework::Tensor> tensors);

}  // namespace paddle::cli
