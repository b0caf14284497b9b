#include "operators/engines/conv/cudnn.h"

#include <cudnn.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "platform/base/logging.h"
#include "platform/cuda/library.h"
#include "platform/device_context.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;
using platform::CUDADeviceContext;

constexpr size_t kMostWorkspace = size_t{256} << 20;

void* Cudnn() {
  static void* const library =
      platform::cuda::OpenLibrary(StrCat("libcudnn.so.", CUDNN_MAJOR));
  return library;
}

#define PADDLET_CUDNN_FUNCTION(function) PADDLET_IMPORTED(Cudnn, function)

void Require(cudnnStatus_t status, const char* call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw DeviceError(
      call, " failed: ", PADDLET_CUDNN_FUNCTION(cudnnGetErrorString)(status));
}

#define PADDLET_CUDNN(function, ...) \
  Require(PADDLET_CUDNN_FUNCTION(function)(__VA_ARGS__), #function)

// Calls `body` with the GPU's handle, which serves one thread at a time.
template <typename Body>
void WithHandle(Place place, const Body& body) {
  static auto* const handles = new std::map<int, cudnnHandle_t>;
  static std::mutex mutex;
  const auto& device = static_cast<const CUDADeviceContext&>(
      platform::DeviceContext::Get(place));
  device.MakeCurrent();
  const std::lock_guard lock(mutex);
  cudnnHandle_t& handle = (*handles)[place.index];
  if (handle == nullptr) PADDLET_CUDNN(cudnnCreate, &handle);
  PADDLET_CUDNN(cudnnSetStream, handle, device.stream());
  body(handle);
}

template <typename Struct>
using Owned = std::unique_ptr<Struct, cudnnStatus_t (*)(Struct*)>;

template <typename Struct>
Owned<Struct> Make(cudnnStatus_t (*create)(Struct**),
                   cudnnStatus_t (*destroy)(Struct*)) {
  Struct* made = nullptr;
  Require(create(&made), "making a cuDNN descriptor");
  return {made, destroy};
}

cudnnDataType_t CudnnType(DataType dtype) {
  if (dtype == DataType::kFloat16) return CUDNN_DATA_HALF;
  if (dtype == DataType::kBFloat16) return CUDNN_DATA_BFLOAT16;
  return dtype == DataType::kFloat32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
}

int Int(int64_t number) { return static_cast<int>(number); }

Owned<cudnnTensorStruct> DescribeTensor(DataType dtype, const Dims& dims) {
  auto tensor = Make(PADDLET_CUDNN_FUNCTION(cudnnCreateTensorDescriptor),
                     PADDLET_CUDNN_FUNCTION(cudnnDestroyTensorDescriptor));
  PADDLET_CUDNN(cudnnSetTensor4dDescriptor, tensor.get(), CUDNN_TENSOR_NCHW,
                CudnnType(dtype), Int(dims[0]), Int(dims[1]), Int(dims[2]),
                Int(dims[3]));
  return tensor;
}

Owned<cudnnFilterStruct> DescribeFilter(DataType dtype, const Dims& dims) {
  auto filter = Make(PADDLET_CUDNN_FUNCTION(cudnnCreateFilterDescriptor),
                     PADDLET_CUDNN_FUNCTION(cudnnDestroyFilterDescriptor));
  PADDLET_CUDNN(cudnnSetFilter4dDescriptor, filter.get(), CudnnType(dtype),
                CUDNN_TENSOR_NCHW, Int(dims[0]), Int(dims[1]), Int(dims[2]),
                Int(dims[3]));
  return filter;
}

Owned<cudnnConvolutionStruct> DescribeConvolution(DataType dtype,
                                                  const Convolution& given) {
  auto made = Make(PADDLET_CUDNN_FUNCTION(cudnnCreateConvolutionDescriptor),
                   PADDLET_CUDNN_FUNCTION(cudnnDestroyConvolutionDescriptor));
  const auto& [down, across] = given.window.As2d();
  PADDLET_CUDNN(
      cudnnSetConvolution2dDescriptor, made.get(), Int(down.pad_before),
      Int(across.pad_before), Int(down.stride), Int(across.stride),
      Int(down.dilation), Int(across.dilation), CUDNN_CROSS_CORRELATION,
      dtype == DataType::kFloat64 ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT);
  PADDLET_CUDNN(cudnnSetConvolutionGroupCount, made.get(), Int(given.groups));
  // By default, float32 would be multiplied as TF32.
  PADDLET_CUDNN(cudnnSetConvolutionMathType, made.get(),
                SizeOf(dtype) == 2 ? CUDNN_TENSOR_OP_MATH : CUDNN_FMA_MATH);
  return made;
}

// Only the algorithms that sum the products as they are: the transforms of the
// others lose digits, and spread a NaN. The first backward ones use atomics.
bool IsPlain(cudnnConvolutionFwdAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM ||
         algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
}
bool IsPlain(cudnnConvolutionBwdDataAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
}
bool IsPlain(cudnnConvolutionBwdFilterAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1;
}

class Planned {
 public:
  Planned(Place place, const Convolution& convolution,
          const ConvolutionShapes& shapes, ConvDirection direction)
      : place_(place),
        direction_(direction),
        image_(DescribeTensor(shapes.dtype, shapes.image)),
        features_(DescribeTensor(shapes.dtype, shapes.features)),
        filter_(DescribeFilter(shapes.dtype, shapes.filter)),
        convolution_(DescribeConvolution(shapes.dtype, convolution)) {}

  // Returns whether there is one.
  bool ChooseAlgorithm() {
    bool found = false;
    WithHandle(place_, [&](cudnnHandle_t handle) {
      switch (direction_) {
        case ConvDirection::kBackwardData:
          found = Choose(handle, filter_.get(), features_.get(), image_.get(),
                         PADDLET_CUDNN_FUNCTION(
                             cudnnGetConvolutionBackwardDataAlgorithm_v7),
                         PADDLET_CUDNN_FUNCTION(
                             cudnnGetConvolutionBackwardDataWorkspaceSize));
          break;
        case ConvDirection::kBackwardFilter:
          found = Choose(handle, image_.get(), features_.get(), filter_.get(),
                         PADDLET_CUDNN_FUNCTION(
                             cudnnGetConvolutionBackwardFilterAlgorithm_v7),
                         PADDLET_CUDNN_FUNCTION(
                             cudnnGetConvolutionBackwardFilterWorkspaceSize));
          break;
        case ConvDirection::kForward:
          found = Choose(
              handle, image_.get(), filter_.get(), features_.get(),
              PADDLET_CUDNN_FUNCTION(cudnnGetConvolutionForwardAlgorithm_v7),
              PADDLET_CUDNN_FUNCTION(cudnnGetConvolutionForwardWorkspaceSize));
      }
    });
    return found;
  }

  template <typename Number>
  void Run(void* image, void* filter, void* features) const {
    const Number one = 1;
    const Number zero = 0;
    const auto workspace = platform::Allocate(place_, workspace_bytes_);
    WithHandle(place_, [&](cudnnHandle_t handle) {
      switch (direction_) {
        case ConvDirection::kBackwardData:
          return PADDLET_CUDNN(
              cudnnConvolutionBackwardData, handle, &one, filter_.get(), filter,
              features_.get(), features, convolution_.get(),
              static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm_),
              workspace->data(), workspace_bytes_, &zero, image_.get(), image);
        case ConvDirection::kBackwardFilter:
          return PADDLET_CUDNN(
              cudnnConvolutionBackwardFilter, handle, &one, image_.get(), image,
              features_.get(), features, convolution_.get(),
              static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm_),
              workspace->data(), workspace_bytes_, &zero, filter_.get(),
              filter);
        case ConvDirection::kForward:
          return PADDLET_CUDNN(
              cudnnConvolutionForward, handle, &one, image_.get(), image,
              filter_.get(), filter, convolution_.get(),
              static_cast<cudnnConvolutionFwdAlgo_t>(algorithm_),
              workspace->data(), workspace_bytes_, &zero, features_.get(),
              features);
      }
    });
  }

 private:
  template <typename First, typename Second, typename Result, typename Ranking,
            typename Measure>
  bool Choose(cudnnHandle_t handle, First first, Second second, Result result,
              cudnnStatus_t (*rank)(cudnnHandle_t, First, Second,
                                    cudnnConvolutionDescriptor_t, Result, int,
                                    int*, Ranking*),
              Measure measure) {
    std::array<Ranking, 16> ranked{};
    int count = 0;
    if (rank(handle, first, second, convolution_.get(), result, ranked.size(),
             &count, ranked.data()) != CUDNN_STATUS_SUCCESS)
      return false;
    for (const Ranking& candidate : std::span(ranked).first(count)) {
      algorithm_ = candidate.algo;
      if (candidate.status == CUDNN_STATUS_SUCCESS && IsPlain(candidate.algo) &&
          measure(handle, first, second, convolution_.get(), result,
                  candidate.algo, &workspace_bytes_) == CUDNN_STATUS_SUCCESS &&
          workspace_bytes_ <= kMostWorkspace)
        return true;
    }
    return false;
  }

  Place place_;
  ConvDirection direction_;
  Owned<cudnnTensorStruct> image_;
  Owned<cudnnTensorStruct> features_;
  Owned<cudnnFilterStruct> filter_;
  Owned<cudnnConvolutionStruct> convolution_;
  int algorithm_ = 0;
  size_t workspace_bytes_ = 0;
};

// cuDNN pads both sides alike, and counts elements in 32 bits. Only its 2-D
// descriptors are used here.
bool Fits(const Convolution& convolution, const ConvolutionShapes& shapes) {
  const auto is_even = [](const WindowAxis& axis) {
    const int64_t room = axis.image + 2 * axis.pad_before - axis.extent();
    return room >= 0 && room / axis.stride + 1 == axis.positions;
  };
  const auto is_countable = [](const Dims& dims) {
    return NumElements(dims) > 0 && NumElements(dims) <= INT32_MAX;
  };
  return convolution.window.rank == 2 &&
         std::ranges::all_of(convolution.window, is_even) &&
         is_countable(shapes.image) && is_countable(shapes.filter) &&
         is_countable(shapes.features);
}

bool IsAligned(const Tensor& tensor) {
  return reinterpret_cast<uintptr_t>(tensor.raw_data()) % 16 == 0;
}

}  // namespace

CudnnConvolution PlanWithCudnn(Place place, const Convolution& convolution,
                               const ConvolutionShapes& shapes,
                               ConvDirection direction) {
  if (!Fits(convolution, shapes) || Cudnn() == nullptr) return nullptr;
  std::shared_ptr<Planned> planned;
  try {
    planned = std::make_shared<Planned>(place, convolution, shapes, direction);
    if (!planned->ChooseAlgorithm()) return nullptr;
  } catch (const DeviceError& error) {
    platform::LogVerbose("Convolving without cuDNN: ", error.what());
    return nullptr;
  }
  return [planned](ConvolutionTensors tensors) {
    auto& [image, filter, features] = tensors;
    if (!IsAligned(image) || !IsAligned(filter) || !IsAligned(features))
      return false;
    const auto run = image.dtype() == DataType::kFloat64 ? &Planned::Run<double>
                                                         : &Planned::Run<float>;
    ((*planned).*run)(image.raw_data(), filter.raw_data(), features.raw_data());
    return true;
  };
}

}  // namespace paddle::operators
