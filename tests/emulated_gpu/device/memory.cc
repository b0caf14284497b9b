#include "tests/emulated_gpu/device/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator {
namespace {

constexpr std::align_val_t kBlockAlignment{256};

std::byte* NewPoisoned(size_t size) {
  auto* bytes = static_cast<std::byte*>(operator new(size, kBlockAlignment));
  std::fill_n(bytes, size, kPoison);
  return bytes;
}

uint64_t ReserveAddresses(uint64_t size) {
  void* range = mmap(nullptr, size, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) Fault("cannot reserve the device's addresses");
  return reinterpret_cast<uint64_t>(range);
}

}  // namespace

Memory& Memory::Get() {
  static auto* const memory = new Memory;
  return *memory;
}

Memory::Memory()
    : first_address_(ReserveAddresses(kRange)),
      next_address_(first_address_ + kSpacing) {}

void* Memory::Allocate(int device, size_t size) {
  const uint64_t address = next_address_;
  next_address_ += (size / kSpacing + 2) * kSpacing;
  if (next_address_ - first_address_ > kRange) Fault("out of addresses");
  blocks_[address] = {address, size, device};
  return reinterpret_cast<void*>(address);
}

void* Memory::AllocatePinned(size_t size) {
  std::byte* bytes = NewPoisoned(size);
  const auto address = reinterpret_cast<uint64_t>(bytes);
  blocks_[address] = {address, size, kEveryDevice, bytes};
  return bytes;
}

void Memory::Free(const void* address) {
  const auto block = blocks_.find(reinterpret_cast<uint64_t>(address));
  if (block == blocks_.end()) Fault("freeing ", address, ", which is no block");
  operator delete(block->second.bytes, kBlockAlignment);
  blocks_.erase(block);
  recent_ = {};
}

Memory::Block* Memory::Find(uint64_t address) {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  Block& block = std::prev(after)->second;
  return address - block.address < block.size ? &block : nullptr;
}

Memory::Block& Memory::Require(uint64_t address, size_t size, int device) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  Block* block = Find(address);
  if (block == nullptr && !IsDeviceAddress(pointer))
    Fault("a host pointer, ", pointer, ", is used on the device");
  if (block == nullptr || size > block->size - (address - block->address))
    Fault(size, " bytes at ", pointer, " are out of bounds, or freed");
  if (block->device != device && block->device != kEveryDevice)
    Fault("device ", device, " uses the memory of device ", block->device);
  return *block;
}

Memory::Block& Memory::Touch(Block& block) {
  if (block.bytes == nullptr) block.bytes = NewPoisoned(block.size);
  return block;
}

}  // namespace paddle::emulator
