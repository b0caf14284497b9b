// What a Program's handles share. Only the API's own sources include this.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "framework/builder/program_builder.h"
#include "paddle/api/program.h"

namespace paddle {

struct Program::State {
  static State& Of(const Program& program) { return *program.state_; }

  // The variable's latest value, and the way back.
  static framework::Symbol SymbolOf(const Var& var) {
    return Of(var.program()).builder.Read(var.name());
  }
  static Var VarOf(const Program& program, framework::Symbol symbol) {
    return program.Find(Of(program).builder.NameOf(symbol.id()));
  }

  // "stem_0", or the first after it that no variable has, alone or before a
  // dot.
  std::string UnusedName(const std::string& stem) const;

  framework::ProgramBuilder builder;
  // The variables that nobody has named, and where their ops were appended.
  std::unordered_map<std::string, int> temporaries;
  std::optional<Program> startup;
  int64_t random_seed = 0;
};

// Returns what `build` does. If that throws, the program and its startup
// program are put back as they were.
template <typename Build>
auto AllOrNothing(const Program& program, const Build& build) {
  Program::State& startup = Program::State::Of(program.startup());
  Program::State& main = Program::State::Of(program);
  std::pair before(main, startup);
  try {
    return build();
  } catch (...) {
    std::tie(main, startup) = std::move(before);
    throw;
  }
}

}  // namespace paddle
