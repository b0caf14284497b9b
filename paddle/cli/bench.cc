#include <algorithm>
#include <chrono>
#include <ostream>
#include <random>

#include "paddle/cli/command.h"
#include "paddle/cli/profile.h"
#include "paddle/cli/session.h"
#include "paddle/cli/table.h"
#include "paddle/io/npy.h"
#include "platform/base/parse_number.h"
#include "platform/base/text_internal.h"
#include "platform/cpu/isa.h"
#include "platform/threads/threads.h"

namespace paddle::cli {
namespace {

using framework::Dims;
using framework::Tensor;
using framework::TensorMeta;
using std::chrono::nanoseconds;
using Clock = std::chrono::steady_clock;

constexpr int kMostRuns = 1'000'000;

// Reads 2x3x4.
std::optional<Dims> ParseShape(std::string_view text) {
  Dims dims;
  for (const std::string& piece : platform::Split(text, 'x')) {
    const int64_t size = platform::ParseNumber<int64_t>(piece).value_or(-1);
    if (size < 0) return std::nullopt;
    dims.push_back(size);
  }
  return dims;
}

// Integers are positive, so that they can be divisors and exponents.
Tensor RandomTensor(const TensorMeta& meta, std::mt19937& engine) {
  Tensor tensor(meta.dtype, meta.dims);
  const bool is_integer = KindOf(meta.dtype) == framework::TypeKind::kInteger;
  std::uniform_real_distribution<float> draw(is_integer ? 1 : -1,
                                             is_integer ? 100 : 1);
  VisitDataType(meta.dtype, [&]<typename T>() {
    std::generate_n(tensor.data<T>(), tensor.numel(), [&] {
      const float value = draw(engine);
      return platform::Convert<T>(std::same_as<T, bool> ? std::max(value, 0.0F)
                                                        : value);
    });
  });
  return tensor;
}

std::vector<Tensor> MakeInputs(const Session& session) {
  std::mt19937 engine;
  std::vector<Tensor> inputs;
  for (const std::string& feed : session.Feeds()) {
    const std::string& name = session.program.inputs()[inputs.size()];
    const TensorMeta& declared = session.program.FindVar(name)->meta;
    const std::optional<Dims> dims =
        feed.empty() ? declared.dims : ParseShape(feed);
    if (dims && !dims->is_known()) {
      throw ValueError("the input ", Quote(name), " is ", declared,
                       "; give its sizes, as in ", platform::Escape(name), "=",
                       Join(Dims::Filled(dims->rank(), 8), "x"),
                       ", or a .npy file");
    }
    inputs.push_back(dims ? RandomTensor({declared.dtype, *dims}, engine)
                          : LoadNpy(feed));
  }
  return inputs;
}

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

void Bench(const Arguments& arguments, std::ostream& out) {
  const std::optional<int> count = CountFlag(arguments, "--runs", kMostRuns);
  const Clock::time_point start = Clock::now();
  const Session session(arguments);
  const nanoseconds preparation = Clock::now() - start;
  const std::vector<Tensor> inputs = MakeInputs(session);
  const nanoseconds first = TimeRun(session, inputs);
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
  PrintTable({{"load and prepare", FormatTime(preparation)},
              {"first run", FormatTime(first)},
              {"fastest", FormatTime(times.front())},
              {"median", FormatTime(times[times.size() / 2])},
              {"90th percentile", FormatTime(times[times.size() * 9 / 10])},
              {"runs", StrCat(times.size())},
              {"threads", StrCat(platform::NumThreads())},
              {"instruction set", StrCat(IsaName(platform::ActiveIsa()))}},
             out);
  if (trace) profile.Print(out << '\n');
}

}  // namespace

Command BenchCommand() {
  return {.name = "bench",
          .summary = "Time a program, on files or on random inputs.",
          .operands = "PROGRAM [NAME=FILE.npy | NAME=2x3x4 ...]",
          .min_operands = 1,
          .max_operands = Command::kNoLimit,
          .flags = WithRunFlags(
              {{"--runs", "N",
                "How many runs to time. Default: a second's worth."}}),
          .run = Bench};
}

}  // namespace paddle::cli
