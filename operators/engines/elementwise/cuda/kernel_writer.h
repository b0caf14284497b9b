#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "operators/engines/elementwise/cuda/geometry.h"
#include "operators/engines/elementwise/expr.h"
#include "platform/cuda/compiler.h"

namespace paddle::operators {

inline constexpr const char* kKernelName = "Elementwise";

// The headers that generated kernels include, which the build embeds.
std::span<const platform::cuda::Header> KernelHeaders();

// Writes an expression as CUDA kernels, and the arguments that they take. The
// text depends on the steps, the types and the layout, and on nothing that a
// user wrote.
class KernelWriter {
 public:
  explicit KernelWriter(ElementwiseExpr expr);

  const ElementwiseExpr& expr() const { return expr_; }
  const std::vector<ElementwiseExpr::Check>& checks() const { return checks_; }

  platform::cuda::Source Source(const KernelLayout& layout) const;

  // The kernel sets a flag, of which there is one for each of checks(), if that
  // check fails.
  KernelArguments Arguments(const Geometry& geometry,
                            std::span<int32_t* const> flags) const;

 private:
  void WriteStep(int index);
  std::string ArgumentsOf(const ElementwiseExpr::Step& step);
  std::string Name(ElementwiseExpr::Value value);
  std::string Divisor(ElementwiseExpr::Value value);
  std::string Scalar(const std::string& type, const auto& value);

  const ElementwiseExpr expr_;
  std::vector<ElementwiseExpr::Check> checks_;
  std::string steps_;    // Statements, for element i.
  std::string scalars_;  // Members of the parameter.
  KernelArguments scalar_values_;
};

}  // namespace paddle::operators
