#include "framework/passes/pass.h"

#include <algorithm>

#include "framework/op/op_library.h"
#include "platform/base/flags.h"
#include "platform/errors.h"

namespace paddle::framework {

void RunPasses(Graph& graph, const platform::DeviceContext& device,
               const Strings& skipped) {
  for (const Pass& pass : Builtins().passes()) {
    const auto names_it = [&pass](const std::string& name) {
      return name == pass.name || name == "all";
    };
    if (std::ranges::none_of(skipped, names_it)) pass.run(graph, device);
  }
}

void RequirePassNames(const Strings& names) {
  Strings valid = {"all"};
  for (const Pass& pass : Builtins().passes()) valid.emplace_back(pass.name);
  for (const std::string& name : names) {
    if (std::ranges::count(valid, name) == 0) {
      throw NameError("unknown pass ", Quote(name), Suggest(name, valid));
    }
  }
}

const Strings& DefaultSkippedPasses() {
  static const Strings* const skipped = [] {
    const Strings names = platform::ConfiguredSkippedPasses();
    RequirePassNames(names);
    return new Strings(names);
  }();
  return *skipped;
}

}  // namespace paddle::framework
