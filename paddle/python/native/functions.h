// The elementwise functions, each defined by the builder calls that it makes.

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "paddle/api/types.h"

namespace paddle::python {

inline constexpr size_t kMostOperands = 3;
inline constexpr size_t kMostResults = 2;

struct Function {
  // How it takes a Python number beside a tensor.
  enum Numbers : uint8_t {
    kPromotes,  // In the tensor's type, if that is of a high enough kind.
    kDivides,   // The same, but an integer beside integers becomes a float.
    kCompares,  // The same, but an integer out of range is no error.
    kTests,     // Only as zero or not.
    kAsGiven,   // The op does better for knowing its value.
  };

  size_t arity;
  size_t num_results;
  Numbers numbers;
  std::function<std::vector<Var>(std::span<const Operand>)> build;
  const char* name = nullptr;
};

// By its name in Python: an op's function, or one of a few that do more. Throws
// NameError.
const Function& FindFunction(std::string_view name);

}  // namespace paddle::python
