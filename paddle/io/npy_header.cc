#include "paddle/io/npy_header.h"

#include <algorithm>
#include <bit>
#include <set>
#include <string_view>

#include "platform/base/parse_number.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

using framework::DataType;
using framework::Dims;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";

// NumPy's kind and size, such as "f4". NumPy has no bfloat16; ml_dtypes, which
// adds it, saves it as two bytes of no type.
std::string TypeCode(DataType dtype) {
  if (dtype == DataType::kBool) return "b1";
  if (dtype == DataType::kBFloat16) return "V2";
  if (IsFloat(dtype)) return StrCat('f', SizeOf(dtype));
  return StrCat(IsSignedInteger(dtype) ? 'i' : 'u', SizeOf(dtype));
}

std::string_view DescribeUnsupported(std::string_view code) {
  switch (code.empty() ? '\0' : code[0]) {
    case 'O':
      return "Python objects";
    case 'c':
      return "complex numbers";
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "dates or durations";
    case 'V':
      return "untyped bytes";
    case 'f':
      return "floats of an unsupported size";
    default:
      return "an unknown type";
  }
}

[[noreturn]] void RefuseElements(std::string_view what) {
  throw TypeError("the array holds ", what,
                  "; expected bools, integers or floats of 16 to 64 bits");
}

DataType ParseDescr(std::string_view descr) {
  const std::string_view code =
      descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const DataType dtype : framework::kAllDataTypes) {
    if (code == TypeCode(dtype)) return dtype;
  }
  RefuseElements(StrCat(DescribeUnsupported(code), " (dtype ",
                        Quote(descr.substr(0, 32)), ")"));
}

// Reads the little of Python's syntax that the dict needs.
class DictParser {
 public:
  explicit DictParser(std::string_view text) : rest_(text) {}

  NpyHeader Parse() && {
    std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
    Sequence("{", "}", [&] {
      const std::string_view key = String();
      if (missing.erase(key) == 0) {
        throw ValueError("the header has an unknown or repeated key, ",
                         Quote(key.substr(0, kMostQuoted)));
      }
      Expect(":");
      Value(key);
    });
    SkipSpace();
    if (!rest_.empty()) Fail("nothing more");
    if (!missing.empty()) {
      throw ValueError("the header lacks the key ", Quote(*missing.begin()));
    }
    return header_;
  }

 private:
  static constexpr size_t kMostQuoted = 24;

  void Value(std::string_view key) {
    if (key == "descr") {
      if (Accept("[")) RefuseElements("records (a structured dtype)");
      const std::string_view descr = String();
      header_.meta.dtype = ParseDescr(descr);
      header_.big_endian = descr.starts_with('>');
    } else if (key == "fortran_order") {
      header_.fortran_order = Accept("True");
      if (!header_.fortran_order && !Accept("False")) Fail("True or False");
    } else {
      Sequence("(", ")", [this] { header_.meta.dims.push_back(Size()); });
    }
  }

  // Items between brackets, with commas between them and perhaps after.
  template <typename ReadItem>
  void Sequence(std::string_view open, std::string_view close,
                const ReadItem& read_item) {
    Expect(open);
    while (!Accept(close)) {
      read_item();
      if (!Accept(",")) return Expect(close);
    }
  }

  std::string_view String() {
    Accept("u");  // Python 2's unicode prefix.
    const char quote = rest_.starts_with('"') ? '"' : '\'';
    const size_t end = rest_.find(quote, 1);
    if (!rest_.starts_with(quote) || end == rest_.npos) Fail("a string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  int64_t Size() {
    const std::string_view digits =
        rest_.substr(0, rest_.find_first_not_of("0123456789"));
    const std::optional<int64_t> size = platform::ParseNumber<int64_t>(digits);
    if (!size) Fail("a size from 0 to 2^63 - 1");
    rest_.remove_prefix(digits.size());
    Accept("L");  // Python 2's long suffix.
    return *size;
  }

  bool Accept(std::string_view token) {
    SkipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) Fail(Quote(token));
  }

  void SkipSpace() {
    rest_.remove_prefix(
        std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void Fail(std::string_view expected) const {
    const std::string_view next = rest_.substr(0, kMostQuoted);
    throw ValueError(
        "the header is malformed at ",
        next.empty() ? "its end"
                     : Quote(next.substr(0, next.find_last_not_of(" \n") + 1)),
        "; expected ", expected);
  }

  std::string_view rest_;
  NpyHeader header_;
};

std::string ReadHeaderBytes(InputFile& file, size_t count) {
  std::string bytes = file.ReadUpTo(count);
  if (bytes.size() < count) {
    throw ValueError("the file is truncated within its header");
  }
  return bytes;
}

void ReadMagic(InputFile& file) {
  const std::string start = file.ReadUpTo(kMagic.size());
  if (start.empty()) throw ValueError("the file is empty; expected .npy");
  if (start.starts_with("PK")) {
    throw ValueError(
        "the file is a zip archive, such as .npz; name a file inside it, as in "
        "arrays.npz/x.npy");
  }
  // A mere prefix is reported as truncated, by the next read.
  if (!kMagic.starts_with(start)) {
    throw ValueError(R"(the file is not .npy, which starts with "\x93NUMPY")");
  }
}

// Format 2 widens the length, and format 3 only changes the dict's encoding.
size_t ReadDictLength(InputFile& file) {
  const std::string version = ReadHeaderBytes(file, 2);
  const int major = static_cast<uint8_t>(version[0]);
  const int minor = static_cast<uint8_t>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    throw ValueError("the .npy format is ", major, ".", minor,
                     "; expected 1.0, 2.0 or 3.0");
  }
  const std::string bytes = ReadHeaderBytes(file, major == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t i = bytes.size(); i-- > 0;) {
    length = length << 8 | static_cast<uint8_t>(bytes[i]);
  }
  return length;
}

}  // namespace

NpyHeader ReadNpyHeader(InputFile& file) {
  ReadMagic(file);
  return DictParser(ReadHeaderBytes(file, ReadDictLength(file))).Parse();
}

std::string FormatNpyHeader(const framework::TensorMeta& meta) {
  constexpr size_t kDataAlignment = 64;
  constexpr size_t kPrefixSize = kMagic.size() + 4;
  // NumPy leaves room for the first size to grow to this many digits.
  constexpr size_t kGrowthDigits = 21;

  const Dims& dims = meta.dims;
  std::string dict =
      StrCat("{'descr': '", SizeOf(meta.dtype) == 1 ? '|' : '<',
             TypeCode(meta.dtype), "', 'fortran_order': False, 'shape': (",
             Join(dims), dims.rank() == 1 ? "," : "", "), }");
  if (dims.rank() > 0) dict.append(kGrowthDigits - StrCat(dims[0]).size(), ' ');
  dict.append(kDataAlignment - (kPrefixSize + dict.size() + 1) % kDataAlignment,
              ' ');
  dict += '\n';
  // At kMaxRank the dict is still far too short to need format 2.
  return StrCat(kMagic, '\1', '\0', static_cast<char>(dict.size() % 256),
                static_cast<char>(dict.size() / 256), dict);
}

}  // namespace paddle::io
