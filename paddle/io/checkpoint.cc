// A safetensors file is the length of a JSON header, in 8 bytes, that header,
// and then the tensors' bytes, end to end.

#include "paddle/io/checkpoint.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "framework/ir/graph.h"
#include "framework/runtime/state_update.h"
#include "paddle/io/file_format.h"
#include "paddle/io/input_file.h"
#include "paddle/io/json_document.h"
#include "paddle/io/json_writer.h"
#include "paddle/io/model/weights.h"
#include "platform/base/text_internal.h"
#include "platform/errors.h"
#include "platform/files/atomic_file.h"

namespace paddle {
namespace {

using framework::DataType;
using framework::ProgramDesc;
using framework::Strings;
using framework::Tensor;
using io::JsonValue;

constexpr std::string_view kMetadata = "__metadata__";
constexpr std::string_view kVersionKey = "paddlet_checkpoint";
constexpr std::string_view kVersion = "1";

// In DataType's order.
constexpr std::array<std::string_view, framework::kAllDataTypes.size()>
    kTypeNames = {"BOOL", "I8",  "I16", "I32",  "I64", "U8", "U16",
                  "U32",  "U64", "F16", "BF16", "F32", "F64"};

using Layout = std::vector<std::pair<std::string, Tensor>>;

// The widest types first, which aligns every tensor without any padding.
Layout LayOut(const Weights& weights) {
  Layout layout(weights.begin(), weights.end());
  std::ranges::sort(layout, {}, [](const auto& entry) {
    return std::pair(-static_cast<int>(SizeOf(entry.second.dtype())),
                     std::string_view(entry.first));
  });
  return layout;
}

std::string HeaderFor(const Layout& weights) {
  io::JsonObjectBuilder json;
  json.Add(std::string(kMetadata), io::Json::object({{kVersionKey, kVersion}}));
  int64_t end = 0;
  for (const auto& [name, tensor] : weights) {
    if (name == kMetadata)
      throw ValueError("a checkpoint cannot hold a variable named ",
                       Quote(name));
    const std::array offsets = {end, end + ByteSize(tensor.meta())};
    end = offsets[1];
    json.Add(name, {{"dtype", kTypeNames[static_cast<size_t>(tensor.dtype())]},
                    {"shape", io::JsonListOf(tensor.dims(), std::identity())},
                    {"data_offsets", offsets}});
  }
  std::string header = io::ToLine(std::move(json).Build());
  header.resize((header.size() + 7) / 8 * 8, ' ');
  return header;
}

struct Entry {
  std::string name;
  std::optional<framework::TensorMeta> meta;  // Only if the program needs it.
  std::pair<int64_t, int64_t> bytes;
};

int64_t ReadCount(JsonValue item) {
  constexpr std::string_view kExpected = "a number of 0 or more";
  if (item.AsInt(kExpected) < 0) item.Refuse(kExpected);
  return item.AsInt(kExpected);
}

framework::TensorMeta ReadMeta(JsonValue json) {
  const JsonValue dtype = json.Get("dtype");
  const auto* type =
      std::ranges::find(kTypeNames, dtype.AsString("a type's name"));
  if (type == kTypeNames.end()) dtype.Refuse("one of " + Join(kTypeNames));
  framework::TensorMeta meta = {
      framework::kAllDataTypes[type - kTypeNames.begin()]};
  for (const JsonValue size : json.Get("shape").AsList("a list of sizes"))
    meta.dims.push_back(ReadCount(size));
  return meta;
}

Entry ReadEntry(std::string_view name, JsonValue json,
                const ProgramDesc& program) {
  json.RequireObject("a tensor's description",
                     {"dtype", "shape", "data_offsets"});
  const JsonValue where = json.Get("data_offsets");
  const std::vector<JsonValue> offsets = where.AsList("two offsets");
  if (offsets.size() != 2 || ReadCount(offsets[0]) > ReadCount(offsets[1]))
    where.Refuse("two offsets, in order");
  Entry entry = {.name = std::string(name),
                 .bytes = {ReadCount(offsets[0]), ReadCount(offsets[1])}};
  const framework::VarDesc* var = program.FindVar(name);
  if (var == nullptr || !var->persistable) return entry;
  const framework::TensorMeta& meta = entry.meta.emplace(ReadMeta(json));
  if (entry.bytes.second - entry.bytes.first != ByteSize(meta))
    where.Refuse(StrCat("offsets that span ", meta));
  return entry;
}

// In the order of their bytes.
std::vector<Entry> ReadHeader(io::InputFile& file, const ProgramDesc& program) {
  uint64_t length = 0;
  const std::string start = file.ReadUpTo(sizeof(length) + 1);
  if (start.size() <= sizeof(length) || start.back() != '{') {
    io::RefuseOtherFormats(start + file.ReadUpTo(io::kSignatureBytes));
    throw ValueError("this is no checkpoint; expected the safetensors format");
  }
  std::memcpy(&length, start.data(), sizeof(length));
  if (length == 0 || length > io::kMaxJsonBytes) {
    throw ValueError("the header claims ", length, " bytes; expected at most ",
                     platform::FormatBytes(io::kMaxJsonBytes));
  }
  const std::string header = '{' + file.ReadUpTo(length - 1);
  if (header.size() != length)
    throw ValueError("the file ends within its header");
  const io::JsonDocument document(header);
  std::vector<Entry> entries;
  for (const auto& [key, json] :
       document.root().AsObject("an object of tensors")) {
    if (key.AsString() != kMetadata) {
      entries.push_back(ReadEntry(key.AsString(), json, program));
    } else if (const auto version =
                   json.is_object() ? json.Find(kVersionKey) : std::nullopt;
               version && version->AsString("a version") != kVersion) {
      throw ValueError("the checkpoint is version ", Quote(version->AsString()),
                       ", and this Paddlet reads version ", kVersion,
                       "; use a newer one");
    }
  }
  std::ranges::sort(entries, {}, &Entry::bytes);
  return entries;
}

Weights ReadTensors(const std::filesystem::path& path,
                    const ProgramDesc& program) {
  io::InputFile file(path);
  Weights weights;
  int64_t done = 0;
  for (const auto& [name, meta, bytes] : ReadHeader(file, program)) {
    if (bytes.first != std::exchange(done, bytes.second))
      throw ValueError("the bytes of ", Quote(name),
                       " do not follow those before");
    const size_t size = bytes.second - bytes.first;
    const std::string data = meta ? file.ReadUpTo(size) : "";
    if ((meta ? data.size() : file.Skip(size)) != size)
      throw ValueError("the file ends within ", Quote(name),
                       "; it may be truncated");
    if (!meta) continue;
    Tensor& tensor = weights[name] = Tensor(meta->dtype, meta->dims);
    std::ranges::transform(
        data, tensor.raw_data(),
        [is_bool = tensor.dtype() == DataType::kBool](char byte) {
          return static_cast<std::byte>(is_bool ? byte != 0 : byte);
        });
  }
  if (!file.ReadUpTo(1).empty())
    throw ValueError("there are bytes after the last tensor");
  io::RequireWeightsFit({program, weights});
  return weights;
}

}  // namespace

Weights WeightsOf(const ProgramDesc& program, const framework::Scope& scope) {
  std::vector<const framework::VarDesc*> vars;
  framework::Variables variables;
  for (const auto& [name, var] : program.block().vars) {
    if (!var.persistable) continue;
    vars.push_back(&var);
    variables.push_back(scope.FindVar(var));
  }
  std::vector<Tensor> values(vars.size());
  framework::StateUpdate::Read(variables, values);
  Weights weights;
  for (size_t i = 0; i < vars.size(); ++i) {
    const std::string& name = vars[i]->name;
    if (!values[i].defined()) {
      throw ValueError("the persistable variable ", Quote(name),
                       " has no value; has the startup program run?");
    }
    framework::RequireAsDeclared("persistable variable", name, values[i].meta(),
                                 vars[i]->meta);
    weights[name] = values[i];
  }
  return weights;
}

void SaveCheckpoint(const std::filesystem::path& path,
                    const ProgramDesc& program, const framework::Scope& scope) {
  const Layout weights = LayOut(WeightsOf(program, scope));
  const std::string header = HeaderFor(weights);
  const uint64_t length = header.size();
  platform::AtomicFile file(path);
  file.Write({reinterpret_cast<const char*>(&length), sizeof(length)});
  file.Write(header);
  for (const auto& [name, weight] : weights) {
    const Tensor tensor = weight.To(CPUPlace()).Contiguous();
    file.Write({reinterpret_cast<const char*>(tensor.raw_data()),
                static_cast<size_t>(ByteSize(tensor.meta()))});
  }
  file.Commit();
}

void LoadCheckpoint(const std::filesystem::path& path,
                    const ProgramDesc& program, framework::Scope& scope,
                    Place place) {
  try {
    const Weights weights = ReadTensors(path, program);
    std::vector<Tensor> values;
    for (const auto& [name, tensor] : weights)
      values.push_back(tensor.To(place));
    framework::Variables variables;
    for (const auto& [name, tensor] : weights)
      variables.push_back(scope.VarToWrite(*program.FindVar(name)));
    framework::StateUpdate(variables).Commit(values);
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
