#pragma once

#include <cstddef>
#include <memory>

#include "platform/place.h"

namespace paddle::platform::cuda {

// A few bytes on their way from a GPU, behind the work that is queued there.
class AsyncDownload {
 public:
  static constexpr size_t kMostBytes = 64;

  AsyncDownload(Place place, const void* from, size_t bytes);

  bool HasArrived() const;
  // Returns the bytes, which live as long as this does.
  const void* Wait() const;

 private:
  struct Slot;
  std::shared_ptr<Slot> slot_;
};

}  // namespace paddle::platform::cuda
