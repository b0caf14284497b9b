#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <vector>

#include "paddle/api/computation.h"
#include "paddle/paddlet.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/operator_slots.h"
#include "paddle/python/native/places.h"
#include "platform/cpu/isa.h"

namespace paddle::python {
namespace {

using framework::Ints;
using framework::Strings;

// `outs` is empty, or has an array or None for each output.
template <typename Plan>
nb::list Run(Plan& program, const nb::tuple& feed, const nb::tuple& outs) {
  std::vector<Tensor> inputs;
  inputs.reserve(feed.size());
  for (const nb::handle input : feed) inputs.push_back(ToTensor(input));
  std::vector<Tensor> outputs(program.output_names().size());
  std::vector<std::optional<Destination>> destinations(outputs.size());
  for (size_t i = 0; i < outs.size(); ++i) {
    if (!outs[i].is_none())
      outputs.at(i) = destinations.at(i).emplace(outs[i]).tensor();
  }
  {
    const ReleasedGil released;
    program.Run(inputs, outputs);
  }
  nb::list results;
  for (size_t i = 0; i < outputs.size(); ++i) {
    results.append(destinations[i] ? destinations[i]->Finish()
                                   : ToPython(std::move(outputs[i])));
  }
  return results;
}

// The types, ranks and places of a call's tensors, or None if it has anything
// else.
nb::object Signature(const nb::tuple& arguments, const nb::tuple& outs) {
  std::string signature = {static_cast<char>(platform::ActiveIsa())};
  for (const nb::tuple* objects : {&arguments, &outs}) {
    for (const nb::handle object : *objects) {
      const TensorObject* own = AsTensorObject(object);
      if (own == nullptr) return nb::none();
      signature += static_cast<char>(own->tensor.dtype());
      signature += static_cast<char>(own->tensor.rank());
      if (const Place place = own->tensor.place(); !place.is_cpu())
        signature += '@' + std::to_string(place.index) + '@';
    }
    signature += ';';
  }
  return nb::bytes(signature.data(), signature.size());
}

void BindBuilder(nb::module_& module) {
  std::vector<PyType_Slot> slots = OperatorSlots();
  slots.push_back({});
  nb::class_<Var>(module, "VariableBase", nb::type_slots(slots.data()))
      .def_prop_ro("name", &Var::name)
      .def_prop_rw("stop_gradient", &Var::stop_gradient,
                   &Var::set_stop_gradient)
      .def_prop_ro("_type_name", &Var::dtype)
      .def_prop_ro("_shape",
                   [](const Var& var) { return ToPython(var.shape()); })
      .def_prop_ro("_builder", &Var::program)
      .def("_cast_for_destination", [](const Var& var, DataType dtype) {
        return ToPython(CastForDestination(var, dtype));
      });

  nb::class_<Program>(module, "Builder")
      .def(nb::init<>())
      .def_static("load",
                  [](const std::filesystem::path& path) {
                    return Program(LoadProgram(path));
                  })
      .def_static("parse",
                  [](std::string_view text, std::string_view startup) {
                    return Program(ParseProgram(text), ParseProgram(startup));
                  })
      .def("startup", &Program::startup)
      .def_prop_rw("random_seed", &Program::random_seed,
                   &Program::set_random_seed)
      .def("save",
           [](const Program& self, const std::filesystem::path& path) {
             SaveProgram(path, self);
           })
      .def("to_json", [](const Program& self) { return ToJson(self); })
      .def_prop_ro("inputs",
                   [](const Program& self) { return self.desc().inputs(); })
      .def_prop_ro("outputs",
                   [](const Program& self) { return self.desc().outputs(); })
      .def("input",
           [](Program& self, const std::string& name, DataType dtype,
              const Ints& shape) {
             return ToPython(self.Input(name, dtype, shape));
           })
      .def("persistable",
           [](Program& self, const std::string& name, DataType dtype,
              const Ints& shape) {
             return ToPython(self.Persistable(name, dtype, shape));
           })
      .def("constant",
           [](const Program& self, nb::handle array) {
             return ToPython(Constant(self, ToTensor(array)));
           })
      .def("output", &Program::Output)
      .def("assign", &Program::Assign)
      .def("name_of", &Program::NameOf)
      .def("find", [](const Program& self, const std::string& name) {
        return ToPython(self.Find(name));
      });
}

void BindModel(nb::module_& module) {
  const auto view = [](const nb::bytes& bytes) {
    return std::string_view(bytes.c_str(), bytes.size());
  };
  nb::class_<Model>(module, "Model")
      .def("__init__",
           [](Model* self, const Program& program, const nb::dict& given) {
             Weights weights;
             for (const auto [name, value] : given) {
               const Tensor weight = ToTensor(value);
               Tensor& copy = weights[nb::str(name).c_str()] =
                   Tensor(weight.dtype(), weight.dims());
               copy.CopyFrom(weight);
             }
             new (self) Model{program, std::move(weights)};
           })
      .def_static("in_scope",
                  [](const Program& program, const Executor& executor) {
                    // A run replaces the scope's tensors, and changes none.
                    return Model{program, WeightsOf(program, executor.scope())};
                  })
      .def_static("load",
                  [](const std::filesystem::path& path,
                     const std::filesystem::path& weights) {
                    const ReleasedGil released;
                    return LoadModel(path, weights);
                  })
      .def_static("parse",
                  [view](const nb::bytes& program, const nb::bytes& weights) {
                    return ParseModel(view(program), view(weights));
                  })
      .def("save",
           [](const Model& self, const std::filesystem::path& path) {
             SaveModel(path, self);
           })
      .def("program", [](const Model& self) { return Program(self.program); })
      .def("weights",
           [](const Model& self) {
             nb::dict copies;
             for (const auto& [name, weight] : self.weights)
               copies[nb::cast(name)] = ToPython(weight.Clone());
             return copies;
           })
      .def("prepare", [](const Model& self, Place place) -> PreparedProgram {
        const ReleasedGil released;
        return Predictor(self, place);
      });
}

void BindExecutor(nb::module_& module) {
  nb::class_<PreparedProgram>(module, "PreparedProgram")
      .def("run", Run<const PreparedProgram>);

  // The scope holds copies: its tensors can then die without the GIL, and
  // nobody can change one under a run.
  nb::class_<Executor>(module, "Executor")
      .def(nb::init<Place>())
      .def("prepare",
           [](const Executor& self, const Program& program,
              const Strings& fetch_list) {
             return self.Prepare(program, fetch_list);
           })
      .def(
          "run",
          [](Executor& self, const Program& program,
             const std::optional<Strings>& fetch_list, const nb::tuple& feed,
             const nb::tuple& outs) {
            const auto plan = self.Cached(
                program, fetch_list ? *fetch_list : program.desc().outputs());
            return Run(*plan, feed, outs);
          },
          nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("save_checkpoint",
           [](const Executor& self, const std::filesystem::path& path,
              const Program& program) {
             SaveCheckpoint(path, program, self.scope());
           })
      .def("load_checkpoint",
           [](const Executor& self, const std::filesystem::path& path,
              const Program& program) {
             LoadCheckpoint(path, program, self.scope(), self.place());
           })
      .def("skip_passes", &Executor::SkipPasses)
      .def("names", [](const Executor& self) { return self.scope().Names(); })
      .def("get",
           [](const Executor& self, std::string_view name) {
             return ToPython(self.scope().Get(name).Clone());
           })
      .def("set",
           [](const Executor& self, std::string_view name, nb::handle value) {
             const Tensor given = ToTensor(value);
             Tensor copy(given.dtype(), given.dims(), self.place());
             copy.CopyFrom(given);
             self.scope().Set(name, std::move(copy));
           });
}

}  // namespace

void BindProgram(nb::module_& module) {
  BindBuilder(module);
  BindExecutor(module);
  BindModel(module);
  module.def("signature", Signature);
  module.def("suggest", Suggest);
}

}  // namespace paddle::python
