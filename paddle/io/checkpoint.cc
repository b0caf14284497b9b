// A safetensors file is the length of a JSON header, in 8 bytes, that header,
// and then the tensors' bytes, end to end.

#include "paddle/io/checkpoint.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "framework/ir/graph.h"
#include "paddle/io/input_file.h"
#include "paddle/io/json_document.h"
#include "paddle/io/json_writer.h"
#include "paddle/io/model/weights.h"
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

std::string HeaderFor(const Weights& weights) {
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
  framework::TensorMeta meta;
  std::pair<int64_t, int64_t> bytes;
};

Entry ReadEntry(std::string_view name, JsonValue json) {
  json.RequireObject("a tensor's description",
                     {"dtype", "shape", "data_offsets"});
  const JsonValue dtype = json.Get("dtype");
  const auto* type =
      std::ranges::find(kTypeNames, dtype.AsString("a type's name"));
  if (type == kTypeNames.end()) dtype.Refuse("one of " + Join(kTypeNames));
  Entry entry = {std::string(name),
                 {framework::kAllDataTypes[type - kTypeNames.begin()]}};
  const auto count = [](JsonValue item) {
    constexpr std::string_view kExpected = "a number of 0 or more";
    if (item.AsInt(kExpected) < 0) item.Refuse(kExpected);
    return item.AsInt(kExpected);
  };
  for (const JsonValue size : json.Get("shape").AsList("a list of sizes"))
    entry.meta.dims.push_back(count(size));
  const JsonValue where = json.Get("data_offsets");
  const std::vector<JsonValue> offsets = where.AsList("two offsets");
  if (offsets.size() != 2) where.Refuse("two offsets");
  entry.bytes = {count(offsets[0]), count(offsets[1])};
  if (entry.bytes.second - entry.bytes.first != ByteSize(entry.meta))
    where.Refuse(StrCat("offsets that span ", entry.meta));
  return entry;
}

// In the order of their bytes.
std::vector<Entry> ReadHeader(io::InputFile& file) {
  uint64_t length = 0;
  file.Read(std::as_writable_bytes(std::span(&length, 1)));
  const std::string header =
      file.ReadUpTo(std::min<uint64_t>(length, io::kMaxJsonBytes));
  if (!header.starts_with('{'))
    throw ValueError("this is no checkpoint; expected the safetensors format");
  if (header.size() != length)
    throw ValueError("the file ends within its header");
  const io::JsonDocument document(header);
  std::vector<Entry> entries;
  for (const auto& [key, json] :
       document.root().AsObject("an object of tensors")) {
    if (key.AsString() != kMetadata) {
      entries.push_back(ReadEntry(key.AsString(), json));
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
  for (const auto& [name, meta, bytes] : ReadHeader(file)) {
    if (bytes.first != std::exchange(done, bytes.second))
      throw ValueError("the bytes of ", Quote(name),
                       " do not follow those before");
    const std::string data = file.ReadUpTo(ByteSize(meta));
    if (std::ssize(data) != ByteSize(meta))
      throw ValueError("the file ends within ", Quote(name),
                       "; it may be truncated");
    const framework::VarDesc* var = program.FindVar(name);
    if (var == nullptr || !var->persistable) continue;
    Tensor& tensor = weights[name] = Tensor(meta.dtype, meta.dims);
    std::ranges::transform(
        data, tensor.raw_data(),
        [is_bool = meta.dtype == DataType::kBool](char byte) {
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
  Weights weights;
  for (const auto& [name, var] : program.block().vars) {
    if (!var.persistable) continue;
    const auto variable = scope.FindVar(name);
    const Tensor& value = weights[name] = variable ? variable->Get() : Tensor();
    if (!value.defined()) {
      throw ValueError("the persistable variable ", Quote(name),
                       " has no value; has the startup program run?");
    }
    framework::RequireAsDeclared("persistable variable", name, value.meta(),
                                 var.meta);
  }
  return weights;
}

void SaveCheckpoint(const std::filesystem::path& path,
                    const ProgramDesc& program, const framework::Scope& scope) {
  const Weights weights = WeightsOf(program, scope);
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
    Weights weights = ReadTensors(path, program);
    for (auto& [name, tensor] : weights) tensor = tensor.To(place);
    for (const auto& [name, tensor] : weights) {
      const auto variable = scope.FindVar(name);
      (variable ? variable : scope.Var(name))->Set(tensor);
    }
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
