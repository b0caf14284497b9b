#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "platform/base/export.h"
#include "platform/place.h"

struct CUstream_st;  // What cudaStream_t points to.

namespace paddle::platform {

// What a kernel needs of the device that it runs on.
class PADDLET_API DeviceContext {
 public:
  // The process's context for `place`. Throws DeviceError, with the reason, if
  // there is no such device.
  static const DeviceContext& Get(Place place);

  virtual ~DeviceContext() = default;
  DeviceContext(const DeviceContext&) = delete;
  DeviceContext& operator=(const DeviceContext&) = delete;

  Place GetPlace() const { return place_; }

  // Blocks until the work given to the device is done.
  virtual void Wait() const = 0;

  // One line on the hardware, for people.
  virtual std::string Describe() const = 0;

 protected:
  explicit DeviceContext(Place place) : place_(place) {}

 private:
  Place place_;
};

class PADDLET_API CPUDeviceContext final : public DeviceContext {
 public:
  static constexpr DeviceType kType = DeviceType::kCPU;

  CPUDeviceContext() : DeviceContext(CPUPlace()) {}

  void Wait() const override {}
  std::string Describe() const override;
};

class PADDLET_API CUDADeviceContext final : public DeviceContext {
 public:
  static constexpr DeviceType kType = DeviceType::kCUDA;

  explicit CUDADeviceContext(int index);
  ~CUDADeviceContext() override;

  void Wait() const override;
  std::string Describe() const override { return description_; }

  // Ask at each launch: it is another while a CUDA graph is being recorded.
  CUstream_st* stream() const;

  // 90 for sm_90.
  int architecture() const { return architecture_; }

  // The same for one GPU in every process.
  const std::array<int64_t, 2>& uuid() const { return uuid_; }
  // The most threads that the device holds at once.
  int resident_threads() const { return resident_threads_; }

  // Directs this thread's launches to the device.
  void MakeCurrent() const;

  // Throws DeviceError if a launch was refused. The caller passes
  // cudaGetLastError(), since a plugin has a runtime of its own.
  void CheckLaunch(int status) const;

 private:
  CUstream_st* stream_ = nullptr;
  int architecture_ = 0;
  int resident_threads_ = 0;
  std::array<int64_t, 2> uuid_ = {};
  std::string description_;
};

// The CPU, then each usable GPU.
PADDLET_API std::vector<Place> AvailablePlaces();

// Why no GPU can be used, or "" if one can.
PADDLET_API std::string WhyCudaIsUnavailable();

}  // namespace paddle::platform
