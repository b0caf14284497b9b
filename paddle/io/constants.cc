#include "paddle/io/constants.h"

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "framework/runtime/executor.h"
#include "operators/creation/constants.h"

namespace paddle::io {
namespace {

using framework::OpDesc;
using framework::ProgramDesc;
using framework::Tensor;

constexpr std::string_view kConstantPrefix = "paddlet.constant.";

const Tensor* TensorHeldBy(const OpDesc& op) {
  const auto found = op.attrs.find("value");
  if (op.type != "assign_value" || found == op.attrs.end()) return nullptr;
  const auto* value = std::get_if<framework::ConstantTensor>(&found->second);
  return value ? value->tensor.get() : nullptr;
}

bool ListsManyElements(const OpDesc& op) {
  const auto is_long = []<typename T>(const T& value) {
    if constexpr (platform::OneOf<T, framework::Ints, framework::Floats>) {
      return std::ssize(value) > operators::kMostListedElements;
    } else {
      return false;
    }
  };
  return op.type == "assign_value" &&
         std::ranges::any_of(op.attrs, [&](const auto& attr) {
           return std::visit(is_long, attr.second);
         });
}

// Undefined unless the op gives a large array.
Tensor LargeArrayOf(const OpDesc& op) {
  if (const Tensor* held = TensorHeldBy(op)) return *held;
  if (!ListsManyElements(op)) return {};
  ProgramDesc alone;
  alone.AppendOp({op.type, {}, {{"Out", {"array"}}}, op.attrs});
  return framework::Executor().Prepare(alone, {"array"}).Run({})[0];
}

// The constant that the op copies, or "".
std::string ConstantReadBy(const OpDesc& op) {
  const auto x = op.inputs.find("X");
  const bool is_copy =
      op.type == "assign" && x != op.inputs.end() && x->second.size() == 1;
  return is_copy && x->second[0].starts_with(kConstantPrefix) ? x->second[0]
                                                              : "";
}

// The variables that are used other than as WithConstantsAsWeights does.
std::set<std::string> OtherwiseMentioned(const ProgramDesc& program) {
  std::set<std::string> names(program.outputs().begin(),
                              program.outputs().end());
  for (const OpDesc& op : program.block().ops) {
    for (const auto& [slot, written] : op.outputs)
      names.insert(written.begin(), written.end());
    if (!ConstantReadBy(op).empty()) continue;
    for (const auto& [slot, read] : op.inputs)
      names.insert(read.begin(), read.end());
  }
  return names;
}

}  // namespace

OpDesc WithElementsListed(OpDesc op) {
  if (const Tensor* held = TensorHeldBy(op))
    op.attrs = operators::ListedConstant(*held);
  return op;
}

Model WithConstantsAsWeights(Model model) {
  auto& [program, weights] = model;
  int number = 0;
  // By type and shape, and then by the bytes, which `weights` keeps alive.
  std::map<std::string, std::unordered_map<std::string_view, std::string>>
      names;
  for (OpDesc& op : program.TakeOps()) {
    if (const Tensor array = LargeArrayOf(op); array.defined()) {
      const Tensor dense = array.Contiguous();
      const std::string_view bytes(
          static_cast<const char*>(static_cast<const void*>(dense.raw_data())),
          ByteSize(dense.meta()));
      std::string& name = names[StrCat(dense.dtype(), dense.dims())][bytes];
      if (name.empty()) {
        do {
          name = StrCat(kConstantPrefix, number++);
        } while (program.FindVar(name) != nullptr);
        program.DeclareVar({name, dense.meta(), /*persistable=*/true});
        weights[name] = dense;
      }
      op = {"assign", {{"X", {name}}}, op.outputs};
    }
    program.AppendOp(std::move(op));
  }
  return model;
}

Model WithConstantsRestored(Model model) {
  auto& [program, weights] = model;
  const auto first = weights.lower_bound(kConstantPrefix);
  if (first == weights.end() || !first->first.starts_with(kConstantPrefix))
    return model;
  const std::set<std::string> kept = OtherwiseMentioned(program);
  std::set<std::string> restored;
  for (OpDesc& op : program.TakeOps()) {
    const std::string name = ConstantReadBy(op);
    if (!name.empty() && !kept.contains(name) && weights.contains(name)) {
      op = {"assign_value",
            {},
            op.outputs,
            operators::SharedConstant(weights.at(name))};
      restored.insert(name);
    }
    program.AppendOp(std::move(op));
  }
  for (const std::string& name : restored) {
    weights.erase(name);
    program.Undeclare(name);
  }
  return model;
}

}  // namespace paddle::io
