#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string_view>
#include <utility>

#include "platform/base/function_ref.h"
#include "platform/files/new_folders.h"

namespace paddle::platform {

// A file that appears whole or not at all. The bytes go to a temporary file
// beside it, which has no name until it is closed, so that a process that is
// killed leaves nothing behind. Commit renames it. Missing folders are made,
// and removed again if the file is given up.
//
// A symbolic link is followed and kept, and a replaced file hands on its
// permissions. What a rename would destroy is written directly instead: a
// device, a FIFO, or one of the process's descriptors, such as /dev/stdout.
//
// Failures throw IoError, with the path and the system's reason.
class AtomicFile {
 public:
  // What a file of a pair is called while it waits for its own name.
  static constexpr const char* kStagedExtension = ".paddlet-new";

  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  // Unbuffered.
  void Write(std::string_view bytes);

  // Waits for the disk, which is the last that a full one can complain. Files
  // that belong together are all synced, then committed.
  void Sync();

  // Syncs the file, and gives up its descriptor.
  void Close();

  // Closes the file if need be, and gives it its name.
  void Commit();

  // Commits two files that must be read as a pair. If the process is killed
  // meanwhile, FindPair gives the old pair or the new one, and a reader that
  // does not ask it may miss `head`, but never finds a mixture.
  static void CommitPair(AtomicFile& head, AtomicFile& rest);

  // Where the files of a pair are now.
  static std::pair<std::filesystem::path, std::filesystem::path> FindPair(
      const std::filesystem::path& head, const std::filesystem::path& rest);

 private:
  void Open();
  void CreateTemporary(mode_t mode);
  void NameTemporary(FunctionRef<bool(const char* name)> create);
  void Rename(const std::filesystem::path& to);
  void Check(bool succeeded) const;

  std::filesystem::path path_;    // As given, for messages.
  std::filesystem::path target_;  // Where its links lead.
  std::filesystem::path
      temporary_;  // Its name until the commit, if it has one.
  std::optional<NewFolders> folders_;
  bool is_direct_ = true;  // There is no temporary file.
  int descriptor_ = -1;
};

}  // namespace paddle::platform
