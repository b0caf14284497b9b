#include "paddle/cli/profile.h"

#include <algorithm>
#include <utility>

#include "paddle/cli/table.h"
#include "paddle/io/json_writer.h"
#include "platform/base/text.h"
#include "platform/base/text_internal.h"
#include "platform/files/atomic_file.h"

namespace paddle::cli {
namespace {

using platform::FormatFixed;
using std::chrono::nanoseconds;

io::Json TraceEvent(const framework::OpTiming& op, nanoseconds run_start) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  return {{"name", op.type},
          {"ph", "X"},
          {"pid", 1},
          {"tid", 1},
          {"ts", Microseconds(run_start + op.start).count()},
          {"dur", Microseconds(op.duration).count()},
          {"args", {{"op", op.description}}}};
}

}  // namespace

std::string FormatTime(nanoseconds time) {
  auto value = static_cast<double>(time.count());
  if (value < 1000) return StrCat(time.count(), " ns");
  for (const char* unit : {" us", " ms"}) {
    value /= 1000;
    if (value < 1000) return FormatFixed(value, value < 10 ? 2 : 1) + unit;
  }
  return FormatFixed(value / 1000, 2) + " s";
}

void Profile::Record(const framework::PreparedProgram& program,
                     std::span<const framework::Tensor> inputs,
                     std::span<framework::Tensor> outputs) {
  const Clock::time_point start = Clock::now();
  runs_.push_back({start, program.Profile(inputs, outputs)});
}

void Profile::Print(std::ostream& out) const {
  const std::vector<framework::OpTiming>& ops = runs_.front().ops;
  std::vector<std::pair<nanoseconds, size_t>> medians;
  nanoseconds total{};
  for (size_t op = 0; op < ops.size(); ++op) {
    std::vector<nanoseconds> times;
    times.reserve(runs_.size());
    for (const Run& run : runs_) times.push_back(run.ops[op].duration);
    std::ranges::sort(times);
    total += medians.emplace_back(times[times.size() / 2], op).first;
  }
  std::ranges::sort(medians, std::greater());
  Table table = {{"time", "share", "op"}};
  for (const auto& [time, op] : medians) {
    const double share = 100.0 * time / std::max(total, nanoseconds(1));
    table.push_back(
        {FormatTime(time), FormatFixed(share, 1) + "%", ops[op].description});
  }
  table.push_back({FormatTime(total), "", "in all"});
  PrintTable(table, out);
}

void Profile::SaveTrace(const std::filesystem::path& path) const {
  io::Json events = io::Json::array();
  for (const Run& run : runs_) {
    for (const framework::OpTiming& op : run.ops) {
      events.push_back(TraceEvent(op, run.start - runs_.front().start));
    }
  }
  platform::AtomicFile file(path);
  file.Write(
      io::ToLines({{"traceEvents", std::move(events)}}, {"/traceEvents"}));
  file.Commit();
}

}  // namespace paddle::cli
