#pragma once

#include "platform/base/host_services.h"
#include "platform/base/text.h"

namespace paddle::platform {

template <typename... Parts>
void LogVerbose(const Parts&... parts) {
  if (IsVerbose()) WriteLog(StrCat(parts...));
}

// For a fault of the library's own. Bad input throws instead.
inline void Check(
    bool holds, const char* invariant,
    std::source_location where = std::source_location::current()) {
  if (!holds) Abort(StrCat("broken invariant: ", invariant), where);
}

}  // namespace paddle::platform
