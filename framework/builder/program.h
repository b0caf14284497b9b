// Builds a ProgramDesc, checking each op as it is added:
//
//   Program program;
//   Var x = program.Input("x", DataType::kInt32, {-1, 3});
//   program.Output("q", FloorDivide(x, 7) + 1);
//   Tensor q = Executor().Run(program, {{"x", tensor}})[0];

#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "framework/ir/program_desc.h"
#include "platform/base/export.h"

namespace paddle::framework {
class ProgramBuilder;
}  // namespace paddle::framework

namespace paddle {

using framework::AttributeMap;
using framework::DataType;
using framework::Dims;
using framework::OpDesc;
using framework::ProgramDesc;
using framework::Scalar;
using framework::Tensor;
using framework::TensorMeta;

class Var;

// Variables by slot. A slot that takes a list is named once for each.
using VarSlots = std::vector<std::pair<std::string, Var>>;

// A handle: copies, and the Vars made from it, all refer to one program. A call
// that throws changes nothing. Not safe to share among threads while it grows.
class PADDLET_API Program {
 public:
  Program();

  // Continues a program, such as one that was loaded. Throws if it is invalid.
  explicit Program(ProgramDesc desc, ProgramDesc startup = {});

  // The program that gives parameters and other state their first values.
  Program startup() const;

  // It starts as 0. Setting it throws once the program has random numbers.
  int64_t random_seed() const;
  void set_random_seed(int64_t seed);

  // A variable that each run is fed. A size of -1 may differ from run to run.
  Var Input(const std::string& name, DataType dtype, const Dims& shape);

  // A variable that lives in the executor's scope, from one run to the next.
  Var Persistable(const std::string& name, DataType dtype, const Dims& shape);

  // Makes `value` the next of a run's results, under `name`.
  void Output(const std::string& name, const Var& value);

  // Overwrites `target`. Ops appended from now on read the new value.
  void Assign(const Var& target, const Var& value);

  // Appends any registered op, and returns its first output:
  //
  //   program.AppendOp("scale", {{"X", x}}, {{"scale", 2.0}});
  Var AppendOp(const std::string& type, const VarSlots& inputs,
               AttributeMap attrs = {});

  // The same, but returns the variables in each of the slots `outputs`:
  //
  //   program.AppendOp("top_k_v2", {{"X", x}}, {}, {"Out", "Indices"})[1][0];
  std::vector<std::vector<Var>> AppendOp(const std::string& type,
                                         const VarSlots& inputs,
                                         AttributeMap attrs,
                                         const framework::Strings& outputs);

  // Appends an op that names its own outputs. Find gives their Vars.
  void AppendOp(OpDesc op);

  // Throws NameError if no variable of that name has a value yet.
  Var Find(const std::string& name) const;

  // Throws ValueError if the variable is another program's.
  const std::string& NameOf(const Var& var) const;

  const ProgramDesc& desc() const;
  operator const ProgramDesc&() const { return desc(); }

  // Internal.
  framework::ProgramBuilder& builder() const { return *builder_; }

 private:
  void RequireUnused(const std::string& name) const;

  std::shared_ptr<framework::ProgramBuilder> builder_;
};

// A variable of a program that is being built. operators/ops.h has its
// arithmetic.
class PADDLET_API Var {
 public:
  Program program() const { return program_; }
  std::string name() const { return program_.NameOf(*this); }
  DataType dtype() const { return meta().dtype; }
  Dims shape() const { return meta().dims; }
  Dims dims() const { return shape(); }  // As a Tensor calls it.
  int rank() const { return meta().dims.rank(); }

  // Appends an op to the same program, and returns its first output.
  Var Emit(const std::string& type, const VarSlots& inputs,
           AttributeMap attrs = {}) const;

  // The same, for an op that takes this variable as X, and nothing else.
  Var Then(const std::string& type, AttributeMap attrs = {}) const;

  // Whether differentiation takes the variable for a constant.
  bool stop_gradient() const;
  void set_stop_gradient(bool stops) const;

  // Internal: the value that it has now.
  int id() const;

  // Internal: a Var that stays that value, even if its variable is overwritten.
  static Var Pin(Program program, int value) {
    return {std::move(program), value, true};
  }

  // Internal: the earliest value that has this one's shape in every run.
  Var ShapeSource() const;

 private:
  friend class Program;

  Var(Program program, int value, bool is_pinned = false)
      : program_(std::move(program)), value_(value), is_pinned_(is_pinned) {}

  const TensorMeta& meta() const;

  Program program_;
  int value_;
  bool is_pinned_;
};

// A variable or a number.
class Operand {
 public:
  Operand(const Var& var) : value_(var) {}
  template <std::convertible_to<Scalar> Number>
  Operand(Number number) : value_(Scalar(number)) {}

  // One of the two is null.
  const Var* var() const { return std::get_if<Var>(&value_); }
  const Scalar* scalar() const { return std::get_if<Scalar>(&value_); }

 private:
  std::variant<Scalar, Var> value_;
};

}  // namespace paddle
