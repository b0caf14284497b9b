// A command describes its own operands and flags. Parsing, help and the
// suggestions for misspelt names are all derived from that.

#pragma once

#include <cstddef>
#include <iosfwd>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/errors.h"

namespace paddle::cli {

// The command line itself is wrong, whatever the files hold.
class UsageError : public Error {
  using Error::Error;
};

struct Flag {
  std::string_view name;   // With its dashes.
  std::string_view value;  // What help calls the value; empty for a switch.
  std::string_view help;
  bool repeats = false;
};

// For the commands that look ops up. Plugins are loaded before they start.
inline constexpr Flag kPluginFlag = {
    "--plugin", "FILE.so", "Load a plugin's ops. It may be repeated.", true};

class Arguments;

struct Command {
  static constexpr size_t kNoLimit = std::numeric_limits<size_t>::max();

  std::string_view name;
  std::string_view summary;
  std::string_view operands;  // As help shows them; the required ones first.
  size_t min_operands = 0;
  size_t max_operands = 0;
  std::vector<Flag> flags;
  void (*run)(const Arguments& arguments, std::ostream& out) = nullptr;
};

// What follows a command's name. Flags may come anywhere before a "--", as
// --flag=VALUE or --flag VALUE.
class Arguments {
 public:
  // Throws UsageError.
  Arguments(const Command& command, std::span<const std::string> words);

  const std::vector<std::string>& operands() const { return operands_; }

  // The flag's value, if it was given. That of a switch is empty.
  std::optional<std::string> flag(std::string_view name) const;

  // Each value of a flag that repeats.
  std::vector<std::string> values(std::string_view name) const;

 private:
  // Returns the words that are left.
  std::span<const std::string> TakeFlag(const Command& command,
                                        std::span<const std::string> words);

  std::vector<std::string> operands_;
  std::map<std::string_view, std::vector<std::string>> flags_;
};

// Each is defined in the file of its name, and listed in command_line.cc.
Command BenchCommand();
Command ConvertCommand();
Command DevicesCommand();
Command InspectCommand();
Command OpsCommand();
Command RunCommand();

}  // namespace paddle::cli
