// What passes need to know of the matrix product.

#pragma once

namespace paddle::operators {

// The trait of the op that gives alpha * X @ Y, with the attributes trans_x,
// trans_y and alpha.
struct MatMulTrait {};

}  // namespace paddle::operators
