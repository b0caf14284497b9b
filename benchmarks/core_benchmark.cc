// The figures of docs/performance.md that need no other framework. Repetitions
// are interleaved, and the summary compares medians from this one run.

#include <benchmark/benchmark.h>
#include <paddle/paddlet.h>

#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace paddle {
namespace {

constexpr int64_t kCached = 65'536;
constexpr int64_t kLarge = 16 << 20;
constexpr int kTinyOps = 100;

// Of mixed sign, and for integers over the whole range of sizes.
template <typename T>
Tensor RandomTensor(int64_t count, uint32_t seed) {
  Tensor tensor(framework::kDataTypeOf<T>, {count});
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> real(-100, 100);
  for (T& element : std::span(tensor.data<T>(), count)) {
    if constexpr (std::is_integral_v<T>) {
      element = static_cast<T>(random()) >> random() % 31;
    } else {
      element = real(random);
    }
  }
  return tensor;
}

// Every row of a type and size works on the same memory.
template <typename T, int64_t kCount>
std::vector<Tensor>& Operands() {
  static std::vector<Tensor> operands = {RandomTensor<T>(kCount, 1),
                                         RandomTensor<T>(kCount, 2),
                                         RandomTensor<T>(kCount, 3)};
  return operands;
}

const int kAllThreads = NumThreads();

template <typename T, int64_t kCount>
void OneOp(benchmark::State& state, Var (*op)(const Operand&, const Operand&)) {
  SetNumThreads(kCount == kCached ? 1 : kAllThreads);
  Program program;
  const Var x = program.Input("x", framework::kDataTypeOf<T>, {-1});
  const Var y = program.Input("y", framework::kDataTypeOf<T>, {-1});
  program.Output("out", op(x, y));
  const PreparedProgram prepared = Executor().Prepare(program);
  const std::span operands(Operands<T, kCount>());
  while (state.KeepRunning()) prepared.Run(operands.first(2), operands.last(1));
}

#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void AddLoop(const float* x, const float* y, float* out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] = x[i] + y[i];
}

void PlainThreadedAdd(benchmark::State& state) {
  std::vector<Tensor>& operands = Operands<float, kLarge>();
  const auto add_share = [&operands](int share) {
    const int64_t begin = kLarge * share / kAllThreads;
    const int64_t end = kLarge * (share + 1) / kAllThreads;
    AddLoop(operands[0].data<float>() + begin,
            operands[1].data<float>() + begin,
            operands[2].data<float>() + begin, end - begin);
  };
  while (state.KeepRunning()) {
    std::vector<std::jthread> threads;
    for (int share = 1; share < kAllThreads; ++share)
      threads.emplace_back(add_share, share);
    add_share(0);
  }
}

void TinyOps(benchmark::State& state, bool fuses) {
  SetNumThreads(kAllThreads);
  Program program;
  const Var y = program.Input("y", DataType::kFloat32, {-1});
  Var x = program.Input("x", DataType::kFloat32, {-1});
  for (int i = 0; i < kTinyOps; i += 4) x = FloorDivide(x * y + 3, y) - y;
  program.Output("out", x);
  Executor executor;
  if (!fuses) executor.SkipPasses({"fuse"});
  const PreparedProgram prepared = executor.Prepare(program);
  const std::span operands(Operands<float, 4>());
  while (state.KeepRunning()) prepared.Run(operands.first(2), operands.last(1));
}

class Summary : public benchmark::ConsoleReporter {
 public:
  Summary() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name != "median") continue;
      median_ns_[run.run_name.function_name] = run.GetAdjustedRealTime();
      ConsoleReporter::ReportRuns({run});
    }
  }

  void Finalize() override {
    std::printf("\n");
    for (const std::string type : {"float32", "int32"}) {
      PrintRatio("64K/floordiv/" + type, "64K/add/float32");
    }
    for (const char* row :
         {"16M/add/float32", "16M/floordiv/float32", "16M/floordiv/int32"}) {
      PrintRatio("16M/plain_threaded_add", row);
    }
    for (const char* row : {"tiny/unfused", "tiny/fused"}) {
      if (!median_ns_.contains(row)) continue;
      std::printf("%.0f ns an op in %s\n", median_ns_[row] / kTinyOps, row);
    }
  }

 private:
  void PrintRatio(const std::string& over, const std::string& under) {
    if (!median_ns_.contains(over) || !median_ns_.contains(under)) return;
    std::printf("%.2f = time of %s / time of %s\n",
                median_ns_[over] / median_ns_[under], over.c_str(),
                under.c_str());
  }

  std::map<std::string, double> median_ns_;
};

template <typename... Arguments>
void Register(const char* name, Arguments... arguments) {
  benchmark::RegisterBenchmark(name, arguments...)
      ->UseRealTime()
      ->MinTime(0.1)
      ->Repetitions(15);
}

void RegisterAll() {
  Register("64K/add/float32", OneOp<float, kCached>, Add);
  Register("64K/floordiv/float32", OneOp<float, kCached>, FloorDivide);
  Register("64K/floordiv/int32", OneOp<int32_t, kCached>, FloorDivide);
  Register("16M/plain_threaded_add", PlainThreadedAdd);
  Register("16M/add/float32", OneOp<float, kLarge>, Add);
  Register("16M/floordiv/float32", OneOp<float, kLarge>, FloorDivide);
  Register("16M/floordiv/int32", OneOp<int32_t, kLarge>, FloorDivide);
  Register("tiny/unfused", TinyOps, false);
  Register("tiny/fused", TinyOps, true);
}

}  // namespace
}  // namespace paddle

int main(int argc, char** argv) {
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, interleave.data());
  int count = argc + 1;
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
  paddle::RegisterAll();
  paddle::Summary summary;
  benchmark::RunSpecifiedBenchmarks(&summary);
}
