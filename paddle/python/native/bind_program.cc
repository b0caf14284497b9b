#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "framework/builder/program_builder.h"
#include "framework/runtime/state_update.h"
#include "framework/tensor/kept_weights.h"
#include "operators/symbols.h"
#include "paddle/api/computation.h"
#include "paddle/paddlet.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/call.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/operator_slots.h"
#include "paddle/python/native/places.h"

namespace paddle::python {
namespace {

using framework::Ints;
using framework::Strings;

nb::list Run(const PreparedProgram& program, const nb::tuple& feed,
             const nb::tuple& outs) {
  return RunProgram(program, EntriesOf(feed), EntriesOf(outs));
}

// For each op: its type, its description, and its seconds.
nb::list Profile(const PreparedProgram& program, const nb::tuple& feed) {
  std::vector<Tensor> inputs;
  for (const nb::handle input : feed) inputs.push_back(ToTensor(input));
  std::vector<Tensor> outputs(program.output_names().size());
  const std::vector<framework::OpTiming> timings = [&] {
    const ReleasedGil released;
    return program.Profile(inputs, outputs);
  }();
  nb::list rows;
  for (const framework::OpTiming& op : timings)
    rows.append(
        nb::make_tuple(op.type, op.description,
                       std::chrono::duration<double>(op.duration).count()));
  return rows;
}

ProgramDesc WithOwner(ProgramDesc program, const Strings& names,
                      const std::shared_ptr<const void>& owner) {
  for (const std::string& name : names) {
    const framework::VarDesc* found = program.FindVar(name);
    if (found == nullptr) continue;
    framework::VarDesc var = *found;
    var.owner = owner;
    program.Undeclare(name);
    program.DeclareVar(std::move(var));
  }
  return program;
}

void BindBuilder(nb::module_& module) {
  std::vector<PyType_Slot> slots = OperatorSlots();
  slots.push_back({});
  nb::class_<Var>(module, "VariableBase", nb::type_slots(slots.data()))
      .def_prop_ro("name", &Var::name, "The variable's name in its program.")
      .def_prop_rw("stop_gradient", &Var::stop_gradient,
                   &Var::set_stop_gradient,
                   "Whether differentiation takes it for a constant.")
      .def_prop_ro("_type_name", &Var::dtype)
      .def_prop_ro("_shape",
                   [](const Var& var) { return ToPython(var.shape()); })
      .def_prop_ro("_builder", &Var::program)
      .def_prop_ro("_shape_source",
                   [](const Var& var) {
                     return var.program()
                         .builder()
                         .graph()
                         .names()[var.ShapeSource().id()];
                   })
      .def("_size_of",
           [](const Var& var, int axis) {
             return ToPython(operators::sym::Size(var, {axis}));
           })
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
                  [](std::string_view text, std::string_view startup,
                     const Strings& own_names) {
                    const auto owner = std::make_shared<char>();
                    return Program(
                        WithOwner(ParseProgram(text), own_names, owner),
                        WithOwner(ParseProgram(startup), own_names, owner));
                  })
      .def_prop_ro("own_names",
                   [](const Program& self) {
                     Strings names;
                     for (const auto& [name, var] : self.desc().block().vars) {
                       if (var.owner) names.push_back(name);
                     }
                     return names;
                   })
      .def("startup", &Program::startup)
      .def("share_names",
           [](const Program& self) {
             self.builder().family->owns_names = false;
           })
      .def("same_as",
           [](const Program& self, const Program& other) {
             return self.desc() == other.desc();
           })
      .def_prop_rw("random_seed", &Program::random_seed,
                   &Program::set_random_seed)
      .def("save",
           [](const Program& self, const std::filesystem::path& path) {
             SaveProgram(path, self);
           })
      .def("to_json", [](const Program& self) { return ToJson(self); })
      .def_prop_ro("persistables",
                   [](const Program& self) {
                     nb::dict metas;
                     for (const auto& [name, var] : self.desc().block().vars) {
                       if (var.persistable)
                         metas[nb::cast(name)] = nb::make_tuple(
                             var.meta.dtype, ToPython(var.meta.dims));
                     }
                     return metas;
                   })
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
             return ToPython(ToVar(self, array));
           })
      .def("output", &Program::Output)
      .def("assign", &Program::Assign)
      .def("name_of", &Program::NameOf)
      .def("has",
           [](const Program& self, const std::string& name) {
             return self.builder().graph().Has(name);
           })
      .def("find", [](const Program& self, const std::string& name) {
        return ToPython(self.Find(name));
      });
}

// A write would either be lost, or change what a run is reading.
nb::dict ReadOnly(const Weights& weights) {
  nb::dict views;
  for (const auto& [name, weight] : weights)
    views[nb::cast(name)] = ToPython(weight, /*is_writable=*/false);
  return views;
}

Weights CopiesOn(Place place, const nb::dict& given) {
  Weights weights;
  for (const auto [name, value] : given) {
    const Tensor weight = ToTensor(value);
    Tensor& copy = weights[nb::cast<std::string>(nb::str(name))] =
        Tensor(weight.dtype(), weight.dims(), place);
    copy.CopyFrom(weight);
  }
  return weights;
}

// As they were at one moment.
Weights ValuesIn(const Scope& scope, const Strings& names) {
  framework::Variables variables;
  for (const std::string& name : names)
    variables.push_back(scope.FindVar(name));
  std::vector<Tensor> values(names.size());
  framework::StateUpdate::Read(variables, values);
  Weights weights;
  for (size_t i = 0; i < names.size(); ++i) {
    if (values[i].defined()) weights[names[i]] = values[i];
  }
  return weights;
}

void SetTogether(Scope& scope, const Weights& weights) {
  framework::Variables variables;
  std::vector<Tensor> values;
  for (const auto& [name, weight] : weights) {
    variables.push_back(scope.Var(name));
    values.push_back(weight);
  }
  const ReleasedGil released;
  framework::StateUpdate(variables).Commit(values);
}

void BindModel(nb::module_& module) {
  const auto view = [](const nb::bytes& bytes) {
    return std::string_view(bytes.c_str(), bytes.size());
  };
  using framework::KeptWeights;
  nb::class_<Model>(module, "Model")
      .def("__init__",
           [](Model* self, const Program& program, const nb::dict& given) {
             new (self) Model{program, CopiesOn(CPUPlace(), given)};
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
      .def("program", [](const Model& self) { return Program(self.program); })
      .def("add_lod", [](Model& self) { self = WithLod(std::move(self)); })
      // Takes the weights away, so that each is freed once it is packed.
      .def("prepare",
           [](Model& self, Place place, KeptWeights& kept) -> PreparedProgram {
             const ReleasedGil released;
             return Predictor({self.program, std::move(self.weights)}, place,
                              &kept);
           })
      .def("save", [](const Model& self, const KeptWeights& kept,
                      const std::filesystem::path& path) {
        const ReleasedGil released;
        Model whole = {self.program};
        for (const std::string& name : kept.names())
          whole.weights[name] = kept.Get(name);
        SaveModel(path, whole);
      });

  nb::class_<KeptWeights>(module, "KeptWeights")
      .def(nb::init<>())
      .def("names", &KeptWeights::names)
      .def("get", [](const KeptWeights& self, const std::string& name) {
        return ToPython(self.Get(name), /*is_writable=*/false);
      });
}

void BindExecutor(nb::module_& module) {
  nb::class_<PreparedProgram>(module, "PreparedProgram")
      .def("run", Run)
      .def("profile", Profile);

  // The scope holds copies: its tensors can then die without the GIL, and
  // nobody can change one under a run.
  nb::class_<Executor>(module, "Executor")
      .def(nb::init<Place>())
      .def("prepare",
           [](const Executor& self, const Program& program,
              const Strings& fetch_list) {
             return self.Prepare(program, fetch_list);
           })
      .def("cached",
           [](Executor& self, const Program& program,
              const Strings& fetch_list) {
             return self.Cached(program, fetch_list);
           })
      .def(
          "run",
          [](Executor& self, const Program& program,
             const std::optional<Strings>& fetch_list, const nb::tuple& feed,
             const nb::tuple& outs) {
            const auto plan = self.Cached(
                program, fetch_list ? *fetch_list : program.desc().outputs());
            return Run(plan, feed, outs);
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
             // Another thread may append to it, once the GIL is released.
             // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
             const ProgramDesc copy = program;
             const ReleasedGil released;
             LoadCheckpoint(path, copy, self.scope(), self.place());
           })
      .def("skip_passes", &Executor::SkipPasses)
      .def("names", [](const Executor& self) { return self.scope().Names(); })
      .def("get",
           [](const Executor& self, const Strings& names) {
             return ReadOnly(ValuesIn(self.scope(), names));
           })
      .def("set", [](const Executor& self, const nb::dict& values) {
        SetTogether(self.scope(), CopiesOn(self.place(), values));
      });
}

}  // namespace

void BindProgram(nb::module_& module) {
  BindBuilder(module);
  BindExecutor(module);
  BindModel(module);
  module.def("load_safetensors", [](const std::filesystem::path& path) {
    const Weights weights = [&] {
      const ReleasedGil released;
      return LoadSafetensors(path);
    }();
    nb::dict tensors;
    for (const auto& [name, weight] : weights)
      tensors[nb::cast(name)] = ToPython(weight);
    return tensors;
  });
  module.def("release_idle_memory", ReleaseIdleMemory);
  module.def("suggest", Suggest);
}

}  // namespace paddle::python
