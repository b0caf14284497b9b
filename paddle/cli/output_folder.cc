#include "paddle/cli/output_folder.h"

#include <list>
#include <set>
#include <string_view>

#include "paddle/io/npy_writer.h"
#include "platform/files/atomic_file.h"
#include "platform/files/new_folders.h"

namespace paddle::cli {
namespace {

namespace fs = std::filesystem;

// A name is text, not a path. Percent-encoding keeps it in the folder, and
// encoding the percent sign too keeps different names apart.
std::string FileName(std::string_view output) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string name;
  for (const char c : output) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '/' || c == '\\' || c == '%' || byte < 0x20 || byte == 0x7f) {
      name += {'%', kHex[byte / 16], kHex[byte % 16]};
    } else {
      name += c;
    }
  }
  return name + ".npy";
}

}  // namespace

void SaveOutputs(const fs::path& folder, std::span<const std::string> names,
                 std::span<const framework::Tensor> tensors) {
  const platform::NewFolders folders(folder);
  std::list<platform::AtomicFile> files;
  std::set<std::string_view> written;  // A program may list an output twice.
  for (size_t i = 0; i < names.size(); ++i) {
    if (!written.insert(names[i]).second) continue;
    platform::AtomicFile& file =
        files.emplace_back(folder / FileName(names[i]));
    io::WriteNpy(tensors[i], file);
    // An open file has no name that a kill could leave, but descriptors run
    // out.
    constexpr size_t kMostOpenFiles = 256;
    i < kMostOpenFiles ? file.Sync() : file.Close();
  }
  for (platform::AtomicFile& file : files) file.Commit();
}

}  // namespace paddle::cli
