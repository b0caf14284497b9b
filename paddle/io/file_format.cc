#include "paddle/io/file_format.h"

#include <algorithm>
#include <cctype>
#include <string>

#include "platform/errors.h"

namespace paddle::io {
namespace {

using std::string_view_literals::operator""sv;

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view what;
};

constexpr std::string_view kArchive =
    "an archive of a kind other than tar, gzipped tar and zip; unpack it first";
constexpr std::string_view kPickle =
    "a Python pickle, such as a training checkpoint, and pickles are never "
    "loaded; export it with paddle.jit.save";

constexpr Signature kSignatures[] = {
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04", kPickle},
    {0, "\x80\x05", kPickle},
    {0, "BZh", kArchive},
    {0,
     "\xfd"
     "7zXZ",
     kArchive},
    {0, "\x28\xb5\x2f\xfd", kArchive},
    {0, "7z\xbc\xaf", kArchive},
    {0, "Rar!\x1a\x07", kArchive},
    {0, "version https://git-lfs",
     "Git LFS's pointer to the file; run `git lfs pull`"},
    {0, "\x93NUMPY", "a NumPy array"},
    {0, "GGUF", "a GGUF model"},
    {4, "TFL3", "a TensorFlow Lite model"},
    {0, "\x89HDF", "an HDF5 file"}};

bool HasAt(std::string_view start, size_t offset, std::string_view bytes) {
  return start.substr(std::min(offset, start.size())).starts_with(bytes);
}

// What a server sends when a link is dead or needs a login.
bool IsWebPage(std::string_view start) {
  const size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  std::string text(start.substr(std::min(first, start.size()), 16));
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return text.starts_with("<!doctype html") || text.starts_with("<html") ||
         text.starts_with("<?xml");
}

// An ONNX model starts with its version, as field 1, and then another field.
bool IsOnnx(std::string_view start) {
  constexpr char kNewestVersion = 32;
  return start.size() > 2 && start[0] == '\x08' && start[1] > 0 &&
         start[1] < kNewestVersion &&
         "\x12\x1a\x22\x28\x32\x3a\x42"sv.find(start[2]) != start.npos;
}

}  // namespace

bool IsSupportedArchive(std::string_view start) {
  return start.starts_with("PK\3\4") || start.starts_with("\x1f\x8b") ||
         HasAt(start, 257, "ustar\0"sv) || HasAt(start, 257, "ustar  \0"sv);
}

bool IsSafetensors(std::string_view start) {
  return HasAt(start, 4, "\0\0\0\0{"sv);
}

void RefuseOtherFormats(std::string_view start) {
  if (IsSupportedArchive(start)) {
    throw ValueError(
        "this is an archive; give its path as the model, or unpack it first");
  }
  for (const auto& [offset, bytes, what] : kSignatures) {
    if (HasAt(start, offset, bytes)) throw ValueError("this is ", what);
  }
  if (IsSafetensors(start)) {
    throw ValueError(
        "this is a safetensors file, which has weights but no program; "
        "load_checkpoint reads it");
  }
  if (IsWebPage(start))
    throw ValueError("this is a web page, so the download must have failed");
  if (IsOnnx(start))
    throw ValueError("this is an ONNX model; expected one of PaddlePaddle's");
}

void RefuseOtherFormats(const InputFile& file) {
  // Either format of a program may start with a line feed, which no other does.
  const std::string start = file.Peek(kSignatureBytes);
  if (!start.starts_with('\n') && !start.starts_with('{'))
    RefuseOtherFormats(start);
}

}  // namespace paddle::io
