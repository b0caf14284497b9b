#include "paddle/io/tensor_file.h"

#include <system_error>
#include <utility>

#include "paddle/io/file_format.h"
#include "paddle/io/input_file.h"
#include "paddle/io/npy.h"
#include "paddle/io/safetensors.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

// Empty for a pipe, which can be opened only once, and for a file that cannot
// be read, which LoadNpy reports.
std::string SignatureOf(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) return "";
  try {
    return InputFile(path).Peek(kSignatureBytes);
  } catch (const IoError&) {
    return "";
  }
}

}  // namespace

TensorFile::TensorFile(std::filesystem::path path) : path_(std::move(path)) {
  const auto archive = Archive::Containing(path_);
  if (archive && archive->HasFolder(path_)) {
    npz_ = archive;
    for (std::filesystem::path file : npz_->FilesIn(path_)) {
      if (file.extension() == ".npy")
        names_.push_back(file.replace_extension().lexically_relative(path_));
    }
    return;
  }
  tensors_ = IsSafetensors(SignatureOf(path_)) ? LoadSafetensors(path_)
                                               : Weights{{"", LoadNpy(path_)}};
  for (const auto& [name, tensor] : tensors_) names_.push_back(name);
}

framework::Tensor TensorFile::Read(const std::string& name) const {
  return npz_ ? LoadNpy((path_ / "").concat(name + ".npy")) : tensors_.at(name);
}

}  // namespace paddle::io
