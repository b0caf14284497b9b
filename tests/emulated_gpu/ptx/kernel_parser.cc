#include "tests/emulated_gpu/ptx/kernel_parser.h"

#include <ranges>
#include <string>
#include <utility>

namespace paddle::emulator::ptx {
namespace {

// The label of the place that `ret` goes to.
constexpr std::string_view kEndOfBody = "end of body";

constexpr std::pair<std::string_view, uint32_t> kSpecialNames[] = {
    {"_", kSink},
    {"%tid.x", kThreadIndex},
    {"%tid.y", kThreadIndex + 1},
    {"%tid.z", kThreadIndex + 2},
    {"%ntid.x", kBlockSize},
    {"%ntid.y", kBlockSize + 1},
    {"%ntid.z", kBlockSize + 2},
    {"%ctaid.x", kBlockIndex},
    {"%ctaid.y", kBlockIndex + 1},
    {"%ctaid.z", kBlockIndex + 2},
    {"%nctaid.x", kGridSize},
    {"%nctaid.y", kGridSize + 1},
    {"%nctaid.z", kGridSize + 2},
    {"%laneid", kLane},
    {"%lanemask_lt", kLanesBelow},
    {"%lanemask_le", kLanesUpTo},
    {"%lanemask_gt", kLanesAbove},
    {"%lanemask_ge", kLanesFrom},
};

// Calls `read` for each item of a list in parentheses, if there is one.
void ForEachInList(Lexer& lexer, const auto& read) {
  if (!lexer.Accept("(")) return;
  while (!lexer.Accept(")")) {
    read();
    lexer.Accept(",");
  }
}

}  // namespace

KernelParser::KernelParser(const Module& module) : module_(module), scopes_(1) {
  for (const auto& [name, reg] : kSpecialNames)
    scopes_[0].symbols[name] = {{.reg = reg}};
  scopes_[0].symbols["WARP_SZ"] = {{.offset = 32}};
}

Kernel KernelParser::Parse(Lexer lexer) {
  kernel_.name = lexer.Next();
  ForEachInList(lexer, [&] {
    const Variable variable = Variable::Parse(lexer);
    const Symbol symbol = scopes_[0].symbols[variable.name] =
        Place(variable, kParameterWindow, kernel_.parameter_bytes);
    kernel_.parameters.push_back({symbol.value.offset, variable.size});
  });
  ParseBody(lexer);
  Instruction& exit = kernel_.code.emplace_back();
  Decode(Mnemonic("exit"), exit);
  if (kernel_.shared_bytes > kMostStaticShared)
    Fault(kernel_.name, " has too much shared memory");
  return std::move(kernel_);
}

void KernelParser::ParseBody(Lexer& lexer) {
  while (lexer.Peek() != "{") {
    if (lexer.Next() == ".maxntid") kernel_.most_threads = lexer.Number();
  }
  Labels labels;
  ParseStatement(lexer, labels);
  labels.places[kEndOfBody] = kernel_.code.size();
  for (const auto& [place, label] : labels.branches)
    kernel_.code[place].operands[0].offset = labels.places.at(label) - place;
}

void KernelParser::ParseStatement(Lexer& lexer, Labels& labels) {
  const std::string_view word = lexer.Peek();
  if (lexer.Accept("{")) {
    scopes_.emplace_back();
    while (!lexer.Accept("}")) ParseStatement(lexer, labels);
    scopes_.pop_back();
  } else if (word.starts_with(".reg")) {
    ParseRegisters(lexer);
  } else if (word == ".local" || word == ".param" || word == ".shared") {
    // A call's parameters are in the thread's local memory.
    const Variable variable = Variable::Parse(lexer);
    scopes_.back().symbols[variable.name] =
        word == ".shared" ? Place(variable, kSharedWindow, kernel_.shared_bytes)
                          : Place(variable, kLocalWindow, kernel_.local_bytes);
  } else if (lexer.Accept(".loc")) {
    const auto file = static_cast<int>(lexer.Number());
    const auto line = static_cast<int>(lexer.Number());
    kernel_.lines.push_back({kernel_.code.size(), file, line});
    lexer.SkipLine();
  } else if (word == ".pragma" || word == ";") {
    lexer.SkipPast(";");
  } else if (Lexer ahead = lexer; ahead.Next(), ahead.Accept(":")) {
    lexer = ahead;
    ParseLabel(word, lexer, labels);
  } else {
    ParseInstruction(lexer, labels);
  }
}

void KernelParser::ParseRegisters(Lexer& lexer) {
  while (lexer.Peek().starts_with('.')) lexer.Next();
  do {
    const std::string_view name = lexer.Next();
    if (lexer.Accept("<")) {
      scopes_.back().register_ranges[name] = kernel_.registers;
      kernel_.registers += lexer.Number();
      lexer.Expect(">");
    } else {
      scopes_.back().symbols[name] = {{.reg = kernel_.registers++}};
    }
  } while (lexer.Accept(","));
}

void KernelParser::ParseLabel(std::string_view name, Lexer& lexer,
                              Labels& labels) const {
  if (!lexer.Accept(".branchtargets")) {
    labels.places[name] = kernel_.code.size();
    return;
  }
  do {
    labels.tables[name].push_back(lexer.Next());
  } while (lexer.Accept(","));
}

void KernelParser::ParseInstruction(Lexer& lexer, Labels& labels) {
  Instruction instruction;
  if (lexer.Accept("@")) instruction.guard = ParseOperand(lexer).value;
  Mnemonic mnemonic(lexer.Next());
  if (mnemonic.opcode == "call") return InlineCall(lexer, instruction.guard);
  if (mnemonic.opcode == "ret")
    return AddBranch(instruction.guard, kEndOfBody, labels);
  if (mnemonic.opcode == "bra")
    return AddBranch(instruction.guard, lexer.Next(), labels);
  if (mnemonic.opcode == "brx") {  // It jumps into a table of branches.
    instruction.operands[0] = ParseOperand(lexer).value;
    instruction.operands[0].offset += 1;
    lexer.Expect(",");
    Decode(Mnemonic("bra"), kernel_.code.emplace_back(instruction));
    for (const std::string_view label : labels.tables.at(lexer.Next()))
      AddBranch(instruction.guard, label, labels);
    return;
  }
  ParseOperands(lexer, mnemonic, instruction);
  kernel_.polls |= mnemonic.opcode == "ld" && !mnemonic.Has("shared") &&
                   (mnemonic.Has("volatile") || mnemonic.Has("relaxed") ||
                    mnemonic.Has("acquire") || mnemonic.Has("cg"));
  Decode(mnemonic, kernel_.code.emplace_back(instruction));
}

void KernelParser::ParseOperands(Lexer& lexer, Mnemonic& mnemonic,
                                 Instruction& to) {
  while (!lexer.Accept(";")) {
    if (lexer.Accept(",") || lexer.Accept("}") || lexer.Accept("]")) continue;
    if (lexer.Accept("{")) {
      mnemonic.vector_position = mnemonic.operands;
    } else if (lexer.Accept("|")) {
      to.second_result = ParseOperand(lexer).value.reg;
    } else {
      const bool is_address = lexer.Accept("[");
      const Symbol symbol = ParseOperand(lexer);
      if (is_address) to.window = symbol.window;
      to.operands.at(mnemonic.operands++) = symbol.value;
    }
  }
}

KernelParser::Symbol KernelParser::ParseOperand(Lexer& lexer) {
  if (lexer.IsAtNumber()) return {{.offset = lexer.Number()}};
  const bool is_negated = lexer.Accept("!");
  Symbol symbol = Lookup(lexer.Next());
  symbol.value.is_negated = is_negated;
  if (lexer.Accept("+")) symbol.value.offset += lexer.Number();
  return symbol;
}

// The callee's parameters become other names for the caller's arguments.
void KernelParser::InlineCall(Lexer& lexer, const Operand& guard) {
  std::vector<Symbol> arguments;
  const auto read_argument = [&] { arguments.push_back(Lookup(lexer.Next())); };
  ForEachInList(lexer, read_argument);
  lexer.Accept(",");
  const auto function = module_.functions_.find(lexer.Next());
  lexer.Accept(",");
  ForEachInList(lexer, read_argument);
  if (guard.reg != kZero) Fault("cannot interpret a call with a predicate");
  if (function == module_.functions_.end())  // An assertion, or printf.
    return Decode(Mnemonic("trap"), kernel_.code.emplace_back());

  Lexer callee = function->second;
  Scope& scope = scopes_.emplace_back();
  size_t next = 0;
  const auto bind = [&] {
    scope.symbols[Variable::Parse(callee).name] = arguments.at(next++);
  };
  ForEachInList(callee, bind);
  callee.Next();
  ForEachInList(callee, bind);
  ParseBody(callee);
  scopes_.pop_back();
}

void KernelParser::AddBranch(const Operand& guard, std::string_view label,
                             Labels& labels) {
  labels.branches.emplace_back(kernel_.code.size(), label);
  Decode(Mnemonic("bra"), kernel_.code.emplace_back());
  kernel_.code.back().guard = guard;
}

KernelParser::Symbol KernelParser::Place(const Variable& variable,
                                         uint64_t window, size_t& used) {
  if (variable.size == 0) return {{.offset = kMostStaticShared}, window};
  const size_t offset =
      (used + variable.alignment - 1) / variable.alignment * variable.alignment;
  used = offset + variable.size;
  return {{.offset = offset}, window};
}

KernelParser::Symbol KernelParser::Lookup(std::string_view name) {
  const std::string_view prefix =
      name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (const Scope& scope : std::views::reverse(scopes_)) {
    if (const auto found = scope.symbols.find(name);
        found != scope.symbols.end())
      return found->second;
    const auto range = scope.register_ranges.find(prefix);
    if (range == scope.register_ranges.end() || prefix == name) continue;
    const int number = std::stoi(std::string(name.substr(prefix.size())));
    return {{.reg = range->second + number}};
  }
  if (const auto found = module_.globals_.find(name);
      found != module_.globals_.end())
    return {{.offset = found->second}};
  const auto shared = module_.shared_.find(name);
  if (shared == module_.shared_.end())
    Fault(kernel_.name, " uses the unknown name ", name);
  return scopes_[0].symbols[name] =
             Place(shared->second, kSharedWindow, kernel_.shared_bytes);
}

}  // namespace paddle::emulator::ptx
