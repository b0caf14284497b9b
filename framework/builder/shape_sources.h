#pragma once

#include <map>
#include <vector>

#include "framework/ir/graph.h"

namespace paddle::framework {

// Tells which values have one shape although their sizes are unknown: those
// that elementwise ops broadcast from the same values.
class ShapeSources {
 public:
  // The first value of that shape. The graph may have grown since the last
  // call.
  ValueId Find(const Graph& graph, ValueId id);

  // For a copy that was put among the nodes.
  void NoteInsertion(size_t position) {
    visited_ += position < visited_ ? 1 : 0;
  }

  // For the nodes from `first` on.
  void NoteRemoval(size_t first) {
    if (first < visited_) *this = {};
  }

 private:
  using Origins = std::vector<ValueId>;  // Sorted.

  void Visit(const Graph& graph, const Node& node);
  void VisitComposite(const Node& node);

  size_t visited_ = 0;
  std::map<ValueId, Origins> origins_;  // A value that is absent is its own.
  std::map<Origins, ValueId> first_;
};

}  // namespace paddle::framework
