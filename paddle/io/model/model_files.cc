#include "paddle/io/model/model_files.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "platform/errors.h"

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

bool HasNameOfVersion1(const fs::path& path) {
  return path.filename() == "__model__" || path.filename() == "model";
}

// Where a model comes in both formats, they share the weights.
std::optional<fs::path> WithPrefix(const fs::path& prefix) {
  for (const char* extension : {".json", ".pdmodel"}) {
    fs::path file = prefix.native() + extension;
    if (IsFile(file)) return file;
  }
  return std::nullopt;
}

fs::path InFolder(const fs::path& folder) {
  std::set<fs::path> programs;
  std::set<fs::path> other_json;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error);
       !error && entry != end(entry); entry.increment(error)) {
    const fs::path& path = entry->path();
    // Archives made on macOS have a ._NAME beside each file.
    if (!IsFile(path) || path.filename().native().starts_with('.')) continue;
    if (path.extension() == ".json") {
      (IsFile(WithExtension(path, ".pdiparams")) ? programs : other_json)
          .insert(path);
    } else if (HasNameOfVersion1(path) || path.extension() == ".pdmodel") {
      programs.insert(path);
    }
  }
  const std::string subject = "cannot read " + Quote(folder.native());
  if (error) throw IoError(subject, ": ", error.message());
  for (const fs::path& path : std::set(programs)) {
    if (path.extension() == ".json")
      programs.erase(WithExtension(path, ".pdmodel"));
  }
  if (programs.empty() && IsFile(folder / "model" / "__model__"))
    return folder / "model" / "__model__";
  if (programs.empty()) programs = std::move(other_json);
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
  if (IsFile(path) && !names_weights) return path;
  if (const auto file =
          WithPrefix(names_weights ? WithExtension(path, "") : path);
      file && path.has_filename())
    return *file;
  return IsFolder(path) ? InFolder(path) : path;
}

fs::path FindWeights(const fs::path& program) {
  if (!HasNameOfVersion1(program)) return WithExtension(program, ".pdiparams");
  fs::path folder = program.has_parent_path() ? program.parent_path() : ".";
  for (const char* combined : {"__params__", "params"}) {
    if (IsFile(folder / combined)) return folder / combined;
  }
  return folder;
}

void RefuseOtherFormats(std::string_view start) {
  if (start.size() >= 2 && start[0] == '\x80' && start[1] >= 2 &&
      start[1] <= 5) {
    throw ValueError(
        "this is a Python pickle, such as a training checkpoint, and "
        "pickles are never loaded; export it with paddle.jit.save");
  }
  if (start.starts_with("PK\3\4") || start.starts_with("\x1f\x8b"))
    throw ValueError("this is an archive; unpack it first");
  if (start.starts_with("vers"))
    throw ValueError(
        "this looks like Git LFS's pointer to the file; run `git lfs pull`");
}

}  // namespace paddle::io
