// The part of a tensor that slice, strided_slice and set_value pick out.

#pragma once

#include <optional>
#include <vector>

#include "framework/op/op_context.h"
#include "operators/common/arguments.h"

namespace paddle::operators {

// How one of those ops spells its arguments.
struct SliceArguments {
  IntsArgument starts;
  IntsArgument ends;
  std::optional<IntsArgument> steps;
  framework::Key dropped_axes;

  void AddTo(framework::OpDef& op) const;
};

class Slicing {
 public:
  // Of the op's slot Input. Bounds are read as Python reads them.
  Slicing(const framework::InferContext& ctx, const SliceArguments& arguments);

  // The part's shape, with and without the axes that are dropped.
  const framework::Dims& full_dims() const { return full_dims_; }
  framework::Dims dims() const;
  bool Drops(int axis) const;

  // A view of the part, of full_dims().
  framework::Tensor Of(const framework::Tensor& tensor) const;

 private:
  struct Range {
    int axis;
    int64_t start;
    int64_t step;
  };

  std::vector<Range> ranges_;
  framework::Dims full_dims_;
  framework::Dims dropped_;
};

}  // namespace paddle::operators
