// Splits a million Unix timestamps into day, hour and minute. Half of them are
// from before 1970, where C's division and remainder give the wrong day and a
// negative hour.

#include <paddle/paddlet.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <random>
#include <vector>

namespace {

constexpr int64_t kMinute = 60;
constexpr int64_t kHour = 60 * kMinute;
constexpr int64_t kDay = 24 * kHour;

paddle::Program SplitTimestamps() {
  paddle::Program program;
  const paddle::Var seconds =
      program.Input("seconds", paddle::DataType::kInt64, {-1});
  program.Output("day", FloorDivide(seconds, kDay));
  program.Output("hour", FloorDivide(seconds % kDay, kHour));
  program.Output("minute", FloorDivide(seconds % kHour, kMinute));
  return program;
}

std::vector<int64_t> MakeTimestamps(size_t count) {
  std::vector<int64_t> seconds = {-1, 0, -14'182'940, 1'000'000'000};
  std::mt19937_64 random(1970);
  constexpr int64_t kCentury = 36'525 * kDay;
  std::uniform_int_distribution<int64_t> any(-kCentury, kCentury);
  while (seconds.size() < count) seconds.push_back(any(random));
  return seconds;
}

}  // namespace

int main() {
  namespace chrono = std::chrono;
  constexpr int64_t kCount = 1'000'000;
  const std::vector<int64_t> seconds = MakeTimestamps(kCount);
  const paddle::FeedMap feed = {
      {"seconds", paddle::Tensor::Of({kCount}, seconds)}};

  const paddle::PreparedProgram split =
      paddle::Executor().Prepare(SplitTimestamps());
  split.Run(feed);  // The first run also starts threads and maps memory.
  const auto start = chrono::steady_clock::now();
  const std::vector<paddle::Tensor> results = split.Run(feed);
  const chrono::duration<double, std::milli> took =
      chrono::steady_clock::now() - start;

  const auto* day = results[0].data<int64_t>();
  const auto* hour = results[1].data<int64_t>();
  const auto* minute = results[2].data<int64_t>();
  std::printf("%12s %7s  time   date\n", "timestamp", "day");
  for (int i = 0; i < 6; ++i) {
    const chrono::year_month_day date{chrono::sys_days(chrono::days(day[i]))};
    std::printf(
        "%12" PRId64 " %7" PRId64 "  %02" PRId64 ":%02" PRId64
        "  %d-%02u-%02u\n",
        seconds[i], day[i], hour[i], minute[i], static_cast<int>(date.year()),
        static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  }

  int wrong = 0;
  int wrong_in_c = 0;
  for (int64_t i = 0; i < kCount; ++i) {
    const chrono::seconds time(seconds[i]);
    const auto days = chrono::floor<chrono::days>(time);
    const chrono::hh_mm_ss clock(time - days);
    wrong += day[i] != days.count() || hour[i] != clock.hours().count() ||
             minute[i] != clock.minutes().count();
    wrong_in_c += seconds[i] / kDay != days.count();
  }
  std::printf("\nSplit %" PRId64
              " timestamps in %.2f ms on %d threads.\n"
              "%d differ from std::chrono. With C's `/`, %d days would.\n",
              kCount, took.count(), paddle::NumThreads(), wrong, wrong_in_c);
  return wrong == 0 ? 0 : 1;
}
