// Finds subgraphs by their shape. A pattern describes a value and, through the
// op that makes it, that op's inputs:
//
//   using namespace match;
//   const Tensor* filter;
//   if (dataflow.Matches(node, Op<ConvTrait>(Any(), Constant(&filter)))) ...
//
// Ops are known by their traits, never by their names.

#pragma once

#include <concepts>
#include <cstddef>
#include <vector>

#include "framework/ir/graph.h"

namespace paddle::framework {

class Dataflow;

template <typename T>
concept Pattern = std::predicate<const T&, const Dataflow&, ValueId>;

// Which node makes each value, and which reads it. It describes the graph as it
// was at construction, and holds while nodes keep their positions. A pass may
// empty a node, which then makes and reads nothing.
class Dataflow {
 public:
  explicit Dataflow(const Graph& graph);

  const Graph& graph() const { return graph_; }

  // Null for an input, a variable's old value or a constant.
  const Node* ProducerOf(ValueId id) const { return At(producers_, id); }

  // Null unless the value has exactly one use, and that is not as a result.
  const Node* OnlyReaderOf(ValueId id) const { return At(only_readers_, id); }

  // Whether the node's first output matches. A failed match may have set some
  // of the pattern's captures.
  bool Matches(const Node& node, const Pattern auto& pattern) const {
    return !node.outputs.ids.empty() && pattern(*this, node.outputs.ids[0]);
  }

 private:
  const Node* At(const std::vector<int>& indices, ValueId id) const;

  const Graph& graph_;
  // By ValueId: an index into the nodes, or a negative number.
  std::vector<int> producers_;
  std::vector<int> only_readers_;
};

namespace match {

// Any value.
inline auto Any(ValueId* capture = nullptr) {
  return [capture](const Dataflow& /*dataflow*/, ValueId id) {
    if (capture != nullptr) *capture = id;
    return true;
  };
}

// A value that is known when the program is prepared.
inline auto Constant(const Tensor** capture = nullptr) {
  return [capture](const Dataflow& dataflow, ValueId id) {
    const Tensor* constant = dataflow.graph().FindConstant(id);
    if (capture != nullptr) *capture = constant;
    return constant != nullptr;
  };
}

// A value of that type that also matches `pattern`.
auto OfType(DataType dtype, Pattern auto pattern) {
  return [=](const Dataflow& dataflow, ValueId id) {
    return dataflow.graph().metas()[id].dtype == dtype && pattern(dataflow, id);
  };
}

// An output of an op that has the trait, and exactly these inputs, counted over
// all its slots.
template <typename Trait>
auto Op(Pattern auto... inputs) {
  return [=](const Dataflow& dataflow, ValueId id) {
    const Node* node = dataflow.ProducerOf(id);
    [[maybe_unused]] size_t next = 0;
    return node != nullptr && node->def->trait<Trait>() != nullptr &&
           node->inputs.ids.size() == sizeof...(inputs) &&
           (inputs(dataflow, node->inputs.ids[next++]) && ...);
  };
}

}  // namespace match
}  // namespace paddle::framework
