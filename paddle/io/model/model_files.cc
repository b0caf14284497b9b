#include "paddle/io/model/model_files.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "platform/errors.h"
#include "platform/files/atomic_file.h"

namespace paddle::io {
namespace {

namespace fs = std::filesystem;

bool IsFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !IsFolder(path);
}

fs::path WithExtension(fs::path path, const char* extension) {
  return path.replace_extension(extension);
}

// Also while a save is under way, or after one was cut short.
bool IsProgram(const fs::path& path) {
  // A save may move it from the one name to the other meanwhile.
  return IsFile(platform::AtomicFile::FindPair(path, path).first) ||
         IsFile(path);
}

bool HasNameOfVersion1(const fs::path& path) {
  return path.filename() == "__model__" || path.filename() == "model";
}

// Where a model comes in both formats, they share the weights.
std::optional<fs::path> WithPrefix(const fs::path& prefix) {
  for (const char* extension : {".json", ".pdmodel"}) {
    fs::path file = prefix.native() + extension;
    if (IsProgram(file)) return file;
  }
  return std::nullopt;
}

std::set<fs::path> ProgramsIn(const fs::path& folder) {
  std::set<fs::path> programs;
  std::set<fs::path> other_json;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error);
       !error && entry != end(entry); entry.increment(error)) {
    fs::path path = entry->path();
    if (path.extension() == platform::AtomicFile::kStagedExtension)
      path.replace_extension();
    // Archives made on macOS have a ._NAME beside each file.
    if (!IsProgram(path) || path.filename().native().starts_with('.')) continue;
    if (path.extension() == ".json") {
      (IsFile(WithExtension(path, ".pdiparams")) ? programs : other_json)
          .insert(path);
    } else if (HasNameOfVersion1(path) || path.extension() == ".pdmodel") {
      programs.insert(path);
    }
  }
  if (error)
    throw IoError(error, folder, "cannot read ", Quote(folder.native()));
  for (const fs::path& path : std::set(programs)) {
    if (path.extension() == ".json")
      programs.erase(WithExtension(path, ".pdmodel"));
  }
  if (programs.empty() && IsFile(folder / "model" / "__model__"))
    return {folder / "model" / "__model__"};
  return programs.empty() ? other_json : programs;
}

fs::path InFolder(const fs::path& folder) {
  const std::set<fs::path> programs = ProgramsIn(folder);
  const std::string subject = "cannot read " + Quote(folder.native());
  if (programs.size() == 1) return *programs.begin();
  if (programs.empty())
    throw IoError(subject, ": the folder has no .pdmodel, .json or __model__");
  std::vector<std::string> names;
  names.reserve(programs.size());
  for (const fs::path& path : programs)
    names.push_back(Quote(path.filename().native()));
  throw ValueError(subject, ": the folder has several programs; name one of ",
                   Join(names));
}

}  // namespace

fs::path FindProgram(const fs::path& path) {
  const bool names_weights = path.extension() == ".pdiparams";
  if (IsProgram(path) && !names_weights) return path;
  const std::optional<fs::path> prefixed =
      path.has_filename()
          ? WithPrefix(names_weights ? WithExtension(path, "") : path)
          : std::nullopt;
  if (!IsFolder(path)) return prefixed.value_or(path);
  if (!prefixed) return InFolder(path);
  if (ProgramsIn(path).empty()) return *prefixed;
  throw ValueError(
      "cannot read ", Quote(path.native()),
      ": it could mean the model in that folder or the one beside it; name ",
      Quote((path / "").native()), " or ", Quote(prefixed->native()));
}

fs::path FindWeights(const fs::path& program) {
  if (!HasNameOfVersion1(program)) return WithExtension(program, ".pdiparams");
  fs::path folder = program.has_parent_path() ? program.parent_path() : ".";
  for (const char* combined : {"__params__", "params"}) {
    if (IsFile(folder / combined)) return folder / combined;
  }
  return folder;
}

}  // namespace paddle::io
