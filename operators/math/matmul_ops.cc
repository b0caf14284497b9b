#include "operators/math/matmul_ops.h"

#include <string>
#include <utility>

#include "framework/builder/composite_context.h"
#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/families.h"
#include "operators/math/matmul_gradients.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::CompositeContext;
using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Ints;
using framework::Key;
using framework::OpContext;
using framework::OpDef;
using framework::Symbol;
using framework::Tensor;

// X and Y as stacks of matrices, before any transposition.
struct Operands {
  Operands(const OpContext& ctx, const Dims& given_x, const Dims& given_y)
      : x(given_x.rank() == 1 ? Dims{1, given_x[0]} : given_x),
        y(given_y.rank() == 1 ? Dims{given_y[0], 1} : given_y) {
    if (x.rank() == 0 || y.rank() == 0)
      throw ValueError("an operand has no axes; expected a vector or more");
    transposes_x = given_x.rank() > 1 && ctx.Attr<bool>("trans_x");
    transposes_y = given_y.rank() > 1 && ctx.Attr<bool>("trans_y");
  }

  Dims Product() const;

  Dims x;
  Dims y;
  bool transposes_x;
  bool transposes_y;
};

Dims Operands::Product() const {
  const auto from_end = [](const Dims& dims, bool is_last) {
    return dims[dims.rank() - (is_last ? 1 : 2)];
  };
  const auto batch = [](const Dims& dims) {
    return Splice(dims, dims.rank() - 2, dims.rank(), {});
  };
  const int64_t x_depth = from_end(x, !transposes_x);
  const int64_t y_depth = from_end(y, transposes_y);
  if (!framework::MayBeEqual({x_depth}, {y_depth})) {
    throw ValueError("X's rows have ", x_depth, " elements, and Y's columns ",
                     y_depth, "; expected as many");
  }
  Dims product = Broadcast(batch(x), batch(y));
  product.push_back(from_end(x, transposes_x));
  product.push_back(from_end(y, !transposes_y));
  return product;
}

void InferType(InferContext& ctx) {
  const DataType dtype = ctx.Input("X").dtype;
  if (dtype == DataType::kBool)
    throw TypeError("X is bool; expected a number type");
  if (!IsFloat(dtype) && ctx.Attr<double>("alpha") != 1)
    throw TypeError("X is ", dtype, ", which takes no alpha but 1");
  RequireType(ctx, "Y", dtype);
  KeepType(ctx);
}

// The axis that was added to a vector is dropped from the result.
void InferMatMulShape(InferContext& ctx) {
  const Dims& x = ctx.Input("X").dims;
  const Dims& y = ctx.Input("Y").dims;
  Dims result = Operands(ctx, x, y).Product();
  const int rank = result.rank();
  if (y.rank() == 1) result = Splice(result, rank - 1, rank, {});
  if (x.rank() == 1) result = Splice(result, rank - 2, rank - 1, {});
  ctx.Output("Out").dims = result;
}

template <typename DeviceContext>
class MatMulKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Operands shapes(ctx, ctx.Input("X").dims(), ctx.Input("Y").dims());
    const Tensor x = ctx.Input("X").Reshape(shapes.x);
    const Tensor y = ctx.Input("Y").Reshape(shapes.y);
    MatMul(shapes.transposes_x ? Transposed(x) : x,
           shapes.transposes_y ? Transposed(y) : y,
           ctx.Output("Out").Reshape(shapes.Product()),
           {.alpha = ctx.Attr<double>("alpha")});
  }
};

// The first of the axes that make up the matrix's columns.
int CutOf(const OpContext& ctx, Key attr, const Dims& dims) {
  const int64_t cut = ctx.Attr<int64_t>(attr);
  if (cut < 1 || cut >= dims.rank()) {
    throw ValueError(attr.name(), " is ", cut,
                     "; expected from 1 up to but not ", "including the rank, ",
                     dims.rank());
  }
  return static_cast<int>(cut);
}

// The axes from `begin` up to `end` made one.
Symbol Merged(Symbol x, int begin, int end) {
  if (end - begin == 1) return x;
  return x.Then("flatten_contiguous_range",
                {{"start_axis", begin}, {"stop_axis", end - 1}});
}

// X keeps its row axes. So the product usually has the result's shape already,
// and the ops that follow can be fused into it.
void ExpandMul(CompositeContext& ctx) {
  const Symbol x = ctx.Value("X");
  const Symbol y = ctx.Value("Y");
  const int x_cut = CutOf(ctx, "x_num_col_dims", x.dims());
  const int y_cut = CutOf(ctx, "y_num_col_dims", y.dims());
  const Symbol rows = Merged(x, x_cut, x.rank());
  const Symbol matrix = Merged(Merged(y, y_cut, y.rank()), 0, y_cut);
  const Symbol product = x.Emit("matmul_v2", {{"X", rows}, {"Y", matrix}});
  if (y_cut + 1 == y.rank()) return ctx.Set("Out", product);

  framework::SymbolSlots inputs = {{"X", product}};
  Ints shape;
  const auto append_axes = [&](Symbol from, int begin, int end) {
    for (int axis = begin; axis < end; ++axis) {
      inputs.emplace_back("Shape", sym::Size(from, {axis}));
      shape.push_back(from.dims()[axis]);
    }
  };
  append_axes(x, 0, x_cut);
  append_axes(y, y_cut, y.rank());
  ctx.Set("Out", x.Emit("reshape_to", inputs, {{"shape", shape}}));
}

void ExpandMatMul(CompositeContext& ctx) {
  ctx.Set("Out",
          ctx.Value("X").Emit("matmul_v2", ctx.AllValues(),
                              {{"trans_x", ctx.Attr<bool>("transpose_X")},
                               {"trans_y", ctx.Attr<bool>("transpose_Y")},
                               {"alpha", ctx.Attr<double>("alpha")}}));
}

OpDef ProductOp(std::string type, std::string doc) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Input("Y")
      .Output("Out")
      .Trait(framework::FlushesSubnormals())
      .Precision(framework::PrecisionClass::kSixteenBits);
}

OpDef MatMulOp(std::string type, std::string doc, Key transposes_x,
               Key transposes_y) {
  return ProductOp(std::move(type), std::move(doc))
      .Attr<bool>(transposes_x, "Whether X is transposed first.", false)
      .Attr<bool>(transposes_y, "Whether Y is transposed first.", false)
      .Attr<double>("alpha", "A factor for the product; only for floats.", 1);
}

}  // namespace

void RegisterMatMulOps(framework::OpRegistry& ops) {
  ops.Add(MatMulOp("matmul_v2", "X @ Y, as in NumPy.", "trans_x", "trans_y")
              .Trait(MatMulTrait())
              .InferType(InferType)
              .InferShape(InferMatMulShape)
              .Access(framework::MemoryAccess::kStrided)
              .Grad([](framework::GradContext& ctx) {
                const Operands given(ctx, ctx.Input("X").dims,
                                     ctx.Input("Y").dims);
                gradient::OfProduct(ctx, given.transposes_x, given.transposes_y,
                                    ctx.Attr<double>("alpha"));
              })
              .Kernels<MatMulKernel>()
              .Pir({.name = "matmul",
                    .renamed = {{"transpose_x", "trans_x"},
                                {"transpose_y", "trans_y"}}})
              .Pir("bmm")
              .Alias({"bmm"}));
  ops.Add(MatMulOp("matmul", "matmul_v2, with older names for its attributes.",
                   "transpose_X", "transpose_Y")
              .Composite(ExpandMatMul));
  ops.Add(
      ProductOp("mul", "X @ Y, with each flattened to a matrix.")
          .Attr<int64_t>("x_num_col_dims", "How many of X's axes are rows.", 1)
          .Attr<int64_t>("y_num_col_dims", "How many of Y's axes are rows.", 1)
          .Composite(ExpandMul));
}

}  // namespace paddle::operators
