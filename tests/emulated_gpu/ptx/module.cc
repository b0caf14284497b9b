#include "tests/emulated_gpu/ptx/module.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/kernel_parser.h"

namespace paddle::emulator::ptx {

Variable Variable::Parse(Lexer& lexer) {
  Variable variable;
  bool has_type = false;
  while (lexer.Peek().starts_with('.')) {
    const std::string_view word = lexer.Next();
    if (word == ".align") {
      // After the type, it is the alignment of what a pointer points to.
      const uint64_t alignment = lexer.Number();
      if (!has_type) variable.alignment = alignment;
    } else if (const Type type = ParseType(word.substr(1)); type.bits > 0) {
      variable.element_size = type.bytes();
      has_type = true;
    }
  }
  variable.name = lexer.Next();
  variable.size = variable.element_size;
  if (lexer.Accept("[")) {
    variable.size *= lexer.IsAtNumber() ? lexer.Number() : 0;
    lexer.Expect("]");
  }
  variable.alignment = std::max(variable.alignment, variable.element_size);
  return variable;
}

Module::Module(std::string text) : text_(std::move(text)) {
  for (Lexer lexer(text_); !lexer.Peek().empty();) {
    const std::string_view word = lexer.Next();
    if (word == ".entry" || word == ".func") {
      ReadFunction(lexer);
    } else if (word == ".global" || word == ".const") {
      ReadGlobal(lexer);
    } else if (word == ".shared") {
      const Variable variable = Variable::Parse(lexer);
      shared_[variable.name] = variable;
    } else if (word == ".target") {
      target_ = std::stoi(std::string(lexer.Next().substr(sizeof("sm_") - 1)));
    } else if (word == ".file") {
      const auto number = static_cast<int>(lexer.Number());
      const std::string_view quoted = lexer.Next();
      files_[number] = quoted.substr(1, quoted.size() - 2);
    }
  }
}

const Kernel* Module::Find(std::string_view name) {
  if (const auto found = decoded_.find(name); found != decoded_.end())
    return &found->second;
  const auto function = functions_.find(name);
  if (function == functions_.end()) return nullptr;
  return &(decoded_[function->first] =
               KernelParser(*this).Parse(function->second));
}

void Module::ReadFunction(Lexer& lexer) {
  const Lexer signature = lexer;
  if (lexer.Accept("(")) lexer.SkipPast(")");
  const std::string_view name = lexer.Next();
  while (!lexer.Accept("{")) {
    if (lexer.Next() == ";") return;  // Only a declaration.
  }
  functions_.emplace(name, signature);
  for (int depth = 1; depth > 0;) {
    const std::string_view token = lexer.Next();
    if (token.empty()) Fault("the PTX ends inside ", name);
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
  }
}

void Module::ReadGlobal(Lexer& lexer) {
  const Variable variable = Variable::Parse(lexer);
  const size_t size = std::max<size_t>(variable.size, 1);
  Memory& memory = Memory::Get();
  void* address = memory.Allocate(Memory::kEveryDevice, size);
  globals_[variable.name] = reinterpret_cast<uint64_t>(address);
  std::byte* next = memory.Resolve(address, size, Memory::kEveryDevice);
  std::memset(next, 0, size);
  while (!lexer.Accept(";")) {
    if (!lexer.IsAtNumber()) {
      lexer.Next();
      continue;
    }
    const uint64_t value = lexer.Number();
    std::memcpy(next, &value, variable.element_size);
    next += variable.element_size;
  }
}

}  // namespace paddle::emulator::ptx
