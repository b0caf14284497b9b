#include "platform/cuda/compiler.h"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "platform/base/fingerprint.h"
#include "platform/cuda/library.h"
#include "platform/cuda/runtime.h"
#include "platform/errors.h"

namespace paddle::platform::cuda {
namespace {

#define PADDLET_FOR_EACH_NVRTC_FUNCTION(X) \
  X(nvrtcCompileProgram)                   \
  X(nvrtcCreateProgram)                    \
  X(nvrtcDestroyProgram)                   \
  X(nvrtcGetCUBIN)                         \
  X(nvrtcGetCUBINSize)                     \
  X(nvrtcGetErrorString)                   \
  X(nvrtcGetNumSupportedArchs)             \
  X(nvrtcGetPTX)                           \
  X(nvrtcGetPTXSize)                       \
  X(nvrtcGetProgramLog)                    \
  X(nvrtcGetProgramLogSize)                \
  X(nvrtcGetSupportedArchs)                \
  X(nvrtcVersion)

struct Nvrtc {
#define PADDLET_POINTER(name) decltype(&::name) name = nullptr;
  PADDLET_FOR_EACH_NVRTC_FUNCTION(PADDLET_POINTER)
#undef PADDLET_POINTER

  void Require(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS)
      throw DeviceError("NVRTC failed: ", nvrtcGetErrorString(result));
  }

  std::string version;
  std::vector<int> architectures;  // In ascending order.
  std::string why_missing;
};

// NVRTC opens this by its name alone, and so would miss the one beside it.
void OpenBuiltins(const Nvrtc& nvrtc) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(nvrtc.nvrtcVersion), &library) == 0)
    return;
  const std::string_view path = library.dli_fname;
  const std::string builtins = StrCat(path.substr(0, path.rfind('/') + 1),
                                      "libnvrtc-builtins.so.", nvrtc.version);
  dlopen(builtins.c_str(), RTLD_NOW);
}

Nvrtc Load() {
  const std::string library_name = StrCat("libnvrtc.so.", CUDA_VERSION / 1000);
  void* library = OpenLibrary(library_name);
  if (library == nullptr) {
    return {.why_missing = "cannot find " + library_name +
                           "; install the CUDA Toolkit's NVRTC, and name its "
                           "folder in LD_LIBRARY_PATH or the toolkit in "
                           "CUDA_HOME"};
  }
  Nvrtc nvrtc;
#define PADDLET_FIND(name)                                                 \
  nvrtc.name = reinterpret_cast<decltype(&::name)>(dlsym(library, #name)); \
  if (nvrtc.name == nullptr)                                               \
    return {.why_missing = library_name + " lacks " #name};
  PADDLET_FOR_EACH_NVRTC_FUNCTION(PADDLET_FIND)
#undef PADDLET_FIND
  int major = 0;
  int minor = 0;
  nvrtc.Require(nvrtc.nvrtcVersion(&major, &minor));
  nvrtc.version = StrCat(major, ".", minor);
  if (std::pair(major, minor) < std::pair(12, 8)) {
    return {.why_missing = "NVRTC is version " + nvrtc.version +
                           "; expected 12.8 or later"};
  }
  int count = 0;
  nvrtc.Require(nvrtc.nvrtcGetNumSupportedArchs(&count));
  nvrtc.architectures.resize(count);
  nvrtc.Require(nvrtc.nvrtcGetSupportedArchs(nvrtc.architectures.data()));
  OpenBuiltins(nvrtc);
  return nvrtc;
}

const Nvrtc& Loaded() {
  static const auto* const nvrtc = new Nvrtc(Load());
  return *nvrtc;
}

const Nvrtc& Required() {
  if (Loaded().why_missing.empty()) return Loaded();
  throw DeviceError("cannot compile a CUDA kernel: ", Loaded().why_missing);
}

// A GPU that NVRTC does not know gets the PTX of an earlier one, which its
// driver compiles.
std::string TargetFor(int architecture) {
  const std::vector<int>& known = Required().architectures;
  const auto later = std::ranges::upper_bound(known, architecture);
  return later == known.begin() || later[-1] == architecture
             ? StrCat("sm_", architecture)
             : StrCat("compute_", later[-1]);
}

std::vector<std::string> Options(int architecture) {
  std::vector<std::string> options = {
      "--gpu-architecture=" + TargetFor(architecture), "--std=c++20",
      "--minimal", "--generate-line-info",
      // An expression may have a step whose result no other needs.
      "--diag-suppress=177",
      // These keep the arithmetic IEEE's, with no contraction.
      "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"};
  // From 12.9 it would start the driver, to keep a second copy in its cache.
  if (Required().version != "12.8") options.emplace_back("--no-cache");
  return options;
}

}  // namespace

std::string WhyCompilerIsUnavailable() { return Loaded().why_missing; }

std::string CompilationKey(const Source& source, int architecture) {
  std::string key = StrCat("NVRTC ", Required().version, " ",
                           Join(Options(architecture), " "), "\n");
  for (const Header& header : source.headers)
    key += StrCat(header.name, " ", Fingerprint(header.text), "\n");
  return key + source.text;
}

Binary Compile(const Source& source, int architecture) {
  const Nvrtc& nvrtc = Required();
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : source.headers) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  nvrtc.Require(nvrtc.nvrtcCreateProgram(
      &program, source.text.c_str(), "generated.cu",
      static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)>
      owner(&program, nvrtc.nvrtcDestroyProgram);
  const auto read = [&](auto get_size, auto get) {
    size_t size = 0;
    nvrtc.Require(get_size(program, &size));
    std::string bytes(size, '\0');
    if (size > 0) nvrtc.Require(get(program, bytes.data()));
    return bytes;
  };
  const auto read_text = [&](auto get_size, auto get) {
    const std::string bytes = read(get_size, get);
    return bytes.substr(0, bytes.find('\0'));
  };

  const std::vector<std::string> options = Options(architecture);
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());
  ++ThreadActivity().compilations;
  const nvrtcResult result = nvrtc.nvrtcCompileProgram(
      program, static_cast<int>(arguments.size()), arguments.data());
  const std::string log =
      read_text(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
  if (result != NVRTC_SUCCESS) {
    throw DeviceError("NVRTC ", nvrtc.version,
                      " cannot compile a kernel for sm_", architecture, ": ",
                      log.substr(0, log.find_last_not_of('\n') + 1));
  }
  return {read(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN),
          read_text(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX), log};
}

}  // namespace paddle::platform::cuda
