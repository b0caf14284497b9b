#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "paddle/paddlet.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"

namespace paddle::python {
namespace {

using framework::Ints;
using Distribution = std::variant<Uniform, Normal>;

template <typename T>
T Field(nb::handle object, const char* name) {
  const nb::object value = object.attr(name);
  if (T result{}; nb::try_cast(value, result)) return result;
  throw TypeError(name, " is ", nb::repr(value).c_str(), "; expected a number");
}

// The package's dataclasses name the C++ structs that they stand for.
bool IsA(nb::handle object, const char* name) {
  return nb::cast<std::string>(object.type().attr("_kind")) == name;
}

Distribution ToDistribution(nb::handle given) {
  if (IsA(given, "Uniform"))
    return Uniform{Field<double>(given, "low"), Field<double>(given, "high")};
  return Normal{Field<double>(given, "mean"), Field<double>(given, "std")};
}

Initializer ToInitializer(nb::handle given) {
  if (nb::hasattr(given, "_kind")) {
    return std::visit([](auto kind) { return Initializer(kind); },
                      ToDistribution(given));
  }
  if (!IsPlainNumber(given)) return ToTensor(given);
  if (const std::optional<Scalar> number = ToScalar(given)) return *number;
  throw OverflowError("the initial value does not fit in 64 bits");
}

TrainingOptions OptionsOf(nb::handle optimizer) {
  TrainingOptions options;
  const auto number = [&](const char* name) {
    return Field<double>(optimizer, name);
  };
  if (IsA(optimizer, "Sgd")) {
    options.optimizer = Sgd{number("weight_decay")};
  } else if (IsA(optimizer, "Momentum")) {
    options.optimizer =
        Momentum{number("momentum"), Field<bool>(optimizer, "nesterov"),
                 number("weight_decay")};
  } else if (IsA(optimizer, "Adam")) {
    options.optimizer = Adam{number("beta1"), number("beta2"),
                             number("epsilon"), number("weight_decay")};
  } else {
    options.optimizer = AdamW{number("beta1"), number("beta2"),
                              number("epsilon"), number("weight_decay")};
  }
  options.name = nb::str(optimizer.attr("name")).c_str();
  const nb::object rate = optimizer.attr("learning_rate");
  options.learning_rate = nb::isinstance<Var>(rate)
                              ? Operand(nb::cast<Var>(rate))
                              : number("learning_rate");
  if (const nb::object schedule = optimizer.attr("schedule");
      !schedule.is_none())
    options.schedule = [schedule](const Var& step) {
      return ToVar(step.program(), schedule(ToPython(step)));
    };
  return options;
}

nb::list ToList(const std::vector<ParameterGradient>& pairs) {
  nb::list list;
  for (const auto& [parameter, gradient] : pairs)
    list.append(nb::make_tuple(ToPython(parameter), ToPython(gradient)));
  return list;
}

nb::list ToList(const Vars& values) {
  nb::list list;
  for (const Var& value : values) list.append(ToPython(value));
  return list;
}

void BindGradients(nb::module_& module) {
  module.def(
      "gradients",
      [](const Var& y, const std::vector<Var>& xs,
         const std::optional<Var>& upstream) {
        return ToList(Gradients(y, xs, upstream));
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def("append_backward",
             [](const Var& loss, const std::vector<Var>& parameters) {
               return ToList(AppendBackward(loss, parameters));
             });
  module.def(
      "minimize",
      [](const Var& loss, nb::handle optimizer,
         const std::vector<Var>& parameters, std::optional<double> clip_value,
         std::optional<double> clip_norm, DataType precision, double loss_scale,
         int64_t growth_interval, bool data_parallel, int64_t bucket_bytes) {
        TrainingOptions options = OptionsOf(optimizer);
        options.parameters = parameters;
        options.clip_value = clip_value;
        options.clip_norm = clip_norm;
        options.precision = precision;
        options.loss_scaling = {loss_scale, growth_interval};
        options.data_parallel = data_parallel;
        options.bucket_bytes = bucket_bytes;
        return ToList(Minimize(loss, options));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("use_mixed_precision", UseMixedPrecision);
  module.def("for_inference", ForInference);
}

void BindControlFlow(nb::module_& module) {
  module.def("cond",
             [](const Var& condition, nb::handle if_true, nb::handle if_false) {
               return ToList(Cond(
                   condition, [=] { return nb::cast<Vars>(if_true()); },
                   [=] { return nb::cast<Vars>(if_false()); }));
             });
  module.def("while_loop", [](nb::handle condition, nb::handle body,
                              const Vars& state) {
    return ToList(WhileLoop(
        [=](const Vars& now) { return nb::cast<Var>(condition(ToList(now))); },
        [=](const Vars& now) { return nb::cast<Vars>(body(ToList(now))); },
        state));
  });
}

void BindParameters(nb::module_& module) {
  module.def("parameter",
             [](const Program& program, const std::string& name,
                const Ints& shape, nb::handle initializer, DataType dtype) {
               return ToPython(Parameter(program, name, shape,
                                         ToInitializer(initializer), dtype));
             });
  module.def("random", [](const Program& program, const Ints& shape,
                          const std::vector<Var>& sizes,
                          nb::handle distribution, DataType dtype) {
    return ToPython(
        Random(program, shape, ToDistribution(distribution), dtype, sizes));
  });
}

}  // namespace

void BindTraining(nb::module_& module) {
  BindGradients(module);
  BindControlFlow(module);
  BindParameters(module);
  module.def("world", [] {
    const ReleasedGil released;
    return std::array{WorldRank(), WorldSize(), LocalRank()};
  });
}

}  // namespace paddle::python
