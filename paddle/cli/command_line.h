#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace paddle::cli {

// Runs `paddlet ARGS...`, and returns its exit status: 0, 1 for bad input or a
// failed write, or 2 for bad usage.
int RunCommandLine(const std::vector<std::string>& args, std::ostream& out,
                   std::ostream& err);

}  // namespace paddle::cli
