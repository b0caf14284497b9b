#include "operators/engines/conv/cuda/cudnn_graph.h"

#include <algorithm>
#include <array>
#include <utility>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cuda/library_plans.h"

namespace paddle::operators::cudnn {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;

constexpr int kWidestAlignment = 16;

struct ConvolutionNames {
  cudnnBackendDescriptorType_t operation;
  Descriptor::Name image, filter, features, window, alpha, beta;
};

#define PADDLET_NAMES(operation, prefix, image, filter, features)           \
  ConvolutionNames {                                                        \
    CUDNN_BACKEND_OPERATION_CONVOLUTION_##operation##_DESCRIPTOR,           \
        prefix##image, prefix##filter, prefix##features, prefix##CONV_DESC, \
        prefix##ALPHA, prefix##BETA                                         \
  }

// By ConvDirection.
constexpr std::array kNames = {
    PADDLET_NAMES(BACKWARD_DATA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_, DX,
                  W, DY),
    PADDLET_NAMES(BACKWARD_FILTER, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_,
                  X, DW, DY),
    PADDLET_NAMES(FORWARD, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_, X, W, Y)};

#undef PADDLET_NAMES

cudnnDataType_t CudnnType(DataType dtype) {
  if (dtype == DataType::kFloat16) return CUDNN_DATA_HALF;
  if (dtype == DataType::kBFloat16) return CUDNN_DATA_BFLOAT16;
  return dtype == DataType::kFloat32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
}

// Its engines pad both sides alike, and count elements in 32 bits.
bool Fits(const Window& window, ConvolutionTensors& tensors) {
  const auto is_even = [](const WindowAxis& axis) {
    const int64_t room = axis.image + 2 * axis.pad_before - axis.extent();
    return room >= 0 && room / axis.stride + 1 == axis.positions;
  };
  return (window.rank == 2 || window.rank == 3) &&
         std::ranges::all_of(window, is_even) &&
         std::ranges::all_of(tensors.all(), [](const Tensor* tensor) {
           return tensor->numel() > 0 && tensor->numel() <= INT32_MAX;
         });
}

}  // namespace

std::optional<Graph> Graph::Of(const Convolution& convolution,
                               ConvolutionTensors& tensors,
                               ConvDirection direction,
                               const Finishing& finishing) {
  if (!Fits(convolution.window, tensors)) return std::nullopt;
  Graph graph(convolution.window, direction);
  graph.has_channels_last_ = std::ranges::all_of(
      tensors.all(), [](const Tensor* one) { return HasChannelsLast(*one); });
  for (const Tensor* tensor : tensors.all()) graph.Add(*tensor);
  if (finishing.epilogue != nullptr && !graph.AddEpilogue(finishing))
    return std::nullopt;
  return graph;
}

// cuDNN tells the layout from the strides, even those of axes of size 1.
int Graph::Add(const Tensor& tensor) {
  const Dims& dims = tensor.dims();
  operands_.push_back(
      {tensor.dtype(), dims,
       has_channels_last_ ? ChannelsLastStrides(dims) : DenseStrides(dims),
       const_cast<std::byte*>(tensor.raw_data())});
  return static_cast<int>(operands_.size()) - 1;
}

// One number, or one for each channel.
int Graph::AddVector(const Tensor& vector) {
  Dims dims = Dims::Filled(window_.rank + 2, 1);
  dims[1] = vector.numel();
  return Add(vector.Reshape(dims));
}

int Graph::Apply(cudnnPointwiseMode_t mode, int x, int y) {
  operands_.push_back(operands_[x]);
  chain_.push_back({mode, x, y, static_cast<int>(operands_.size()) - 1});
  return chain_.back().result;
}

bool Graph::AddEpilogue(const Finishing& finishing) {
  using enum GpuEpilogue::Kind;
  int x = static_cast<int>(direction_);
  const Operand result = operands_[x];
  operands_[x].dtype = DataType::kFloat32;
  operands_[x].data = nullptr;

  std::span steps = finishing.epilogue->steps();
  // The precompiled engines add a residual before the bias.
  const bool leads_with_residual =
      steps.size() > 1 && steps[1].kind == kAddResidual;
  if (leads_with_residual)
    x = Apply(CUDNN_POINTWISE_ADD, x, Add(finishing.residual));
  for (const GpuEpilogue::Step& step : steps) {
    const auto number = [&](int i) {
      return AddVector(step.on_gpu.Slice(0, i, 1));
    };
    switch (step.kind) {
      case kAdd:
        x = Apply(
            CUDNN_POINTWISE_ADD, x,
            AddVector(step.as_bias.defined() ? step.as_bias : step.on_gpu));
        break;
      case kAddResidual:
        if (!leads_with_residual)
          x = Apply(CUDNN_POINTWISE_ADD, x, Add(finishing.residual));
        break;
      case kMul:
        x = Apply(CUDNN_POINTWISE_MUL, x, AddVector(step.on_gpu));
        break;
      case kAtLeast:
        x = step.is_relu() ? Apply(CUDNN_POINTWISE_RELU_FWD, x)
                           : Apply(CUDNN_POINTWISE_MAX, x, number(0));
        break;
      case kAtMost:
        x = Apply(CUDNN_POINTWISE_MIN, x, number(0));
        break;
      case kHardSwish: {
        int gate = Apply(CUDNN_POINTWISE_ADD, x, number(0));
        gate = Apply(CUDNN_POINTWISE_RELU_FWD, gate);
        gate = Apply(CUDNN_POINTWISE_MIN, gate, number(1));
        x = Apply(CUDNN_POINTWISE_MUL, x, gate);
        x = Apply(CUDNN_POINTWISE_DIV, x, number(2));
        break;
      }
      default:
        return false;
    }
  }
  operands_[x] = result;
  return true;
}

bool Graph::clamps() const {
  return std::ranges::any_of(chain_, [](const Pointwise& step) {
    return step.mode == CUDNN_POINTWISE_RELU_FWD ||
           step.mode == CUDNN_POINTWISE_MAX || step.mode == CUDNN_POINTWISE_MIN;
  });
}

std::vector<int64_t> Graph::Key() const {
  std::vector<int64_t> key = {static_cast<int64_t>(direction_), window_.rank,
                              has_channels_last_, std::ssize(operands_)};
  for (const WindowAxis& axis : window_)
    key.insert(key.end(), {axis.stride, axis.dilation, axis.pad_before});
  for (const Operand& operand : operands_) {
    key.push_back(static_cast<int64_t>(operand.dtype));
    key.push_back(AlignmentOf(operand.data, kWidestAlignment));
    key.insert(key.end(), operand.dims.begin(), operand.dims.end());
  }
  for (const Pointwise& step : chain_)
    key.insert(key.end(), {step.mode, step.x, step.y});
  return key;
}

Descriptor Graph::DescribeConvolution(
    std::span<const Descriptor> tensors) const {
  const auto of_axes = [this](int64_t WindowAxis::* number) {
    std::vector<int64_t> numbers;
    for (const WindowAxis& axis : window_) numbers.push_back(axis.*number);
    return numbers;
  };
  const bool is_double = operands_[1].dtype == DataType::kFloat64;
  const Descriptor window =
      Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
          .Set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE,
               is_double ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT)
          .Set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
               CUDNN_CROSS_CORRELATION)
          .Set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, window_.rank)
          .Set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS,
               of_axes(&WindowAxis::pad_before))
          .Set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS,
               of_axes(&WindowAxis::pad_before))
          .Set(CUDNN_ATTR_CONVOLUTION_DILATIONS, of_axes(&WindowAxis::dilation))
          .Set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES,
               of_axes(&WindowAxis::stride))
          .Finalize();
  const ConvolutionNames& names = kNames[static_cast<size_t>(direction_)];
  Descriptor operation(names.operation);
  operation.Set(names.image, tensors[0])
      .Set(names.filter, tensors[1])
      .Set(names.features, tensors[2])
      .Set(names.window, window);
  if (is_double) {
    operation.Set(names.alpha, CUDNN_TYPE_DOUBLE, 1.0)
        .Set(names.beta, CUDNN_TYPE_DOUBLE, 0.0);
  } else {
    operation.Set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F)
        .Set(names.beta, CUDNN_TYPE_FLOAT, 0.0F);
  }
  return operation.Finalize();
}

Descriptor Graph::Describe(cudnnHandle_t handle) const {
  std::vector<Descriptor> tensors;
  tensors.reserve(operands_.size());
  for (const auto& [dtype, dims, strides, data] : operands_) {
    tensors.push_back(Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
                          .Set(CUDNN_ATTR_TENSOR_UNIQUE_ID, std::ssize(tensors))
                          .Set(CUDNN_ATTR_TENSOR_DATA_TYPE,
                               CUDNN_TYPE_DATA_TYPE, CudnnType(dtype))
                          .Set(CUDNN_ATTR_TENSOR_DIMENSIONS,
                               std::span(dims.begin(), dims.end()))
                          .Set(CUDNN_ATTR_TENSOR_STRIDES,
                               std::span(strides.begin(), strides.end()))
                          .Set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT,
                               AlignmentOf(data, kWidestAlignment))
                          .Set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN,
                               data == nullptr)
                          .Finalize());
  }
  std::vector operations = {DescribeConvolution(tensors)};
  for (const auto& [mode, x, y, result] : chain_) {
    Descriptor operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    operation
        .Set(
            CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR,
            Descriptor(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
                .Set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
                .Set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE,
                     CUDNN_DATA_FLOAT)
                .Finalize())
        .Set(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, tensors[x])
        .Set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, tensors[result]);
    if (y >= 0) operation.Set(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, tensors[y]);
    operations.push_back(operation.Finalize());
  }
  return Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .Set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operations)
      .Set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
      .Finalize();
}

Descriptor Graph::Bind(void* workspace) const {
  std::vector<int64_t> ids;
  std::vector<void*> addresses;
  for (int64_t id = 0; id < std::ssize(operands_); ++id) {
    if (operands_[id].data == nullptr) continue;
    ids.push_back(id);
    addresses.push_back(operands_[id].data);
  }
  return Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
      .Set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
      .SetArray(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                std::ssize(addresses), addresses.data())
      .Set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace)
      .Finalize();
}

}  // namespace paddle::operators::cudnn
