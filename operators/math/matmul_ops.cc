#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/families.h"
#include "operators/math/matmul_gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Key;
using framework::OpContext;
using framework::OpDef;
using framework::Tensor;

// The attributes by which matmul and matmul_v2 differ.
struct Spelling {
  Key transposes_x;
  Key transposes_y;
  bool has_alpha;
};

// X and Y as stacks of matrices, before any transposition.
struct Operands {
  Operands(const OpContext& ctx, const Dims& given_x, const Dims& given_y)
      : x(given_x.rank() == 1 ? Dims{1, given_x[0]} : given_x),
        y(given_y.rank() == 1 ? Dims{given_y[0], 1} : given_y) {
    if (x.rank() == 0 || y.rank() == 0)
      throw ValueError("an operand has no axes; expected a vector or more");
    const Spelling& spelling = *ctx.def().trait<Spelling>();
    transposes_x = given_x.rank() > 1 && ctx.Attr<bool>(spelling.transposes_x);
    transposes_y = given_y.rank() > 1 && ctx.Attr<bool>(spelling.transposes_y);
  }

  Dims Product() const;

  Dims x;
  Dims y;
  bool transposes_x;
  bool transposes_y;
};

void RequireSameDepth(int64_t of_x, int64_t of_y) {
  if (!framework::MayBeEqual({of_x}, {of_y})) {
    throw ValueError("X's rows have ", of_x, " elements, and Y's columns ",
                     of_y, "; expected as many");
  }
}

Dims Operands::Product() const {
  const auto from_end = [](const Dims& dims, bool is_last) {
    return dims[dims.rank() - (is_last ? 1 : 2)];
  };
  const auto batch = [](const Dims& dims) {
    return Splice(dims, dims.rank() - 2, dims.rank(), {});
  };
  RequireSameDepth(from_end(x, !transposes_x), from_end(y, transposes_y));
  Dims product = Broadcast(batch(x), batch(y));
  product.push_back(from_end(x, transposes_x));
  product.push_back(from_end(y, !transposes_y));
  return product;
}

double AlphaOf(const OpContext& ctx) {
  const auto* spelling = ctx.def().trait<Spelling>();
  return spelling && spelling->has_alpha ? ctx.Attr<double>("alpha") : 1;
}

void InferType(InferContext& ctx) {
  const DataType dtype = ctx.Input("X").dtype;
  if (dtype == DataType::kBool)
    throw TypeError("X is bool; expected a number type");
  if (!IsFloat(dtype) && AlphaOf(ctx) != 1)
    throw TypeError("X is ", dtype, ", which takes no alpha but 1");
  RequireType(ctx, "Y", dtype);
  KeepType(ctx);
}

// The axis that made a vector a matrix goes again.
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
           {.alpha = AlphaOf(ctx)});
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

Dims Flattened(const Dims& dims, int cut) {
  return {SizeOfAxes(dims, 0, cut), SizeOfAxes(dims, cut, dims.rank())};
}

void InferMulShape(InferContext& ctx) {
  const Dims& x = ctx.Input("X").dims;
  const Dims& y = ctx.Input("Y").dims;
  const int x_cut = CutOf(ctx, "x_num_col_dims", x);
  const int y_cut = CutOf(ctx, "y_num_col_dims", y);
  RequireSameDepth(Flattened(x, x_cut)[1], Flattened(y, y_cut)[0]);
  ctx.Output("Out").dims = Splice(x, x_cut, x.rank(), Splice(y, 0, y_cut, {}));
}

template <typename DeviceContext>
class MulKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const auto matrix = [&ctx](Key slot, Key attr) {
      const Dims& dims = ctx.Input(slot).dims();
      return ctx.Input(slot).Reshape(Flattened(dims, CutOf(ctx, attr, dims)));
    };
    const Tensor x = matrix("X", "x_num_col_dims");
    const Tensor y = matrix("Y", "y_num_col_dims");
    MatMul(x, y, ctx.Output("Out").Reshape({x.dims()[0], y.dims()[1]}));
  }
};

OpDef ProductOp(std::string type, std::string doc) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Input("Y")
      .Output("Out")
      .InferType(InferType)
      .Precision(framework::PrecisionClass::kSixteenBits)
      .Access(framework::MemoryAccess::kStrided);
}

OpDef MatMulOp(std::string type, std::string doc, const Spelling& spelling) {
  return ProductOp(std::move(type), std::move(doc))
      .Trait(spelling)
      .Attr<bool>(spelling.transposes_x, "Whether X is transposed first.",
                  false)
      .Attr<bool>(spelling.transposes_y, "Whether Y is transposed first.",
                  false)
      .InferShape(InferMatMulShape)
      .Grad([](framework::GradContext& ctx) {
        const Operands given(ctx, ctx.Input("X").dims, ctx.Input("Y").dims);
        gradient::OfProduct(ctx, given.transposes_x, given.transposes_y,
                            AlphaOf(ctx));
      })
      .Kernels<MatMulKernel>();
}

}  // namespace

void RegisterMatMulOps(framework::OpRegistry& ops) {
  ops.Add(MatMulOp("matmul_v2", "X @ Y, as in NumPy.",
                   {"trans_x", "trans_y", false}));
  ops.Add(
      MatMulOp("matmul", "alpha * X @ Y.", {"transpose_X", "transpose_Y", true})
          .Attr<double>("alpha", "The factor.", 1));
  ops.Add(
      ProductOp("mul", "X @ Y, with each flattened to a matrix.")
          .Attr<int64_t>("x_num_col_dims", "How many of X's axes are rows.", 1)
          .Attr<int64_t>("y_num_col_dims", "How many of Y's axes are rows.", 1)
          .InferShape(InferMulShape)
          .Grad(gradient::OfMul)
          .Kernels<MulKernel>());
}

}  // namespace paddle::operators
