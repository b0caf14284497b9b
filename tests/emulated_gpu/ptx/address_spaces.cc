#include "tests/emulated_gpu/ptx/address_spaces.h"

#include <algorithm>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {

AddressSpaces::AddressSpaces(const Kernel& kernel, int device,
                             std::span<const std::byte> parameters,
                             size_t dynamic_shared)
    : kernel_(kernel),
      device_(device),
      parameters_(parameters.begin(), parameters.end()),
      shared_(kernel.shared_bytes + dynamic_shared),
      users_(shared_.size()) {}

void AddressSpaces::StartBlock() {
  std::ranges::fill(shared_, kPoison);
  PassBarrier();
}

std::byte* AddressSpaces::At(const Thread& thread, uint64_t address,
                             size_t size, Access access) {
  if ((address & (size - 1)) != 0)
    Fault("a misaligned access of ", size, " bytes");
  const size_t offset = static_cast<uint32_t>(address);
  switch (address - offset) {
    case kSharedWindow:
      return Shared(thread.warp, offset, size, access);
    case kLocalWindow:
      if (offset + size > kernel_.local_bytes)
        Fault("an access of local memory is out of bounds");
      return thread.local + offset;
    case kParameterWindow:
      if (offset + size > parameters_.size() || access != Access::kRead)
        Fault("an access of the parameters is out of bounds, or a write");
      return &parameters_[offset];
    default:
      return Memory::Get().Resolve(address, size, device_);
  }
}

std::byte* AddressSpaces::Shared(int warp, size_t offset, size_t size,
                                 Access access) {
  const bool is_dynamic = offset >= kMostStaticShared;
  if (is_dynamic) offset -= kMostStaticShared - kernel_.shared_bytes;
  if (offset + size > (is_dynamic ? shared_.size() : kernel_.shared_bytes))
    Fault("an access of shared memory is out of bounds");
  if (access == Access::kAtomic) return &shared_[offset];

  const uint32_t own = uint32_t{1} << warp;
  for (Users& users : std::span(users_).subspan(offset, size)) {
    if (users.epoch != epoch_) users = {epoch_};
    const bool writes = access == Access::kWrite;
    if (((users.writers | (writes ? users.readers : 0)) & ~own) != 0)
      Fault("warps race for shared memory, with no barrier between them");
    (writes ? users.writers : users.readers) |= own;
  }
  return &shared_[offset];
}

}  // namespace paddle::emulator::ptx
