#include "paddle/cli/command_line.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <new>
#include <ostream>
#include <system_error>

#include "paddle/api/plugins.h"
#include "paddle/cli/command.h"
#include "paddle/cli/table.h"

namespace paddle::cli {
namespace {

constexpr int kSuccess = 0;
constexpr int kFailure = 1;
constexpr int kBadUsage = 2;
// What a shell reports for a command that a closed pipe has killed.
constexpr int kClosedPipe = 128 + SIGPIPE;

constexpr const char* kStandardOutput = "/dev/stdout";

Command HelpCommand();

std::vector<Command> AllCommands() {
  return {RunCommand(), InspectCommand(), BenchCommand(), ConvertCommand(),
          OpsCommand(), DevicesCommand(), HelpCommand()};
}

Command FindCommand(std::string_view name) {
  std::vector<std::string> names;
  for (const Command& command : AllCommands()) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  names.insert(names.end(), {"--help", "--version"});
  throw UsageError("unknown command ", Quote(name), Suggest(name, names));
}

std::string Spell(const Flag& flag) {
  return StrCat(flag.name, flag.value.empty() ? "" : "=", flag.value);
}

std::string Synopsis(const Command& command) {
  return StrCat(command.name, command.operands.empty() ? "" : " ",
                command.operands);
}

void PrintUsage(const Command& command, std::ostream& out) {
  out << "usage: paddlet " << Synopsis(command);
  for (const Flag& flag : command.flags) out << " [" << Spell(flag) << ']';
  out << '\n';
}

void PrintOverview(std::ostream& out) {
  Table commands;
  for (const Command& command : AllCommands()) {
    commands.push_back({Synopsis(command), std::string(command.summary)});
  }
  out << "usage: paddlet COMMAND [ARGUMENT ...]\n"
         "       paddlet --version\n\n";
  PrintSection("commands", commands, out);
  out << '\n';
  PrintSection("environment",
               {{"PADDLET_NUM_THREADS", "The most threads that an op uses."},
                {"PADDLET_ISA", "The instruction set of CPU kernels."}},
               out);
  out << "\nThe exit status is 0, 1 for bad input, or 2 for bad usage.\n";
}

void PrintHelp(const Command& command, std::ostream& out) {
  PrintUsage(command, out);
  out << '\n' << command.summary << (command.flags.empty() ? "\n" : "\n\n");
  Table flags;
  for (const Flag& flag : command.flags) {
    flags.push_back({Spell(flag), std::string(flag.help)});
  }
  PrintSection("flags", flags, out);
}

void Help(const Arguments& arguments, std::ostream& out) {
  if (arguments.operands().empty()) return PrintOverview(out);
  PrintHelp(FindCommand(arguments.operands()[0]), out);
}

Command HelpCommand() {
  return {.name = "help",
          .summary = "List the commands, or explain one.",
          .operands = "[COMMAND]",
          .max_operands = 1,
          .run = Help};
}

bool IsHelpFlag(std::string_view word) {
  return word == "--help" || word == "-h";
}

void Execute(const Command& command, std::span<const std::string> words,
             std::ostream& out) {
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), IsHelpFlag)) {
    return PrintHelp(command, out);
  }
  const Arguments arguments(command, words);
  for (const std::string& path : arguments.values(kPluginFlag.name))
    LoadPlugin(path);
  command.run(arguments, out);
}

// A stream keeps no reason, but the write that failed has left one in errno.
void RequireWritten(std::ostream& out) {
  if (out.flush()) return;
  constexpr std::string_view kWhat = "cannot write to standard output";
  if (errno == 0) throw IoError(kWhat);
  throw IoError(platform::LastSystemError(), kStandardOutput, kWhat);
}

}  // namespace

int RunCommandLine(const std::vector<std::string>& args, std::ostream& out,
                   std::ostream& err) {
  std::optional<Command> command;
  try {
    if (args.empty()) throw UsageError("no command is given");
    if (args[0] == "--version") {
      out << "paddlet " PADDLET_VERSION "\n";
    } else {
      command = FindCommand(IsHelpFlag(args[0]) ? "help" : args[0]);
      Execute(*command, std::span(args).subspan(1), out);
    }
    RequireWritten(out);
    return kSuccess;
  } catch (const UsageError& error) {
    err << "paddlet: " << error.what() << '\n';
    if (command) {
      PrintUsage(*command, err);
    } else {
      PrintOverview(err);
    }
    return kBadUsage;
  } catch (const IoError& error) {
    // The reader has seen enough, as `head` does.
    if (error.code() == std::errc::broken_pipe &&
        error.path() == kStandardOutput)
      return kClosedPipe;
    err << "paddlet: " << error.what() << '\n';
  } catch (const std::bad_alloc&) {
    err << "paddlet: out of memory\n";
  } catch (const std::exception& error) {
    err << "paddlet: " << error.what() << '\n';
  } catch (...) {
    err << "paddlet: a plugin threw what is no std::exception\n";
  }
  return kFailure;
}

}  // namespace paddle::cli
