// Loops and branches. A block sees the op's inputs, by name, and what it leaves
// in the op's outputs takes the place of their earlier values.

#include <algorithm>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/control/gradients.h"
#include "operators/families.h"
#include "platform/base/interruption.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::BlockIndex;
using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Key;
using framework::MemoryAccess;
using framework::OpDef;
using framework::Scalar;
using framework::Tensor;

// Waits for a GPU, since the host decides what runs next.
Scalar OnlyElement(const Tensor& tensor, Key slot) {
  if (!tensor.defined()) throw ValueError(slot.name(), " has no value");
  if (tensor.numel() != 1) {
    throw ValueError(slot.name(), " has the shape ", tensor.dims(),
                     "; expected one element");
  }
  return tensor.At(0);
}

std::vector<Tensor> InputsOf(const ExecutionContext& ctx) {
  std::vector<Tensor> inputs(ctx.num_inputs());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = ctx.InputAt(i);
  return inputs;
}

// For when the block does not run. An earlier value of another type was only
// holding the variable's place.
void KeepEarlierValues(const ExecutionContext& ctx,
                       const std::vector<DataType>& types) {
  for (size_t i = 0; i < ctx.num_outputs(); ++i) {
    const std::span<const size_t> earlier = ctx.InputsOverwrittenBy(i);
    const bool has_value =
        !earlier.empty() && ctx.InputAt(earlier[0]).dtype() == types[i];
    ctx.Output("Out", i) = has_value ? ctx.InputAt(earlier[0]) : Tensor();
  }
}

void SetOutputs(const ExecutionContext& ctx, std::vector<Tensor> results) {
  for (size_t i = 0; i < results.size(); ++i)
    ctx.Output("Out", i) = std::move(results[i]);
}

template <typename DeviceContext>
class BlockKernel : public framework::OpKernel<DeviceContext> {
 public:
  explicit BlockKernel(const InferContext& ctx) {
    for (size_t i = 0; i < ctx.num_outputs(); ++i)
      types_.push_back(ctx.Output("Out", i).dtype);
  }

 protected:
  std::vector<DataType> types_;
};

template <typename DeviceContext>
class WhileKernel : public BlockKernel<DeviceContext> {
 public:
  using BlockKernel<DeviceContext>::BlockKernel;

  void Compute(const ExecutionContext& ctx) const override {
    std::vector<Tensor> variables = InputsOf(ctx);
    const auto goes_on = [&] {
      const Tensor& condition = variables[ctx.InputPosition("Condition")];
      return OnlyElement(condition, "Condition").template To<bool>();
    };
    if (!goes_on()) return KeepEarlierValues(ctx, this->types_);
    std::vector<Tensor> results;
    do {
      platform::AllowInterruption();
      // The block alone holds what it replaces, so that it can update that in
      // place.
      std::vector<Tensor> given = variables;
      results.clear();
      for (size_t i = 0; i < ctx.num_outputs(); ++i) {
        for (const size_t position : ctx.InputsOverwrittenBy(i))
          variables[position] = Tensor();
      }
      results = ctx.RunBlock(std::move(given));
      for (size_t i = 0; i < results.size(); ++i) {
        for (const size_t position : ctx.InputsOverwrittenBy(i))
          variables[position] = results[i];
      }
    } while (goes_on());
    SetOutputs(ctx, std::move(results));
  }
};

template <typename DeviceContext>
class ConditionalBlockKernel : public BlockKernel<DeviceContext> {
 public:
  using BlockKernel<DeviceContext>::BlockKernel;

  void Compute(const ExecutionContext& ctx) const override {
    if (OnlyElement(ctx.Input("Cond"), "Cond").template To<bool>()) {
      SetOutputs(ctx, ctx.RunBlock(InputsOf(ctx)));
    } else {
      KeepEarlierValues(ctx, this->types_);
    }
  }
};

template <typename DeviceContext>
class SelectInputKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const auto choice = OnlyElement(ctx.Input("Mask"), "Mask").To<int64_t>();
    if (choice < 0 || std::cmp_greater_equal(choice, ctx.InputCount("X"))) {
      throw ValueError("Mask is ", choice, "; expected from 0 to ",
                       ctx.InputCount("X") - 1);
    }
    ctx.Output("Out") = ctx.Input("X", choice);
  }
};

template <typename DeviceContext>
class SelectInputGradKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    if (OnlyElement(ctx.Input("Mask"), "Mask").To<int64_t>() ==
        ctx.Attr<int64_t>("index")) {
      out = ctx.Input("Values");
      if (out.defined() && x.defined() && out.dims() != x.dims())
        throw ValueError("Values has the shape ", out.dims(), "; expected ",
                         x.dims());
    } else if (x.defined()) {
      Tensor zero(x.dtype(), {});
      std::fill_n(zero.raw_data(), SizeOf(x.dtype()), std::byte{0});
      out = Tensor(x.dtype(), x.dims(), ctx.GetPlace());
      out.CopyFrom(zero.To(ctx.GetPlace()).BroadcastTo(x.dims()));
    } else {
      out = Tensor();
    }
  }
};

void InferBlockTypes(InferContext& ctx, Key condition) {
  RequireType(ctx, condition, DataType::kBool);
  for (size_t i = 0; i < ctx.num_outputs(); ++i)
    ctx.Output("Out", i).dtype = ctx.BlockResult(i).dtype;
}

void InferLoopTypes(InferContext& ctx) {
  InferBlockTypes(ctx, "Condition");
  bool can_end = false;
  for (size_t i = 0; i < ctx.num_outputs(); ++i) {
    for (const size_t position : ctx.InputsOverwrittenBy(i)) {
      const bool is_condition = position == ctx.InputPosition("Condition");
      can_end |= is_condition;
      const DataType before = ctx.InputAt(position).dtype;
      const DataType after = ctx.BlockResult(i).dtype;
      if (before != after && (is_condition || ctx.BlockReads(position))) {
        throw TypeError("output ", i, " enters the loop as ", before,
                        " and leaves it as ", after, "; expected one type");
      }
    }
  }
  if (!can_end)
    throw ValueError("Out lacks the condition, so the loop could never end");
}

// Keeps the sizes that `other` agrees with.
void Generalize(Dims& dims, const Dims& other) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (other.rank() != dims.rank() || other[axis] != dims[axis])
      dims[axis] = framework::kUnknownSize;
  }
}

void InferBlockShapes(InferContext& ctx) {
  for (size_t i = 0; i < ctx.num_outputs(); ++i) {
    Dims& dims = ctx.Output("Out", i).dims = ctx.BlockResult(i).dims;
    for (const size_t position : ctx.InputsOverwrittenBy(i))
      Generalize(dims, ctx.InputAt(position).dims);
  }
}

void InferSelectedShape(InferContext& ctx) {
  Dims& dims = ctx.Output("Out").dims = ctx.Input("X").dims;
  for (size_t i = 1; i < ctx.InputCount("X"); ++i) {
    const Dims& other = ctx.Input("X", i).dims;
    if (other.rank() > dims.rank()) dims = UnknownDims(other.rank());
    Generalize(dims, other);
  }
}

}  // namespace

void RegisterControlOps(framework::OpRegistry& ops) {
  ops.Add(OpDef("while", "Runs a block for as long as Condition is true.")
              .Input("Condition")
              .Input("X", Arity::kOptionalList)
              .Output("Out", Arity::kList)
              .Attr<BlockIndex>("sub_block",
                                "The loop's body. It reads X, and writes Out, "
                                "which includes Condition.")
              .InferType(InferLoopTypes)
              .InferShape(InferBlockShapes)
              .Access(MemoryAccess::kDynamic)
              .Grad(gradient::OfWhile)
              .Precision(framework::PrecisionClass::kFloat32)
              .Kernels<WhileKernel>()
              .Ignores({"is_test"})
              .Ignores({"skip_eager_deletion_vars"})
              .SideOutputs({"StepScopes"}));
  ops.Add(
      OpDef("conditional_block", "Runs a block if Cond is true.")
          .Input("Cond")
          .Input("Input", Arity::kOptionalList)
          .Output("Out", Arity::kList)
          .Attr<BlockIndex>("sub_block",
                            "The block to run. It reads Input, and writes Out.")
          .InferType([](InferContext& ctx) { InferBlockTypes(ctx, "Cond"); })
          .InferShape(InferBlockShapes)
          .Access(MemoryAccess::kDynamic)
          .Grad(gradient::OfConditionalBlock)
          .Precision(framework::PrecisionClass::kFloat32)
          .Kernels<ConditionalBlockKernel>()
          .Ignores({"is_test"})
          .Ignores({"skip_eager_deletion_vars"})
          .SideOutputs({"Scope"}));
  ops.Add(
      OpDef("select_input",
            "The tensor of X at the index Mask. The others may be undefined.")
          .Input("X", Arity::kList)
          .Input("Mask")
          .Output("Out")
          .InferType([](InferContext& ctx) {
            RequireType(ctx, "X", ctx.Input("X").dtype);
            RequireIntegers(ctx, "Mask");
            KeepType(ctx);
          })
          .InferShape(InferSelectedShape)
          .Access(MemoryAccess::kDynamic)
          .Grad(gradient::OfSelectInput)
          .Precision(framework::PrecisionClass::kFloat32)
          .Kernels<SelectInputKernel>());
  ops.Add(OpDef("select_input_grad",
                "Values if Mask is index, and otherwise zeros like X. What is "
                "not needed may be undefined.")
              .Input("X")
              .Input("Values")
              .Input("Mask")
              .Output("Out")
              .Attr<int64_t>(
                  "index", "The place of X among those that were chosen from.")
              .InferType([](InferContext& ctx) {
                RequireType(ctx, "Values", ctx.Input("X").dtype);
                RequireIntegers(ctx, "Mask");
                KeepType(ctx);
              })
              .InferShape([](InferContext& ctx) {
                RequireRank(ctx, "Values", ctx.Input("X").dims.rank());
                ctx.Output("Out").dims = ctx.Input("X").dims;
              })
              .Access(MemoryAccess::kDynamic)
              .Grad(gradient::OfSelectInputGrad)
              .Precision(framework::PrecisionClass::kFloat32)
              .Trait(ExportTrait::kRefused)
              .Kernels<SelectInputGradKernel>());
}

}  // namespace paddle::operators
