// What a test can ask of the emulated GPUs. The code under test sees them only
// through the interfaces of CUDA, cuBLAS, cuDNN and NCCL.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/emulated_gpu/ptx/grid.h"

namespace paddle::emulator {

inline constexpr int kDevices = 2;
// Few, so that small tensors fill the device.
inline constexpr int kMultiprocessors = 8;
inline constexpr size_t kDeviceBytes = size_t{4} << 30;

struct Options {
  bool has_memory_pools = true;
  // By default, each launch draws one from a seeded sequence.
  std::optional<ptx::Order> order;
  // NVIDIA does not say what cuBLASLt's ReLU makes of a NaN.
  bool relu_epilogue_keeps_nan = true;
  // Called between the two launches of a matrix product, as if another thread
  // ran just then.
  std::function<void()> during_product;
};

Options& GetOptions();

// A kernel, a library's kernel, or a copy or fill within a device.
struct Executed {
  std::string name;
  uint64_t blocks = 0;
  uint64_t instructions = 0;  // Summed over the threads.
};

struct Counts {
  int launches = 0;  // Of such work, outside graphs.
  int graph_launches = 0;
  int waits = 0;                   // Calls that would have blocked the host.
  int queries = 0;                 // Of the heuristics of cuDNN and cuBLASLt.
  std::vector<Executed> executed;  // With what graphs held.
};

// What `work` asks of the devices, which are idle before and after.
Counts Count(const std::function<void()>& work);

// Makes the next `times` calls of a function return `status`.
void FailCalls(const std::string& function, int status, int times = 1);

// The memory that this process keeps from others.
size_t ReservedBytes(int device);

}  // namespace paddle::emulator
