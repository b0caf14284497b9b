#include "tests/scratch.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace paddle {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() : previous_(fs::current_path()) {
  std::string name = fs::absolute(fs::temp_directory_path() / "paddlet-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error("cannot make " + name);
  }
  path_ = name;
  fs::current_path(path_);
}

ScratchFolder::~ScratchFolder() {
  fs::current_path(previous_);
  fs::remove_all(path_);
}

FileSizeLimit::FileSizeLimit(rlim_t bytes)
    : previous_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
  getrlimit(RLIMIT_FSIZE, &previous_limit_);
  const rlimit limit = {bytes, previous_limit_.rlim_max};
  setrlimit(RLIMIT_FSIZE, &limit);
}

FileSizeLimit::~FileSizeLimit() {
  setrlimit(RLIMIT_FSIZE, &previous_limit_);
  std::signal(SIGXFSZ, previous_handler_);
}

void WriteFile(const fs::path& path, std::string_view bytes) {
  if (!(std::ofstream(path) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path.string());
  }
}

std::string ReadFile(const fs::path& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::vector<std::string> ListFolder(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string NpyBytes(std::string_view dict, std::string_view elements,
                     int format) {
  const size_t prefix_size = format == 1 ? 10 : 12;
  std::string header(dict);
  while ((prefix_size + header.size() + 1) % 64 != 0) header += ' ';
  header += '\n';
  std::string bytes = "\x93NUMPY";
  bytes += {static_cast<char>(format), '\0'};
  for (size_t length = header.size(); bytes.size() < prefix_size;
       length >>= 8) {
    bytes += static_cast<char>(length & 0xff);
  }
  return bytes.append(header).append(elements);
}

std::string NpyDict(const std::string& descr, const std::string& shape,
                    const std::string& fortran_order) {
  return "{'descr': '" + descr + "', 'fortran_order': " + fortran_order +
         ", 'shape': " + shape + ", }";
}

}  // namespace paddle
