// Collective calls on host memory, through Open MPI. It is opened at run time,
// so the library does not depend on it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace paddle::platform::mpi {

enum class Element : uint8_t { kInt32, kInt64, kFloat, kDouble };

// Exclusive use of the communicator, for a world of more than one process.
// Every member throws DeviceError on failure, and after that so does every new
// Turn.
class Turn {
 public:
  // Waits until every rank has said what it is about to do. It fails if one
  // says something else, has left, or is silent for too long.
  explicit Turn(std::string_view purpose);

  void Sum(void* data, int64_t count, Element element) const;
  void Broadcast(void* data, size_t bytes, int root) const;

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace paddle::platform::mpi
