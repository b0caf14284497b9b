// The only code that sees libarchive and zlib.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace paddle::io {

// One pass over the entries of a tar, gzipped tar or zip file, from front to
// back. Throws ValueError if the archive is truncated or corrupt.
class ArchiveReader {
 public:
  struct Entry {
    enum class Kind : uint8_t { kFile, kHardLink, kSymbolicLink, kOther };

    Kind kind = Kind::kOther;
    std::string name;    // As it is stored.
    std::string target;  // Of a link.
    uint64_t size = 0;   // What its header claims.
  };

  explicit ArchiveReader(const std::filesystem::path& path);
  ~ArchiveReader();
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  // Skips what is left of the current entry. After the last one, it verifies
  // gzip's checksum and returns nothing.
  std::optional<Entry> Next();

  // The current entry's next bytes, which must be within its size. Reading its
  // last byte verifies zip's checksum.
  void Read(std::span<std::byte> buffer);

 private:
  class Impl;
  const std::unique_ptr<Impl> impl_;
};

}  // namespace paddle::io
