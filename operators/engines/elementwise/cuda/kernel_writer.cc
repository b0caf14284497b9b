#include "operators/engines/elementwise/cuda/kernel_writer.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "operators/engines/elementwise/division.h"
#include "platform/base/text.h"

namespace paddle::operators {
namespace {

using framework::DataType;

std::string TypeName(DataType dtype) {
#define PADDLET_NAME(dtype, Type, name) #Type,
  constexpr std::array kNames = {PADDLET_FOR_EACH_DATA_TYPE(PADDLET_NAME)};
#undef PADDLET_NAME
  return kNames[static_cast<size_t>(dtype)];
}

const char* AccessName(Access access) {
  constexpr std::array kNames = {"kSingle",   "kDense",    "kPacked",
                                 "kAcross",   "kRepeated", "kStepped",
                                 "kScattered"};
  return kNames[static_cast<size_t>(access)];
}

// line(0), line(1) and so on, each indented on a line of its own.
std::string Lines(size_t count, size_t indent, const auto& line) {
  std::string text;
  for (size_t i = 0; i < count; ++i)
    text += StrCat(std::string(indent, ' '), line(i), "\n");
  return text;
}

// The remainder that goes with a floor division, or the reverse, or else -1.
// Left to itself, the compiler would divide twice.
int FindOtherHalf(const ElementwiseExpr& expr,
                  const ElementwiseExpr::Step& step) {
  using enum Primitive;
  if (step.primitive != kFloorDiv && step.primitive != kMod) return -1;
  ElementwiseExpr::Step other = step;
  other.primitive = step.primitive == kMod ? kFloorDiv : kMod;
  const auto& steps = expr.steps();
  const auto found = std::ranges::find(steps, other);
  // A step that is repeated far off divides on its own.
  const bool is_first = &*std::ranges::find(steps, step) == &step;
  return found != steps.end() && is_first
             ? static_cast<int>(found - steps.begin())
             : -1;
}

}  // namespace

KernelWriter::KernelWriter(ElementwiseExpr expr) : expr_(std::move(expr)) {
  for (int i = 0; i < std::ssize(expr_.steps()); ++i) WriteStep(i);
  steps_ += Lines(expr_.outputs().size(), 6, [this](size_t i) {
    return StrCat("y", i, ".at[i] = ", Name(expr_.outputs()[i]), ";");
  });
}

void KernelWriter::WriteStep(int index) {
  const ElementwiseExpr::Step& step = expr_.steps()[index];
  if (step.arity == 0) return;
  if (step.kind == ElementwiseExpr::Kind::kCheck) {
    steps_ += StrCat("      failed", checks_.size(),
                     " |= ", Name(step.arguments[0]), ";\n");
    checks_.push_back(step.check);
    return;
  }
  const std::string type = TypeName(step.dtype);
  std::string value;
  if (step.kind == ElementwiseExpr::Kind::kCast) {
    value = StrCat("Convert<", type, ">(", ArgumentsOf(step), ")");
  } else if (const int other = FindOtherHalf(expr_, step); other >= 0) {
    if (index < other) {
      steps_ += StrCat("      const auto both", index, " = DivModFunctor()(",
                       ArgumentsOf(step), ");\n");
    }
    value =
        StrCat("both", std::min(index, other),
               step.primitive == Primitive::kMod ? ".remainder" : ".quotient");
  } else {
    value = StrCat(InfoOf(step.primitive).name, "Functor()(", ArgumentsOf(step),
                   ")");
  }
  steps_ += StrCat("      const ", type, " v", index, " = ", value, ";\n");
}

std::string KernelWriter::ArgumentsOf(const ElementwiseExpr::Step& step) {
  std::vector<std::string> arguments(step.arity);
  for (int i = 0; i < step.arity; ++i) {
    const bool is_divisor = i == 1 && expr_.DividesByConstant(step);
    arguments[i] =
        is_divisor ? Divisor(step.arguments[i]) : Name(step.arguments[i]);
  }
  return Join(arguments);
}

std::string KernelWriter::Scalar(const std::string& type, const auto& value) {
  const std::string name = StrCat("s", scalar_values_.size());
  scalars_ += StrCat("  alignas(8) ", type, " ", name, ";\n");
  Append(scalar_values_, value);
  return "a." + name;
}

std::string KernelWriter::Name(ElementwiseExpr::Value value) {
  const ElementwiseExpr::Step& step = expr_.steps()[value.step];
  if (step.kind == ElementwiseExpr::Kind::kInput)
    return StrCat("x", step.input, ".at[i]");
  if (step.kind != ElementwiseExpr::Kind::kConstant)
    return StrCat("v", value.step);
  return VisitDataType(step.dtype, [&]<typename T>() {
    return Scalar(TypeName(step.dtype), step.constant.To<T>());
  });
}

std::string KernelWriter::Divisor(ElementwiseExpr::Value value) {
  return VisitDataType(value.dtype, [&]<typename T>() {
    if constexpr (WideIntegers<T>) {
      if (const T divisor = expr_.AsConstant(value)->To<T>(); divisor != 0) {
        return Scalar(StrCat("FixedDivisor<", TypeName(value.dtype), ">"),
                      PrepareDivisor<T>(divisor));
      }
    }
    return Name(value);
  });
}

platform::cuda::Source KernelWriter::Source(const KernelLayout& layout) const {
  const size_t inputs = expr_.inputs().size();
  const size_t outputs = expr_.outputs().size();
  const auto name = [inputs](size_t operand) {
    return operand < inputs ? StrCat("x", operand)
                            : StrCat("y", operand - inputs);
  };
  const auto type = [&](size_t operand) {
    return TypeName(operand < inputs ? expr_.inputs()[operand].dtype
                                     : expr_.outputs()[operand - inputs].dtype);
  };
  const auto member = [&](size_t i) {
    return StrCat("Operand<", type(i),
                  ", Access::", AccessName(layout.accesses[i]), ", Patch> ",
                  name(i), ";");
  };
  const auto variable = [&](size_t i) {
    // An expression may ignore an input, as `isnan` does an integer.
    const bool is_used = steps_.find(name(i) + ".at") != std::string::npos;
    return StrCat(is_used ? "" : "[[maybe_unused]] ", "Values<", type(i),
                  ", Patch> ", name(i), ";");
  };
  const auto loads = [&](const char* how) {
    return Lines(inputs, 6, [how](size_t i) {
      return StrCat("x", i, " = a.x", i, ".", how, "(patch);");
    });
  };
  const auto store = [](size_t i) {
    return StrCat("a.y", i, ".Store(patch, y", i, ");");
  };
  const auto flag = [](size_t i) { return StrCat("int32_t* flag", i, ";"); };
  const auto lower = [](size_t i) {
    return StrCat("bool failed", i, " = false;");
  };
  const auto raise = [](size_t i) {
    return StrCat("if (failed", i, ") *a.flag", i, " = 1;");
  };
  // clang-format off
  return {StrCat(
      "#include \"operators/engines/elementwise/cuda/operand.h\"\n"
      "#include \"operators/engines/elementwise/functors.h\"\n"
      "\n"
      "using namespace paddle::operators;\n"
      "using namespace paddle::platform;\n"
      "using Index = ", layout.has_wide_index ? "uint64_t" : "uint32_t", ";\n"
      "using Patch = ", layout.is_tiled ? "Tiled" : "Flat", "Patch<Index, /*axes=*/",
          layout.rank, ", /*width=*/", layout.width, ", /*rows=*/", layout.rows, ">;\n"
      "\n"
      "struct Arguments {\n"
      "  Patch::Grid grid;\n",
         Lines(inputs + outputs, 2, member),
         scalars_,
         Lines(checks_.size(), 2, flag),
      "};\n"
      "\n"
      "extern \"C\" __global__ void __launch_bounds__(kBlockThreads)\n",
      kKernelName, "(const __grid_constant__ Arguments a) {\n",
         Lines(checks_.size(), 2, lower),
      "  for (Index block = blockIdx.x; block < Index(a.grid.blocks); block += gridDim.x) {\n"
      "    const Patch patch(a.grid, block, threadIdx.x);\n",
           Lines(inputs + outputs, 4, variable),
      "    if (IsWhole(patch)) {\n",
             loads("LoadWhole"),
      "    } else if (patch.Has(0, 0)) {\n",
             loads("LoadPart"),
      "    } else {\n"
      "      continue;\n"
      "    }\n"
      "#pragma unroll\n"
      "    for (int i = 0; i < Patch::kRows * Patch::kWidth; ++i) {\n",
             steps_,
      "    }\n",
           Lines(outputs, 4, store),
      "  }\n",
         Lines(checks_.size(), 2, raise),
      "}\n"),
      KernelHeaders()};
  // clang-format on
}

KernelArguments KernelWriter::Arguments(const Geometry& geometry,
                                        std::span<int32_t* const> flags) const {
  constexpr size_t kUsualWords = 48;
  KernelArguments arguments;
  arguments.reserve(kUsualWords);
  geometry.AppendTo(arguments);
  arguments.insert(arguments.end(), scalar_values_.begin(),
                   scalar_values_.end());
  for (int32_t* flag : flags) Append(arguments, flag);
  return arguments;
}

}  // namespace paddle::operators
