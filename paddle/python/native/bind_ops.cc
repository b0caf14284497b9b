// The functions that take tensors and variables alike, other than the
// elementwise ones.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "paddle/api/gradients.h"
#include "paddle/api/ops.h"
#include "paddle/python/native/attributes.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/call.h"
#include "paddle/python/native/places.h"
#include "paddle/python/native/shortcut.h"

namespace paddle::python {
namespace {

using framework::Ints;
using framework::Strings;
using Inputs = const std::vector<Var>&;

// `operands` has pairs of a slot and an array.
nb::object CallOp(const std::string& type, const nb::list& operands,
                  const nb::dict& attrs,
                  const std::optional<Strings>& output_slots,
                  const CallTarget& target) {
  Strings slots;
  std::vector<nb::handle> arrays;
  for (const nb::handle operand : operands) {
    const auto [slot, array] =
        nb::cast<std::pair<std::string, nb::handle>>(operand);
    slots.push_back(slot);
    arrays.push_back(array);
  }
  const SingleOp op(type, std::move(slots), ToAttributes(attrs), output_slots);
  const auto results = Call(op, arrays, target);
  if (!output_slots) return results[0][0];
  nb::list values;
  for (size_t i = 0; i < results.size(); ++i)
    values.append(op.IsList(i) ? nb::cast(results[i]) : results[i][0]);
  return values;
}

// A lambda without captures, called as (program, inputs, parameters...).
template <typename Body, typename... Parameters>
class Parameterized : public Computation {
 public:
  explicit Parameterized(Body /*body*/, const Parameters&... parameters)
      : parameters_(parameters...) {}

  Results Build(Program& program, Inputs inputs) const override {
    return {{std::apply(
        [&](const auto&... each) { return Body()(program, inputs, each...); },
        parameters_)}};
  }

  PlanKey Key() const override {
    static char owner;  // One for each Body.
    PlanKey key(&owner);
    std::apply([&](const auto&... each) { (key.Add(each), ...); }, parameters_);
    return key;
  }

 private:
  std::tuple<const Parameters&...> parameters_;
};

nb::object CallEye(int64_t rows, int64_t columns, int64_t k, DataType dtype,
                   nb::handle out, std::optional<Place> device) {
  const auto body = [](Program& program, Inputs, auto... options) {
    return Eye(program, options...);
  };
  return CallForOne(Parameterized(body, rows, columns, k, dtype), {},
                    {out, device},
                    static_cast<double>(rows) * static_cast<double>(columns));
}

// Serves eye(N) and eye(N, M), for plain ints of 0 or more.
nb::object CallPlainEye(std::span<const nb::handle> arguments, nb::handle out) {
  std::array<int64_t, 2> sizes = {};
  if (arguments.empty() || arguments.size() > sizes.size()) return {};
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!PyLong_CheckExact(arguments[i].ptr())) return {};
    int overflow = 0;  // Then it gives -1.
    sizes[i] = PyLong_AsLongAndOverflow(arguments[i].ptr(), &overflow);
    if (sizes[i] < 0) return {};
  }
  return CallEye(sizes[0], sizes[arguments.size() - 1], 0, DataType::kFloat32,
                 out ? out : Py_None, std::nullopt);
}

// Lets None through to arguments that are optional, or that explain it better.
template <size_t kArity>
void Define(nb::module_& module, const char* name, const auto& function) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    module.def(name, function,
               (static_cast<void>(kIndex), nb::arg().none())...);
  }(std::make_index_sequence<kArity>());
}

// Binds a reduction as (x, options..., out).
template <auto kReduce, typename... Options>
void DefineReduction(nb::module_& module, const char* name) {
  Define<sizeof...(Options) + 2>(
      module, name, [](nb::handle x, const Options&... given, nb::handle out) {
        const auto body = [](Program&, Inputs in, const Options&... options) {
          return kReduce(in[0], options...);
        };
        return CallForOne(Parameterized(body, given...), std::array{x},
                          {.out = out});
      });
}

void BindSingleOps(nb::module_& module) {
  Define<6>(module, "run_op",
            [](const std::string& type, const nb::list& operands,
               const nb::dict& attrs, const std::optional<Strings>& outputs,
               nb::handle out, std::optional<Place> device) {
              return CallOp(type, operands, attrs, outputs, {out, device});
            });
  Define<5>(module, "append_op",
            [](const Program& program, const std::string& type,
               const nb::list& operands, const nb::dict& attrs,
               const std::optional<Strings>& outputs) {
              return CallOp(type, operands, attrs, outputs,
                            {.program = program});
            });
  Define<6>(module, "eye", CallEye);
  module.def("shortcut_to_eye",
             [](nb::handle eye) { return MakeShortcut(eye, CallPlainEye); });
}

void BindReductions(nb::module_& module) {
  using Axis = std::optional<int64_t>;
  using ResultType = std::optional<DataType>;
  DefineReduction<Reduce, std::string, std::optional<Ints>, bool, ResultType>(
      module, "reduce");
  DefineReduction<ArgMax, Axis, bool>(module, "argmax");
  DefineReduction<ArgMin, Axis, bool>(module, "argmin");
  DefineReduction<CumSum, Axis, ResultType>(module, "cumsum");
}

}  // namespace

void BindOps(nb::module_& module) {
  BindSingleOps(module);
  BindReductions(module);
  module.def("stop_gradient",
             [](const Var& x) { return ToPython(StopGradient(x)); });
}

}  // namespace paddle::python
