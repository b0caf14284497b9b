#include "operators/creation/constants.h"

#include <memory>
#include <vector>

namespace paddle::operators {
namespace {

framework::AttributeMap MetaAttributes(const framework::Tensor& value) {
  return {{"shape", framework::Ints(value.dims().begin(), value.dims().end())},
          {"dtype", value.dtype()}};
}

template <typename T>
std::vector<T> ElementsAs(const framework::Tensor& value) {
  const framework::Tensor dense = value.To(CPUPlace()).Contiguous();
  std::vector<T> elements(dense.numel());
  for (int64_t i = 0; i < dense.numel(); ++i) elements[i] = dense.At(i).To<T>();
  return elements;
}

}  // namespace

framework::AttributeMap ListedConstant(const framework::Tensor& value) {
  framework::AttributeMap attrs = MetaAttributes(value);
  if (framework::IsFloat(value.dtype())) {
    attrs["fp64_values"] = ElementsAs<double>(value);
  } else {
    attrs["int64_values"] = ElementsAs<int64_t>(value);
  }
  return attrs;
}

framework::AttributeMap SharedConstant(const framework::Tensor& value) {
  framework::AttributeMap attrs = MetaAttributes(value);
  attrs["value"] =
      framework::ConstantTensor{std::make_shared<framework::Tensor>(value)};
  return attrs;
}

}  // namespace paddle::operators
