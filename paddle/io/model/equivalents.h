// Where PaddlePaddle's op would give another answer than Paddlet's, an exported
// model has other ops in its place.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/builder/program.h"
#include "framework/ir/graph.h"

namespace paddle::io {

// One op, with a small program of its own in which to build what stands for it.
// The program's inputs are the op's, in order.
class Equivalent {
 public:
  Equivalent(const framework::Graph& graph, const framework::Node& node);

  const framework::OpDef& def() const { return def_; }
  const std::string& type() const { return def_.type(); }
  DataType result_type() const { return result_types[0]; }

  bool Has(std::string_view slot) const;
  Var In(std::string_view slot = "X") const;
  template <typename T>
  const T& Attr(const char* name) const {
    return std::get<T>(attrs.at(name));
  }

  // The op itself, on `inputs` and `attrs` as they are now.
  std::vector<Var> Append();

  // Throws ValueError: PaddlePaddle has nothing that gives the same answers.
  [[noreturn]] void Refuse(std::string_view why) const;

  Program program;
  VarSlots inputs;
  AttributeMap attrs;
  framework::Strings output_slots;
  std::vector<DataType> result_types;

 private:
  const framework::OpDef& def_;
};

// Each gives a value for each of the op's outputs, or none if the op can stay.
// An op goes through them in this order, and its replacements through the rest.

// PaddlePaddle's kernels have few types, so narrow ones are widened.
std::vector<Var> InWiderTypes(Equivalent& op);
// Its arithmetic differs in rounding, in zero divisors and in NaNs.
std::vector<Var> WithSameAnswers(Equivalent& op);

[[noreturn]] void RefuseToExport(const std::string& type, std::string_view why);

}  // namespace paddle::io
