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
    .multiply = Multiply<float>,
    .convolve_line = ConvolveLine,
    .float16 = {Multiply<platform::float16>, Widen<platform::float16>},
    .bfloat16 = {Multiply<platform::bfloat16>, Widen<platform::bfloat16>},
    .byte_offset = kByteOffset,
#ifndef PADDLET_ISA_SSE2
    .multiply_bytes = Multiply<Quad>,
    .to_bytes = ToBytes,
#endif
    .interleave = Interleave,
    .to_points = ToPoints,
    .from_points = FromPoints,
    .filter_to_points = FilterToPoints,
    .greatest = Greatest,
    .mean = Mean,
    .add_at_greatest = AddAtGreatest,
    .add_shares = AddShares,
    .mix_pixels = MixPixels,
    .lstm = Lstm,
    .gru = Gru,
};

}  // namespace paddle::operators::PADDLET_ISA

#endif  // PADDLET_ISA_SCALAR
