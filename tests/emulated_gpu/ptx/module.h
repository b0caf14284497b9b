#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tests/emulated_gpu/ptx/kernel.h"
#include "tests/emulated_gpu/ptx/lexer.h"

namespace paddle::emulator::ptx {

// A variable's declaration, after the word that names its memory.
struct Variable {
  static Variable Parse(Lexer& lexer);

  std::string_view name;
  size_t element_size = 1;
  size_t size = 0;  // 0 for dynamic shared memory.
  size_t alignment = 0;
};

// One PTX file. A kernel is decoded when it is first asked for.
class Module {
 public:
  explicit Module(std::string text);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // Null if there is none.
  const Kernel* Find(std::string_view name);

  const std::map<std::string_view, Kernel>& decoded() const { return decoded_; }
  const std::map<int, std::string_view>& files() const { return files_; }
  // 75 for sm_75.
  int target() const { return target_; }

 private:
  friend class KernelParser;

  void ReadFunction(Lexer& lexer);
  void ReadGlobal(Lexer& lexer);

  const std::string text_;
  int target_ = 0;
  std::map<int, std::string_view> files_;
  std::map<std::string_view, Lexer> functions_;  // At their signatures.
  std::map<std::string_view, uint64_t> globals_;
  std::map<std::string_view, Variable> shared_;
  std::map<std::string_view, Kernel> decoded_;
};

}  // namespace paddle::emulator::ptx
