// A safetensors file is the length of a JSON header, in 8 bytes, that header,
// and then the tensors' bytes, end to end.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/io/input_file.h"
#include "paddle/io/json_document.h"
#include "paddle/io/json_writer.h"
#include "paddle/io/model.h"
#include "platform/base/function_ref.h"

namespace paddle::io {

// Throws ValueError for a corrupt file; the caller adds the path.
class SafetensorsReader {
 public:
  // Reads the header.
  explicit SafetensorsReader(InputFile& file);

  std::optional<JsonValue> FindMetadata(std::string_view key) const;

  std::vector<std::string> names() const;

  // Call it once. The tensors that are not wanted, by name, may have any type.
  Weights ReadTensors(platform::FunctionRef<bool(std::string_view)> is_wanted);

 private:
  InputFile& file_;
  const std::string text_;
  const JsonDocument header_;  // It refers to the text.
};

// The file appears whole or not at all.
void SaveSafetensors(const std::filesystem::path& path, const Weights& weights,
                     const Json& metadata);

}  // namespace paddle::io
