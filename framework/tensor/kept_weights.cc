#include "framework/tensor/kept_weights.h"

#include <algorithm>
#include <bit>
#include <span>

namespace paddle::framework {
namespace {

// Quantised weights are often declared as float32.
bool HoldsOnlyInt8s(const Tensor& weight) {
  const auto is_int8 = [](float x) {
    return x >= INT8_MIN && x <= INT8_MAX &&
           std::bit_cast<uint32_t>(x) ==
               std::bit_cast<uint32_t>(
                   static_cast<float>(static_cast<int8_t>(x)));
  };
  return weight.dtype() == DataType::kFloat32 &&
         std::ranges::all_of(std::span(weight.data<float>(), weight.numel()),
                             is_int8);
}

template <typename From, typename To>
Tensor Converted(const Tensor& from) {
  Tensor to(kDataTypeOf<To>, from.dims());
  std::copy_n(from.data<From>(), from.numel(), to.data<To>());
  return to;
}

}  // namespace

void KeptWeights::Add(const std::string& name, const Tensor& weight) {
  const bool is_plain = weight.place().is_cpu() && weight.is_contiguous();
  if (is_plain && HoldsOnlyInt8s(weight)) {
    getters_[name] = [bytes = Converted<float, int8_t>(weight)] {
      return Converted<int8_t, float>(bytes);
    };
    return;
  }
  getters_[name] = [weight] { return weight; };
  if (is_plain) held_.insert({weight.raw_data(), {name, weight.meta()}});
}

void KeptWeights::Supersede(const Tensor& dense,
                            const std::function<Tensor()>& restore) {
  for (auto [held, end] = held_.equal_range(dense.raw_data()); held != end;) {
    const auto& [name, meta] = held->second;
    if (meta.dtype != dense.dtype() ||
        NumElements(meta.dims) != dense.numel()) {
      ++held;
      continue;
    }
    getters_[name] = [restore, dims = meta.dims] {
      return restore().Reshape(dims);
    };
    held = held_.erase(held);
  }
}

std::vector<std::string> KeptWeights::names() const {
  std::vector<std::string> names;
  names.reserve(getters_.size());
  for (const auto& [name, getter] : getters_) names.push_back(name);
  return names;
}

Tensor KeptWeights::Get(std::string_view name) const {
  const auto found = getters_.find(name);
  return found == getters_.end() ? Tensor() : found->second();
}

}  // namespace paddle::framework
