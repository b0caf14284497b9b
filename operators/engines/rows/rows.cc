#include "operators/engines/rows/rows.h"

#include <algorithm>
#include <array>

#include "platform/base/ceil_div.h"
#include "platform/cpu/dispatch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

PADDLET_DECLARE_IN_EACH_ISA(extern const RowLoops kRowLoops)

namespace {

using framework::DataType;
using framework::Tensor;

// Rough costs of a float32, in nanoseconds.
constexpr double kPowerNs = 0.3;
constexpr double kNormNs = 0.2;

// No vector has more lanes.
constexpr int64_t kMostLanes = 16;

// Such rows are quicker as columns, which fill the vectors.
constexpr int64_t kShortRow = 15;

// Rows are to stay in L1 through all phases, and columns in L2.
int64_t LinesInBlock(int64_t line_bytes, bool are_columns) {
  if (!are_columns)
    return std::clamp<int64_t>((12 << 10) / line_bytes, 1, Lines::kMost);
  return std::clamp<int64_t>((256 << 10) / line_bytes / kMostLanes * kMostLanes,
                             kMostLanes, Lines::kMost);
}

// Calls body(lines, number of the first, x, out) on the blocks of a tensor of
// [outer, length, inner]. With no `out`, the body writes nothing there.
template <typename T, typename Body>
void ForEachBlock(const RowLoopsOf<T>& loops, const Tensor& x, int64_t length,
                  int64_t inner, bool may_transpose, double element_ns,
                  Tensor* out, const Body& body) {
  const bool converts = x.dtype() != framework::kDataTypeOf<T>;
  const bool are_columns =
      inner > 1 || (may_transpose && !converts && length <= kShortRow);
  const bool packs = are_columns || converts;
  const int64_t count = x.numel() / length;
  const int64_t most = LinesInBlock(length * sizeof(T), are_columns);
  // Threads share whole panels of columns, and single rows.
  const int64_t width = are_columns ? kMostLanes : 1;
  const int64_t run = inner > 1 ? inner : count;
  const int64_t parts = CeilDiv(run, width);
  const auto first_of = [&](int64_t part) {
    return part / parts * run + part % parts * width;
  };
  const double part_ns =
      element_ns * sizeof(T) / 4 * static_cast<double>(width * (length + 20));
  platform::ParallelFor(
      count / run * parts, part_ns, [&](int64_t begin, int64_t end) {
        Tensor block;
        if (packs) {
          block = Tensor(framework::kDataTypeOf<T>,
                         {std::min(most, (end - begin) * width), length});
        }
        const int64_t last = first_of(end);
        for (int64_t first = first_of(begin); first < last;) {
          const int64_t column = first % run;
          const Lines lines = {std::min({most, run - column, last - first}),
                               length, are_columns};
          const int64_t offset =
              SizeOf(x.dtype()) *
              (inner > 1 ? (first - column) * length + column : first * length);
          const std::byte* from = x.raw_data() + offset;
          std::byte* to = out ? out->raw_data() + offset : nullptr;
          if (packs) {
            loops.pack(lines, x.dtype(), from, inner, block.data<T>());
            body(lines, first, block.data<T>(), block.data<T>());
            if (out) loops.unpack(lines, block.data<T>(), x.dtype(), to, inner);
          } else {
            body(lines, first, reinterpret_cast<const T*>(from),
                 reinterpret_cast<T*>(to));
          }
          first += lines.count;
        }
      });
}

template <typename Visitor>
void VisitLoops(const RowLoops& loops, DataType dtype, const Visitor& visit) {
  if (dtype == DataType::kFloat64) return visit(loops.doubles);
  visit(loops.floats);
}

template <typename T>
Tensor PerChannelAs(const RowLoopsOf<T>& loops, const Tensor& given,
                    int64_t count, T by_default) {
  if (given.defined() && given.dtype() == framework::kDataTypeOf<T>)
    return given;
  Tensor numbers(framework::kDataTypeOf<T>, {count});
  if (given.defined()) {
    loops.pack({1, count, /*are_columns=*/false}, given.dtype(),
               given.raw_data(), 1, numbers.data<T>());
  } else {
    std::fill_n(numbers.data<T>(), count, by_default);
  }
  return numbers;
}

}  // namespace

const RowLoops* FindRowLoops(platform::Isa isa) {
  if (isa == platform::Isa::kScalar) return nullptr;
  return &PADDLET_IN_VECTOR_ISA(isa, kRowLoops);
}

void SoftmaxOnCpu(const RowLoops& loops, const Tensor& x, int64_t length,
                  int64_t inner, bool takes_logarithms, Tensor& out) {
  VisitLoops(loops, x.dtype(), [&]<typename T>(const RowLoopsOf<T>& typed) {
    const auto softmax = takes_logarithms ? typed.log_softmax : typed.softmax;
    ForEachBlock(typed, x, length, inner, /*may_transpose=*/true, kPowerNs,
                 &out, [&](const Lines& lines, int64_t, const T* from, T* to) {
                   softmax(lines, from, to);
                 });
  });
}

void LogSumsOnCpu(const RowLoops& loops, const Tensor& x, int64_t length,
                  int64_t inner, LogSum* sums) {
  VisitLoops(loops, x.dtype(), [&]<typename T>(const RowLoopsOf<T>& typed) {
    ForEachBlock(typed, x, length, inner, /*may_transpose=*/true, kPowerNs,
                 nullptr,
                 [&](const Lines& lines, int64_t first, const T* from, T*) {
                   std::array<T, Lines::kMost> greatest;
                   std::array<double, Lines::kMost> logs;
                   typed.log_sums(lines, from, greatest.data(), logs.data());
                   for (int64_t i = 0; i < lines.count; ++i)
                     sums[first + i] = {greatest[i], logs[i]};
                 });
  });
}

void NormalizeOnCpu(const RowLoops& loops, const Tensor& x,
                    const NormSettings& settings, Tensor& out) {
  VisitLoops(loops, x.dtype(), [&]<typename T>(const RowLoopsOf<T>& typed) {
    const int64_t count = settings.groups * settings.channels;
    const Tensor scale = PerChannelAs<T>(typed, settings.scale, count, 1);
    const Tensor bias = PerChannelAs<T>(typed, settings.bias, count, 0);
    const NormAffine<T> affine = {scale.data<T>(), bias.data<T>(),
                                  settings.groups, settings.channels,
                                  settings.pixels, settings.epsilon};
    ForEachBlock(typed, x, affine.channels * affine.pixels, 1,
                 /*may_transpose=*/false, kNormNs, &out,
                 [&](const Lines& rows, int64_t first, const T* from, T* to) {
                   typed.normalize(rows, first, affine, from, to);
                 });
  });
}

}  // namespace paddle::operators
