#include "operators/engines/elementwise/jit/trace.h"

#include <algorithm>
#include <type_traits>
#include <unordered_map>

#include "operators/engines/elementwise/functors.h"
#include "operators/engines/elementwise/jit/traced.h"

namespace paddle::operators::jit {
namespace {

using framework::DataType;
using Ids = std::array<int, kMaxArity>;

// Records one step, and returns its result's number.
using StepTracer = int (*)(const Ids& arguments);

template <typename Functor, typename... Args>
constexpr StepTracer FunctorTracer() {
  if constexpr (std::is_invocable_v<Functor, Traced<Args>...>) {
    return [](const Ids& ids) {
      return [&ids]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        return Functor()(Traced<Args>::Of(ids[kIndex])...).id;
      }(std::index_sequence_for<Args...>());
    };
  }
  return nullptr;
}

template <typename T>
constexpr bool Includes(Traceable types) {
  return types == Traceable::kAlways ||
         (types == Traceable::kIntegers && !Real<T>) ||
         (types == Traceable::kFloat32 && std::is_same_v<T, float>);
}

template <typename Functor, Signature kSignature, Traceable kTypes, typename T>
constexpr StepTracer PrimitiveTracer() {
  if constexpr (!Includes<T>(kTypes)) {
    return nullptr;
  } else if constexpr (kSignature == Signature::kChoice) {
    return FunctorTracer<Functor, bool, T, T>();
  } else if constexpr (kSignature == Signature::kUnary ||
                       kSignature == Signature::kTest) {
    return FunctorTracer<Functor, T>();
  } else {
    return FunctorTracer<Functor, T, T>();
  }
}

template <typename T>
StepTracer FindPrimitiveTracer(Primitive primitive) {
  static constexpr std::array kTracers = {
#define PADDLET_TRACER(name, signature, cost, traceable)                     \
  PrimitiveTracer<name##Functor, Signature::signature, Traceable::traceable, \
                  T>(),
      PADDLET_FOR_EACH_PRIMITIVE(PADDLET_TRACER)
#undef PADDLET_TRACER
  };
  return kTracers[static_cast<size_t>(primitive)];
}

template <Opcode kOpcode>
int TraceConversion(const Ids& ids) {
  return Record({kOpcode, DataType::kFloat32, {ids[0], -1, -1}});
}

template <typename T>
StepTracer FindBoolCastTracer(DataType from, DataType to) {
  if (from == DataType::kBool && to == Traced<T>::kType) {
    return [](const Ids& ids) {
      return Select(Traced<bool>::Of(ids[0]), Traced<T>(1), Traced<T>(0)).id;
    };
  }
  if (from == Traced<T>::kType && to == DataType::kBool) {
    return [](const Ids& ids) { return (Traced<T>::Of(ids[0]) != T(0)).id; };
  }
  return nullptr;
}

StepTracer FindCastTracer(DataType from, DataType to) {
  using enum DataType;
  if (from == kFloat16 && to == kFloat32)
    return [](const Ids& ids) { return ids[0]; };
  if (from == kFloat32 && to == kFloat16)
    return TraceConversion<Opcode::kRoundToHalf>;
  if (from == kInt32 && to == kFloat32)
    return TraceConversion<Opcode::kIntToFloat>;
  if (const StepTracer tracer = FindBoolCastTracer<float>(from, to))
    return tracer;
  if (const StepTracer tracer = FindBoolCastTracer<double>(from, to))
    return tracer;
  return FindBoolCastTracer<int32_t>(from, to);
}

StepTracer FindTracer(const ElementwiseExpr::Step& step) {
  if (step.kind == ElementwiseExpr::Kind::kCast)
    return FindCastTracer(step.arguments[0].dtype, step.dtype);
  if (step.kind != ElementwiseExpr::Kind::kApply) return nullptr;
  switch (step.arguments[step.arity - 1].dtype) {
    case DataType::kBool:
      return FindPrimitiveTracer<bool>(step.primitive);
    case DataType::kInt32:
      return FindPrimitiveTracer<int32_t>(step.primitive);
    case DataType::kFloat32:
      return FindPrimitiveTracer<float>(step.primitive);
    case DataType::kFloat64:
      return FindPrimitiveTracer<double>(step.primitive);
    default:
      return nullptr;
  }
}

class ExprTracer {
 public:
  ExprTracer(const ElementwiseExpr& expr, VectorCode& code,
             std::span<const int> arguments)
      : expr_(expr), code_(code), arguments_(arguments) {
    recording = &code.instructions;
  }
  ~ExprTracer() { recording = nullptr; }
  ExprTracer(const ExprTracer&) = delete;
  ExprTracer& operator=(const ExprTracer&) = delete;

  void Take(int index) {
    const ElementwiseExpr::Step& step = expr_.steps()[index];
    Ids ids{};
    for (int i = 0; i < step.arity; ++i) ids[i] = IdOf(step.arguments[i].step);
    ids_[index] = FindTracer(step)(ids);
  }

  void Store(int index, uint64_t run) {
    const DataType type = code_.runs[run];
    int id = ids_.at(index);
    if (type == DataType::kBool) {
      id = OnLanes([&]<typename T>() {
        return Select(Traced<bool>::Of(id), Traced<T>(1), Traced<T>(0)).id;
      });
    }
    // The store rounds anyway.
    const Instruction source = code_.instructions[id];
    if (type == DataType::kFloat16 && source.opcode == Opcode::kRoundToHalf)
      id = source.operands[0];
    Record({Opcode::kStore, type, {id, -1, -1}, run});
  }

 private:
  // Calls the visitor with the integer type that fills a lane.
  template <typename Visitor>
  int OnLanes(const Visitor& visitor) const {
    return code_.lane_bytes == 4 ? visitor.template operator()<int32_t>()
                                 : visitor.template operator()<int64_t>();
  }

  // An argument is loaded where it is first needed, to spare registers.
  int IdOf(int index) {
    if (const auto found = ids_.find(index); found != ids_.end())
      return found->second;
    const ElementwiseExpr::Step& step = expr_.steps()[index];
    if (step.kind == ElementwiseExpr::Kind::kConstant) {
      return VisitDataType(step.dtype, [&]<typename T>() {
        return Traced<T>(step.constant.To<T>()).id;
      });
    }
    const auto run = static_cast<uint64_t>(
        std::ranges::find(arguments_, index) - arguments_.begin());
    const int id =
        Record({.opcode = Opcode::kLoad, .type = step.dtype, .immediate = run});
    if (step.dtype != DataType::kBool) return id;
    return OnLanes(
        [id]<typename T>() { return (Traced<T>::Of(id) != T(0)).id; });
  }

  const ElementwiseExpr& expr_;
  VectorCode& code_;
  std::span<const int> arguments_;
  std::unordered_map<int, int> ids_;  // By step.
};

}  // namespace

std::optional<int> TraceableLaneBytes(const ElementwiseExpr::Step& step) {
  if (FindTracer(step) == nullptr) return std::nullopt;
  const int64_t widest = std::max(SizeOf(step.dtype),
                                  SizeOf(step.arguments[step.arity - 1].dtype));
  return widest < 4 ? 0 : static_cast<int>(widest);
}

VectorCode Trace(const ElementwiseExpr& expr, int lane_bytes,
                 std::span<const int> arguments, std::span<const int> steps,
                 std::span<const int> results) {
  VectorCode code = {.lane_bytes = lane_bytes};
  for (const std::span<const int> runs : {arguments, results}) {
    for (const int index : runs) code.runs.push_back(expr.steps()[index].dtype);
  }
  ExprTracer tracer(expr, code, arguments);
  for (const int index : steps) {
    tracer.Take(index);
    if (const auto found = std::ranges::find(results, index);
        found != results.end()) {
      tracer.Store(index, arguments.size() + (found - results.begin()));
    }
  }
  return code;
}

}  // namespace paddle::operators::jit
