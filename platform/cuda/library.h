// NVIDIA's libraries are opened on first use, so the build runs without them.

#pragma once

#include <string>

namespace paddle::platform::cuda {

// Looks where the loader does, which finds a copy that is loaded, and then in
// the toolkit. Null if it is in neither. It is never closed.
void* OpenLibrary(const std::string& name);

// Throws DeviceError if the library lacks it.
void* FindSymbol(void* library, const char* name);

// A function of the library that `open()` gives, with its header's type.
#define PADDLET_IMPORTED(open, function)                               \
  [] {                                                                 \
    static const auto found = reinterpret_cast<decltype(&::function)>( \
        ::paddle::platform::cuda::FindSymbol(open(), #function));      \
    return found;                                                      \
  }()

}  // namespace paddle::platform::cuda
