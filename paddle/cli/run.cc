#include <algorithm>
#include <ostream>

#include "framework/executor.h"
#include "paddle/cli/command.h"
#include "paddle/cli/output_folder.h"
#include "paddle/io/npy.h"
#include "paddle/io/program_json.h"
#include "platform/parse_number.h"
#include "platform/threads.h"

namespace paddle::cli {
namespace {

using framework::ProgramDesc;
using framework::Strings;
using framework::Tensor;
using platform::Escape;

Place ChosenPlace(const Arguments& arguments) {
  try {
    return platform::ParsePlace(arguments.flag("--place").value_or("cpu"));
  } catch (const ValueError& error) {
    throw UsageError("--place: ", error.what());
  }
}

int ChosenThreads(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.flag("--threads");
  if (!text) return platform::NumThreads();
  const int threads = platform::ParseNumber<int>(*text).value_or(0);
  if (threads < 1 || threads > platform::kMaxThreads) {
    throw UsageError("--threads is ", Quote(*text),
                     "; expected a whole number from 1 to ",
                     platform::kMaxThreads);
  }
  return threads;
}

void RequireFeedSyntax(std::string_view feed) {
  const size_t equals = feed.find('=', 1);
  if (equals == feed.npos || equals + 1 == feed.size()) {
    throw UsageError("got ", Quote(feed), "; expected NAME=FILE.npy");
  }
}

// The index of the input that NAME=FILE feeds. Both sides may hold an equals
// sign, so the longest name that fits is taken.
size_t FindInput(std::string_view feed, const Strings& names) {
  for (size_t equals = feed.rfind('='); equals != feed.npos && equals > 0;
       equals = feed.rfind('=', equals - 1)) {
    const auto found = std::ranges::find(names, feed.substr(0, equals));
    if (found != names.end()) return found - names.begin();
  }
  const std::string_view name = feed.substr(0, feed.find('='));
  throw NameError("the program has no input ", Quote(name),
                  Suggest(name, names));
}

// The file for each of the program's inputs.
Strings MatchFiles(std::span<const std::string> feeds,
                   const ProgramDesc& program) {
  const Strings& names = program.inputs();
  Strings files(names.size());
  for (const std::string& feed : feeds) {
    const size_t i = FindInput(feed, names);
    if (!files[i].empty()) {
      throw UsageError("the input ", Quote(names[i]), " is given twice");
    }
    files[i] = feed.substr(names[i].size() + 1);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (!files[i].empty()) continue;
    throw ValueError("the input ", Quote(names[i]), " is missing; give ",
                     Escape(names[i]), "=FILE.npy, holding ",
                     program.FindVar(names[i])->meta);
  }
  return files;
}

void Run(const Arguments& arguments, std::ostream& out) {
  const auto feeds = std::span(arguments.operands()).subspan(1);
  std::ranges::for_each(feeds, RequireFeedSyntax);
  const Place place = ChosenPlace(arguments);
  platform::SetNumThreads(ChosenThreads(arguments));

  const framework::Executor executor(place);
  const ProgramDesc program = LoadProgram(arguments.operands()[0]);
  const framework::PreparedProgram prepared = executor.Prepare(program);
  const Strings& names = program.outputs();
  if (names.empty()) {
    throw ValueError(R"(the program has no outputs; list them in "outputs")");
  }

  std::vector<Tensor> inputs;
  for (const std::string& file : MatchFiles(feeds, program)) {
    inputs.push_back(LoadNpy(file));
  }
  std::vector<Tensor> outputs(names.size());
  prepared.Run(inputs, outputs);

  if (const std::optional<std::string> folder = arguments.flag("--out")) {
    SaveOutputs(*folder, names, outputs);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    out << (i == 0 ? "" : "\n") << Escape(names[i]) << ": " << outputs[i]
        << '\n';
  }
}

}  // namespace

Command RunCommand() {
  return {
      .name = "run",
      .summary = "Run a program, and print its outputs.",
      .operands = "PROGRAM [NAME=FILE.npy ...]",
      .min_operands = 1,
      .max_operands = Command::kNoLimit,
      .flags = {{"--out", "DIR", "Also write each output to DIR/NAME.npy."},
                {"--place", "cpu|cuda:N", "Where to run. Default: cpu."},
                {"--threads", "N",
                 "The most threads for an op. Default: the CPUs available."}},
      .run = Run};
}

}  // namespace paddle::cli
