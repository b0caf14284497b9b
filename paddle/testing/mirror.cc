#include "paddle/testing/mirror.h"

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace paddle::test {

using framework::Tensor;

Tensor Footprint(const Tensor& tensor) {
  if (tensor.numel() == 0) return tensor.View({0}, {1});
  int64_t lowest = 0;
  int64_t count = 1;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t reach = (tensor.dims()[axis] - 1) * tensor.strides()[axis];
    if (reach < 0) lowest += reach;
    count += std::abs(reach);
  }
  return tensor.View({count}, {1}, lowest);
}

Tensor Rebase(const Tensor& view, const Tensor& original, Tensor copy) {
  return Tensor::Wrap(copy.raw_data() + (view.raw_data() - original.raw_data()),
                      view.dtype(), view.dims(), view.strides(),
                      std::make_shared<Tensor>(copy), copy.place());
}

Tensor Mirror(const Tensor& tensor, Place place) {
  if (tensor.place() == place || tensor.numel() == 0) return tensor.To(place);
  const Tensor original = Footprint(tensor);
  const auto past_line = static_cast<int64_t>(
      reinterpret_cast<uintptr_t>(original.raw_data()) % platform::kAlignment);
  const int64_t skipped = past_line / SizeOf(tensor.dtype());
  Tensor copy = Tensor(tensor.dtype(), {skipped + original.numel()}, place)
                    .Slice(0, skipped, original.numel());
  copy.CopyFrom(original);
  return Rebase(tensor, original, copy);
}

}  // namespace paddle::test
