// The runtime's functions for streams, events and graphs.

#include <memory>
#include <utility>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/runtime/pools.h"

namespace paddle::emulator {
namespace {

struct Event {
  int device;
  Marker marker;
  int queries = 0;
};

// Launches that are in a queue share it with its handle.
using Graph = std::shared_ptr<const Tasks>;

Event& EventOf(cudaEvent_t handle) { return *reinterpret_cast<Event*>(handle); }

}  // namespace

extern "C" {

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* handle, unsigned flags) {
  return RuntimeCall(__func__, [&] {
    const auto stream = std::make_shared<Stream>(
        CurrentDevice(), (flags & cudaStreamNonBlocking) == 0);
    *handle = reinterpret_cast<cudaStream_t>(stream.get());
    Machine::Get().streams[*handle] = stream;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return OnStream(__func__, handle, [&](Stream& stream) {
    stream.End().Reach();
    Machine::Get().streams.erase(handle);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return OnStream(__func__, handle, [](Stream& stream) {
    if (stream.capture) {
      stream.capture->is_invalidated = true;
      return cudaErrorStreamCaptureUnsupported;
    }
    Machine::Get().Wait(stream.End());
    TrimPoolsToThresholds();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event,
                                unsigned /*flags*/) {
  return OnStream(__func__, handle, [&](Stream& stream) {
    stream.Follow(EventOf(event).marker);
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return RuntimeCall(__func__, [&] {
    *event = reinterpret_cast<cudaEvent_t>(new Event{CurrentDevice()});
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return RuntimeCall(__func__, [&] { delete &EventOf(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t on) {
  return OnStream(__func__, on, [&](Stream& stream) {
    if (stream.capture) Fault("an event is being captured");
    Event& event = EventOf(handle);
    if (event.device != stream.device()) return cudaErrorInvalidResourceHandle;
    Machine::Get().Submit(stream, {"an event", [] {}});
    event = {event.device, stream.End()};
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return RuntimeCall(__func__, [&] {
    Machine::Get().Wait(EventOf(event).marker);
    TrimPoolsToThresholds();
  });
}

// The device lags, but a host that keeps asking sees it catch up.
cudaError_t cudaEventQuery(cudaEvent_t handle) {
  constexpr int kQueriesInVain = 8;
  return RuntimeCall(__func__, [&] {
    Event& event = EventOf(handle);
    if (++event.queries > kQueriesInVain) event.marker.Reach();
    return event.marker.IsReached() ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle,
                                   cudaStreamCaptureMode mode) {
  return OnStream(__func__, handle, [&](Stream& stream) {
    if (stream.capture) return cudaErrorIllegalState;
    if (!Machine::Get().streams.contains(handle))
      return cudaErrorStreamCaptureUnsupported;
    stream.capture = {{}, mode == cudaStreamCaptureModeRelaxed};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return RuntimeCall(__func__, [&] {
    *graph = nullptr;
    auto capture = std::exchange(Machine::Get().Find(handle)->capture, {});
    if (!capture) return cudaErrorIllegalState;
    if (capture->is_invalidated) return cudaErrorStreamCaptureInvalidated;
    *graph = reinterpret_cast<cudaGraph_t>(
        new Graph(std::make_shared<Tasks>(std::move(capture->tasks))));
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return RuntimeCall(__func__, [&] {
    *instance = reinterpret_cast<cudaGraphExec_t>(
        new Graph(*reinterpret_cast<Graph*>(graph)));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t handle) {
  return OnStream(__func__, handle, [&](Stream& stream) {
    if (stream.capture) return cudaErrorStreamCaptureUnsupported;
    Tally(&Counts::graph_launches);
    Machine::Get().Submit(
        stream, {"a graph", [graph = *reinterpret_cast<Graph*>(instance)] {
                   for (const Task& task : *graph) RunTask(task);
                 }});
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return RuntimeCall(__func__, [&] { delete reinterpret_cast<Graph*>(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  return RuntimeCall(__func__,
                     [&] { delete reinterpret_cast<Graph*>(instance); });
}

}  // extern "C"
}  // namespace paddle::emulator
