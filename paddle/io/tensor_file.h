#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "framework/tensor/tensor.h"
#include "paddle/io/archive.h"
#include "paddle/io/model.h"

namespace paddle::io {

// A .npy, .npz or safetensors file, told apart by its contents. A pipe is taken
// for .npy. Errors are those of LoadNpy.
class TensorFile {
 public:
  explicit TensorFile(std::filesystem::path path);

  // The one tensor of a .npy file has the name "".
  const std::vector<std::string>& names() const { return names_; }

  // One of several arrays is read only now, so others may be of any type.
  framework::Tensor Read(const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::vector<std::string> names_;
  std::shared_ptr<Archive> npz_;
  framework::Tensor npy_;
};

}  // namespace paddle::io
