#include "paddle/cli/session.h"

#include "framework/passes/pass.h"
#include "paddle/cli/feeds.h"
#include "platform/base/parse_number.h"
#include "platform/base/text_internal.h"
#include "platform/threads/threads.h"

namespace paddle::cli {
namespace {

using framework::ProgramDesc;
using framework::Strings;

Place ChosenPlace(const Arguments& arguments) {
  try {
    return platform::ParsePlace(arguments.flag("--place").value_or("cpu"));
  } catch (const ValueError& error) {
    throw UsageError("--place: ", error.what());
  }
}

// Bad usage is reported before any file is read.
framework::PreparedProgram LoadAndPrepare(const Arguments& arguments,
                                          ProgramDesc& program) {
  RequireFeedSyntax(std::span(arguments.operands()).subspan(1));
  const Place place = ChosenPlace(arguments);
  const Strings skipped = ChosenSkippedPasses(arguments);
  const std::optional<int> threads =
      CountFlag(arguments, "--threads", platform::kMaxThreads);
  platform::SetNumThreads(threads ? *threads : platform::NumThreads());

  framework::Executor executor(place);
  executor.SkipPasses(skipped);
  Model model = ChosenModel(arguments);
  if (arguments.flag("--lod")) model = WithLod(std::move(model));
  program = std::move(model.program);
  if (program.outputs().empty()) {
    throw ValueError(R"(the program has no outputs; list them in "outputs")");
  }
  return executor.Prepare(program, program.outputs(), std::move(model.weights));
}

}  // namespace

Model ChosenModel(const Arguments& arguments) {
  return LoadModel(arguments.operands()[0],
                   arguments.flag(kWeightsFlag.name).value_or(""));
}

std::vector<Flag> WithRunFlags(std::vector<Flag> own) {
  own.insert(own.end(),
             {kWeightsFlag,
              {"--lod", "",
               "Take and give NAME.lod, the offsets of a batch of sequences."},
              {"--place", "cpu|cuda:N", "Where to run. Default: cpu."},
              {"--threads", "N",
               "The most threads for an op. Default: the CPUs available."},
              kSkipPassesFlag,
              {"--profile", "TRACE.json",
               "Print each op's time, and write a trace for Perfetto."},
              kPluginFlag});
  return own;
}

Strings ChosenSkippedPasses(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.flag(kSkipPassesFlag.name);
  if (!text) return framework::DefaultSkippedPasses();
  Strings names = platform::Split(*text, ',');
  try {
    framework::RequirePassNames(names);
  } catch (const NameError& error) {
    throw UsageError(kSkipPassesFlag.name, ": ", error.what());
  }
  return names;
}

std::optional<int> CountFlag(const Arguments& arguments, std::string_view name,
                             int most) {
  const std::optional<std::string> text = arguments.flag(name);
  if (!text) return std::nullopt;
  const int count = platform::ParseNumber<int>(*text).value_or(0);
  if (count < 1 || count > most) {
    throw UsageError(name, " is ", Quote(*text),
                     "; expected a whole number from 1 to ", most);
  }
  return count;
}

Session::Session(const Arguments& arguments)
    : arguments(arguments), prepared(LoadAndPrepare(arguments, program)) {}

}  // namespace paddle::cli
