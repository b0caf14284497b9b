#include "platform/files/new_folders.h"

#include <unistd.h>

#include <system_error>

#include "platform/errors.h"

namespace paddle::platform {

NewFolders::NewFolders(const std::filesystem::path& folder) {
  std::filesystem::path prefix;
  for (const std::filesystem::path& part : folder) {
    prefix /= part;
    std::error_code error;
    if (std::filesystem::create_directory(prefix, error))
      made_.push_back(prefix);
    if (error) {
      RemoveEmpty();
      throw IoError(error, prefix, "cannot make the folder ",
                    Quote(prefix.native()));
    }
  }
}

NewFolders::~NewFolders() { RemoveEmpty(); }

void NewFolders::RemoveEmpty() {
  for (; !made_.empty(); made_.pop_back()) rmdir(made_.back().c_str());
}

}  // namespace paddle::platform
