#pragma once

#include <type_traits>

#include "operators/engines/conv/cpu/isa_curves.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators::PADDLET_ISA {

// Sums in registers, for kPixels by kVectors of channels. Unless kIsWhole, some
// of the pixels and of the last vector's lanes may be beyond the result.
template <int kPixels, int kVectors, bool kIsWhole>
class Tile {
 public:
  using LastLanes = std::conditional_t<kIsWhole, AllLanes, FirstLanes>;

  Tile(const Destination& to, int64_t offset, int64_t pixels,
       int64_t first_channel, int64_t channels)
      : to_(to),
        offset_(to.offset + offset + first_channel),
        pixels_(pixels),
        first_channel_(first_channel),
        last_(channels - int64_t{kVectors - 1} * kLanes) {}

  const LastLanes& last_lanes() const { return last_; }

  void Resume() {
    ForPlaces(to_.pixels, [](Floats& sum, const float* place, auto lanes) {
      sum = lanes.Load(place);
    });
  }

  // For sums that hold the bits of int32s.
  void ToFloats(const SumUnits* units) {
    using Words = Vec<uint32_t>;
    const auto* excesses = reinterpret_cast<const float*>(units->excesses);
    Map([&](int vector) { return OfChannels(excesses, vector); },
        [](Vec<float> sum, Vec<float> excess) {
          return As<Vec<float>>(
              As<Vec<int32_t>>(BitCast<Words>(sum) - BitCast<Words>(excess)));
        });
    Apply({EpilogueStep::Kind::kMul, units->factors});
  }

  // The bias comes last, or a large one would swallow each small term.
  void Finish() {
    if (to_.bias != nullptr) Apply({EpilogueStep::Kind::kAdd, to_.bias});
    for (int64_t i = 0; i < to_.num_steps; ++i) Apply(to_.steps[i]);
    ForPlaces(to_.pixels, [](Floats& sum, float* place, auto lanes) {
      lanes.Store(place, sum);
    });
  }

  Floats sums[kPixels][kVectors] = {};

 private:
  Floats OfChannels(const float* values, int vector) const {
    return LoadAll(values + first_channel_ + int64_t{vector} * kLanes);
  }

  template <typename Body>
  void ForPlaces(auto* image, const Body& body) {
    const int64_t stride = to_.stride;
    Unrolled<kPixels>([&](int pixel) {
      if (!kIsWhole && pixel >= pixels_) return;
      auto* place = image + offset_ + pixel * stride;
      Unrolled<kVectors - 1>([&](int vector) {
        body(sums[pixel][vector], place + vector * kLanes, AllLanes(kLanes));
      });
      body(sums[pixel][kVectors - 1], place + (kVectors - 1) * kLanes, last_);
    });
  }

  // Replaces each sum with function(sum, operand(vector)).
  template <typename Operand, typename Function>
  void Map(const Operand& operand, const Function& function) {
    Unrolled<kVectors>([&](int vector) {
      const Vec<float> other = operand(vector);
      Unrolled<kPixels>([&](int pixel) {
        Floats& sum = sums[pixel][vector];
        sum = function(Vec<float>(sum), other).lanes;
      });
    });
  }

  void Apply(const EpilogueStep& step) {
    using enum EpilogueStep::Kind;
    using V = Vec<float>;
    const float* values = step.values;
    const auto by_channel = [&](int vector) {
      return OfChannels(values, vector);
    };
    const auto first = [values](int /*vector*/) { return Spread(values[0]); };
    switch (step.kind) {
      case kAdd:
        return Map(by_channel, [](V x, V term) { return x + term; });
      case kMul:
        return Map(by_channel, [](V x, V factor) { return x * factor; });
      case kLeak:
        return Map(by_channel, [](V x, V slope) {
          return Select(x < V(0.0F), x * slope, x);
        });
      case kAtLeast:  // Epilogue::Complete sees to it that no 0 has the wrong
                      // sign.
        return Map(first, [](V x, V least) { return Greater(least, x); });
      case kAtMost:
        return Map(first, [](V x, V most) { return Lesser(most, x); });
      case kHardSwish:
        return Map(first, [values](V x, V offset) {
          const V gate = Lesser(V(values[1]), Greater(V(0.0F), x + offset));
          return Over(x * gate, values[2]);
        });
      case kRint:
        return Map(first, [](V x, V /*none*/) { return Rint(x); });
      case kAddResidual:
        return ForPlaces(to_.residual,
                         [](Floats& sum, const float* place, auto lanes) {
                           sum += lanes.Load(place);
                         });
      default:
        return ApplyOutOfLine(step);
    }
  }

  void ApplyOutOfLine(const EpilogueStep& step) {
    constexpr int kCount = kPixels * kVectors;
    Floats copies[kCount];
    Unrolled<kCount>(
        [&](int i) { copies[i] = sums[i / kVectors][i % kVectors]; });
    ApplyCurve(step, copies, kCount);
    Unrolled<kCount>(
        [&](int i) { sums[i / kVectors][i % kVectors] = copies[i]; });
  }

  const Destination& to_;
  const int64_t offset_;
  const int64_t pixels_;
  const int64_t first_channel_;
  const LastLanes last_;
};

}  // namespace paddle::operators::PADDLET_ISA
