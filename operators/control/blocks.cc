#include "operators/control/blocks.h"

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "framework/builder/program_builder.h"
#include "framework/tensor/tensor_array.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle {
namespace operators {
namespace {

using framework::Region;
using framework::Strings;

// `op` gains what the body reads and writes of the program's variables.
void AppendBlockOp(const Program& program, OpDesc op, const char* read_slot,
                   Region body) {
  const auto is_outer = [&](const std::string& name) {
    const framework::VarDesc* var = program.desc().FindVar(name);
    return program.builder().graph().Has(name) ||
           (var != nullptr && var->persistable);
  };
  std::set<std::string> read = body.Names(&OpDesc::inputs);
  for (const std::string& name : body.Names(&OpDesc::outputs)) {
    if (!is_outer(name)) continue;
    read.insert(name);
    op.outputs["Out"].push_back(name);
  }
  for (const std::string& name : read) {
    if (is_outer(name)) op.inputs[read_slot].push_back(name);
  }
  if (op.outputs.empty()) return;
  program.builder().AppendWithBody(
      {std::move(op), std::make_shared<Region>(std::move(body))});
}

Var Truth(const Var& condition) {
  if (!framework::MayBeEqual({NumElements(condition.dims())}, {1}))
    throw ValueError("the condition has the shape ", condition.dims(),
                     "; expected one element");
  return Cast(Reshape(condition, {}), DataType::kBool);
}

void RequireAlike(const Vars& given, const Vars& others, const char* who,
                  const char* other) {
  if (given.size() != others.size())
    throw ValueError(who, " gives ", given.size(), " values, but ", other,
                     " has ", others.size());
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i].dtype() == others[i].dtype() &&
        given[i].rank() == others[i].rank())
      continue;
    throw TypeError("value ", i, " of ", who, " is ", given[i].dtype(),
                    given[i].dims(), ", but that of ", other, " is ",
                    others[i].dtype(), others[i].dims());
  }
}

// Makes unknown the sizes that `other` does not share, and returns whether
// there were any.
bool Widen(Dims& dims, const Dims& other) {
  const Dims before = dims;
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (dims[axis] != other[axis]) dims[axis] = framework::kUnknownSize;
  }
  return dims != before;
}

Vars Copies(Vars values) {
  for (Var& value : values) value = value.Then("assign");
  return values;
}

// To the graph, a variable that a block writes may have any sizes. These copies
// have the known ones again.
Vars WithSizes(Vars values, const std::vector<Dims>& shapes) {
  for (size_t i = 0; i < values.size(); ++i) {
    sym::Shape shape;
    for (const int64_t size : shapes[i]) {
      const auto axis = static_cast<int>(shape.size());
      shape.push_back(size == framework::kUnknownSize
                          ? sym::Extent(sym::Size(values[i], {axis}))
                          : size);
    }
    const bool needs_none =
        IsArray(values[i]) ||
        (values[i].dims() == shapes[i] &&
         std::ranges::count(shapes[i], framework::kUnknownSize) ==
             shapes[i].rank());
    values[i] = needs_none ? values[i].Then("assign")
                           : sym::ReshapeTo(values[i], shape);
  }
  return values;
}

}  // namespace

Vars When(const Var& condition, const std::function<Vars()>& branch) {
  const Program program = condition.program();
  OpDesc op = {"conditional_block", {{"Cond", {condition.name()}}}};
  Strings names;
  Region body = program.builder().Capture([&] {
    for (const Var& result : branch())
      names.push_back(condition.Emit("assign", {{"X", result}}).name());
  });
  if (!names.empty()) op.outputs["Out"] = names;
  AppendBlockOp(program, std::move(op), "Input", std::move(body));
  Vars results;
  for (const std::string& name : names) results.push_back(program.Find(name));
  return results;
}

bool IsArray(const Var& x) {
  return TensorMeta{x.dtype(), x.dims()} == framework::TensorArray::Meta();
}

Var EmptyArray(const Var& beside) {
  const sym::Extent length(sym::Number(beside, 0, DataType::kInt64));
  return sym::Filled(beside, {length, 0}, 0,
                     framework::TensorArray::Meta().dtype);
}

Var WithElement(const Var& array, const Var& index, const Var& element) {
  return array.Emit("write_to_array",
                    {{"Array", array}, {"I", index}, {"X", element}});
}

Var ElementLike(const Var& array, const Var& index, const Var& like) {
  return array.Emit("read_from_array", {{"X", array}, {"I", index}},
                    {{"dtype", like.dtype()}, {"rank", int64_t{like.rank()}}});
}

}  // namespace operators

Vars Cond(const Var& condition, const std::function<Vars()>& if_true,
          const std::function<Vars()>& if_false) {
  return AllOrNothing(condition.program(), [&] {
    const Var holds = operators::Truth(condition);
    Vars results = operators::When(holds, if_true);
    const Vars others = operators::When(LogicalNot(holds), if_false);
    operators::RequireAlike(results, others, "one branch", "the other");
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] =
          holds.Emit("select_input", {{"X", others[i]},
                                      {"X", results[i]},
                                      {"Mask", Cast(holds, DataType::kInt32)}});
    }
    return results;
  });
}

Vars WhileLoop(const std::function<Var(const Vars&)>& condition,
               const std::function<Vars(const Vars&)>& body,
               const Vars& state) {
  if (state.empty())
    throw ValueError("the loop has no state; expected a variable");
  Program program = state[0].program();
  return AllOrNothing(program, [&] {
    std::vector<Dims> shapes;
    for (const Var& value : state) shapes.push_back(value.dims());
    while (true) {
      const Vars now = operators::WithSizes(state, shapes);
      const Var goes_on = operators::Truth(condition(operators::Copies(now)));
      bool has_widened = false;
      operators::Region step = program.builder().Capture([&] {
        const Vars next =
            operators::Copies(body(operators::WithSizes(now, shapes)));
        operators::RequireAlike(next, now, "the body", "the state");
        for (size_t i = 0; i < now.size(); ++i)
          has_widened |= operators::Widen(shapes[i], next[i].dims());
        if (has_widened) return;
        program.Assign(goes_on,
                       operators::Truth(condition(operators::Copies(next))));
        for (size_t i = 0; i < now.size(); ++i) program.Assign(now[i], next[i]);
      });
      if (has_widened) continue;
      operators::AppendBlockOp(program,
                               {"while", {{"Condition", {goes_on.name()}}}},
                               "X", std::move(step));
      return operators::WithSizes(now, shapes);
    }
  });
}

}  // namespace paddle
