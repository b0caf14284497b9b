// The instruction cvt.

#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {
namespace {

template <typename To, typename From>
Handler Cast() {
  return Apply<From, decltype([](From x) { return static_cast<To>(x); })>;
}

template <bool kRoundsToWhole>
long double SourceOf(const Thread& thread, const Instruction& instruction) {
  long double x =
      ToNumber(thread.Get(instruction.operands[1]), instruction.source_type);
  if (instruction.flushes && instruction.source_type == kSingle)
    x = FlushedToZero(static_cast<float>(x));
  if (!kRoundsToWhole) return x;
  return InRoundingMode(instruction.rounding,
                        [x] { return std::nearbyint(x); });
}

template <bool kRoundsToWhole>
void ToFloat(Thread& thread, const Instruction& instruction) {
  volatile long double x = SourceOf<kRoundsToWhole>(thread, instruction);
  if (instruction.saturates) x = x > 0 ? std::min(+x, 1.0L) : 0;
  const Operand& result = instruction.operands[0];
  thread.Set(result, InRoundingMode(instruction.rounding, [&] {
               return ToFloatBits(x, instruction.type);
             }));
  if (instruction.flushes && instruction.type == kSingle)
    thread.Set(result, FlushedToZero(thread.Get<float>(result)));
}

// It saturates. NaN gives 0, or only the top bit if either type has 64.
template <typename To>
void ToInteger(Thread& thread, const Instruction& instruction) {
  using Limits = std::numeric_limits<To>;
  const long double x = SourceOf<true>(thread, instruction);
  const bool is_wide = sizeof(To) == 8 || instruction.source_type == kDouble;
  const uint64_t for_nan = is_wide ? uint64_t{1} << (8 * sizeof(To) - 1) : 0;
  thread.Set(instruction.operands[0],
             std::isnan(x) ? static_cast<To>(for_nan)
                           : static_cast<To>(std::clamp<long double>(
                                 x, Limits::min(), Limits::max())));
}

}  // namespace

Handler DecodeConversion(const Mnemonic& mnemonic, Instruction& instruction) {
  if (mnemonic.opcode != "cvt" || mnemonic.operands != 2) return nullptr;
  const Type to = instruction.type;
  const Type from = instruction.source_type;
  if (mnemonic.text == "cvt.f64.f32") return Cast<double, float>();
  if (to.is_float()) {
    const bool rounds_to_whole = mnemonic.Has("rni") || mnemonic.Has("rzi") ||
                                 mnemonic.Has("rmi") || mnemonic.Has("rpi");
    return rounds_to_whole ? ToFloat<true> : ToFloat<false>;
  }
  return ForInteger(to, [&]<typename To>(To) -> Handler {
    if (from.is_float() || instruction.saturates) return ToInteger<To>;
    return ForInteger(from,
                      []<typename From>(From) { return Cast<To, From>(); });
  });
}

}  // namespace paddle::emulator::ptx
