// CUDA graphs: many launches, recorded once and replayed as one.

#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>

#include "platform/base/function_ref.h"
#include "platform/place.h"

namespace paddle::platform::cuda {

// The work could not be recorded, as when it needs a result on the host, or
// more memory than is worth holding for it. None of it has run.
struct RecordingFailed : std::exception {};

// Puts the recorded work on the GPU's stream. It must not outlive its Recorder.
using Recording = std::function<void()>;

// During a recording, CUDA fails any thread's wait for the whole device. So by
// default none is made once other code is known to use the GPU.
bool MayRecord(Place place);

// If this thread is recording, the graph will keep `resource` alive.
void KeepForReplays(std::shared_ptr<const void> resource);

class Recorder {
 public:
  // Its recordings may hold `most_bytes` together.
  Recorder(Place place, size_t most_bytes);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Calls `work`, whose launches on this thread are recorded instead of run.
  // It must free all that it allocates on the GPU: that memory stays with the
  // recorder, for its recordings to share. Throws RecordingFailed.
  Recording Record(FunctionRef<void()> work);

  // How much memory has stayed with it.
  size_t bytes() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace paddle::platform::cuda
