#include "tests/emulated_gpu/ptx/decode.h"

#include <charconv>
#include <utility>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator::ptx {
namespace {

void ReadModifiers(const Mnemonic& mnemonic, Instruction& instruction) {
  for (const std::string_view word : mnemonic.modifiers) {
    if (const Type type = ParseType(word); type.bits > 0) {
      (instruction.type.bits == 0 ? instruction.type
                                  : instruction.source_type) = type;
    }
    if (word == "rz" || word == "rzi") instruction.rounding = FE_TOWARDZERO;
    if (word == "rm" || word == "rmi") instruction.rounding = FE_DOWNWARD;
    if (word == "rp" || word == "rpi") instruction.rounding = FE_UPWARD;
  }
  instruction.count = mnemonic.Has("v4") ? 4 : mnemonic.Has("v2") ? 2 : 1;
  instruction.flushes = mnemonic.Has("ftz");
  instruction.saturates = mnemonic.Has("sat");
}

}  // namespace

Type ParseType(std::string_view word) {
  constexpr std::pair<std::string_view, Type::Kind> kPrefixes[] = {
      {"bf", Type::kBFloat}, {"b", Type::kUnsigned}, {"u", Type::kUnsigned},
      {"s", Type::kSigned},  {"f", Type::kFloat},
  };
  if (word == "pred") return {Type::kPredicate, 1};
  for (const auto& [prefix, kind] : kPrefixes) {
    if (!word.starts_with(prefix)) continue;
    Type type = {kind};
    const auto [end, error] =
        std::from_chars(word.begin() + prefix.size(), word.end(), type.bits);
    if (error == std::errc() && end == word.end()) return type;
  }
  return {};
}

Mnemonic::Mnemonic(std::string_view text)
    : text(text), opcode(text.substr(0, text.find('.'))) {
  for (size_t dot = opcode.size(); dot < text.size();) {
    const size_t next = std::min(text.find('.', dot + 1), text.size());
    modifiers.push_back(text.substr(dot + 1, next - dot - 1));
    dot = next;
  }
}

void Decode(const Mnemonic& mnemonic, Instruction& instruction) {
  ReadModifiers(mnemonic, instruction);
  for (const auto decode : {DecodeControl, DecodeDataMovement, DecodeComparison,
                            DecodeConversion, DecodeFloat, DecodeInteger}) {
    instruction.execute = decode(mnemonic, instruction);
    if (instruction.execute != nullptr) return;
  }
  Fault("cannot interpret ", mnemonic.text);
}

}  // namespace paddle::emulator::ptx
