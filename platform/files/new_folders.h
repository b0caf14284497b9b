#pragma once

#include <filesystem>
#include <vector>

namespace paddle::platform {

// Makes a folder and its missing parents, or throws IoError. The destructor
// removes those of them that are still empty, so a failed save leaves none.
class NewFolders {
 public:
  explicit NewFolders(const std::filesystem::path& folder);
  ~NewFolders();
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;

 private:
  void RemoveEmpty();

  std::vector<std::filesystem::path> made_;
};

}  // namespace paddle::platform
