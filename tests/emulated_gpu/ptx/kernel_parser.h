#pragma once

#include <deque>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/module.h"

namespace paddle::emulator::ptx {

// Decodes one kernel of a module.
class KernelParser {
 public:
  explicit KernelParser(const Module& module);

  // The lexer is at the kernel's name.
  Kernel Parse(Lexer lexer);

 private:
  struct Symbol {
    Operand value;
    uint64_t window = 0;
  };
  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols;
    // `%r<9>` declares %r0 to %r8. This has the first, by the prefix.
    std::unordered_map<std::string_view, uint32_t> register_ranges;
  };
  // Of one copy of a function's body.
  struct Labels {
    std::map<std::string_view, size_t> places;
    std::map<std::string_view, std::vector<std::string_view>> tables;
    std::vector<std::pair<size_t, std::string_view>> branches;
  };

  void ParseBody(Lexer& lexer);
  void ParseStatement(Lexer& lexer, Labels& labels);
  void ParseRegisters(Lexer& lexer);
  void ParseLabel(std::string_view name, Lexer& lexer, Labels& labels) const;
  void ParseInstruction(Lexer& lexer, Labels& labels);
  void ParseOperands(Lexer& lexer, Mnemonic& mnemonic, Instruction& to);
  Symbol ParseOperand(Lexer& lexer);
  void InlineCall(Lexer& lexer, const Operand& guard);
  void AddBranch(const Operand& guard, std::string_view label, Labels& labels);

  // Gives the variable a place in a memory, of which `used` bytes are taken.
  static Symbol Place(const Variable& variable, uint64_t window, size_t& used);
  Symbol Lookup(std::string_view name);

  const Module& module_;
  Kernel kernel_;
  std::deque<Scope> scopes_;
};

}  // namespace paddle::emulator::ptx
