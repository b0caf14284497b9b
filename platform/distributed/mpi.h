// Collective calls on host memory, through Open MPI. It is opened at run time,
// by its binary interface, so neither the build nor the library needs it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace paddle::platform::mpi {

enum class Element : uint8_t { kInt32, kInt64, kFloat, kDouble };

// One turn at the world, of which there must be more than this process. All of
// these throw DeviceError, as does every turn after one that has.
class Turn {
 public:
  // Waits until every rank has said what it is about to do. It fails if one
  // says something else, has left, or is silent for too long.
  explicit Turn(std::string_view purpose);

  void Sum(void* data, int64_t count, Element element) const;
  void Broadcast(void* data, size_t bytes, int root) const;

 private:
  std::lock_guard<std::mutex> lock_;
};

}  // namespace paddle::platform::mpi
