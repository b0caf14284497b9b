#include "tests/emulated_gpu/device/machine.h"

#include <chrono>
#include <thread>
#include <utility>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator {

Machine& Machine::Get() {
  static auto* const machine = new Machine;
  return *machine;
}

Machine::Machine() {
  for (int i = 0; i < kDevices; ++i)
    devices[i].legacy_stream = std::make_shared<Stream>(i, false);
}

Stream* Machine::Find(cudaStream_t handle) {
  if (reinterpret_cast<uintptr_t>(handle) <= 2)
    return devices[CurrentDevice()].legacy_stream.get();
  const auto found = streams.find(handle);
  return found == streams.end() ? nullptr : found->second.get();
}

void Machine::Submit(Stream& stream, Task task) {
  Stream& legacy = *devices[stream.device()].legacy_stream;
  if (stream.is_blocking() && !stream.capture) stream.Follow(legacy.End());
  for (const auto& [handle, other] : streams) {
    if (&stream != &legacy || !other->is_blocking() ||
        other->device() != stream.device())
      continue;
    if (other->capture) Fault("the legacy stream would join a capture");
    legacy.Follow(other->End());
  }
  stream.Push(std::move(task));
}

void Machine::Launch(Stream& stream, const std::string& name, uint64_t blocks,
                     std::function<uint64_t()> run_and_count) {
  if (!stream.capture) Tally(&Counts::launches);
  Submit(stream, {name, [=, this, run = std::move(run_and_count)] {
                    const uint64_t instructions = run();
                    if (counts != nullptr)
                      counts->executed.push_back({name, blocks, instructions});
                  }});
}

void Machine::Wait(const Marker& marker) {
  if (!marker.IsReached()) Tally(&Counts::waits);
  // Only another process can free a stream that is stuck.
  while (!marker.Reach())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void Machine::WaitForDevice(int device) {
  Wait(devices[device].legacy_stream->End());
  for (const auto& [handle, stream] : streams) {
    if (stream->device() == device) Wait(stream->End());
  }
}

bool Machine::InvalidateCaptures(int device) {
  bool was_capturing = false;
  for (const auto& [handle, stream] : streams) {
    if (stream->device() == device && stream->capture)
      was_capturing = stream->capture->is_invalidated = true;
  }
  return was_capturing;
}

int Machine::TakeFailure(const std::string& function) {
  const auto found = failures.find(function);
  if (found == failures.end() || found->second.times == 0) return 0;
  --found->second.times;
  return found->second.status;
}

void Tally(int Counts::* count) {
  if (Counts* counts = Machine::Get().counts) ++(counts->*count);
}

int& ThreadDevice() {
  static thread_local int device = -1;
  return device;
}

cudaError_t& LastError() {
  static thread_local cudaError_t error = cudaSuccess;
  return error;
}

Options& GetOptions() {
  static auto* const options = new Options;
  return *options;
}

Counts Count(const std::function<void()>& work) {
  Machine& machine = Machine::Get();
  const auto drain_and_count_in = [&machine](Counts* next) {
    const std::lock_guard lock(machine.mutex);
    for (const auto& [handle, stream] : machine.streams) stream->End().Reach();
    machine.counts = next;
  };
  Counts counts;
  drain_and_count_in(&counts);
  try {
    work();
  } catch (...) {
    drain_and_count_in(nullptr);
    throw;
  }
  drain_and_count_in(nullptr);
  return counts;
}

void FailCalls(const std::string& function, int status, int times) {
  const std::lock_guard lock(Machine::Get().mutex);
  Machine::Get().failures[function] = {status, times};
}

size_t ReservedBytes(int device) {
  const std::lock_guard lock(Machine::Get().mutex);
  return Machine::Get().devices.at(device).reserved_bytes;
}

}  // namespace paddle::emulator
