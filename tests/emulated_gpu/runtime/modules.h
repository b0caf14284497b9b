// The device code that the process has.

#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "tests/emulated_gpu/ptx/module.h"

namespace paddle::emulator {

// PTX that nvcc embedded, which is read when it is first needed, or that NVRTC
// made.
struct LazyModule {
  ptx::Module& Get();

  const void* fat_binary = nullptr;
  std::optional<ptx::Module> module;
};

struct KernelName {
  const ptx::Kernel& Decode() const;

  LazyModule* module;
  std::string name;
};

struct Modules {
  static Modules& Get();

  std::deque<LazyModule> all;
  // By the handle that launches it, which for nvcc's is its host function.
  std::map<const void*, KernelName> kernels;
};

// Adds to the report, if PADDLET_EMULATOR_REPORT names a folder for it: which
// of nvcc's kernels were launched, and which lines of device code ran.
void WriteReport();

}  // namespace paddle::emulator
