// By default, Paddle Inference 3 gives float32 arithmetic to oneDNN. It then
// fails on an operand of rank 0, and turns a quotient upside down if the
// numerator is broadcast. Models are full of both, as in x / 255 and 1 / x.

#include <string>

#include "paddle/io/model/export_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

// As far as the sizes that are known can tell.
bool IsBroadcast(const framework::Dims& operand,
                 const framework::Dims& result) {
  if (operand.rank() < result.rank()) return true;
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (operand[axis] == 1 && result[axis] != 1) return true;
  }
  return false;
}

}  // namespace

void AvoidOneDnnFaults(Exportation& e, SavedOp& op,
                       const framework::TensorMeta& result) {
  if (!IsAmong(op.type, {"elementwise_add", "elementwise_sub",
                         "elementwise_mul", "elementwise_div"}) ||
      result.dtype != framework::DataType::kFloat32 || result.dims.rank() == 0)
    return;
  std::string& x = op.inputs.at("X")[0];
  std::string& y = op.inputs.at("Y")[0];
  for (std::string* name : {&x, &y}) {
    if (e.MetaOf(*name).dims.rank() > 0) continue;
    *name = e.Before("unsqueeze2", {{"X", {*name}}},
                     {{"axes", framework::Ints{0}}}, {result.dtype, {1}});
    op.attrs["axis"] = int64_t{-1};
  }
  if (op.type != "elementwise_div" ||
      !IsBroadcast(e.MetaOf(x).dims, result.dims))
    return;
  const framework::TensorMeta divisor = e.MetaOf(y);
  const std::string ones = e.Before(
      "fill_any_like", {{"X", {y}}},
      {{"value", framework::Scalar(1.0)}, {"dtype", result.dtype}}, divisor);
  x = e.Before("elementwise_mul", {{"X", {x}}, {"Y", {ones}}}, op.attrs,
               result);
  if (divisor.dims.rank() == result.dims.rank()) op.attrs["axis"] = int64_t{-1};
}

}  // namespace paddle::io
