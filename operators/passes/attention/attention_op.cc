// The scores are computed, normalised and used a block at a time, so they stay
// in the cache, and never exist as a whole.

#include "operators/passes/attention/attention_op.h"

#include <algorithm>
#include <any>
#include <optional>
#include <span>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "operators/engines/elementwise/cpu/cpu_expr.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/engines/gemm/cpu/cpu_gemm.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/engines/rows/rows.h"
#include "platform/base/ceil_div.h"
#include "platform/cpu/caches.h"
#include "platform/cpu/ieee_mode.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Node;
using framework::Tensor;

// Cuts the scores into boxes that have one index on their outer axes, a range
// on the next, and all of the rest. Rows are never cut.
class ScoreBlocks {
 public:
  explicit ScoreBlocks(const Dims& dims) : dims_(dims) {
    // Each block packs K and V again, which fewer rows would not repay.
    constexpr int64_t kLeastRows = 96;
    const int64_t length = std::max<int64_t>(dims[dims.rank() - 1], 1);
    const int64_t rows = SizeOfAxes(dims, 0, dims.rank() - 1);
    int64_t most = std::min(
        std::max(platform::Level2CacheBytes() / 2 / 4 / length, kLeastRows),
        CeilDiv(rows, platform::NumThreads()));
    for (axis_ = dims.rank() - 2; axis_ > 0 && most >= dims[axis_]; --axis_)
      most /= dims[axis_];
    pieces_ = CeilDiv(dims[axis_], most);
  }

  int64_t size() const { return SizeOfAxes(dims_, 0, axis_) * pieces_; }

  // Of a tensor with the same leading axes. K and V have no rows to cut.
  Tensor Of(const Tensor& tensor, int64_t index, bool has_rows = true) const {
    Dims dims = tensor.dims();
    int64_t offset = 0;
    if (has_rows || axis_ < dims.rank() - 2) {
      const int64_t first = dims[axis_] * (index % pieces_) / pieces_;
      dims[axis_] = dims[axis_] * (index % pieces_ + 1) / pieces_ - first;
      offset = first * tensor.strides()[axis_];
    }
    index /= pieces_;
    for (int axis = axis_ - 1; axis >= 0; index /= dims_[axis--]) {
      offset += index % dims_[axis] * tensor.strides()[axis];
      dims[axis] = 1;
    }
    return tensor.View(dims, tensor.strides(), offset);
  }

 private:
  Dims dims_;
  int axis_;
  int64_t pieces_;
};

// The first input is the scores, and the others are the ops' other inputs.
ElementwiseExpr ExprOfScores(const InferContext& ctx, const Node& producer,
                             std::span<const Node> ops) {
  ElementwiseExpr expr;
  Value scores = expr.Input(framework::DataType::kFloat32);
  framework::ValueId latest = producer.outputs.ids[0];
  for (const Node& node : ops) {
    const InferContext op = ctx.For(node);
    std::vector<Value> inputs;
    inputs.reserve(op.num_inputs());
    for (size_t i = 0; i < op.num_inputs(); ++i)
      inputs.push_back(node.inputs.ids[i] == latest
                           ? scores
                           : expr.Input(op.InputAt(i).dtype));
    scores = Lower(op, expr, inputs);
    latest = node.outputs.ids[0];
  }
  expr.Output(scores);
  return expr;
}

class AttentionKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  explicit AttentionKernel(const InferContext& ctx) {
    const std::vector<Node>& members = ctx.node().members;
    const auto softmax = std::ranges::find_if(members, [](const Node& member) {
      return member.def->trait<SoftmaxTrait>() != nullptr;
    });
    const auto compile = [&](std::optional<CpuExpr>& to, auto producer,
                             auto end) {
      ElementwiseExpr expr = ExprOfScores(ctx, *producer, {producer + 1, end});
      if (expr.outputs()[0] != expr.inputs()[0])
        to.emplace(std::move(expr), platform::ActiveIsa());
    };
    compile(before_, members.begin(), softmax);
    compile(after_, softmax, members.end() - 1);
  }

  // The scores' shape, with as many matrices as the result has.
  void Replan(const InferContext& ctx, std::any& plan) const override {
    const Dims& given = ctx.For(ctx.node().members.back()).Input("X").dims;
    Dims scores = ctx.Output("Out").dims;
    scores[scores.rank() - 1] = given[given.rank() - 1];
    plan = scores;
  }

  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    const Dims& dims = ctx.plan<Dims>();
    const int rank = dims.rank();
    const int64_t rows = dims[rank - 2];
    const int64_t length = dims[rank - 1];
    const InferContext first(ctx.node().members.front(), nullptr);
    const InferContext last(ctx.node().members.back(), nullptr);
    const auto turned = [&](framework::Key slot, const InferContext& op,
                            framework::Key attr) {
      return op.Attr<bool>(attr) ? Transposed(ctx.Input(slot))
                                 : ctx.Input(slot);
    };
    const auto stacked = [&](const Tensor& x, int64_t height, int64_t width) {
      return x.BroadcastTo(Splice(dims, rank - 2, rank, {height, width}));
    };
    const Tensor queries = turned("Q", first, "trans_x");
    const int64_t depth = queries.dims()[queries.rank() - 1];
    const int64_t width = out.dims()[rank - 1];
    const Tensor q = stacked(queries, rows, depth);
    const Tensor k = stacked(turned("K", first, "trans_y"), depth, length);
    const Tensor v = stacked(turned("V", last, "trans_y"), length, width);

    const ScoreBlocks blocks(dims);
    const auto compute = [&](int64_t index) {
      const Tensor result = blocks.Of(out, index);
      const Dims shape = Splice(result.dims(), rank - 1, rank, {length});
      const BoundedScratch<ScoreBlocks> room(NumElements(shape));
      Tensor scores = Tensor::Wrap(room.data(), out.dtype(), shape,
                                   framework::DenseStrides(shape));
      MatMul(blocks.Of(q, index), blocks.Of(k, index, /*has_rows=*/false),
             scores, {.alpha = first.Attr<double>("alpha")});
      if (length > 0) {
        std::vector<Tensor> others(ctx.InputCount("X"));
        for (size_t i = 0; i < others.size(); ++i)
          others[i] = blocks.Of(ctx.Input("X", i).BroadcastTo(dims), index);
        Update(ctx, before_, others, scores);
        SoftmaxOnCpu(loops_, scores, length, 1, /*takes_logarithms=*/false,
                     scores);
        Update(ctx, after_, {}, scores);
      }
      MatMul(scores, blocks.Of(v, index, /*has_rows=*/false), result,
             {.alpha = last.Attr<double>("alpha")});
    };
    const int64_t all_rows = out.numel() / width;
    const double total_ns = kMultiplyAddNs *
                            static_cast<double>(all_rows + 4 * blocks.size()) *
                            static_cast<double>(length * (depth + width + 20));
    platform::ParallelFor(blocks.size(),
                          total_ns / static_cast<double>(blocks.size()),
                          [&](int64_t begin, int64_t end) {
                            for (int64_t i = begin; i < end; ++i) compute(i);
                          });
  }

 private:
  static void Update(const ExecutionContext& ctx,
                     const std::optional<CpuExpr>& expr,
                     std::span<const Tensor> others, const Tensor& scores) {
    if (!expr) return;
    std::vector<ExprOperand> operands = {{&scores}};
    for (const Tensor& other : others) operands.push_back({&other});
    operands.push_back({&scores});
    // Elementwise ops keep their subnormals.
    const platform::ScopedFloatMode mode(platform::kIeeeMode);
    expr->Compute(ctx.device_context<platform::CPUDeviceContext>(), operands);
  }

  const RowLoops& loops_ = *FindRowLoops(platform::ActiveIsa());
  std::optional<CpuExpr> before_;
  std::optional<CpuExpr> after_;
};

}  // namespace

const framework::OpDef& AttentionOp() {
  static const auto* const op = new framework::OpDef(
      framework::OpDef("fused_attention",
                       "softmax(Q @ K) @ V, with elementwise ops between.")
          .Input("Q")
          .Input("K")
          .Input("V")
          .Input("X", framework::Arity::kOptionalList)
          .Output("Out")
          .Access(framework::MemoryAccess::kStrided)
          .Trait(framework::FlushesSubnormals())
          .Kernel<AttentionKernel>());
  return *op;
}

}  // namespace paddle::operators
