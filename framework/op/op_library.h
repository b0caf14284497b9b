// What the framework needs of the built-in ops, which it does not know by name.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "framework/tensor/data_type.h"
#include "platform/place.h"

namespace paddle {
class Var;
}  // namespace paddle

namespace paddle::framework {

class OpRegistry;
struct CopyAxis;
struct Pass;

struct OpLibrary {
  void (*register_ops)(OpRegistry& ops);
  std::span<const Pass> (*passes)();  // In the order that they run.

  // The type of the op whose Out is its X.
  const char* copy;

  // For differentiation. `cast` returns `x` itself if it has that type.
  Var (*add)(const Var& x, const Var& y);
  Var (*cast)(const Var& x, DataType dtype);
  Var (*zeros_like)(const Var& x);

  void (*copy_on_gpu)(Place place, std::byte* to, const std::byte* from,
                      int64_t element_size, std::span<const CopyAxis> axes);
};

// operators/builtins.cc calls this when the library is loaded.
void InstallBuiltins(const OpLibrary& library);

const OpLibrary& Builtins();

}  // namespace paddle::framework
