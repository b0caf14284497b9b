#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace paddle::operators {

// The bytes of a generated kernel's parameter: a struct whose members each
// start on a multiple of 8.
using KernelArguments = std::vector<uint64_t>;

template <typename T>
void Append(KernelArguments& arguments, const T& member) {
  constexpr size_t kWords = (sizeof(T) + 7) / 8;
  arguments.resize(arguments.size() + kWords);
  std::memcpy(&arguments[arguments.size() - kWords], &member, sizeof(T));
}

}  // namespace paddle::operators
