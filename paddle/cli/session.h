// What the commands that prepare or run a program have in common.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framework/runtime/executor.h"
#include "paddle/cli/command.h"
#include "paddle/io/model.h"

namespace paddle::cli {

inline constexpr Flag kSkipPassesFlag = {"--skip-passes", "NAME,...|all",
                                         "Turn passes off."};

inline constexpr Flag kWeightsFlag = {
    "--weights", "PATH", "The weights, if they are not beside the program."};

// The model that the first operand names.
Model ChosenModel(const Arguments& arguments);

// The flags that `run` and `bench` share, after `own`.
std::vector<Flag> WithRunFlags(std::vector<Flag> own);

framework::Strings ChosenSkippedPasses(const Arguments& arguments);

// A flag's value as a whole number from 1 to `most`, if it was given.
std::optional<int> CountFlag(const Arguments& arguments, std::string_view name,
                             int most);

// The program of PROGRAM [FEED ...], prepared as the flags say.
struct Session {
  explicit Session(const Arguments& arguments);

  // Those after PROGRAM.
  std::span<const std::string> feed_operands() const {
    return std::span(arguments.operands()).subspan(1);
  }

  const Arguments& arguments;
  framework::ProgramDesc program;
  framework::PreparedProgram prepared;
};

}  // namespace paddle::cli
