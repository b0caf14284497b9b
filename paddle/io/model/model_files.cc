#include "paddle/io/model/model_files.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "paddle/io/archive.h"
#include "paddle/io/input_file.h"
#include "platform/errors.h"
#include "platform/files/atomic_file.h"

namespace paddle::io {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

// Unpacking often adds a folder or two. The limit keeps a wrong path, such as
// the home folder, from starting a long search.
constexpr int kMostLevelsDown = 3;

// Archives made on macOS have a ._NAME for each file, often under __MACOSX.
bool IsHidden(const fs::path& name) {
  return name.native().starts_with('.') || name == "__MACOSX";
}

// The files round a path: those on the disk, or those in its archive.
class FileTree {
 public:
  explicit FileTree(const fs::path& path)
      : archive_(Archive::Containing(path)) {}

  const char* kind() const { return archive_ ? "archive" : "folder"; }

  bool IsFolder(const fs::path& path) const {
    std::error_code ignored;
    return archive_ ? archive_->HasFolder(path)
                    : fs::is_directory(path, ignored);
  }

  bool IsFile(const fs::path& path) const {
    std::error_code ignored;
    return archive_ ? archive_->HasFile(path)
                    : fs::exists(path, ignored) && !IsFolder(path);
  }

  // Also while a save is under way, or after one was cut short.
  bool IsProgram(const fs::path& path) const {
    // A save may move it from the one name to the other meanwhile.
    return IsFile(platform::AtomicFile::FindPair(path, path).first) ||
           IsFile(path);
  }

  // The files that are not hidden, and with `deep` those in subfolders too.
  Paths List(const fs::path& folder, bool deep) const {
    return archive_ ? ListArchive(folder, deep) : ListDisk(folder, deep);
  }

 private:
  Paths ListArchive(const fs::path& folder, bool deep) const {
    Paths files = archive_->FilesIn(folder);
    std::erase_if(files, [&](const fs::path& file) {
      const fs::path name = file.lexically_relative(folder);
      return (!deep && name.has_parent_path()) ||
             std::any_of(name.begin(), name.end(), IsHidden);
    });
    return files;
  }

  Paths ListDisk(const fs::path& folder, bool deep) const {
    using enum fs::directory_options;
    Paths files;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(
             folder,
             deep ? follow_directory_symlink | skip_permission_denied : none,
             error);
         !error && entry != end(entry); entry.increment(error)) {
      fs::path path = entry->path();
      const bool is_hidden = IsHidden(path.filename());
      if (!deep || is_hidden || entry.depth() == kMostLevelsDown)
        entry.disable_recursion_pending();
      if (is_hidden) continue;
      if (path.extension() == platform::AtomicFile::kStagedExtension) {
        if (IsProgram(path.replace_extension())) files.push_back(path);
      } else if (std::error_code ignored; entry->is_regular_file(ignored)) {
        files.push_back(path);
      }
    }
    if (error)
      throw IoError(error, folder, "cannot read ", Quote(folder.native()));
    return files;
  }

  const std::shared_ptr<Archive> archive_;
};

fs::path WithExtension(fs::path path, const char* extension) {
  return path.replace_extension(extension);
}

bool HasNameOfVersion1(const fs::path& path) {
  return path.filename() == "__model__" || path.filename() == "model";
}

// Where a model comes in both formats, they share the weights.
std::optional<fs::path> WithPrefix(const FileTree& tree,
                                   const fs::path& prefix) {
  for (const char* extension : {".json", ".pdmodel"}) {
    fs::path file = prefix.native() + extension;
    if (tree.IsProgram(file)) return file;
  }
  return std::nullopt;
}

// Tells a program from settings and vocabularies, by a key that either JSON
// format must have.
bool LooksLikeJsonProgram(const fs::path& file) {
  constexpr size_t kMostSearched = 1 << 20;
  try {
    InputFile input(platform::AtomicFile::FindPair(file, file).first);
    const std::string start = input.ReadUpTo(kMostSearched);
    return start.find("\"ops\"") != start.npos ||
           start.find("\"base_code\"") != start.npos;
  } catch (const IoError&) {
    return true;  // If it is the only one, loading it gives the reason.
  }
}

// A JSON file with no weights beside it counts only if there is nothing else.
std::set<fs::path> ProgramsAmong(const FileTree& tree, const Paths& files) {
  std::set<fs::path> programs;
  Paths other_json;
  for (const fs::path& file : files) {
    if (file.extension() != ".json") {
      if (HasNameOfVersion1(file) || file.extension() == ".pdmodel")
        programs.insert(file);
    } else if (tree.IsFile(WithExtension(file, ".pdiparams"))) {
      programs.insert(file);
    } else {
      other_json.push_back(file);
    }
  }
  for (const fs::path& file : std::set(programs)) {
    if (file.extension() == ".json")
      programs.erase(WithExtension(file, ".pdmodel"));
  }
  if (!programs.empty()) return programs;
  std::ranges::copy_if(other_json, std::inserter(programs, programs.end()),
                       LooksLikeJsonProgram);
  return programs;
}

std::string QuoteSome(const std::set<fs::path>& paths) {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> names;
  for (const fs::path& path : paths) {
    if (names.size() == kMostShown)
      return StrCat(Join(names), " and ", paths.size() - kMostShown, " more");
    names.push_back(Quote(path.native()));
  }
  return Join(names);
}

// Says what a folder with no model holds instead.
std::string DescribeContents(const fs::path& folder, const Paths& files) {
  std::set<fs::path> names;
  for (const fs::path& file : files) {
    const fs::path name = file.lexically_relative(folder);
    if (name.extension() == ".pdparams") {
      return StrCat(Quote(name.native()),
                    " is a training checkpoint: get the inference model, or "
                    "export one with paddle.jit.save");
    }
    names.insert(name);
  }
  return names.empty() ? "it has no files" : "it has " + QuoteSome(names);
}

fs::path InFolder(const FileTree& tree, const fs::path& folder) {
  const std::string subject =
      StrCat("cannot read ", Quote(folder.native()), ": the ", tree.kind());
  Paths files;
  for (const bool deep : {false, true}) {
    files = tree.List(folder, deep);
    const std::set<fs::path> programs = ProgramsAmong(tree, files);
    if (programs.size() == 1) return *programs.begin();
    if (programs.empty()) continue;
    throw ValueError(subject, " has several programs; name one of ",
                     QuoteSome(programs));
  }
  throw IoError(subject, " has no .pdmodel, .json program or __model__; ",
                DescribeContents(folder, files));
}

}  // namespace

fs::path FindProgram(const fs::path& path) {
  const FileTree tree(path);
  const bool names_weights = path.extension() == ".pdiparams";
  if (tree.IsProgram(path) && !names_weights) return path;
  const std::optional<fs::path> prefixed =
      path.has_filename()
          ? WithPrefix(tree, names_weights ? WithExtension(path, "") : path)
          : std::nullopt;
  if (!tree.IsFolder(path)) return prefixed.value_or(path);
  if (!prefixed) return InFolder(tree, path);
  if (ProgramsAmong(tree, tree.List(path, /*deep=*/false)).empty())
    return *prefixed;
  throw ValueError(
      "cannot read ", Quote(path.native()),
      ": it could mean the model in that folder or the one beside it; name ",
      Quote((path / "").native()), " or ", Quote(prefixed->native()));
}

fs::path FindWeights(const fs::path& program) {
  if (!HasNameOfVersion1(program)) return WithExtension(program, ".pdiparams");
  fs::path folder = program.has_parent_path() ? program.parent_path() : ".";
  const FileTree tree(folder);
  for (const char* combined : {"__params__", "params"}) {
    if (tree.IsFile(folder / combined)) return folder / combined;
  }
  return folder;
}

}  // namespace paddle::io
