// libFuzzer's entry points, for the target that PADDLET_FUZZ_TARGET names.
//
// Most changes to a program's bytes only break its syntax, so three mutations
// in four keep that, and change a number or a name.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framework/op/op_registry.h"
#include "platform/base/text.h"
#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace {

using Random = std::minstd_rand;

std::string_view Target() {
  static const char* const target = std::getenv("PADDLET_FUZZ_TARGET");
  return target == nullptr ? "" : target;
}

bool IsProgram() {
  return Target() == "json" || Target() == "pdmodel" || Target() == "pir";
}

const auto& Pick(const auto& items, Random& random) {
  return items[random() % std::size(items)];
}

int64_t Number(Random& random) {
  constexpr auto kEdges = std::to_array<int64_t>(
      {16, 17, 64, 255, 65536, INT32_MAX, INT32_MIN, int64_t{1} << 32,
       int64_t{1} << 62, INT64_MAX, INT64_MIN});
  return random() % 3 == 0 ? Pick(kEdges, random)
                           : static_cast<int64_t>(random() % 11) - 3;
}

std::string Word(Random& random) {
  static const std::vector<std::string> vocabulary = [] {
    std::vector<std::string> words;
    words.reserve(paddle::framework::kAllDataTypes.size());
    for (const auto dtype : paddle::framework::kAllDataTypes)
      words.emplace_back(DataTypeName(dtype));
    for (const auto* op : paddle::framework::OpRegistry::Global().All()) {
      words.push_back(op->type());
      for (const auto& slot : op->inputs()) words.push_back(slot.name);
      for (const auto& attr : op->attrs()) {
        words.push_back(attr.name);
        words.insert(words.end(), attr.choices.begin(), attr.choices.end());
      }
    }
    return words;
  }();
  return Pick(vocabulary, random);
}

// Replaces, repeats or drops a string or a number.
std::string MutateJson(std::string_view text, Random& random) {
  std::array<std::vector<std::string_view>, 2> tokens;
  for (size_t i = 0;
       (i = text.find_first_of("\"-0123456789", i)) != text.npos;) {
    const bool is_string = text[i] == '"';
    const size_t last = is_string ? text.find('"', i + 1)
                                  : text.find_first_not_of("+-.e0123456789", i);
    if (last == text.npos) break;
    const size_t end = last + (is_string ? 1 : 0);
    // Keys are seldom worth changing.
    if (text.substr(end, 1) != ":" || random() % 8 == 0)
      tokens[is_string ? 1 : 0].push_back(text.substr(i, end - i));
    i = end;
  }
  const auto& kind = Pick(tokens, random);
  if (kind.empty()) return std::string(text);
  const std::string_view token = Pick(kind, random);
  std::string value = random() % 2 == 0 ? std::string(Pick(kind, random))
                      : token[0] == '"' ? paddle::Quote(Word(random))
                                        : std::to_string(Number(random));
  const size_t at = token.data() - text.data();
  size_t length = token.size();
  if (random() % 8 == 0) value.append(",").append(token);
  if (random() % 8 == 0 && text.substr(at + length, 1) == ",") {
    value.clear();
    ++length;
  }
  return std::string(text).replace(at, length, value);
}

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value > 127; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes[0]);
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 127U} << shift;
    if (byte < 128) break;
  }
  return value;
}

// Replaces, repeats or drops a field at any depth. What is no message is a
// name.
std::string MutateProtobuf(std::string_view message, Random& random) {
  struct Field {
    uint64_t tag;
    std::string_view whole;
    std::string_view payload;
  };
  std::vector<Field> fields;
  for (std::string_view rest = message; !rest.empty();) {
    const char* start = rest.data();
    const uint64_t tag = TakeVarint(rest);
    const uint64_t wire = tag % 8;
    const uint64_t number = wire == 0 || wire == 2 ? TakeVarint(rest) : 0;
    const uint64_t size =
        std::to_array<uint64_t>({0, 8, number, UINT64_MAX, UINT64_MAX, 4,
                                 UINT64_MAX, UINT64_MAX})[wire];
    if (size > rest.size()) {
      if (random() % 2 == 0) return Word(random);
      return std::string(message.substr(0, message.size() - 1)) +
             static_cast<char>('0' + random() % 4);
    }
    fields.push_back({tag, {start, rest.data() + size}, rest.substr(0, size)});
    rest.remove_prefix(size);
  }
  if (fields.empty()) return Word(random);
  const Field field = Pick(fields, random);
  std::string value = Varint(field.tag);
  if (random() % 12 == 0) {
    value =
        random() % 2 == 0 ? "" : std::string(field.whole).append(field.whole);
  } else if (field.tag % 8 == 0) {
    value += Varint(Number(random));
  } else if (field.tag % 8 == 2) {
    const std::string inner = MutateProtobuf(field.payload, random);
    value += Varint(inner.size()) + inner;
  } else {
    while (value.size() < field.whole.size())
      value += static_cast<char>(random());
  }
  return std::string(message).replace(field.whole.data() - message.data(),
                                      field.whole.size(), value);
}

// Without this, any change to a tar header would only fail its checksum.
void MendTarChecksums(std::span<char> bytes) {
  constexpr size_t kBlock = 512;
  for (; bytes.size() >= kBlock; bytes = bytes.subspan(kBlock)) {
    if (std::string_view(&bytes[257], 5) != "ustar") continue;
    const std::span<char> field = bytes.subspan(148, 8);
    std::ranges::fill(field, ' ');
    unsigned sum = 0;
    for (const char byte : bytes.first(kBlock))
      sum += static_cast<uint8_t>(byte);
    std::snprintf(field.data(), 7, "%06o", sum % (1U << 18));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const paddle::test::Outcome outcome = paddle::test::RunFuzzTarget(
      Target(), {reinterpret_cast<const char*>(data), size});
  // The mutants of a broken program mostly break in the same place, so -1 keeps
  // it out of the corpus.
  return IsProgram() && outcome == paddle::test::Outcome::kRefused ? -1 : 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t most, unsigned seed) {
  Random random(seed);
  if (Target() == "archive") {
    size = LLVMFuzzerMutate(data, size, most);
    MendTarChecksums({reinterpret_cast<char*>(data), size});
    return size;
  }
  if (!IsProgram() || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, most);
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::string mutated = Target() == "pdmodel"
                                  ? MutateProtobuf(bytes, random)
                                  : MutateJson(bytes, random);
  return mutated.copy(reinterpret_cast<char*>(data), most);
}
