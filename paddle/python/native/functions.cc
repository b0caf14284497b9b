#include "paddle/python/native/functions.h"

#include <map>
#include <string>

#include "framework/op/op_registry.h"
#include "operators/call.h"
#include "paddle/api/ops.h"

namespace paddle::python {
namespace {

using Operands = std::span<const Operand>;
using Vars = std::vector<Var>;
using Functions = std::map<std::string, Function, std::less<>>;

template <Var (*kBuild)(const Operand&, const Operand&)>
Function Binary(Function::Numbers numbers) {
  return {2, 1, numbers,
          [](Operands x) -> Vars { return {kBuild(x[0], x[1])}; }};
}

// The first operand is never left a number.
template <auto kBuild>
Function Ternary() {
  return {3, 1, Function::kAsGiven,
          [](Operands x) -> Vars { return {kBuild(*x[0].var(), x[1], x[2])}; }};
}

Vars Positive(Operands x) { return {Cast(*x[0].var(), x[0].var()->dtype())}; }

Vars DivMod(Operands x) {
  return {FloorDivide(x[0], x[1]), Remainder(x[0], x[1])};
}

// For an op that takes X, or else X and Y, of which one may be a number.
Function OfOp(const framework::OpDef& op) {
  const char* type = op.type().c_str();
  if (op.inputs().size() < 2 || op.inputs()[1].name != "Y") {
    return {1, 1, Function::kAsGiven,
            [type](Operands x) -> Vars { return {x[0].var()->Then(type)}; }};
  }
  return {2, 1, Function::kPromotes, [type](Operands x) -> Vars {
            return {operators::CallBinary(type, x[0], x[1])};
          }};
}

Functions AllFunctions() {
  Functions functions = {
      {"positive", {1, 1, Function::kAsGiven, Positive}},
      {"divide", Binary<Divide>(Function::kDivides)},
      {"trunc_divide", Binary<TruncDivide>(Function::kPromotes)},
      {"divmod", {2, 2, Function::kPromotes, DivMod}},
      {"clip", Ternary<Clip>()},
      {"where", Ternary<Where>()},
  };
  for (const framework::OpDef* op : framework::OpRegistry::Global().All()) {
    if (op->api() && op->access() == framework::MemoryAccess::kElementwise)
      functions.emplace(op->api()->name, OfOp(*op));
  }
  // The exceptions to kPromotes.
  functions.at("power").numbers = Function::kAsGiven;
  for (const char* name :
       {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"})
    functions.at(name).numbers = Function::kCompares;
  for (const char* name : {"logical_and", "logical_or", "logical_xor"})
    functions.at(name).numbers = Function::kTests;
  for (auto& [name, function] : functions) function.name = name.c_str();
  return functions;
}

}  // namespace

const Function& FindFunction(std::string_view name) {
  // Never destroyed: a daemon thread may call one while the process exits.
  static const auto* const functions = new Functions(AllFunctions());
  const auto found = functions->find(name);
  if (found == functions->end())
    throw NameError("there is no function ", Quote(name));
  return found->second;
}

}  // namespace paddle::python
