#include <tsl/robin_set.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "framework/passes/pass.h"

namespace paddle::framework {
namespace {

// Floats are told apart by their bits: 0.0 is not -0.0.
template <typename T>
bool IsSame(const T& a, const T& b) {
  if constexpr (std::same_as<T, double>) {
    return Scalar(a) == Scalar(b);
  } else if constexpr (std::same_as<T, Floats>) {
    return std::ranges::equal(a, b, IsSame<double>);
  } else {
    return a == b;
  }
}

bool IsSameAttribute(const std::optional<Attribute>& a,
                     const std::optional<Attribute>& b) {
  if (!a || !b) return !a && !b;
  return std::visit(
      [&b]<typename T>(const T& value) {
        return IsSame(value, std::get<T>(*b));
      },
      *a);
}

class Hasher {
 public:
  template <typename T>
  void Add(const T& value) {
    if constexpr (std::same_as<T, Scalar>) {
      value.Visit([this](auto number) { this->Add(number); });
    } else if constexpr (std::same_as<T, BlockIndex>) {
      Add(value.index);
    } else if constexpr (std::same_as<T, ConstantTensor>) {
      constexpr size_t kSample = 256;
      Add(value.bytes().substr(0, kSample));
    } else if constexpr (requires { std::hash<T>()(value); }) {
      hash_ =
          (std::rotl(hash_, 23) ^ std::hash<T>()(value)) * 0x9e3779b97f4a7c15;
    } else {
      for (const auto& item : value) Add(item);
    }
  }

  size_t hash() const { return hash_ ^ hash_ >> 32; }

 private:
  size_t hash_ = 0;
};

struct HashOfWork {
  size_t operator()(const Node* node) const {
    Hasher hasher;
    hasher.Add(node->def);
    hasher.Add(node->inputs.ids);
    for (const std::optional<Attribute>& attr : node->attrs) {
      if (attr)
        std::visit([&hasher](const auto& value) { hasher.Add(value); }, *attr);
    }
    return hasher.hash();
  }
};

struct IsSameWork {
  bool operator()(const Node* a, const Node* b) const {
    return a->def == b->def && a->inputs.ids == b->inputs.ids &&
           a->inputs.starts == b->inputs.starts &&
           a->outputs.starts == b->outputs.starts &&
           std::ranges::equal(a->attrs, b->attrs, IsSameAttribute);
  }
};

}  // namespace

void MergeCommonSubexpressions(Graph& graph,
                               const platform::DeviceContext& /*device*/) {
  tsl::robin_set<const Node*, HashOfWork, IsSameWork,
                 std::allocator<const Node*>, /*StoreHash=*/true>
      seen;
  seen.reserve(graph.nodes().size());
  graph.Rewrite([&seen](const Node& node) -> const std::vector<ValueId>* {
    if (node.is_collective) return nullptr;
    const auto [first, is_new] = seen.insert(&node);
    return is_new ? nullptr : &(*first)->outputs.ids;
  });
}

}  // namespace paddle::framework
