#pragma once

#include "operators/engines/reduce/passes.h"

namespace paddle::operators::reduce {

// Each reduces a dense CPU tensor of floats into a dense `out`.

// The root of the sum of squares, with no overflow or underflow on the way.
void EuclideanNorm(const Passes& passes, const framework::Tensor& x, Axes axes,
                   framework::Tensor& out);

// The sum of the squared distances from the mean, as float64.
void SquaredDeviations(const Passes& passes, const framework::Tensor& x,
                       Axes axes, framework::Tensor& out);

}  // namespace paddle::operators::reduce
