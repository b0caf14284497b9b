// The file is the size of a JSON header, in 8 bytes, then that header, and then
// the tensors' elements, end to end.

#include "paddle/io/safetensors.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "paddle/io/elements.h"
#include "paddle/io/input_file.h"
#include "paddle/io/json_document.h"
#include "platform/errors.h"

namespace paddle {
namespace {

struct StoredTensor {
  int64_t begin;
  int64_t end;
  std::string name;
  framework::TensorMeta meta;
};

StoredTensor ReadEntry(std::string_view name, io::JsonValue entry) {
  using enum framework::DataType;
  static const std::map<std::string_view, framework::DataType> types = {
      {"BOOL", kBool},   {"I8", kInt8},       {"I16", kInt16},
      {"I32", kInt32},   {"I64", kInt64},     {"U8", kUInt8},
      {"U16", kUInt16},  {"U32", kUInt32},    {"U64", kUInt64},
      {"F16", kFloat16}, {"BF16", kBFloat16}, {"F32", kFloat32},
      {"F64", kFloat64}};
  const std::string_view type = entry.Get("dtype").AsString();
  if (!types.contains(type))
    throw ValueError(Quote(name), " has the type ", Quote(type),
                     ", which Paddlet lacks");
  framework::TensorMeta meta = {types.at(type)};
  for (const io::JsonValue size : entry.Get("shape").AsList("a shape")) {
    if (size.AsInt("a size") < 0) size.Refuse("a size");
    meta.dims.push_back(size.AsInt("a size"));
  }
  const std::vector<io::JsonValue> offsets =
      entry.Get("data_offsets").AsList("two offsets");
  if (offsets.size() != 2) entry.Get("data_offsets").Refuse("two offsets");
  return {offsets[0].AsInt("an offset"), offsets[1].AsInt("an offset"),
          std::string(name), meta};
}

std::vector<StoredTensor> ReadSafetensorsHeader(io::InputFile& file) {
  constexpr uint64_t kMostBytes = 100'000'000;  // The format's own limit.
  uint64_t size = 0;
  const bool has_size =
      file.Read(std::as_writable_bytes(std::span(&size, 1))) == sizeof(size);
  if (!has_size || size > kMostBytes)
    throw ValueError("it is no safetensors file");
  const std::string text = file.ReadUpTo(size);
  if (text.size() < size)
    throw ValueError("the file is truncated, within its header");
  const io::JsonDocument header(text);
  std::vector<StoredTensor> stored;
  for (const auto& [name, entry] : header.root().AsObject("a header")) {
    if (name.AsString() != "__metadata__")
      stored.push_back(ReadEntry(name.AsString(), entry));
  }
  std::ranges::sort(stored, {}, [](const StoredTensor& one) {
    return std::tie(one.begin, one.end);
  });
  return stored;
}

}  // namespace

Weights LoadSafetensors(const std::filesystem::path& path) {
  try {
    io::InputFile file(path);
    Weights weights;
    int64_t offset = 0;
    for (const auto& [begin, end, name, meta] : ReadSafetensorsHeader(file)) {
      if (begin != offset || end < begin ||
          std::cmp_not_equal(end - begin, ByteSize(meta))) {
        throw ValueError(Quote(name), " lies from byte ", begin, " to ", end,
                         "; expected ", ByteSize(meta), " bytes from ", offset);
      }
      weights[name] = io::ReadElements(file, meta);
      offset = end;
    }
    return weights;
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
