#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "paddle/io/archive.h"

namespace paddle::io {

// A file, pipe or device, or a file in an archive, read from front to back.
// Failures throw IoError with the system's reason, or ValueError for a corrupt
// archive; the caller adds the path.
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

  // The same, but they are still to be read. A pipe gives none.
  std::string Peek(size_t most) const;

  // All that is left. Throws ValueError if that is more than `limit`, and then
  // reads nothing, unless it is a pipe.
  std::string ReadAll(size_t limit);

  // Returns how many bytes there were to skip.
  size_t Skip(size_t count);

 private:
  static constexpr size_t kChunk = 64 << 10;

  size_t ReadFromArchive(std::span<std::byte> buffer);
  [[noreturn]] void Fail() const;

  const std::string path_;
  int descriptor_;

  // In place of the descriptor, for a file in an archive.
  std::shared_ptr<Archive> archive_;
  Archive::File member_;
  size_t position_ = 0;
  mutable std::string peeked_;  // Kept, since going back is slow.
};

}  // namespace paddle::io
