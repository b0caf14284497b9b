#include <algorithm>
#include <chrono>
#include <ostream>
#include <utility>

#include "paddle/cli/command.h"
#include "paddle/cli/feeds.h"
#include "paddle/cli/input_shapes.h"
#include "paddle/cli/input_values.h"
#include "paddle/cli/profile.h"
#include "paddle/cli/session.h"
#include "paddle/cli/table.h"
#include "platform/cpu/isa.h"
#include "platform/threads/threads.h"

namespace paddle::cli {
namespace {

using framework::Tensor;
using std::chrono::nanoseconds;
using Clock = std::chrono::steady_clock;

constexpr int kMostRuns = 1'000'000;

// Each run makes its outputs and frees them, as a caller's would. On a GPU, it
// takes in the copies from the host and back.
nanoseconds TimeRun(const Session& session, const std::vector<Tensor>& inputs) {
  std::vector<Tensor> outputs(session.program.outputs().size());
  const Clock::time_point start = Clock::now();
  session.prepared.Run(inputs, outputs);
  for (Tensor& output : outputs) output = output.To(CPUPlace());
  outputs.clear();
  return Clock::now() - start;
}

std::vector<nanoseconds> TimeRuns(const Session& session,
                                  const std::vector<Tensor>& inputs,
                                  std::optional<int> count) {
  constexpr int kFewestRuns = 5;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  std::vector<nanoseconds> times;
  while (std::ssize(times) < count.value_or(kMostRuns) &&
         (count || times.size() < kFewestRuns || Clock::now() < deadline)) {
    times.push_back(TimeRun(session, inputs));
  }
  return times;
}

// The operands that would ask for these shapes. A scalar needs none.
std::string SpellShapes(const Session& session, const std::vector<Feed>& feeds,
                        const InputShapes& shapes) {
  framework::Strings words;
  bool looks_like_flag = false;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (feeds[i].tensor.defined() || shapes[i].rank() == 0) continue;
    const std::string& name = session.program.inputs()[i];
    words.push_back(SpellFeed(name, Join(shapes[i], "x")));
    looks_like_flag |= name.starts_with('-');
  }
  return StrCat(looks_like_flag ? "-- " : "", Join(words, " "));
}

struct FirstRun {
  std::vector<Tensor> inputs;
  std::string made_up;  // As operands.
  nanoseconds time;
};

// Tries made-up inputs until the program accepts some. Most wrong shapes fail
// in shape inference, which is quick.
FirstRun RunOnInputsThatWork(const Session& session) {
  const std::vector<Feed> feeds =
      ReadFilesAndShapes(session.feed_operands(), session.program);
  const InputMaker maker(session.program, feeds);
  const std::vector choices = GuessInputShapes(session.program, feeds);
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(10);
  std::string first_error;
  const auto note = [&](const Error& error) {
    if (first_error.empty()) first_error = error.what();
  };
  for (const InputShapes& shapes : choices) {
    for (const IntegerRange integers : maker.RangesToTry()) {
      std::vector<Tensor> inputs = maker.Make(shapes, integers);
      try {
        const nanoseconds time = TimeRun(session, inputs);
        return {std::move(inputs), SpellShapes(session, feeds, shapes), time};
      } catch (const ValueError& error) {
        note(error);
      } catch (const ZeroDivisionError& error) {
        note(error);
      }
    }
    if (Clock::now() > deadline) break;
  }
  const std::string tried = SpellShapes(session, feeds, choices[0]);
  if (tried.empty()) throw ValueError(first_error);
  throw ValueError("no made-up inputs work; give other sizes, or files. With ",
                   tried, ": ", first_error);
}

void Bench(const Arguments& arguments, std::ostream& out) {
  const std::optional<int> count = CountFlag(arguments, "--runs", kMostRuns);
  const Clock::time_point start = Clock::now();
  const Session session(arguments);
  const nanoseconds preparation = Clock::now() - start;
  const auto [inputs, made_up, first] = RunOnInputsThatWork(session);
  std::vector<nanoseconds> times = TimeRuns(session, inputs, count);
  std::ranges::sort(times);

  Profile profile;
  const std::optional<std::string> trace = arguments.flag("--profile");
  if (trace) {
    constexpr size_t kMostProfiled = 21;
    for (size_t i = 0; i < std::min(times.size(), kMostProfiled); ++i) {
      std::vector<Tensor> outputs(session.program.outputs().size());
      profile.Record(session.prepared, inputs, outputs);
    }
    profile.SaveTrace(*trace);
  }
  Table table = {{"load and prepare", FormatTime(preparation)},
                 {"first run", FormatTime(first)},
                 {"fastest", FormatTime(times.front())},
                 {"median", FormatTime(times[times.size() / 2])},
                 {"90th percentile", FormatTime(times[times.size() * 9 / 10])},
                 {"runs", StrCat(times.size())},
                 {"threads", StrCat(platform::NumThreads())},
                 {"instruction set", StrCat(IsaName(platform::ActiveIsa()))}};
  if (!made_up.empty())
    table.insert(table.begin(), {"made-up inputs", made_up});
  PrintTable(table, out);
  if (trace) profile.Print(out << '\n');
}

}  // namespace

Command BenchCommand() {
  return {.name = "bench",
          .summary = "Time a program, on files or on made-up inputs.",
          .operands = "PROGRAM [[NAME=]FILE | [NAME=]2x3x4 ...]",
          .min_operands = 1,
          .max_operands = Command::kNoLimit,
          .flags = WithRunFlags(
              {{"--runs", "N",
                "How many runs to time. Default: a second's worth."}}),
          .run = Bench};
}

}  // namespace paddle::cli
