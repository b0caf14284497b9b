#include "paddle/io/tensor_file.h"

#include <system_error>
#include <utility>

#include "paddle/io/file_format.h"
#include "paddle/io/input_file.h"
#include "paddle/io/npy.h"
#include "paddle/io/safetensors_format.h"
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

template <typename Read>
auto FromSafetensors(const std::filesystem::path& path, const Read& read) {
  try {
    InputFile file(path);
    SafetensorsReader reader(file);
    return read(reader);
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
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
  if (IsSafetensors(SignatureOf(path_))) {
    names_ = FromSafetensors(
        path_, [](const SafetensorsReader& reader) { return reader.names(); });
    return;
  }
  npy_ = LoadNpy(path_);
  names_ = {""};
}

framework::Tensor TensorFile::Read(const std::string& name) const {
  if (npy_.defined()) return npy_;
  if (npz_) return LoadNpy((path_ / "").concat(name + ".npy"));
  return FromSafetensors(path_, [&](SafetensorsReader& reader) {
    const Weights tensors =
        reader.ReadTensors([&](std::string_view each) { return each == name; });
    if (tensors.empty()) throw IoError("the file changed while it was read");
    return tensors.begin()->second;
  });
}

}  // namespace paddle::io
