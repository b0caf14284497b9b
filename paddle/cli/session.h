// What the commands that prepare or run a program have in common.

#pragma once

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

// --weights, --place, --threads, --skip-passes and --profile, after `own`.
std::vector<Flag> WithRunFlags(std::vector<Flag> own);

framework::Strings ChosenSkippedPasses(const Arguments& arguments);

// A flag's value as a whole number from 1 to `most`, if it was given.
std::optional<int> CountFlag(const Arguments& arguments, std::string_view name,
                             int most);

// The program of PROGRAM [NAME=VALUE ...], prepared as the flags say.
struct Session {
  explicit Session(const Arguments& arguments);

  // The VALUE for each of the program's inputs, or "".
  framework::Strings Feeds() const;

  const Arguments& arguments;
  framework::ProgramDesc program;
  framework::PreparedProgram prepared;
};

}  // namespace paddle::cli
