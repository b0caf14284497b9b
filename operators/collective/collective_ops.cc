// The ops that every rank runs together. A GPU's tensors go through NCCL, or
// through the host where that is missing or ranks share a GPU.

#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/collective/nccl.h"
#include "operators/common/arguments.h"
#include "operators/common/halves.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/families.h"
#include "operators/shape/gradients.h"
#include "platform/distributed/world.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::ExecutionContext;
using framework::InferContext;
using framework::OpDef;
using framework::Tensor;
using platform::mpi::Element;
using platform::mpi::Turn;

bool HasNccl(const Tensor& x) {
  return !x.place().is_cpu() && nccl::IsAvailable();
}

bool UsesNccl(const Turn& turn, const Tensor& x) {
  return HasNccl(x) && nccl::RanksAreApart(turn, x.place());
}

std::string Describe(const Tensor& x) {
  return StrCat(x.meta(), HasNccl(x) ? " by NCCL" : "");
}

// Calls `exchange` on X's elements in host memory, and leaves them in `out`.
template <typename Exchange>
void OnHost(const Tensor& x, Tensor& out, const Exchange& exchange) {
  Tensor host = out.place().is_cpu() ? out : Tensor(x.dtype(), x.dims());
  host.CopyFrom(x);
  exchange(host);
  if (!host.SameView(out)) out.CopyFrom(host);
}

void Sum(const Turn& turn, const Tensor& x, Tensor& out) {
  if (IsHalf(x.dtype())) {
    Tensor sums = Widened(x);
    Sum(turn, sums, sums);
    return Narrow(sums, out);
  }
  if (UsesNccl(turn, x)) return nccl::Sum(turn, x, out);
  const bool is_wide = SizeOf(x.dtype()) == 8;
  const Element element = IsFloat(x.dtype())
                              ? (is_wide ? Element::kDouble : Element::kFloat)
                              : (is_wide ? Element::kInt64 : Element::kInt32);
  OnHost(x, out, [&](Tensor& host) {
    turn.Sum(host.raw_data(), host.numel(), element);
  });
}

template <typename DeviceContext>
class AllReduceKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    if (platform::WorldSize() == 1) return ctx.Output("Out").CopyFrom(x);
    Sum(Turn("a sum of " + Describe(x)), x, ctx.Output("Out"));
  }
};

template <typename DeviceContext>
class BroadcastKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    const int64_t given = ctx.Attr<int64_t>("root");
    const int size = platform::WorldSize();
    if (given < 0 || given >= size)
      throw ValueError("root is ", given, "; expected a rank from 0 to ",
                       size - 1);
    if (size == 1) return out.CopyFrom(x);
    const auto root = static_cast<int>(given);
    const Turn turn(
        StrCat("a broadcast from rank ", root, " of ", Describe(x)));
    if (UsesNccl(turn, x)) return nccl::Broadcast(turn, x, out, root);
    OnHost(x, out, [&](Tensor& host) {
      turn.Broadcast(host.raw_data(), ByteSize(host.meta()), root);
    });
  }
};

void InferSumType(InferContext& ctx) {
  const DataType dtype = ctx.Input("X").dtype;
  if (!IsFloat(dtype) && dtype != DataType::kInt32 && dtype != DataType::kInt64)
    throw TypeError("X is ", dtype, "; expected floats, int32 or int64");
  KeepType(ctx);
}

OpDef CollectiveOp(std::string type, std::string doc) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Output("Out")
      .InferShape([](InferContext& ctx) {
        ctx.Output("Out").dims = ctx.Input("X").dims;
      })
      .Collective();
}

}  // namespace

void RegisterCollectiveOps(framework::OpRegistry& ops) {
  ops.Add(CollectiveOp("c_allreduce_sum", "The sum of every rank's X.")
              .InferType(InferSumType)
              .Grad(gradient::OfSymmetric)
              .Precision(framework::PrecisionClass::kFloat32)
              .Kernels<AllReduceKernel>());
  ops.Add(CollectiveOp("c_broadcast", "One rank's X, on every rank.")
              .Attr<int64_t>("root", "The rank whose X is sent.", 0)
              .InferType(KeepType)
              .NoGrad()
              .Kernels<BroadcastKernel>());
}

}  // namespace paddle::operators
