// Compiled once for each instruction set, with PADDLET_ISA as its namespace.
//
// Every loop is flattened. An inline function left out of line here would have
// the same name in every set's object, and the linker could pick this copy for
// a CPU that cannot run it.

#include <algorithm>
#include <type_traits>
#include <utility>

#include "operators/engines/elementwise/cpu/loop.h"
#include "operators/engines/elementwise/cpu/vec.h"
#include "operators/engines/elementwise/functors.h"

namespace paddle::operators::PADDLET_ISA {
namespace {

#ifdef PADDLET_ISA_SCALAR
constexpr bool kHasSimd = false;
#else
constexpr bool kHasSimd = true;
#endif

// Before AVX-512, 64-bit integers have no multiplication and no conversions.
template <typename T>
concept HasVec =
    kHasSimd && (Real<T> || (Integer<T> && sizeof(T) == 4) ||
                 (Integer<T> && sizeof(T) == 8 && kVectorBytes == 64));

template <typename Functor, typename... Args>
concept TakesVectors =
    (HasVec<Args> && ...) && std::is_invocable_v<Functor, Vec<Args>...>;

// Foreign memory may hold any byte for true.
template <typename T>
using Stored = std::conditional_t<Bools<T>, uint8_t, T>;

// Reads an argument, kCount Ts at a time.
template <typename T, int kCount = 1>
class Reader {
 public:
  explicit Reader(Run run)
      : data_(run.data), stride_(run.step * kCount * sizeof(T)) {}

  T operator[](int index) const {
    if constexpr (Vector<T>) {
      return Load<Element<T>>(data_);
    } else {
      return static_cast<T>(reinterpret_cast<const Stored<T>*>(data_)[index]);
    }
  }
  void Advance() { data_ += stride_; }

 private:
  const std::byte* data_;
  int64_t stride_;
};

// Writes a result, a T at a time.
template <typename T>
class Writer {
 public:
  explicit Writer(const Run* results)
      : data_(results->data), is_streamed_(results->is_streamed) {}

  void Append(T value) {
    if constexpr (!Vector<T>) {
      *reinterpret_cast<T*>(data_) = value;
    } else if (is_streamed_) {
      Stream<Element<T>>(data_, value.lanes);
    } else {
      Store<Element<T>>(data_, value.lanes);
    }
    data_ += sizeof(T);
  }

 private:
  std::byte* data_;
  bool is_streamed_;
};

template <typename T>
class Writer<DivMod<T>> {
 public:
  explicit Writer(const Run* results)
      : quotient_(results), remainder_(results + 1) {}

  void Append(DivMod<T> value) {
    quotient_.Append(value.quotient);
    remainder_.Append(value.remainder);
  }

 private:
  Writer<T> quotient_;
  Writer<T> remainder_;
};

// Calls the functor on whole vectors, or on single values.
template <typename T, typename Functor, typename... Readers>
void MapVectors(const Functor& functor, const Run* results, int64_t count,
                Readers... in) {
  Writer<decltype(functor(in[0]...))> out(results);
#pragma GCC unroll 2
  for (; count > 0; count -= sizeof(T) / sizeof(Element<T>)) {
    out.Append(functor(in[0]...));
    (in.Advance(), ...);
  }
}

// For a functor that takes fewer instructions than stepping a Reader does. One
// offset serves all dense runs, and a uniform one stays in a register. Returns
// false if the runs are not of a usual kind.
template <typename T, typename Functor, int kArity>
bool MapCheaply(const Run* runs, int64_t count) {
  const auto dense = [](const Run& run) {
    return [data = run.data](int64_t at) -> T {
      return Load<Element<T>>(data + at);
    };
  };
  const auto uniform = [](const Run& run) {
    return [value = Reader<T>(run)[0]](int64_t /*at*/) { return value; };
  };
  const auto map = [out = runs[kArity].data, count](auto... in) {
    const auto bytes = count * static_cast<int64_t>(sizeof(Element<T>));
#pragma GCC unroll 4
    for (int64_t at = 0; at < bytes; at += kVectorBytes)
      Store<Element<T>>(out + at, Functor()(in(at)...).lanes);
    return true;
  };
  if (runs[kArity].is_streamed) return false;
  if constexpr (kArity == 1) {
    return runs[0].step == 1 && map(dense(runs[0]));
  } else if (runs[0].step == 0) {
    return runs[1].step == 1 && map(uniform(runs[0]), dense(runs[1]));
  } else {
    return runs[1].step == 0 ? map(dense(runs[0]), uniform(runs[1]))
                             : map(dense(runs[0]), dense(runs[1]));
  }
}

// Leaves vectorising to the compiler, which is good at cheap functors and knows
// how to pack and unpack lanes of different sizes.
template <int kWidth, typename Functor, typename... Readers>
void MapStrips(const Functor& functor, std::byte* out, int64_t count,
               Readers... in) {
  auto* results = reinterpret_cast<Stored<decltype(functor(in[0]...))>*>(out);
  for (const auto* end = results + count; results < end; results += kWidth) {
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 1
#endif
    for (int i = 0; i < kWidth; ++i) results[i] = functor(in[i]...);
    (in.Advance(), ...);
  }
}

template <typename Functor, typename T>
concept TakesFixedDivisor =
    Integers<T> && std::is_invocable_v<Functor, T, FixedDivisor<T>>;

// What a fixed divisor divides. That needs no conversions, and multiplies only
// halves, so AVX2's vectors gain even for 64 bits.
template <typename T>
using Dividend =
    std::conditional_t<Integer<T> && kVectorBytes == 32, Vec<Element<T>>, T>;

template <typename Functor, typename T, bool kIsCheap, size_t... kIndex>
[[gnu::flatten]] void VectorLoop(const Run* in, int64_t count) {
  const Run* out = in + sizeof...(kIndex);
  if constexpr (TakesFixedDivisor<Functor, T>) {
    using D = Dividend<T>;
    const Element<T> divisor = Reader<Element<T>>(in[1])[0];
    if (in[1].step == 0 && divisor != 0) {
      const FixedDivisor<D> fixed = PrepareDivisor<D>(divisor);
      const auto divide = [fixed](D a) { return Functor()(a, fixed); };
      MapVectors<D>(divide, out, count, Reader<D>(in[0]));
      return;
    }
  }
  if constexpr (kIsCheap) {
    if (MapCheaply<T, Functor, sizeof...(kIndex)>(in, count)) return;
  }
  MapVectors<T>(Functor(), out, count, Reader<T>(in[kIndex])...);
}

template <typename Functor, int kWidth, typename... Args>
[[gnu::flatten]] void StripLoop(const Run* in, int64_t count) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    MapStrips<kWidth>(Functor(), in[sizeof...(Args)].data, count,
                      Reader<Args, kWidth>(in[kIndex])...);
  }(std::index_sequence_for<Args...>());
}

template <typename Functor, typename... Args>
consteval Loop MakeStripLoop() {
  if constexpr (std::is_invocable_v<Functor, Args...>) {
    using Result = std::invoke_result_t<Functor, Args...>;
    constexpr int kNarrowest = std::min({sizeof(Result), sizeof(Args)...});
    constexpr int kWidth = kHasSimd ? kVectorBytes / kNarrowest : 1;
    return {&StripLoop<Functor, kWidth, Args...>, kWidth};
  }
  return {};
}

template <typename T, size_t>
using Repeat = T;

// For a functor from Ts to T.
template <typename Functor, int kCost, typename T, size_t... kIndex>
consteval Loop MakeLoop() {
  constexpr int kMostForStrips = 4;
  constexpr int kMostForCheap = 3;
  if constexpr (!std::is_invocable_v<Functor, Repeat<T, kIndex>...>) {
    return {};
  } else if constexpr (TakesVectors<Functor, Repeat<T, kIndex>...>) {
    return {&VectorLoop<Functor, Vec<T>, kCost <= kMostForCheap, kIndex...>,
            Vec<T>::kLanes};
  } else if constexpr (kCost <= kMostForStrips) {
    return MakeStripLoop<Functor, Repeat<T, kIndex>...>();
  } else if constexpr (TakesFixedDivisor<Functor, T>) {
    return {&VectorLoop<Functor, T, false, kIndex...>,
            sizeof(Dividend<T>) / sizeof(T)};
  } else {
    return {&VectorLoop<Functor, T, false, kIndex...>, 1};
  }
}

template <typename Functor, Signature kSignature, int kCost, typename T>
consteval Loop MakePrimitiveLoop() {
  if constexpr (kSignature == Signature::kUnary) {
    return MakeLoop<Functor, kCost, T, 0>();
  } else if constexpr (kSignature == Signature::kBinary) {
    return MakeLoop<Functor, kCost, T, 0, 1>();
  } else if constexpr (kSignature == Signature::kTest) {
    return MakeStripLoop<Functor, T>();
  } else if constexpr (kSignature == Signature::kComparison) {
    return MakeStripLoop<Functor, T, T>();
  } else {
    return MakeStripLoop<Functor, bool, T, T>();
  }
}

template <typename To>
struct CastFunctor {
  template <typename From>
  To operator()(From x) const {
    return platform::Convert<To>(x);
  }
};

#ifdef __F16C__
using Halves = long long;  // As the intrinsics want them.

[[gnu::flatten]] void WidenHalves(const Run* runs, int64_t count) {
  const Run from = runs[0];
  std::byte* out = runs[1].data;
  for (int64_t i = 0; i < count; i += Vec<float>::kLanes) {
    const auto halves =
        Load<Halves, kVectorBytes / 2>(from.data + 2 * i * from.step);
    Store<float>(out + 4 * i, PADDLET_X86(cvtph_ps)(halves));
  }
}

[[gnu::flatten]] void RoundToHalves(const Run* runs, int64_t count) {
  Reader<Vec<float>> from(runs[0]);
  std::byte* out = runs[1].data;
  for (int64_t i = 0; i < count; i += Vec<float>::kLanes, from.Advance()) {
    Store<Halves, kVectorBytes / 2>(
        out + 2 * i,
        PADDLET_X86(cvtps_ph)(from[0].lanes, _MM_FROUND_TO_NEAREST_INT));
  }
}
#endif

template <typename From, typename To>
consteval Loop MakeCastLoop() {
#ifdef __F16C__
  if (std::is_same_v<From, float16> && std::is_same_v<To, float>) {
    return {&WidenHalves, Vec<float>::kLanes};
  }
  if (std::is_same_v<From, float> && std::is_same_v<To, float16>) {
    return {&RoundToHalves, Vec<float>::kLanes};
  }
#endif
  if constexpr (!platform::HalfFloat<From> ||
                platform::OneOf<To, From, float>) {
    return MakeStripLoop<CastFunctor<To>, From>();
  }
  return {};
}

template <typename From, typename... Types>
consteval void AddLoopsOn(LoopTable& table) {
  constexpr int kColumn = static_cast<int>(framework::kDataTypeOf<From>);
#define PADDLET_ADD_LOOP(name, signature, cost, traceable)          \
  table.primitives[static_cast<int>(Primitive::k##name)][kColumn] = \
      MakePrimitiveLoop<name##Functor, Signature::signature, cost, From>();
  PADDLET_FOR_EACH_PRIMITIVE(PADDLET_ADD_LOOP)
#undef PADDLET_ADD_LOOP
  table.div_mod[kColumn] =
      MakeLoop<DivModFunctor, InfoOf(Primitive::kMod).cost, From, 0, 1>();
  ((table.casts[kColumn][static_cast<int>(framework::kDataTypeOf<Types>)] =
        MakeCastLoop<From, Types>()),
   ...);
}

template <typename... Types>
consteval LoopTable MakeLoopTable(framework::TypeList<Types...> /*types*/) {
  LoopTable table{};
  (AddLoopsOn<Types, Types...>(table), ...);
  return table;
}

}  // namespace

extern constexpr LoopTable kLoops = MakeLoopTable(framework::AllTypes());

}  // namespace paddle::operators::PADDLET_ISA
