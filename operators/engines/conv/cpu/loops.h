// The innermost loops of networks in float32, which are compiled for each
// vector instruction set. In their images, a pixel's channels are side by side.

#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "operators/engines/conv/epilogue_step.h"
#include "platform/cpu/isa.h"
#include "platform/device_context.h"

namespace paddle::operators {

// A loop may read this many floats from any channel's place in a bias or in a
// step's values.
inline constexpr int64_t kWidestPanel = 48;

// Where sums go, and what happens to them on the way.
struct Destination {
  Destination Advanced(int64_t count) const {
    Destination next = *this;
    next.offset += count * stride;
    return next;
  }

  float* pixels;
  const float* residual;  // Laid out as `pixels` is.
  int64_t offset;         // Of the first pixel, in both.
  int64_t stride;         // From one pixel to the next.
  const float* bias;      // Null for none.
  const EpilogueStep* steps;
  int64_t num_steps;
};

// What makes floats of the int32 sums of 8-bit terms: for each channel, what to
// take off, and then a factor. Both are padded as a bias is.
struct SumUnits {
  const int32_t* excesses;
  const float* factors;
};

// Makes an int8 of a float: times `factor`, clipped, and rounded to even.
struct Quantiser {
  bool operator==(const Quantiser&) const = default;

  float factor = 1;
  float least = INT8_MIN;
  float greatest = INT8_MAX;
};

// The product of some pixels with a panel of weights. A pixel's terms are in
// runs, which lie at the same distances from each pixel.
struct PanelProduct {
  const float* input;
  const int64_t* pixels;  // Where in the input each is.
  int64_t num_pixels;
  const int64_t* runs;
  int64_t num_runs;
  int64_t run_length;
  const void* weights;  // [term][channel], with the channels in whole vectors.
  int64_t first_channel;
  int64_t channels;       // At most three vectors' worth.
  bool resumes;           // The destination holds the sums of earlier terms.
  const SumUnits* units;  // Null for floats, and while there are terms to come.
};

// One line of a depthwise convolution's result.
struct DepthwiseLine {
  const float* input;  // The first of the lines under the window.
  int64_t lines;       // Those in the padding are left out.
  int64_t line_stride;
  const float* weights;    // [vector][line][tap][lane], from that line on.
  int64_t weights_stride;  // From one vector of channels to the next.
  int64_t channels;
  int64_t width;  // These are as in WindowAxis.
  int64_t kernel_size;
  int64_t positions;
  int64_t stride;
  int64_t dilation;
  int64_t pad_before;
};

// Winograd's F(4x4, 3x3), on the points 0, +-kNear, +-kFar and infinity. With
// the usual 1 and 2 it would lose more digits.
struct Winograd {
  static constexpr int kSide = 4;  // Of a tile of results.
  static constexpr int kSpan = 6;  // Of the pixels that they need.
  static constexpr int kPoints = kSpan * kSpan;
  static constexpr float kNear = 0.625F;
  static constexpr float kFar = 1.5F;
};

// How large a tile's inputs are: sums of their absolute values, each times a
// weight for its channel. Every window of the tile holds one of the four blocks
// of 2x2 pixels around its centre.
struct TileSizes {
  float total;
  float blocks[2][2];
};

// The results that are kept of a tile.
struct TileResults {
  int64_t height;
  int64_t width;
  int64_t line_stride;
  int64_t first_channel;
  int64_t channels;
};

// A rectangle of pixels.
struct Region {
  const float* first;
  int64_t lines;
  int64_t line_stride;
  int64_t pixels;  // In a line.
  int64_t channels;
};

// The two pixels that linear interpolation mixes.
struct LinearTaps {
  int64_t first;
  int64_t last;
  float weight;  // Of the last. The first has the rest.
};

// One step of a recurrent layer, for one sample.
struct CellStep {
  const float* of_input;  // Each gate's sums, with their biases.
  const float* of_state;
  float* state;
  float* memory;
  int64_t hidden;
};

// The loops for weights of 16 bits.
struct HalfLoops {
  void (*multiply)(const PanelProduct& product, const Destination& to);
  void (*widen)(const void* halves, int64_t count, float* out);
};

struct NetworkLoops {
  int64_t lanes;
  int64_t panel_vectors;   // The best width for a panel.
  int64_t pixel_multiple;  // A product wastes nothing on this many pixels.

  void (*multiply)(const PanelProduct& product, const Destination& to);
  void (*convolve_line)(const DepthwiseLine& line, const Destination& to);
  HalfLoops float16;
  HalfLoops bfloat16;

  // These need HasByteDotProducts. A term is four bytes, and the input's have
  // `byte_offset` added. The second makes such bytes, stores whole vectors, and
  // returns false if there may be a NaN.
  int32_t byte_offset;
  void (*multiply_bytes)(const PanelProduct& product, const Destination& to);
  bool (*to_bytes)(const float* x, int64_t count, Quantiser quantiser,
                   std::byte* out);

  // Puts the channels of up to four planes side by side.
  void (*interleave)(const float* planes, int64_t plane_stride,
                     int64_t channels, int64_t pixels, float* out);

  // The points of a tile are `stride` apart, and padded to whole vectors. The
  // second returns false if a result is not finite.
  TileSizes (*to_points)(const float* const* pixels, int64_t channels,
                         const float* weights, float* points, int64_t stride);
  bool (*from_points)(const float* points, int64_t stride,
                      const TileResults& results, const Destination& to);
  // One of the six lines of points, for `count` weights of each of nine taps.
  void (*filter_to_points)(const float* taps, int64_t tap_stride, int64_t count,
                           int line, float* points, int64_t stride);

  // For each channel. A mean is the sum over `divisor`.
  void (*greatest)(const Region& region, float* out);
  void (*mean)(const Region& region, float divisor, float* out);

  // The transposes of those two. `sums` is laid out as the region is.
  void (*add_at_greatest)(const Region& region, const float* terms,
                          float* sums);
  void (*add_shares)(const Region& region, const float* terms, float divisor,
                     float* sums);

  // For `count` pixels of `depth` elements.
  void (*mix_pixels)(const float* line, const LinearTaps* taps, int64_t count,
                     int64_t depth, float* out);

  void (*lstm)(const CellStep& step);
  void (*gru)(const CellStep& step);
};

// Null for the scalar set, which keeps to the plain kernels.
const NetworkLoops* FindNetworkLoops(platform::Isa isa);

// For a kernel of elements T. Null unless they are float32 on the CPU.
template <typename DeviceContext, typename T>
const NetworkLoops* ActiveLoopsFor() {
  return std::is_same_v<DeviceContext, platform::CPUDeviceContext> &&
                 std::is_same_v<T, float>
             ? FindNetworkLoops(platform::ActiveIsa())
             : nullptr;
}

}  // namespace paddle::operators
