#include "paddle/api/plugins.h"

#include <dlfcn.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "framework/op/op_registry.h"
#include "platform/errors.h"

namespace paddle {
namespace {

using framework::OpRegistry;
using framework::Strings;

const void* ObjectThatHolds(const void* address) {
  Dl_info info = {};
  return dladdr(address, &info) == 0 ? nullptr : info.dli_fbase;
}

// A plugin asks for the shared library by name. The command and the Python
// extension hold their own copies, and answer to that name. Any other copy
// would be joined by a second one, with its own threads, pools and flags.
void RequireThisCopyToServePlugins() {
  void* library = dlopen(PADDLET_SONAME, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr ||
      ObjectThatHolds(dlsym(library, "paddlet_version")) !=
          ObjectThatHolds(PADDLET_SONAME)) {
    throw IoError(
        "this copy of Paddlet is linked statically, or is not the first in the "
        "process; link the op's source in instead");
  }
}

void* Open(const std::filesystem::path& path) {
  // A bare name would be sought among the system's libraries.
  void* plugin = dlopen(("." / path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (plugin != nullptr) return plugin;
  const std::string reason = dlerror();
  if (access(path.c_str(), R_OK) != 0) {
    const std::error_code code = platform::LastSystemError();
    throw IoError(code, path);
  }
  const bool is_stale = reason.find("version `PADDLET_") != std::string::npos;
  throw IoError(
      reason, is_stale ? "; build it again, for Paddlet " PADDLET_VERSION : "");
}

Strings Register(void* plugin) {
  auto* const add_ops = reinterpret_cast<void (*)(OpRegistry&)>(
      dlsym(plugin, "paddlet_register_ops"));
  if (add_ops == nullptr) throw IoError("it has no PADDLET_PLUGIN function");
  OpRegistry own;
  add_ops(own);
  Strings types;
  for (const framework::OpDef* op : own.All()) {
    if (OpRegistry::Global().Find(op->type()) != nullptr)
      throw ValueError("there is already an op ", Quote(op->type()));
    types.push_back(op->type());
  }
  for (const framework::OpDef* op : own.All()) OpRegistry::Global().Add(*op);
  return types;
}

}  // namespace

Strings LoadPlugin(const std::filesystem::path& path) {
  static std::mutex mutex;
  static std::map<void*, Strings> loaded;
  const std::scoped_lock lock(mutex);
  try {
    RequireThisCopyToServePlugins();
    void* const plugin = Open(path);
    if (!loaded.contains(plugin)) loaded.emplace(plugin, Register(plugin));
    return loaded[plugin];
  } catch (Error& error) {
    error.AddContext("cannot load the plugin " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
