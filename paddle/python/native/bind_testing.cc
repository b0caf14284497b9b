// What paddlet.testing.OpTest needs: an op as PaddlePaddle 2 would save it, and
// the checks of the C++ harness.

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "paddle/io/model.h"
#include "paddle/io/model/saved_program.h"
#include "paddle/python/native/attributes.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/places.h"
#include "paddle/testing/gradient_check.h"
#include "paddle/testing/output_check.h"

namespace paddle::python {
namespace {

using framework::Strings;

// By slot: each variable's name, type, shape, and whether it has LoD.
using Declarations = std::map<
    std::string,
    std::vector<std::tuple<std::string, DataType, framework::Ints, bool>>>;

const framework::OpDef* FindSavedOp(const std::string& type) {
  const auto& registry = framework::OpRegistry::Global();
  const auto alias = registry.FindAlias(type);
  return alias ? alias->op : registry.Find(type);
}

// A file has no Scalars.
framework::Attribute AsSaved(const framework::Attribute& value) {
  const auto* number = std::get_if<Scalar>(&value);
  if (number == nullptr) return value;
  if (number->kind() == framework::TypeKind::kBool) return number->To<bool>();
  if (number->kind() == framework::TypeKind::kFloat)
    return number->To<double>();
  return number->To<int64_t>();
}

Program ImportOp(const std::string& type, const Declarations& inputs,
                 const Declarations& outputs, const nb::dict& attrs,
                 const Strings& fetched) {
  io::SavedProgram saved = {
      .blocks = {{}}, .outputs = fetched, .release = io::Release(2, 6)};
  io::SavedOp& op = saved.blocks[0].ops.emplace_back(io::SavedOp{{type}});
  for (const auto& [name, value] : ToAttributes(attrs))
    op.attrs[name] = AsSaved(value);
  for (const Declarations* side : {&inputs, &outputs}) {
    for (const auto& [slot, variables] : *side) {
      for (const auto& [name, dtype, shape, has_lod] : variables) {
        (side == &inputs ? op.inputs : op.outputs)[slot].push_back(name);
        const bool is_new =
            saved.blocks[0]
                .vars
                .try_emplace(name, io::SavedVar{.meta = {dtype, shape},
                                                .has_lod = has_lod})
                .second;
        if (is_new && side == &inputs) saved.inputs.push_back(name);
      }
    }
  }
  ProgramDesc program = WithLod({io::Import(std::move(saved))}).program;
  // Fed, so that every run draws the same numbers.
  if (program.FindVar(io::kRandomStep) != nullptr) {
    program.Undeclare(io::kRandomStep);
    program.AddInput(io::kRandomStep, {DataType::kInt64, {}});
  }
  return Program(std::move(program));
}

std::vector<test::NamedTensor> Named(const Strings& names,
                                     const nb::dict& values) {
  std::vector<test::NamedTensor> tensors;
  for (const std::string& name : names)
    tensors.push_back({name, ToTensor(values[name.c_str()])});
  return tensors;
}

test::TestProgram ToTestProgram(const Program& declared, const Program& unknown,
                                const nb::dict& feed) {
  return {declared, unknown, Named(declared.desc().inputs(), feed)};
}

test::Comparison ToComparison(nb::handle compare) {
  return [compare](const Tensor& actual, const Tensor& expected) {
    return nb::cast<test::Mismatch>(
        compare(ToPython(actual), ToPython(expected)));
  };
}

}  // namespace

void BindTesting(nb::module_& module) {
  module.def("import_op", ImportOp);
  module.def("with_outputs", [](const Program& given, const Strings& names) {
    ProgramDesc program = given;
    program.KeepOutputs(0);
    for (const std::string& name : names) program.AddOutput(name);
    return Program(std::move(program));
  });
  module.def("side_outputs", [](const std::string& type) {
    const framework::OpDef* def = FindSavedOp(type);
    return def ? def->side_outputs() : Strings();
  });
  module.def("places_for", [](const std::string& type) {
    std::vector<Place> places = platform::AvailablePlaces();
    if (const framework::OpDef* def = FindSavedOp(type))
      std::erase_if(places, [&](Place place) {
        return std::ranges::count(def->devices(), place.type) == 0;
      });
    return places;
  });
  module.def("check_outputs", [](const Program& declared,
                                 const Program& unknown, const nb::dict& feed,
                                 const std::vector<Place>& places,
                                 const nb::dict& values, nb::handle compare) {
    const test::TestProgram program = ToTestProgram(declared, unknown, feed);
    const auto expected = Named(declared.desc().outputs(), values);
    return test::OnEachTarget(places, [&](Place place) {
      return test::CheckOutputs({program, place}, expected,
                                ToComparison(compare));
    });
  });
  module.def("check_gradients",
             [](const Program& declared, const Program& unknown,
                const nb::dict& feed, const std::vector<Place>& places,
                const std::vector<size_t>& by, nb::handle compare) {
               return test::CheckGradients(
                   {ToTestProgram(declared, unknown, feed), by}, places,
                   ToComparison(compare));
             });
}

}  // namespace paddle::python
