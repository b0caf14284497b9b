#include "framework/op/op_library.h"

#include "platform/base/logging.h"

namespace paddle::framework {
namespace {

constinit const OpLibrary* builtins = nullptr;

}  // namespace

void InstallBuiltins(const OpLibrary& library) { builtins = &library; }

const OpLibrary& Builtins() {
  platform::Check(builtins != nullptr,
                  "the built-in ops are missing; link the static library "
                  "through CMake or pkg-config");
  return *builtins;
}

}  // namespace paddle::framework
