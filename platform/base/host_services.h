// What the library takes from glog and gflags. The Python package is built
// without them: a second copy of either in one process, such as PaddlePaddle's,
// aborts it over flags that are defined twice.

#pragma once

#include <source_location>
#include <string>
#include <string_view>

namespace paddle::platform {

// Empty if the flag was not given.
std::string FlagValue(const char* name);

// Whether the user asked for --v=1, or GLOG_v=1.
bool IsVerbose();

void WriteLog(std::string_view message);

[[noreturn]] void Abort(std::string_view message, std::source_location where);

}  // namespace paddle::platform
