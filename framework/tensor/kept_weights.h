#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "framework/tensor/tensor.h"
#include "platform/base/export.h"

namespace paddle::framework {

// Gives a model's weights back, bit for bit, once its program has been
// prepared. Where a pass has only rearranged a weight, no second copy is held.
class PADDLET_API KeptWeights {
 public:
  void Add(const std::string& name, const Tensor& weight);

  // Lets go of any weight that has the elements of `dense`, in that order.
  // From now on `restore` makes them.
  void Supersede(const Tensor& dense, const std::function<Tensor()>& restore);

  std::vector<std::string> names() const;

  // Undefined for an unknown name.
  Tensor Get(std::string_view name) const;

 private:
  std::map<std::string, std::function<Tensor()>, std::less<>> getters_;
  // The weights that are held as they came, by their addresses.
  std::multimap<const std::byte*, std::pair<std::string, TensorMeta>> held_;
};

}  // namespace paddle::framework
