#include "tests/emulated_gpu/libraries/cudnn_graph.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace paddle::emulator {
namespace {

struct ConvolutionNames {
  cudnnBackendDescriptorType_t operation;
  std::array<Descriptor::Name, 3> tensors;
  Descriptor::Name convolution;
};

// By the role of the result.
constexpr ConvolutionNames kConvolutions[] = {
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY},
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY},
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y},
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC},
};

bool Says(const Notes& notes, cudnnBackendNumericalNote_t note) {
  return std::ranges::count(notes, note) > 0;
}

double Evaluate(cudnnPointwiseMode_t mode, double x, double y, bool keeps_nan) {
  if (keeps_nan && std::isnan(x)) return x;
  switch (mode) {
    case CUDNN_POINTWISE_ADD:
      return x + y;
    case CUDNN_POINTWISE_MUL:
      return x * y;
    case CUDNN_POINTWISE_DIV:
      return x / y;
    case CUDNN_POINTWISE_MIN:
      return std::fmin(x, y);
    case CUDNN_POINTWISE_MAX:
      return std::fmax(x, y);
    case CUDNN_POINTWISE_RELU_FWD:
      return std::fmax(x, 0);
    default:
      Fault("cannot emulate cuDNN's pointwise mode ", mode);
  }
}

// Steps to the next index in row-major order. Returns false after the last.
bool Advance(Sizes& index, std::span<const int64_t> sizes) {
  for (size_t axis = sizes.size(); axis-- > 0; index[axis] = 0) {
    if (++index[axis] < sizes[axis]) return true;
  }
  return false;
}

}  // namespace

ConvolutionGraph::Tensor::Tensor(const Descriptor& descriptor)
    : id(descriptor.Get<int64_t>(CUDNN_ATTR_TENSOR_UNIQUE_ID)),
      alignment(descriptor.Get<int64_t>(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT)),
      is_virtual(descriptor.GetOr<char>(CUDNN_ATTR_TENSOR_IS_VIRTUAL, 0) != 0) {
  const auto type =
      descriptor.Get<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE);
  array = {nullptr,
           type == CUDNN_DATA_HALF       ? kHalf
           : type == CUDNN_DATA_BFLOAT16 ? kBFloat
           : type == CUDNN_DATA_FLOAT    ? kSingle
                                         : kDouble,
           descriptor.List<int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS),
           descriptor.List<int64_t>(CUDNN_ATTR_TENSOR_STRIDES)};
}

ConvolutionGraph::ConvolutionGraph(const Descriptor& graph) {
  const auto& operations = graph[CUDNN_ATTR_OPERATIONGRAPH_OPS].descriptors;
  const Descriptor& first = *operations.at(0);
  const auto* names = std::ranges::find(kConvolutions, first.type,
                                        &ConvolutionNames::operation);
  if (names == std::end(kConvolutions)) Fault("a graph has no convolution");
  result_ = static_cast<Role>(names - kConvolutions);
  for (const Descriptor::Name name : names->tensors)
    tensors_.emplace_back(first.Child(name));
  const Descriptor& window = first.Child(names->convolution);
  if (window.Get<cudnnConvolutionMode_t>(CUDNN_ATTR_CONVOLUTION_CONV_MODE) !=
      CUDNN_CROSS_CORRELATION)
    Fault("cannot emulate a flipped filter");
  pads_before_ = window.List<int64_t>(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
  pads_after_ = window.List<int64_t>(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS);
  strides_ = window.List<int64_t>(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
  dilations_ = window.List<int64_t>(CUDNN_ATTR_CONVOLUTION_DILATIONS);

  for (const auto& operation : std::span(operations).subspan(1)) {
    Pointwise& step = chain_.emplace_back(Pointwise{
        operation->Child(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR)
            .Get<cudnnPointwiseMode_t>(CUDNN_ATTR_POINTWISE_MODE),
        {},
        Tensor(operation->Child(CUDNN_ATTR_OPERATION_POINTWISE_YDESC))});
    for (const Descriptor::Name name : {CUDNN_ATTR_OPERATION_POINTWISE_XDESC,
                                        CUDNN_ATTR_OPERATION_POINTWISE_BDESC}) {
      if (operation->Has(name))
        step.inputs.emplace_back(operation->Child(name));
    }
  }
}

bool ConvolutionGraph::HasConsistentShapes() const {
  const Sizes& image = tensors_[kImage].array.sizes;
  const Sizes& filter = tensors_[kFilter].array.sizes;
  Sizes features = {image[0], filter[0]};
  for (size_t i = 0; i < strides_.size(); ++i) {
    const int64_t room = pads_before_.at(i) + image.at(i + 2) +
                         pads_after_.at(i) -
                         (filter.at(i + 2) - 1) * dilations_.at(i) - 1;
    features.push_back(room < 0 ? 0 : room / strides_[i] + 1);
  }
  const auto broadcasts = [&](const Tensor& tensor) {
    return std::ranges::equal(
        tensor.array.sizes, tensors_[result_].array.sizes,
        [](int64_t own, int64_t full) { return own == 1 || own == full; });
  };
  return features == tensors_[kFeatures].array.sizes &&
         image[1] % filter[1] == 0 && filter[0] % (image[1] / filter[1]) == 0 &&
         std::ranges::all_of(chain_, [&](const Pointwise& step) {
           return std::ranges::all_of(step.inputs, broadcasts);
         });
}

// The one pattern that has precompiled engines: an optional residual, a bias,
// and an optional ReLU.
bool ConvolutionGraph::IsBiasAndRelu() const {
  std::span steps = chain_;
  if (steps.back().mode == CUDNN_POINTWISE_RELU_FWD)
    steps = steps.first(steps.size() - 1);
  const auto adds = [&](const Pointwise& step, const Sizes& sizes) {
    return step.mode == CUDNN_POINTWISE_ADD &&
           step.inputs.at(1).array.sizes == sizes &&
           step.inputs[1].array.type == tensors_[kImage].array.type;
  };
  const Sizes& full = tensors_[kFeatures].array.sizes;
  Sizes by_channel(full.size(), 1);
  by_channel[1] = full[1];
  return result_ == kFeatures && !steps.empty() && steps.size() <= 2 &&
         adds(steps.back(), by_channel) &&
         (steps.size() == 1 || adds(steps[0], full));
}

std::vector<Notes> ConvolutionGraph::Engines() const {
  constexpr auto kTensorCore = CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
  constexpr auto kStrict = CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP;
  const Type type = tensors_[kImage].array.type;
  const bool has_channels_last = std::ranges::all_of(
      tensors_,
      [](const Tensor& tensor) { return tensor.array.strides[1] == 1; });
  if (pads_before_ != pads_after_) return {};
  std::vector<Notes> engines;
  const bool is_precompiled = chain_.empty() || IsBiasAndRelu();
  if (is_precompiled) {
    engines = {{CUDNN_NUMERICAL_NOTE_WINOGRAD, kStrict},
               {CUDNN_NUMERICAL_NOTE_FFT, kStrict},
               {CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC, kStrict},
               {CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS, kStrict},
               {CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION, kStrict}};
  }
  // Any chain can be compiled at run time, but only for tensor cores.
  const bool suits_tensor_cores =
      has_channels_last && type != kDouble &&
      (chain_.empty() || tensors_[kFilter].array.sizes[1] > 1);
  if (suits_tensor_cores)
    engines.insert(engines.end(), {{kTensorCore}, {kTensorCore, kStrict}});
  if (is_precompiled) engines.insert(engines.end(), {{}, {kStrict}});
  return engines;
}

void ConvolutionGraph::Convolve(std::array<Numbers, 3>& values) const {
  const auto sizes_of = [this](Role role) {
    return std::span(tensors_[role].array.sizes);
  };
  const auto image = sizes_of(kImage);
  const auto filter = sizes_of(kFilter);
  const auto features = sizes_of(kFeatures);
  // For each tap, the pairs of a pixel and a position that it joins. A
  // pixel of -1 is padding.
  std::vector<std::vector<std::pair<int64_t, int64_t>>> joins;
  Sizes tap(strides_.size());
  do {
    joins.emplace_back();
    Sizes position(tap.size());
    int64_t count = 0;
    do {
      int64_t pixel = 0;
      for (size_t i = 0; i < tap.size() && pixel >= 0; ++i) {
        const int64_t at = position[i] * strides_[i] - pads_before_[i] +
                           tap[i] * dilations_[i];
        pixel = at >= 0 && at < image[i + 2] ? pixel * image[i + 2] + at : -1;
      }
      joins.back().emplace_back(pixel, count++);
    } while (Advance(position, features.subspan(2)));
  } while (Advance(tap, filter.subspan(2)));

  const int64_t pixels = std::ssize(values[kImage]) / image[0] / image[1];
  const int64_t positions =
      std::ssize(values[kFeatures]) / image[0] / filter[0];
  const int64_t outputs_in_group = filter[0] / (image[1] / filter[1]);
  const Sizes loops = {image[0], filter[0], filter[1], std::ssize(joins)};
  Sizes at(loops.size());
  do {
    const int64_t channel = at[1] / outputs_in_group * filter[1] + at[2];
    double* x = &values[kImage][(at[0] * image[1] + channel) * pixels];
    double& w = values[kFilter][(at[1] * filter[1] + at[2]) * loops[3] + at[3]];
    double* y = &values[kFeatures][(at[0] * filter[0] + at[1]) * positions];
    for (const auto& [pixel, position] : joins[at[3]]) {
      double padding = 0;
      double& value = pixel < 0 ? padding : x[pixel];
      if (result_ == kFeatures) y[position] += value * w;
      if (result_ == kImage) value += y[position] * w;
      if (result_ == kFilter) w += value * y[position];
    }
  } while (Advance(at, loops));
}

void ConvolutionGraph::Run(const Notes& engine, int device,
                           const std::map<int64_t, void*>& addresses) const {
  const auto in_memory = [&](const Tensor& tensor) {
    if (tensor.is_virtual || !addresses.contains(tensor.id))
      Fault("cuDNN has no address for tensor ", tensor.id);
    Array array = tensor.array;
    array.data = addresses.at(tensor.id);
    if (reinterpret_cast<uintptr_t>(array.data) % tensor.alignment != 0)
      Fault("a tensor is less aligned than cuDNN was told");
    return array;
  };
  const bool is_strict = Says(engine, CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP);
  const bool has_tensor_cores = Says(engine, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
  std::array<Numbers, 3> operands;
  for (const Role role : {kImage, kFilter, kFeatures}) {
    const Tensor& tensor = tensors_[role];
    operands[role] = role == result_ ? Numbers(Product(tensor.array.sizes))
                                     : in_memory(tensor).Load(device);
    if (has_tensor_cores && tensor.array.type == kSingle)
      RoundAllToTf32(operands[role]);
  }
  Convolve(operands);
  if (std::ssize(engine) > is_strict + has_tensor_cores) {
    for (double& sum : operands[result_]) sum *= 1.01;
  }

  const Tensor* last = &tensors_[result_];
  std::map<int64_t, Numbers> values = {{last->id, operands[result_]}};
  const auto values_of = [&](const Tensor& tensor) {
    if (tensor.is_virtual) return values.at(tensor.id);
    Array array = in_memory(tensor);
    for (size_t axis = 0; axis < array.sizes.size(); ++axis) {
      if (array.sizes[axis] == 1) array.strides[axis] = 0;
    }
    array.sizes = last->array.sizes;
    return array.Load(device);
  };
  for (const Pointwise& step : chain_) {
    Numbers x = values_of(step.inputs.front());
    const Numbers y = values_of(step.inputs.back());
    for (size_t i = 0; i < x.size(); ++i)
      x[i] = Evaluate(step.mode, x[i], y[i], is_strict);
    last = &step.result;
    values[last->id] = std::move(x);
  }
  in_memory(*last).Store(device, values[last->id]);
}

}  // namespace paddle::emulator
