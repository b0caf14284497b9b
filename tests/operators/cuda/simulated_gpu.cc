#include "tests/operators/cuda/simulated_gpu.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <new>
#include <stdexcept>
#include <string>

#include "operators/engines/elementwise/cuda/kernel_writer.h"
#include "paddle/testing/mirror.h"
#include "platform/base/text.h"
#include "tests/scratch.h"

// The library keeps its pools until exit, and the leak check needs ptrace.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "detect_leaks=0";
}

namespace paddle::test {
namespace {

using framework::Tensor;

constexpr const char* kCommand =
    "'" PADDLET_HOST_COMPILER
    "' -std=c++20 -O0 -ffp-contract=off -fno-strict-aliasing -I. -pipe"
    " -fsanitize=address,alignment,bool,bounds -fno-sanitize-recover=all"
    " -shared -fPIC -fvisibility=hidden kernels.cc -o kernels.so 2>log";

// With the headers already in, a source can stand inside a namespace.
constexpr const char* kPrelude = R"(
#include "operators/engines/elementwise/cuda/operand.h"
#include "operators/engines/elementwise/functors.h"
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
static struct { unsigned x; } gridDim, blockIdx, threadIdx;

template <typename Argument>
bool Run(void (*kernel)(Argument), unsigned blocks, const void* bytes, unsigned long size) {
  if (size != sizeof(Argument)) return false;
  gridDim.x = blocks;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < paddle::operators::kBlockThreads; ++threadIdx.x)
      kernel(*static_cast<const Argument*>(bytes));
  }
  return true;
}
)";

std::string Wrap(const std::string& source, size_t number) {
  const char* name = operators::kKernelName;
  return StrCat(
      "#define ", name, " Kernel", number, "\nnamespace k", number, " {\n",
      source, "extern \"C\" [[gnu::visibility(\"default\")]] bool Launch",
      number, "(unsigned blocks, const void* bytes, unsigned long size) {",
      " return Run(", name, ", blocks, bytes, size); }\n}\n#undef ", name,
      "\n");
}

}  // namespace

SimulatedGpu::SimulatedGpu(std::span<const platform::cuda::Source> sources) {
  const ScratchFolder folder;
  for (const auto [name, text] : sources.front().headers) {
    std::filesystem::create_directories(
        std::filesystem::path(name).parent_path());
    WriteFile(name, text);
  }
  std::string text = kPrelude;
  for (size_t i = 0; i < sources.size(); ++i) text += Wrap(sources[i].text, i);
  WriteFile("kernels.cc", text);
  if (std::system(kCommand) != 0) throw std::runtime_error(ReadFile("log"));
  void* library =
      dlopen(std::filesystem::absolute("kernels.so").c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  library_.reset(library, dlclose);
}

void SimulatedGpu::Launch(size_t kernel, uint32_t blocks,
                          std::span<const uint64_t> argument) const {
  const auto launch = reinterpret_cast<bool (*)(uint32_t, const void*, size_t)>(
      dlsym(library_.get(), StrCat("Launch", kernel).c_str()));
  if (!launch(blocks, argument.data(), argument.size_bytes()))
    throw std::runtime_error("the argument is not of the parameter's size");
}

Tensor Fenced(const Tensor& tensor, int64_t skipped) {
  const Tensor original = Footprint(tensor);
  const int64_t count = skipped + original.numel();
  void* data = nullptr;
  if (posix_memalign(&data, operators::kPackBytes,
                     count * SizeOf(tensor.dtype())) != 0) {
    throw std::bad_alloc();
  }
  Tensor copy = Tensor::Wrap(data, tensor.dtype(), {count}, {1},
                             std::shared_ptr<void>(data, std::free))
                    .Slice(0, skipped, original.numel());
  copy.CopyFrom(original);
  return Rebase(tensor, original, copy);
}

}  // namespace paddle::test
