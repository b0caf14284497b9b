#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string_view>

namespace paddle::platform {

// A file that appears whole or not at all. The bytes go to a temporary file
// beside it, which Commit renames and the destructor otherwise removes.
//
// A symbolic link is followed and kept, and a replaced file hands on its
// permissions. What a rename would destroy is written directly instead: a
// device, a FIFO, or one of the process's descriptors, such as /dev/stdout.
//
// Failures throw IoError, with the path and the system's reason.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  // Unbuffered.
  void Write(std::string_view bytes);

  // Ends the writing and waits for the disk, which is the last that a full one
  // can complain. Files that belong together are all closed, then committed.
  void Close();

  // Closes the file if need be, and gives it its name.
  void Commit();

 private:
  void Open();
  void CreateTemporary(mode_t mode);
  void Check(bool succeeded) const;

  std::filesystem::path path_;       // As given, for messages.
  std::filesystem::path target_;     // Where its links lead.
  std::filesystem::path temporary_;  // Empty if there is nothing to rename.
  int descriptor_ = -1;
};

}  // namespace paddle::platform
