// Stands in for cuDNN's graph interface.

#include <cudnn.h>

#include <algorithm>
#include <span>

#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/libraries/cudnn_graph.h"

namespace paddle::emulator {
namespace {

constexpr int64_t kEngineWorkspace = 1000;

struct DnnHandle {
  int device;
  cudaStream_t stream = nullptr;
};

Descriptor& DescriptorOf(const void* handle) {
  return *static_cast<Descriptor*>(const_cast<void*>(handle));
}

size_t SizeOf(cudnnBackendAttributeType_t type) {
  if (type == CUDNN_TYPE_BOOLEAN) return 1;
  const bool is_wide = type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_DOUBLE ||
                       type == CUDNN_TYPE_HANDLE || type == CUDNN_TYPE_VOID_PTR;
  return is_wide ? 8 : 4;
}

bool IsValidTensor(const Descriptor& tensor) {
  const Sizes sizes = tensor.List<int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS);
  const Sizes strides = tensor.List<int64_t>(CUDNN_ATTR_TENSOR_STRIDES);
  return sizes.size() == strides.size() && std::ranges::min(sizes) > 0 &&
         std::ranges::min(strides) > 0;
}

void RankEngines(Descriptor& heuristic) {
  Tally(&Counts::queries);
  const Descriptor& graph =
      heuristic.Child(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
  heuristic.attributes[CUDNN_ATTR_ENGINEHEUR_RESULTS] = {};
  for (const Notes& notes : ConvolutionGraph(graph).Engines()) {
    Descriptor engine = {CUDNN_BACKEND_ENGINE_DESCRIPTOR, /*is_final=*/true};
    engine.Add(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph);
    engine.Set(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, notes);
    Descriptor config = {CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, /*is_final=*/true};
    config.Add(CUDNN_ATTR_ENGINECFG_ENGINE, engine);
    heuristic.Add(CUDNN_ATTR_ENGINEHEUR_RESULTS, config);
  }
}

cudnnStatus_t Finalize(Descriptor& descriptor) {
  switch (descriptor.type) {
    case CUDNN_BACKEND_TENSOR_DESCRIPTOR:
      if (!IsValidTensor(descriptor)) return CUDNN_STATUS_BAD_PARAM;
      break;
    case CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR:
      if (!ConvolutionGraph(descriptor).HasConsistentShapes())
        Fault("the shapes in a cuDNN graph do not agree");
      break;
    case CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR:
      RankEngines(descriptor);
      break;
    case CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR:
      descriptor.Set(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                     Sizes{kEngineWorkspace});
      break;
    default:
      break;
  }
  descriptor.is_final = true;
  return CUDNN_STATUS_SUCCESS;
}

void Execute(Stream& stream, const Descriptor& plan, const Descriptor& pack) {
  const Descriptor& engine = plan.Child(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG)
                                 .Child(CUDNN_ATTR_ENGINECFG_ENGINE);
  const Sizes ids = pack.List<int64_t>(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto data = pack.List<void*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
  std::map<int64_t, void*> addresses;
  for (size_t i = 0; i < ids.size(); ++i) addresses[ids[i]] = data.at(i);
  const ConvolutionGraph graph(engine.Child(CUDNN_ATTR_ENGINE_OPERATION_GRAPH));
  const Notes notes = engine.List<cudnnBackendNumericalNote_t>(
      CUDNN_ATTR_ENGINE_NUMERICAL_NOTE);
  const auto workspace = pack.Get<uint64_t>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE);
  // A plan owns its kernel, so a graph must not outlive it.
  const std::weak_ptr kernel =
      plan[CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG].descriptors[0];
  Machine::Get().Launch(
      stream,
      std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_TENSOR_CORE) > 0
          ? "cuDNN on tensor cores"
          : "cuDNN",
      0, [=, device = stream.device(), is_replayed = bool{stream.capture}] {
        if (is_replayed && kernel.expired()) Fault("the plan is destroyed");
        Memory::Get().Require(workspace, kEngineWorkspace, device);
        graph.Run(notes, device, addresses);
        return 0;
      });
}

}  // namespace

extern "C" {

size_t cudnnGetVersion() { return CUDNN_VERSION; }

const char* cudnnGetErrorString(cudnnStatus_t /*status*/) {
  return "emulated cuDNN error";
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return Call<cudnnStatus_t>(__func__, [&] {
    *handle = reinterpret_cast<cudnnHandle_t>(new DnnHandle{CurrentDevice()});
  });
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return Call<cudnnStatus_t>(
      __func__, [&] { reinterpret_cast<DnnHandle*>(handle)->stream = stream; });
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type,
                                           cudnnBackendDescriptor_t* handle) {
  return Call<cudnnStatus_t>(__func__, [&] { *handle = new Descriptor{type}; });
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t handle) {
  return Call<cudnnStatus_t>(__func__, [&] { delete &DescriptorOf(handle); });
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type,
                                       int64_t count, const void* values) {
  Descriptor& descriptor = DescriptorOf(handle);
  if (descriptor.is_final) return CUDNN_STATUS_NOT_INITIALIZED;
  if (type != CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    const auto* bytes = static_cast<const std::byte*>(values);
    descriptor.Set(name, std::vector(bytes, bytes + count * SizeOf(type)));
    return CUDNN_STATUS_SUCCESS;
  }
  for (void* child : std::span(static_cast<void* const*>(values), count)) {
    if (!DescriptorOf(child).is_final)
      return CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
    descriptor.Add(name, DescriptorOf(child));
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t handle) {
  return Call<cudnnStatus_t>(__func__,
                             [&] { return Finalize(DescriptorOf(handle)); });
}

// Descriptors are copied into ones that the caller has made.
cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t const handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type,
                                       int64_t wanted, int64_t* count,
                                       void* values) {
  const Descriptor& descriptor = DescriptorOf(handle);
  if (!descriptor.is_final) return CUDNN_STATUS_NOT_INITIALIZED;
  const auto& [bytes, children] = descriptor[name];
  if (type != CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    *count = std::min<int64_t>(wanted, bytes.size() / SizeOf(type));
    std::copy_n(bytes.begin(), *count * SizeOf(type),
                static_cast<std::byte*>(values));
    return CUDNN_STATUS_SUCCESS;
  }
  *count = std::min(wanted, std::ssize(children));
  for (int64_t i = 0; i < *count; ++i) {
    Descriptor& to = DescriptorOf(static_cast<void**>(values)[i]);
    if (to.type != children[i]->type) return CUDNN_STATUS_BAD_PARAM;
    to = *children[i];
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle,
                                  cudnnBackendDescriptor_t plan,
                                  cudnnBackendDescriptor_t pack) {
  return Call<cudnnStatus_t>(__func__, [&] {
    const auto& state = *reinterpret_cast<DnnHandle*>(handle);
    Stream* stream = Machine::Get().Find(state.stream);
    if (stream == nullptr || stream->device() != state.device ||
        state.device != CurrentDevice())
      Fault("a cuDNN handle is used with another device's stream");
    if (!DescriptorOf(plan).is_final || !DescriptorOf(pack).is_final)
      return CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
    Execute(*stream, DescriptorOf(plan), DescriptorOf(pack));
    return CUDNN_STATUS_SUCCESS;
  });
}

}  // extern "C"
}  // namespace paddle::emulator
