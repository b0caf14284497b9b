#pragma once

#include <cstdint>

#include "platform/base/export.h"

namespace paddle::framework {

// An index that was not from `lowest` up to `size`.
struct PADDLET_API IndexFault {
  [[noreturn]] void Throw() const;

  int32_t op;  // On a GPU: which op found it, from 1, or 0 if none has.
  int64_t index;
  int64_t lowest;
  int64_t size;
};

// How a kernel on a GPU reports one. The first report of a run stands.
struct IndexReporter {
#ifdef __CUDACC__
  __device__ void Report(int64_t index, int64_t lowest, int64_t size) const {
    if (atomicCAS(&fault->op, 0, op) == 0) *fault = {op, index, lowest, size};
  }
#endif

  IndexFault* fault = nullptr;
  int32_t op = 0;
};

}  // namespace paddle::framework
