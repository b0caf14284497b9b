// The memory that kernels can reach. A device address lies in a range that the
// host cannot touch, and is never handed out twice, so a use after free shows.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace paddle::emulator {

// What fresh memory holds: a NaN in every float type.
inline constexpr std::byte kPoison{0xff};

class Memory {
 public:
  static constexpr int kEveryDevice = -1;

  struct Block {
    uint64_t address;
    size_t size;
    int device;
    std::byte* bytes = nullptr;  // Null until the block is first touched.
    // The library call that last used it as a workspace.
    uint64_t workspace_user = 0;
  };

  static Memory& Get();

  void* Allocate(int device, size_t size);
  void* AllocatePinned(size_t size);
  void Free(const void* address);

  bool IsDeviceAddress(const void* address) const {
    return reinterpret_cast<uint64_t>(address) - first_address_ < kRange;
  }

  // The block that holds the address, or null.
  Block* Find(uint64_t address);
  // The block that holds all of the bytes. It is a fault if `device` can reach
  // none.
  Block& Require(uint64_t address, size_t size, int device);

  // Where the emulator keeps those bytes.
  std::byte* Resolve(uint64_t address, size_t size, int device) {
    const Block*& block = recent_[address / kSpacing % recent_.size()];
    if (block == nullptr || block->device != device ||
        address < block->address ||
        address + size > block->address + block->size)
      block = &Touch(Require(address, size, device));
    return block->bytes + (address - block->address);
  }
  std::byte* Resolve(const void* address, size_t size, int device) {
    return Resolve(reinterpret_cast<uint64_t>(address), size, device);
  }

 private:
  static constexpr uint64_t kRange = uint64_t{1} << 42;
  static constexpr uint64_t kSpacing = 1 << 16;

  Memory();
  static Block& Touch(Block& block);

  const uint64_t first_address_;
  uint64_t next_address_;
  std::map<uint64_t, Block> blocks_;
  std::array<const Block*, 64> recent_ = {};
};

}  // namespace paddle::emulator
