// The loops of NetworkLoops that have no weights.

#pragma once

#include "operators/engines/conv/cpu/isa_floats.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators::PADDLET_ISA {

inline constexpr float kInfinity = __builtin_inff();

// With the count of channels known, the compiler does it by shuffles.
template <int kChannels>
void InterleaveAs(const float* __restrict planes, int64_t plane_stride,
                  int64_t pixels, float* __restrict out) {
  for (int64_t i = 0; i < pixels; ++i) {
    Unrolled<kChannels>([&](int channel) {
      out[i * kChannels + channel] = planes[channel * plane_stride + i];
    });
  }
}

[[gnu::flatten]] inline void Interleave(const float* planes,
                                        int64_t plane_stride, int64_t channels,
                                        int64_t pixels, float* out) {
  (channels == 2   ? InterleaveAs<2>
   : channels == 3 ? InterleaveAs<3>
                   : InterleaveAs<4>)(planes, plane_stride, pixels, out);
}

[[gnu::flatten]] inline void Greatest(const Region& region, float* out) {
  ForVectors(region.channels, [&](int64_t channel, auto lanes) {
    Floats greatest = Spread(-kInfinity);
    for (int64_t y = 0; y < region.lines; ++y) {
      const float* line = region.first + y * region.line_stride + channel;
      for (int64_t x = 0; x < region.pixels; ++x) {
        const Floats pixel = lanes.Load(line + x * region.channels);
        greatest = ((pixel > greatest) | IsNan(Vec<float>(pixel)).lanes)
                       ? pixel
                       : greatest;
      }
    }
    lanes.Store(out + channel, greatest);
  });
}

// A few pixels at a time, so that memory is read in order.
[[gnu::flatten]] inline void Mean(const Region& region, float divisor,
                                  float* out) {
  constexpr int64_t kPiece = 16;
  const int64_t step = region.channels;
  bool is_first = true;
  for (int64_t y = 0; y < region.lines; ++y) {
    for (int64_t x = 0; x < region.pixels; x += kPiece, is_first = false) {
      const float* piece = region.first + y * region.line_stride + x * step;
      const int64_t count =
          region.pixels - x < kPiece ? region.pixels - x : kPiece;
      ForVectors(step, [&](int64_t channel, auto lanes) {
        Floats sum{};
        for (int64_t i = 0; i < count; ++i)
          sum += lanes.Load(piece + i * step + channel);
        lanes.Store(out + channel,
                    is_first ? sum : sum + lanes.Load(out + channel));
      });
    }
  }
  ForVectors(step, [&](int64_t channel, auto lanes) {
    lanes.Store(out + channel, lanes.Load(out + channel) / divisor);
  });
}

// Calls body(number, offset) for each pixel of the region, in order.
template <typename Body>
void ForPixels(const Region& region, const Body& body) {
  int32_t number = 0;
  for (int64_t y = 0; y < region.lines; ++y) {
    for (int64_t x = 0; x < region.pixels; ++x)
      body(number++, y * region.line_stride + x * region.channels);
  }
}

[[gnu::flatten]] inline void AddAtGreatest(const Region& region,
                                           const float* terms, float* sums) {
  ForVectors(region.channels, [&](int64_t channel, auto lanes) {
    Floats greatest = Spread(-kInfinity);
    Register<int32_t> chosen{};
    ForPixels(region, [&](int32_t number, int64_t offset) {
      const Floats pixel = lanes.Load(region.first + offset + channel);
      const auto wins = (pixel > greatest) | IsNan(Vec<float>(pixel)).lanes;
      greatest = wins ? pixel : greatest;
      chosen = wins ? Register<int32_t>{} + number : chosen;
    });
    const Floats term = lanes.Load(terms + channel);
    ForPixels(region, [&](int32_t number, int64_t offset) {
      float* sum = sums + offset + channel;
      lanes.Store(sum, lanes.Load(sum) + (chosen == number ? term : Floats{}));
    });
  });
}

[[gnu::flatten]] inline void AddShares(const Region& region, const float* terms,
                                       float divisor, float* sums) {
  ForVectors(region.channels, [&](int64_t channel, auto lanes) {
    const Floats share = lanes.Load(terms + channel) / divisor;
    ForPixels(region, [&](int32_t /*number*/, int64_t offset) {
      float* sum = sums + offset + channel;
      lanes.Store(sum, lanes.Load(sum) + share);
    });
  });
}

[[gnu::flatten]] inline void MixPixels(const float* line,
                                       const LinearTaps* taps, int64_t count,
                                       int64_t depth, float* out) {
  for (const LinearTaps* end = taps + count; taps < end; ++taps, out += depth) {
    const float* first = line + taps->first * depth;
    const float* last = line + taps->last * depth;
    const auto mix = [weight = taps->weight](auto a, auto b) {
      return a * (1 - weight) + b * weight;
    };
    if (depth == 1) {
      *out = mix(*first, *last);
      continue;
    }
    ForVectors(depth, [&](int64_t i, auto lanes) {
      lanes.Store(out + i, mix(lanes.Load(first + i), lanes.Load(last + i)));
    });
  }
}

inline Floats Sigmoid(Floats x) {
  return SigmoidFunctor()(Vec<float>(x)).lanes;
}
inline Floats Squash(Floats x) { return TanhFunctor()(Vec<float>(x)).lanes; }

[[gnu::flatten]] inline void Lstm(const CellStep& step) {
  ForVectors(step.hidden, [&](int64_t unit, auto lanes) {
    const auto gate = [&](int index) {
      const int64_t column = index * step.hidden + unit;
      return lanes.Load(step.of_input + column) +
             lanes.Load(step.of_state + column);
    };
    const Floats memory = Sigmoid(gate(1)) * lanes.Load(step.memory + unit) +
                          Sigmoid(gate(0)) * Squash(gate(2));
    lanes.Store(step.memory + unit, memory);
    lanes.Store(step.state + unit, Sigmoid(gate(3)) * Squash(memory));
  });
}

[[gnu::flatten]] inline void Gru(const CellStep& step) {
  ForVectors(step.hidden, [&](int64_t unit, auto lanes) {
    const auto part = [&](const float* sums, int gate) {
      return lanes.Load(sums + gate * step.hidden + unit);
    };
    const auto share = [&](int gate) {
      return Sigmoid(part(step.of_input, gate) + part(step.of_state, gate));
    };
    const Floats candidate =
        Squash(part(step.of_input, 2) + share(0) * part(step.of_state, 2));
    lanes.Store(
        step.state + unit,
        (lanes.Load(step.state + unit) - candidate) * share(1) + candidate);
  });
}

}  // namespace paddle::operators::PADDLET_ISA
