// Compiled for each instruction set. The table is constant data, so none of a
// set's code runs until a loop is called.

#ifndef PADDLET_ISA_SCALAR

#include "operators/engines/conv/cpu/isa_depthwise.h"
#include "operators/engines/conv/cpu/isa_product.h"
#include "operators/engines/conv/cpu/isa_rows.h"
#include "operators/engines/conv/cpu/isa_winograd.h"

namespace paddle::operators::PADDLET_ISA {

static_assert(int64_t{3} * kLanes <= kWidestPanel);

extern constinit const NetworkLoops kNetworkLoops = {
    .lanes = kLanes,
    .panel_vectors = kPanelVectors,
    .pixel_multiple = kPixelMultiple,
    .multiply = Multiply,
    .convolve_line = ConvolveLine,
    .to_points = ToPoints,
    .from_points = FromPoints,
    .greatest = Greatest,
    .mean = Mean,
    .add_at_greatest = AddAtGreatest,
    .add_shares = AddShares,
    .lstm = Lstm,
    .gru = Gru,
};

}  // namespace paddle::operators::PADDLET_ISA

#endif  // PADDLET_ISA_SCALAR
