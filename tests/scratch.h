// Files for tests, made without the code under test.

#pragma once

#include <sys/resource.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace paddle {

// An empty folder that is the working directory while the object lives.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();

 private:
  std::filesystem::path previous_;
  std::filesystem::path path_;
};

// While the object lives, writes past `bytes` fail as they do on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes);
  ~FileSizeLimit();

 private:
  rlimit previous_limit_{};
  void (*previous_handler_)(int);
};

void WriteFile(const std::filesystem::path& path, std::string_view bytes);
std::string ReadFile(const std::filesystem::path& path);

// The names in a folder, hidden ones too, sorted.
std::vector<std::string> ListFolder(const std::filesystem::path& folder = ".");

// A .npy file around any header and elements, padded to 64 bytes.
std::string NpyBytes(std::string_view dict, std::string_view elements,
                     int format = 1);

// The header's dict, as NumPy spells it.
std::string NpyDict(const std::string& descr, const std::string& shape,
                    const std::string& fortran_order = "False");

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()),
          values.size() * sizeof(T)};
}

}  // namespace paddle
