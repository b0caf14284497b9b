// Chooses among cuDNN's engines, and runs the one chosen.

#include "operators/engines/conv/cuda/cudnn.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "operators/engines/conv/cuda/cudnn_graph.h"
#include "operators/engines/conv/cuda/library_plans.h"
#include "operators/engines/gemm/tensor_cores.h"
#include "platform/base/logging.h"
#include "platform/cuda/recorder.h"
#include "platform/cuda/runtime.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace cudnn {
namespace {

constexpr int64_t kMostWorkspace = int64_t{128} << 20;
constexpr int64_t kMostCandidates = 64;

struct Needs {
  bool allows_tensor_cores;
  bool must_keep_nan;
};

// Only the engines that sum the products as they are, and in a fixed order. The
// transforms of the others lose digits, and spread a NaN.
bool Suits(const Descriptor& config, Needs needs) {
  const auto notes =
      config
          .Children(CUDNN_ATTR_ENGINECFG_ENGINE,
                    CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1)
          .at(0)
          .Get<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                            CUDNN_TYPE_NUMERICAL_NOTE,
                                            CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  const auto count = [&notes](cudnnBackendNumericalNote_t note) {
    return std::ranges::count(notes, note);
  };
  const int64_t strict = count(CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP);
  const int64_t harmless =
      strict +
      (needs.allows_tensor_cores ? count(CUDNN_NUMERICAL_NOTE_TENSOR_CORE) : 0);
  return harmless == std::ssize(notes) && (strict > 0 || !needs.must_keep_nan);
}

// The best engine for one graph that has not been refused. Its handle's lock
// guards it.
class Choice {
 public:
  struct Plan {
    Descriptor descriptor;
    int64_t workspace_bytes;
  };

  // Null if none is left.
  std::shared_ptr<const Plan> Get(const Graph& graph, cudnnHandle_t handle,
                                  Needs needs) {
    if (!plan_ && !is_exhausted_) {
      is_exhausted_ = true;  // In case the search throws.
      plan_ = Search(graph.Describe(handle), handle, needs);
      is_exhausted_ = !plan_;
    }
    return plan_;
  }

  void Refuse() { plan_ = nullptr; }

 private:
  // The candidates are asked for again after a refusal, which is rare.
  std::shared_ptr<const Plan> Search(const Descriptor& graph,
                                     cudnnHandle_t handle, Needs needs) {
    int64_t position = 0;
    for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
      for (const Descriptor& config : Candidates(graph, mode)) {
        if (position++ < tried_) continue;
        tried_ = position;
        if (!Suits(config, needs)) continue;
        if (auto plan = TryPlan(config, handle)) return plan;
      }
    }
    return nullptr;
  }

  static std::vector<Descriptor> Candidates(const Descriptor& graph,
                                            cudnnBackendHeurMode_t mode) {
    return Descriptor(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
        .Set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .Set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode)
        .Finalize()
        .Children(CUDNN_ATTR_ENGINEHEUR_RESULTS,
                  CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, kMostCandidates);
  }

  // The heuristics also list engines that turn out not to take the graph.
  static std::shared_ptr<const Plan> TryPlan(const Descriptor& config,
                                             cudnnHandle_t handle) {
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    plan.Set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle)
        .Set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config);
    if (PADDLET_IMPORTED(Library, cudnnBackendFinalize)(plan.get()) !=
        CUDNN_STATUS_SUCCESS)
      return nullptr;
    const int64_t bytes =
        plan.Get<int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                          CUDNN_TYPE_INT64, 1)
            .at(0);
    if (bytes > kMostWorkspace) return nullptr;
    return std::make_shared<Plan>(Plan{plan, bytes});
  }

  int64_t tried_ = 0;
  bool is_exhausted_ = false;
  std::shared_ptr<const Plan> plan_;
};

// One for each GPU. It serves one thread at a time.
struct Session {
  static Session& Of(Place place) {
    static auto* const all = new std::map<int, Session>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return (*all)[place.index];
  }

  bool Run(const platform::CUDADeviceContext& device, const Graph& graph,
           Needs needs) {
    const std::lock_guard lock(mutex);
    std::vector<int64_t> key = graph.Key();
    key.push_back(needs.allows_tensor_cores);
    const auto choice =
        choices.Find(key, [] { return std::make_shared<Choice>(); });
    device.MakeCurrent();
    if (handle == nullptr) PADDLET_CUDNN(cudnnCreate, &handle);
    PADDLET_CUDNN(cudnnSetStream, handle, device.stream());
    while (const auto plan = choice->Get(graph, handle, needs)) {
      const auto workspace =
          platform::Allocate(device.GetPlace(), plan->workspace_bytes);
      try {
        PADDLET_CUDNN(cudnnBackendExecute, handle, plan->descriptor.get(),
                      graph.Bind(workspace->data()).get());
        platform::cuda::KeepForReplays(plan);
        ++platform::cuda::ThreadActivity().cudnn_calls;
        return true;
      } catch (const DeviceError& error) {
        platform::LogVerbose("Trying cuDNN's next engine: ", error.what());
        choice->Refuse();
      }
    }
    return false;
  }

  std::mutex mutex;
  cudnnHandle_t handle = nullptr;
  LibraryPlans<Choice> choices;
};

}  // namespace
}  // namespace cudnn

bool TryCudnn(const Convolution& convolution, ConvolutionTensors& tensors,
              ConvDirection direction, const Finishing& finishing) {
  if (!platform::ConfiguredCudnn() || cudnn::Library() == nullptr) return false;
  const std::optional<cudnn::Graph> graph =
      cudnn::Graph::Of(convolution, tensors, direction, finishing);
  if (!graph) return false;
  const Place place = tensors.image.place();
  const framework::DataType dtype = tensors.image.dtype();
  try {
    return cudnn::Session::Of(place).Run(
        static_cast<const platform::CUDADeviceContext&>(
            platform::DeviceContext::Get(place)),
        *graph,
        // For float64, tensor cores lose nothing.
        {UsesTensorCores(dtype) || dtype == framework::DataType::kFloat64,
         graph->clamps()});
  } catch (const DeviceError& error) {
    platform::LogVerbose("Convolving without cuDNN: ", error.what());
    return false;
  }
}

}  // namespace paddle::operators
