#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace paddle::io {

// A file, pipe or device, read from front to back. Failures throw IoError with
// the system's reason; the caller adds the path.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  // The bytes not yet read. A pipe cannot tell.
  std::optional<size_t> Remaining() const;

  // Fills `buffer` unless the file ends first. Returns the bytes read.
  size_t Read(std::span<std::byte> buffer);

  // The next `most` bytes, or all that are left. Memory grows only as bytes
  // arrive, so `most` may be a size that the file itself claims.
  std::string ReadUpTo(size_t most);

 private:
  int descriptor_;
};

}  // namespace paddle::io
