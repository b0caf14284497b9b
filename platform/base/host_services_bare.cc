#include <cstdio>
#include <cstdlib>

#include "platform/base/host_services.h"
#include "platform/base/parse_number.h"
#include "platform/base/text.h"

namespace paddle::platform {

std::string FlagValue(const char* /*name*/) { return ""; }

bool IsVerbose() {
  static const char* const level = std::getenv("GLOG_v");
  return level != nullptr && ParseNumber<int>(level).value_or(0) >= 1;
}

void WriteLog(std::string_view message) {
  std::fputs(StrCat("paddlet: ", message, "\n").c_str(), stderr);
}

void Abort(std::string_view message, std::source_location where) {
  WriteLog(StrCat(where.file_name(), ":", where.line(), ": ", message));
  std::abort();
}

}  // namespace paddle::platform
