#include "platform/cuda/recorder.h"

#include <shared_mutex>
#include <utility>
#include <vector>

#include "platform/base/flags.h"
#include "platform/base/logging.h"
#include "platform/cuda/gpu.h"
#include "platform/errors.h"
#include "platform/memory/pooled_allocation.h"

namespace paddle::platform::cuda {
namespace {

struct GraphDeleter {
  void operator()(cudaGraph_t graph) const {
    LogFailure(cudaGraphDestroy(graph), "cudaGraphDestroy");
  }
  void operator()(cudaGraphExec_t graph) const {
    LogFailure(cudaGraphExecDestroy(graph), "cudaGraphExecDestroy");
  }
};
using Graph = std::unique_ptr<CUgraph_st, GraphDeleter>;

// Captures on a stream of its own, since other threads go on using the GPU's.
class ScopedCapture {
 public:
  ScopedCapture(Place place, BlockPool& pool) : capture_{place, nullptr, pool} {
    PADDLET_CUDA(place, cudaStreamCreateWithFlags, &capture_.stream,
                 cudaStreamNonBlocking);
  }

  ~ScopedCapture() {
    if (ThreadCapture() != nullptr) LogFailure(End(), "cudaStreamEndCapture");
    LogFailure(cudaStreamDestroy(capture_.stream), "cudaStreamDestroy");
  }
  ScopedCapture(const ScopedCapture&) = delete;
  ScopedCapture& operator=(const ScopedCapture&) = delete;

  cudaGraph_t Record(FunctionRef<void()> work) {
    // Relaxed, so that the work may allocate and load kernels.
    PADDLET_CUDA(capture_.place, cudaStreamBeginCapture, capture_.stream,
                 cudaStreamCaptureModeRelaxed);
    ThreadCapture() = &capture_;
    work();
    Require(End(), "cudaStreamEndCapture", capture_.place);
    return graph_.get();
  }

 private:
  cudaError_t End() {
    ThreadCapture() = nullptr;
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(capture_.stream, &graph);
    graph_.reset(graph);
    return status;
  }

  Capture capture_;
  Graph graph_;
};

}  // namespace

struct Recorder::State {
  explicit State(Place place)
      : place(place),
        gpu(Gpu::At(place)),
        pool({StrCat("memory on ", place),
              [this](size_t bytes) { return Hold(bytes); }, [](void*) {}},
             SIZE_MAX) {}

  void* Hold(size_t bytes) {
    if (bytes > room) throw RecordingFailed();
    room -= bytes;
    return held
        .emplace_back(
            std::make_unique<PooledAllocation>(gpu.pool, bytes, place))
        ->data();
  }

  const Place place;
  Gpu& gpu;
  size_t room = ConfiguredCudaGraphBytes();
  std::vector<std::unique_ptr<Allocation>> held;
  BlockPool pool;  // Lends what is held.
};

Recorder::Recorder(Place place) : state_(std::make_shared<State>(place)) {}

Recorder::~Recorder() = default;

size_t Recorder::bytes() const {
  size_t total = 0;
  for (const auto& allocation : state_->held) total += allocation->size();
  return total;
}

Recording Recorder::Record(FunctionRef<void()> work) {
  const Place place = state_->place;
  const ScopedDevice device(place);
  cudaGraphExec_t instance = nullptr;
  try {
    const std::shared_lock recording(state_->gpu.recordings);
    ScopedCapture capture(place, state_->pool);
    PADDLET_CUDA(place, cudaGraphInstantiate, &instance, capture.Record(work),
                 0);
  } catch (const Error& error) {
    LogVerbose("Cannot record a CUDA graph: ", error.what());
    throw RecordingFailed();
  }
  return [graph = std::shared_ptr<CUgraphExec_st>(instance, GraphDeleter()),
          stream = state_->gpu.context.stream(), place] {
    ++ThreadActivity().replays;
    PADDLET_CUDA(place, cudaGraphLaunch, graph.get(), stream);
  };
}

}  // namespace paddle::platform::cuda
