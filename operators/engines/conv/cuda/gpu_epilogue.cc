#include "operators/engines/conv/cuda/gpu_epilogue.h"

#include <utility>

#include "operators/common/halves.h"

namespace paddle::operators {

using framework::DataType;
using framework::Tensor;

GpuEpilogue::GpuEpilogue(std::vector<Step> steps, DataType dtype, Place place)
    : steps_(std::move(steps)) {
  std::vector<EpilogueStep> table;
  for (Step& step : steps_) {
    const Tensor values = Tensor::Of({std::ssize(step.values)}, step.values);
    step.on_gpu = values.To(place);
    table.push_back({step.kind, step.on_gpu.data<float>()});
    if (step.kind != Kind::kAdd) continue;
    if (dtype == DataType::kFloat32) {
      step.as_bias = step.on_gpu;
      continue;
    }
    Tensor narrow(dtype, values.dims());
    Narrow(values, narrow);
    if (ToFloats(narrow) == step.values) step.as_bias = narrow.To(place);
  }
  const auto bytes = static_cast<int64_t>(table.size() * sizeof(EpilogueStep));
  table_ = Tensor::Wrap(table.data(), DataType::kUInt8, {bytes}, {1}).To(place);
}

}  // namespace paddle::operators
