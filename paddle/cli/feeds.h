// The operands that give a program its inputs: [NAME=]FILE or [NAME=]2x3x4.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framework/ir/program_desc.h"

namespace paddle::cli {

// What was given for one input: its value, only its shape, or nothing.
struct Feed {
  framework::Tensor tensor;
  std::optional<framework::Dims> shape;

  bool is_given() const { return tensor.defined() || shape; }
  framework::Dims dims() const { return shape ? *shape : tensor.dims(); }
};

// Throws UsageError, without reading any file.
void RequireFeedSyntax(std::span<const std::string> operands);

// A tensor for each input. Throws ValueError if one is missing.
std::vector<framework::Tensor> ReadInputs(
    std::span<const std::string> operands,
    const framework::ProgramDesc& program);

// The same, but an operand may be a shape, and an input may be left out.
std::vector<Feed> ReadFilesAndShapes(std::span<const std::string> operands,
                                     const framework::ProgramDesc& program);

// NAME=VALUE, quoted so that it can be pasted into a shell.
std::string SpellFeed(std::string_view name, std::string_view value);

}  // namespace paddle::cli
