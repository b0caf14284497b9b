#include "paddle/io/safetensors.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "paddle/io/elements.h"
#include "paddle/io/file_format.h"
#include "paddle/io/safetensors_format.h"
#include "platform/base/text_internal.h"
#include "platform/errors.h"
#include "platform/files/atomic_file.h"

namespace paddle {
namespace io {
namespace {

using framework::Tensor;

constexpr std::string_view kMetadata = "__metadata__";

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

std::string HeaderFor(const Layout& weights, const Json& metadata) {
  JsonObjectBuilder json;
  json.Add(std::string(kMetadata), metadata);
  int64_t end = 0;
  for (const auto& [name, tensor] : weights) {
    if (name == kMetadata)
      throw ValueError("a safetensors file cannot hold a tensor named ",
                       Quote(name));
    const std::array offsets = {end, end + ByteSize(tensor.meta())};
    end = offsets[1];
    json.Add(name, {{"dtype", kTypeNames[static_cast<size_t>(tensor.dtype())]},
                    {"shape", JsonListOf(tensor.dims(), std::identity())},
                    {"data_offsets", offsets}});
  }
  std::string header = ToLine(std::move(json).Build());
  header.resize((header.size() + 7) / 8 * 8, ' ');
  return header;
}

std::string ReadHeaderText(InputFile& file) {
  uint64_t length = 0;
  const std::string start = file.ReadUpTo(sizeof(length) + 1);
  if (start.size() <= sizeof(length) || start.back() != '{') {
    RefuseOtherFormats(start + file.ReadUpTo(kSignatureBytes));
    throw ValueError("this is no safetensors file");
  }
  std::memcpy(&length, start.data(), sizeof(length));
  if (length == 0 || length > kMaxJsonBytes) {
    throw ValueError("the header claims ", length, " bytes; expected at most ",
                     platform::FormatBytes(kMaxJsonBytes));
  }
  std::string header = '{' + file.ReadUpTo(length - 1);
  if (header.size() != length)
    throw ValueError("the file ends within its header");
  return header;
}

struct StoredTensor {
  std::string name;
  std::optional<framework::TensorMeta> meta;  // Only if it is wanted.
  std::pair<int64_t, int64_t> bytes;
};

int64_t ReadCount(JsonValue item) {
  constexpr std::string_view kExpected = "a number of 0 or more";
  if (item.AsInt(kExpected) < 0) item.Refuse(kExpected);
  return item.AsInt(kExpected);
}

framework::TensorMeta ReadMeta(std::string_view name, JsonValue json) {
  const std::string_view dtype = json.Get("dtype").AsString("a type's name");
  const auto* type = std::ranges::find(kTypeNames, dtype);
  if (type == kTypeNames.end())
    throw ValueError(Quote(name), " has the type ", Quote(dtype),
                     ", which Paddlet lacks");
  framework::TensorMeta meta = {
      framework::kAllDataTypes[type - kTypeNames.begin()]};
  for (const JsonValue size : json.Get("shape").AsList("a list of sizes"))
    meta.dims.push_back(ReadCount(size));
  return meta;
}

StoredTensor ReadEntry(std::string_view name, JsonValue json, bool is_wanted) {
  const JsonValue where = json.Get("data_offsets");
  const std::vector<JsonValue> offsets = where.AsList("two offsets");
  if (offsets.size() != 2 || ReadCount(offsets[0]) > ReadCount(offsets[1]))
    where.Refuse("two offsets, in order");
  StoredTensor entry = {
      .name = std::string(name),
      .bytes = {ReadCount(offsets[0]), ReadCount(offsets[1])}};
  if (!is_wanted) return entry;
  const framework::TensorMeta& meta = entry.meta.emplace(ReadMeta(name, json));
  if (entry.bytes.second - entry.bytes.first != ByteSize(meta))
    where.Refuse(StrCat("offsets that span ", meta));
  return entry;
}

}  // namespace

SafetensorsReader::SafetensorsReader(InputFile& file)
    : file_(file), text_(ReadHeaderText(file)), header_(text_) {}

std::optional<JsonValue> SafetensorsReader::FindMetadata(
    std::string_view key) const {
  const std::optional<JsonValue> metadata = header_.root().Find(kMetadata);
  if (!metadata || !metadata->is_object()) return std::nullopt;
  return metadata->Find(key);
}

std::vector<std::string> SafetensorsReader::names() const {
  std::vector<std::string> names;
  for (const auto& [key, json] :
       header_.root().AsObject("an object of tensors")) {
    if (key.AsString() != kMetadata) names.emplace_back(key.AsString());
  }
  std::ranges::sort(names);
  return names;
}

Weights SafetensorsReader::ReadTensors(
    platform::FunctionRef<bool(std::string_view)> is_wanted) {
  std::vector<StoredTensor> entries;
  for (const auto& [key, json] :
       header_.root().AsObject("an object of tensors")) {
    const std::string_view name = key.AsString();
    if (name != kMetadata)
      entries.push_back(ReadEntry(name, json, is_wanted(name)));
  }
  std::ranges::sort(entries, {}, &StoredTensor::bytes);

  Weights weights;
  int64_t done = 0;
  for (const auto& [name, meta, bytes] : entries) {
    if (bytes.first != std::exchange(done, bytes.second))
      throw ValueError("the bytes of ", Quote(name),
                       " do not follow those before");
    const size_t size = bytes.second - bytes.first;
    if (meta) {
      weights[name] = ReadElements(file_, *meta);
    } else if (file_.Skip(size) != size) {
      throw ValueError("the file ends within ", Quote(name),
                       "; it may be truncated");
    }
  }
  return weights;
}

void SaveSafetensors(const std::filesystem::path& path, const Weights& weights,
                     const Json& metadata) {
  const Layout layout = LayOut(weights);
  const std::string header = HeaderFor(layout, metadata);
  const uint64_t length = header.size();
  platform::AtomicFile file(path);
  file.Write({reinterpret_cast<const char*>(&length), sizeof(length)});
  file.Write(header);
  for (const auto& [name, weight] : layout)
    WriteElements(weight.To(CPUPlace()), file);
  file.Commit();
}

}  // namespace io

Weights LoadSafetensors(const std::filesystem::path& path) {
  try {
    io::InputFile file(path);
    return io::SafetensorsReader(file).ReadTensors(
        [](std::string_view /*name*/) { return true; });
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
