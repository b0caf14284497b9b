#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "paddle/io/archive_reader.h"

namespace paddle::io {

// A tar, gzipped tar or zip file, seen as a read-only folder: its files have
// paths such as "models.zip/det/inference.json", which InputFile opens. Nothing
// is unpacked to the disk, and no name or link leads to a file outside.
class Archive {
 public:
  struct File {
    int index = 0;  // Its place among the archive's entries.
    uint64_t size = 0;
  };

  // The archive that `path` is or leads into, or null. While the result lives,
  // this thread's next calls share it, so that it is listed only once. Throws
  // ValueError if it is corrupt or past the limits of docs/models.md.
  static std::shared_ptr<Archive> Containing(const std::filesystem::path& path);

  explicit Archive(std::filesystem::path path);

  // These take and give whole paths, which start with the archive's own.
  bool HasFile(const std::filesystem::path& path) const;
  bool HasFolder(const std::filesystem::path& path) const;

  // At any depth, in the order in which they are stored.
  std::vector<std::filesystem::path> FilesIn(
      const std::filesystem::path& folder) const;

  // Throws IoError if there is no such file.
  File Find(const std::filesystem::path& path) const;

  // Fills `buffer`, which must not reach past the file's end. Going backwards
  // starts again from the front of the archive.
  void Read(File file, uint64_t offset, std::span<std::byte> buffer);

 private:
  using Links = std::map<std::string, std::string>;

  Links List();
  void Resolve(const Links& links);
  void Count(uint64_t size);
  std::string NameOf(const std::filesystem::path& path) const;

  const std::filesystem::path path_;
  const uint64_t most_bytes_;
  uint64_t bytes_ = 0;  // Of all its files, and again for each link.
  std::map<std::string, File> files_;  // By names such as "/det/model".

  std::optional<ArchiveReader> reader_;
  int index_ = 0;  // The entry that the reader is in, and how far into it.
  uint64_t offset_ = 0;
  uint64_t passed_ = 0;  // The bytes of the entries that readers have reached.
};

}  // namespace paddle::io
