#include "paddle/io/model.h"

#include <sys/stat.h>

#include <optional>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include "paddle/io/archive.h"
#include "paddle/io/constants.h"
#include "paddle/io/file_format.h"
#include "paddle/io/input_file.h"
#include "paddle/io/json_document.h"
#include "paddle/io/model/model_files.h"
#include "paddle/io/model/saved_program.h"
#include "paddle/io/model/weights.h"
#include "paddle/io/program_json.h"
#include "paddle/io/program_json_reader.h"
#include "platform/base/function_ref.h"
#include "platform/errors.h"
#include "platform/files/atomic_file.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;
using framework::ProgramDesc;

struct Parsed {
  ProgramDesc program;
  // Paddlet's JSON may leave its persistable variables to a scope.
  bool needs_weights = true;
  bool has_new_step = false;
};

Parsed Imported(io::SavedProgram saved) {
  Parsed parsed = {io::Import(std::move(saved))};
  parsed.has_new_step = parsed.program.FindVar(io::kRandomStep) != nullptr;
  return parsed;
}

// `read` is given the program, with the variables that the file has values for.
Model WithWeights(Parsed parsed,
                  platform::FunctionRef<Weights(const ProgramDesc&)> read) {
  Model model = {std::move(parsed.program)};
  if (parsed.has_new_step) model.program.Undeclare(io::kRandomStep);
  model.weights = read(model.program);
  if (parsed.has_new_step) {
    std::random_device entropy;
    const auto& step = model.weights[io::kRandomStep] =
        framework::Tensor::Of<int64_t>({},
                                       {std::uniform_int_distribution<int64_t>(
                                           0, INT64_MAX / 2)(entropy)});
    model.program.DeclareVar(
        {io::kRandomStep, step.meta(), /*persistable=*/true});
  }
  return io::WithConstantsRestored(std::move(model));
}

// A protobuf program starts with a line feed, so it has the first say.
Parsed Parse(std::string_view bytes, const fs::path& name = {}) {
  if (std::optional<io::ProtobufFile> file = io::ReadProtobuf(bytes)) {
    return file->paddlet_json.empty()
               ? Imported(std::move(file->program))
               : Parsed{ParseProgram(file->paddlet_json)};
  }
  io::RefuseOtherFormats(bytes);
  const size_t first = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (name.extension() != ".json" &&
      (first == bytes.npos || bytes[first] != '{')) {
    throw ValueError(
        bytes.empty() ? "the file is empty"
                      : "this is neither JSON nor a whole protobuf program; it "
                        "may be truncated or corrupt");
  }
  const io::JsonDocument document(bytes);
  const io::JsonValue root = document.root();
  if (root.is_object() && root.Find("base_code"))
    return Imported(io::ReadPir(root));
  return {io::ReadProgram(root), /*needs_weights=*/false};
}

bool HasNameOfArchive(const fs::path& file) {
  const fs::path extension = file.extension();
  return extension == ".tar" || extension == ".gz" || extension == ".tgz" ||
         extension == ".zip";
}

Parsed Load(const fs::path& file) {
  std::string start;
  try {
    io::InputFile input(file);
    start = input.Peek(io::kSignatureBytes);
    io::RefuseOtherFormats(input);
    return Parse(input.ReadAll(io::kMaxJsonBytes), file);
  } catch (Error& error) {
    // A failed download leaves the server's message under the archive's name.
    constexpr size_t kMostShown = 60;
    if (HasNameOfArchive(file) && start.starts_with('{'))
      error.AddContext("it is no archive, but starts with " +
                       Quote(start.substr(0, kMostShown)));
    error.AddContext("cannot read " + Quote(file.native()));
    throw;
  }
}

// Where a model's files are at one moment. Any save changes this.
struct Whereabouts {
  explicit Whereabouts(const fs::path& path) {
    const fs::path file = io::FindProgram(path);
    std::tie(program, weights) =
        platform::AtomicFile::FindPair(file, io::FindWeights(file));
    struct stat status{};
    if (stat(program.c_str(), &status) == 0 && S_ISREG(status.st_mode))
      version = {status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }
  bool operator==(const Whereabouts&) const = default;

  fs::path program;
  fs::path weights;
  std::tuple<ino_t, time_t, int64_t> version;
};

Model LoadFrom(const Whereabouts& files, const fs::path& weights) {
  Parsed parsed = Load(files.program);
  const bool needs_weights = parsed.needs_weights;
  const fs::path source = weights.empty() ? files.weights : weights;
  return WithWeights(std::move(parsed), [&](const ProgramDesc& program) {
    // An archive that is given as the file of weights is refused as one.
    std::error_code ignored;
    const auto archive = fs::is_regular_file(weights, ignored)
                             ? nullptr
                             : io::Archive::Containing(source);
    const bool exists =
        archive ? archive->HasFile(source) : fs::exists(source, ignored);
    if (weights.empty() &&
        !(io::HasWeights(program) && (needs_weights || exists)))
      return Weights();
    return io::LoadWeights(source, archive.get(), program);
  });
}

bool HoldsProgram(const fs::path& file, std::string_view json) try {
  return ToJson(Load(file).program) == json;
} catch (const ValueError&) {
  return false;
}

// A prefix's two formats share the weights, and the prefix opens the JSON.
void RequireNoOtherProgramAtPrefix(const fs::path& file, std::string_view json,
                                   bool has_weights) {
  const bool is_json = file.extension() == ".json";
  if (is_json && !has_weights) return;
  const fs::path name =
      fs::path(file).replace_extension(is_json ? ".pdmodel" : ".json");
  const fs::path other = platform::AtomicFile::FindPair(name, name).first;
  std::error_code ignored;
  if (!fs::is_regular_file(other, ignored) || HoldsProgram(other, json)) return;
  throw ValueError("cannot write ", Quote(file.native()), ": ",
                   Quote(other.native()),
                   " is not the same program, and one prefix is one model; "
                   "remove that file, or choose another name");
}

}  // namespace

ProgramDesc io::LoadProgramOfModel(const fs::path& path) {
  const auto kept_open = Archive::Containing(path);
  const fs::path file = FindProgram(path);
  return Load(platform::AtomicFile::FindPair(file, file).first).program;
}

// Whatever was read while a save came by is read again.
Model LoadModel(const fs::path& path, const fs::path& weights) {
  if (const auto kept_open = io::Archive::Containing(path))
    return LoadFrom(Whereabouts(path), weights);
  while (true) {
    const Whereabouts files(path);
    try {
      Model model = LoadFrom(files, weights);
      if (Whereabouts(path) == files) return model;
    } catch (const Error&) {
      if (Whereabouts(path) == files) throw;
    }
  }
}

Model ParseModel(std::string_view program, std::string_view weights) {
  const char* part = "cannot read the program";
  try {
    Parsed parsed = Parse(program);
    part = "cannot read the weights";
    const bool reads = parsed.needs_weights || !weights.empty();
    return WithWeights(std::move(parsed), [&](const ProgramDesc& without) {
      return reads ? io::ParseWeights(weights, without) : Weights();
    });
  } catch (Error& error) {
    error.AddContext(part);
    throw;
  }
}

void SaveModel(const fs::path& path, const Model& model) {
  io::RequireWeightsFit(model);
  if (!path.has_filename())
    throw ValueError(Quote(path.native()),
                     " is a folder; expected a file or a prefix");
  const bool is_json = path.extension() == ".json";
  fs::path file = path;
  if (!is_json && path.extension() != ".pdmodel") file += ".pdmodel";
  const Model stored = io::WithConstantsAsWeights(model);
  const std::string json = ToJson(stored.program);
  RequireNoOtherProgramAtPrefix(file, json, !stored.weights.empty());
  const std::string bytes =
      is_json ? json : io::WriteProtobuf({io::Export(stored.program), json});
  platform::AtomicFile program(file);
  program.Write(bytes);
  if (stored.weights.empty()) return program.Commit();
  platform::AtomicFile weights(io::FindWeights(file));
  io::WriteWeights(stored.weights, weights);
  platform::AtomicFile::CommitPair(program, weights);
}

}  // namespace paddle
