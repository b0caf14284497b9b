#include "tests/emulated_gpu/runtime/modules.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <mutex>
#include <utility>

#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/runtime/fat_binary.h"

namespace paddle::emulator {

ptx::Module& LazyModule::Get() {
  if (!module) module.emplace(PtxIn(fat_binary));
  return *module;
}

const ptx::Kernel& KernelName::Decode() const {
  const ptx::Kernel* kernel = module->Get().Find(name);
  if (kernel == nullptr) Fault("the PTX lacks ", name);
  return *kernel;
}

Modules& Modules::Get() {
  static Modules* const modules = [] {
    std::atexit(WriteReport);
    return new Modules;
  }();
  return *modules;
}

// Its lines are "kernel RAN NAME" and "line RAN NUMBER FILE". A kernel has
// lines only if it has been decoded; PADDLET_EMULATOR_DECODE_ALL decodes them
// all.
void WriteReport() {
  const char* folder = std::getenv("PADDLET_EMULATOR_REPORT");
  if (folder == nullptr) return;
  const std::lock_guard lock(Machine::Get().mutex);
  std::ofstream report(std::string(folder) + "/" + std::to_string(getpid()),
                       std::ios::app);
  if (std::getenv("PADDLET_EMULATOR_DECODE_ALL") != nullptr) {
    for (const auto& [handle, kernel] : Modules::Get().kernels) kernel.Decode();
  }
  std::map<std::pair<std::string_view, int>, bool> lines;
  for (const LazyModule& lazy : Modules::Get().all) {
    if (!lazy.module) continue;
    for (const auto& [name, kernel] : lazy.module->decoded()) {
      if (lazy.fat_binary != nullptr)
        report << "kernel " << kernel.code[0].has_run << " " << name << "\n";
      for (const auto& [instruction, file, line] : kernel.lines) {
        lines[{lazy.module->files().at(file), line}] |=
            kernel.code[instruction].has_run;
      }
    }
  }
  for (const auto& [place, has_run] : lines)
    report << "line " << has_run << " " << place.second << " " << place.first
           << "\n";
}

}  // namespace paddle::emulator
