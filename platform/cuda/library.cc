#include "platform/cuda/library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

#include "platform/errors.h"

namespace paddle::platform::cuda {

void* OpenLibrary(const std::string& name) {
  std::vector<std::string> folders = {""};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const char* toolkit = std::getenv(variable);
    if (toolkit != nullptr && *toolkit == '/')
      folders.push_back(StrCat(toolkit, "/lib64/"));
  }
  folders.emplace_back("/usr/local/cuda/lib64/");
  for (const std::string& folder : folders) {
    const std::string path = folder + name;
    if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
  }
  return nullptr;
}

void* FindSymbol(void* library, const char* name) {
  if (void* symbol = dlsym(library, name)) return symbol;
  throw DeviceError("an NVIDIA library is too old to have ", name);
}

}  // namespace paddle::platform::cuda
