#include <csignal>
#include <iostream>

#include "paddle/cli/command_line.h"

int main(int argc, char** argv) {
  // A closed pipe or a file size limit then makes a write fail, rather than
  // kill the process, and so leaves no temporary file.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return paddle::cli::RunCommandLine({argv + 1, argv + argc}, std::cout,
                                     std::cerr);
}
