#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "platform/base/export.h"
#include "platform/place.h"

namespace paddle::platform {

// Every allocation starts on a cache line, which is also the widest vector.
inline constexpr size_t kAlignment = 64;

// A block of memory on a device. A subclass's destructor gives it back.
class PADDLET_API Allocation {
 public:
  virtual ~Allocation() = default;
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  void* data() const { return data_; }
  size_t size() const { return size_; }
  Place place() const { return place_; }

 protected:
  Allocation(void* data, size_t size, Place place)
      : data_(data), size_(size), place_(place) {}

 private:
  void* data_;
  size_t size_;
  Place place_;
};

// At least `bytes` of uninitialised memory. Throws OutOfMemoryError.
PADDLET_API std::shared_ptr<Allocation> Allocate(Place place, size_t bytes);

// Internal: frees the blocks that every pool keeps for reuse.
void ReleaseIdleBlocks();

// Copies between any two places. On a GPU the copy takes its turn on the
// stream, but host memory has been read or written by the time this returns.
PADDLET_API void CopyBytes(Place to_place, void* to, Place from_place,
                           const void* from, size_t bytes);

}  // namespace paddle::platform
