// Compiles CUDA C++ at run time. This needs NVRTC's library, which is loaded on
// first use, but no GPU and no header from the toolkit.

#pragma once

#include <span>
#include <string>

namespace paddle::platform::cuda {

struct Header {
  const char* name;
  const char* text;
};

struct Source {
  std::string text;
  std::span<const Header> headers;  // All that it may include.
};

struct Binary {
  // What a driver is to load.
  const std::string& image() const { return cubin.empty() ? ptx : cubin; }

  std::string cubin;  // Empty for a GPU that is newer than NVRTC.
  std::string ptx;
  std::string log;  // Warnings.
};

// Why nothing can be compiled, or "".
std::string WhyCompilerIsUnavailable();

// All that Compile's result depends on: the compiler's version, its options,
// the architecture and the source.
std::string CompilationKey(const Source& source, int architecture);

// `architecture` is 90 for sm_90. Throws DeviceError with the compiler's log.
Binary Compile(const Source& source, int architecture);

}  // namespace paddle::platform::cuda
