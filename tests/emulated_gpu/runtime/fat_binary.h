#pragma once

#include <string>

namespace paddle::emulator {

// The PTX among the device code that nvcc has embedded in an object file.
std::string PtxIn(const void* fat_binary);

}  // namespace paddle::emulator
