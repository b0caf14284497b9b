#pragma once

#include "framework/op/op_context.h"
#include "platform/base/function_ref.h"

namespace paddle::operators {

// The order of a tensor's axes, relative to the order that a kernel works in.
class Layout {
 public:
  // Adds the attribute that says where the channels are. Its choices spell out
  // that many spatial axes, as NCL, NCHW and NCDHW do.
  static void AddTo(framework::OpDef& op, framework::Key attr,
                    int spatial_rank = 2);

  // For a kernel that wants [batch, channels, ...].
  Layout(const framework::OpContext& ctx, framework::Key attr, int rank);

  // The same, but the kernel wants [channels, batch, ...].
  Layout WithChannelsOutermost() const;

  bool has_channels_last() const { return axes_.rank() > 2 && axes_[1] > 1; }

  framework::Dims ToKernel(const framework::Dims& dims) const;
  framework::Dims FromKernel(const framework::Dims& dims) const;

  // With its axes in the kernel's order.
  framework::Tensor View(const framework::Tensor& x) const {
    return x.Transpose(axes_);
  }

  // Calls `kernel` on dense tensors in its order, copying if need be.
  void Run(const framework::Tensor& x, framework::Tensor& out,
           platform::FunctionRef<void(const framework::Tensor& x,
                                      framework::Tensor& out)>
               kernel) const;

 private:
  framework::Dims axes_;
};

}  // namespace paddle::operators
