// Guesses the sizes that a program leaves open.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/ir/program_desc.h"
#include "paddle/cli/feeds.h"

namespace paddle::cli {

// A shape for each input.
using InputShapes = std::vector<framework::Dims>;

// Different choices that agree with the declarations and with what is given,
// the likeliest first. There is at least one.
std::vector<InputShapes> GuessInputShapes(const framework::ProgramDesc& program,
                                          const std::vector<Feed>& feeds);

// If `offsets` is the NAME.lod of an input, that input's index.
std::optional<size_t> InputWithLod(const std::string& offsets,
                                   const framework::ProgramDesc& program);

}  // namespace paddle::cli
