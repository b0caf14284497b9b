#include "platform/cuda/recorder.h"

#include <map>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "platform/base/flags.h"
#include "platform/base/logging.h"
#include "platform/cuda/gpu.h"
#include "platform/errors.h"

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
  ScopedCapture(Place place, decltype(Capture::allocate) allocate)
      : capture_{place, nullptr, allocate} {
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

  const auto& kept() const { return capture_.kept; }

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

using IdleBlocks = std::multimap<size_t, void*>;  // By size.

// A block that goes back among the idle ones.
class Loan : public Allocation {
 public:
  Loan(IdleBlocks& idle, IdleBlocks::iterator block, Place place)
      : Allocation(block->second, block->first, place),
        idle_(idle),
        block_(idle.extract(block)) {}
  ~Loan() override { idle_.insert(std::move(block_)); }

 private:
  IdleBlocks& idle_;
  IdleBlocks::node_type block_;
};

}  // namespace

bool MayRecord(Place place) {
  if (ConfiguredRecordingWhenShared() || !IsShared(place)) return true;
  LogVerbose("Not recording a CUDA graph, since other code uses ", place);
  return false;
}

void KeepForReplays(std::shared_ptr<const void> resource) {
  if (Capture* capture = ThreadCapture())
    capture->kept.push_back(std::move(resource));
}

struct Recorder::State {
  // Any block that is large enough will do, so that the graphs of smaller
  // shapes need no more memory.
  std::shared_ptr<Allocation> Lend(size_t size) {
    auto block = idle.lower_bound(size);
    if (block == idle.end()) {
      if (bytes + size > most_bytes) throw RecordingFailed();
      const Allocation& added = *held.emplace_back(gpu.memory.Allocate(size));
      bytes += added.size();
      block = idle.emplace(added.size(), added.data());
    }
    return std::make_shared<Loan>(idle, block, gpu.context.GetPlace());
  }

  Gpu& gpu;
  const size_t most_bytes;
  size_t bytes = 0;
  std::vector<std::shared_ptr<Allocation>> held;
  IdleBlocks idle;
};

Recorder::Recorder(Place place, size_t most_bytes)
    : state_(std::make_shared<State>(State{Gpu::At(place), most_bytes})) {}

Recorder::~Recorder() = default;

size_t Recorder::bytes() const { return state_->bytes; }

Recording Recorder::Record(FunctionRef<void()> work) {
  Gpu& gpu = state_->gpu;
  const Place place = gpu.context.GetPlace();
  const ScopedDevice device(place);
  const auto allocate = [this](size_t bytes) { return state_->Lend(bytes); };
  CUstream_st* const stream = gpu.context.stream();
  try {
    const std::shared_lock recording(gpu.recordings);
    ScopedCapture capture(place, allocate);
    cudaGraphExec_t instance = nullptr;
    PADDLET_CUDA(place, cudaGraphInstantiate, &instance, capture.Record(work),
                 0);
    return [graph = std::shared_ptr<CUgraphExec_st>(instance, GraphDeleter()),
            kept = capture.kept(), stream, place] {
      ++ThreadActivity().replays;
      PADDLET_CUDA(place, cudaGraphLaunch, graph.get(), stream);
    };
  } catch (const Error& error) {
    LogVerbose("Cannot record a CUDA graph: ", error.what());
    throw RecordingFailed();
  }
}

}  // namespace paddle::platform::cuda
