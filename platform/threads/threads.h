// How much of the CPU kernels use.

#pragma once

#include <cstdint>

#include "platform/base/export.h"
#include "platform/base/function_ref.h"

namespace paddle::platform {

inline constexpr int kMaxThreads = 1024;

// The most threads that one op uses, the caller's included: what SetNumThreads
// chose, else PADDLET_NUM_THREADS, else the CPUs that this process may use.
PADDLET_API int NumThreads();
PADDLET_API void SetNumThreads(int count);

using SpanFunction = FunctionRef<void(int64_t begin, int64_t end)>;

// Calls `body` on disjoint spans that cover [0, count), and rethrows the first
// exception. `item_ns`, a rough cost of one item in nanoseconds, decides how
// many threads the work is worth; a small job stays on the calling thread.
PADDLET_API void ParallelFor(int64_t count, double item_ns, SpanFunction body);

}  // namespace paddle::platform
