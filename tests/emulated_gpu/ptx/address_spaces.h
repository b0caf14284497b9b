#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/emulated_gpu/ptx/kernel.h"

namespace paddle::emulator::ptx {

enum class Access : uint8_t { kRead, kWrite, kAtomic };

// The memories of one launch. Each access is checked for bounds and alignment,
// and one to shared memory for a race between warps.
class AddressSpaces {
 public:
  AddressSpaces(const Kernel& kernel, int device,
                std::span<const std::byte> parameters, size_t dynamic_shared);

  void StartBlock();
  void PassBarrier() { ++epoch_; }

  // `address` is generic.
  std::byte* At(const Thread& thread, uint64_t address, size_t size,
                Access access);

 private:
  // Who has used a byte of shared memory since the last barrier.
  struct Users {
    uint32_t epoch = 0;
    uint32_t readers = 0;  // A bit for each warp.
    uint32_t writers = 0;
  };

  std::byte* Shared(int warp, size_t offset, size_t size, Access access);

  const Kernel& kernel_;
  const int device_;
  std::vector<std::byte> parameters_;
  std::vector<std::byte> shared_;  // The static part, and then the dynamic.
  std::vector<Users> users_;
  uint32_t epoch_ = 0;
};

}  // namespace paddle::emulator::ptx
