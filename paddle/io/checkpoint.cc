#include "paddle/io/checkpoint.h"

#include <string>
#include <string_view>
#include <vector>

#include "framework/ir/graph.h"
#include "framework/runtime/state_update.h"
#include "paddle/io/model/weights.h"
#include "paddle/io/safetensors_format.h"
#include "platform/errors.h"

namespace paddle {
namespace {

using framework::ProgramDesc;
using framework::Tensor;

constexpr std::string_view kVersionKey = "paddlet_checkpoint";
constexpr std::string_view kVersion = "1";

Weights ReadTensors(const std::filesystem::path& path,
                    const ProgramDesc& program) {
  io::InputFile file(path);
  io::SafetensorsReader reader(file);
  if (const auto version = reader.FindMetadata(kVersionKey);
      version && version->AsString("a version") != kVersion) {
    throw ValueError("the checkpoint is version ", Quote(version->AsString()),
                     ", and this Paddlet reads version ", kVersion,
                     "; use a newer one");
  }
  Weights weights = reader.ReadTensors([&program](std::string_view name) {
    const framework::VarDesc* var = program.FindVar(name);
    return var != nullptr && var->persistable;
  });
  if (!file.ReadUpTo(1).empty())
    throw ValueError("there are bytes after the last tensor");
  io::RequireWeightsFit({program, weights});
  return weights;
}

}  // namespace

Weights WeightsOf(const ProgramDesc& program, const framework::Scope& scope) {
  std::vector<const framework::VarDesc*> vars;
  framework::Variables variables;
  for (const auto& [name, var] : program.block().vars) {
    if (!var.persistable) continue;
    vars.push_back(&var);
    variables.push_back(scope.FindVar(var));
  }
  std::vector<Tensor> values(vars.size());
  framework::StateUpdate::Read(variables, values);
  Weights weights;
  for (size_t i = 0; i < vars.size(); ++i) {
    const std::string& name = vars[i]->name;
    if (!values[i].defined()) {
      throw ValueError("the persistable variable ", Quote(name),
                       " has no value; has the startup program run?");
    }
    framework::RequireAsDeclared("persistable variable", name, values[i].meta(),
                                 vars[i]->meta);
    weights[name] = values[i];
  }
  return weights;
}

void SaveCheckpoint(const std::filesystem::path& path,
                    const ProgramDesc& program, const framework::Scope& scope) {
  io::SaveSafetensors(path, WeightsOf(program, scope),
                      io::Json::object({{kVersionKey, kVersion}}));
}

void LoadCheckpoint(const std::filesystem::path& path,
                    const ProgramDesc& program, framework::Scope& scope,
                    Place place) {
  try {
    const Weights weights = ReadTensors(path, program);
    std::vector<Tensor> values;
    for (const auto& [name, tensor] : weights)
      values.push_back(tensor.To(place));
    framework::Variables variables;
    for (const auto& [name, tensor] : weights)
      variables.push_back(scope.VarToWrite(*program.FindVar(name)));
    framework::StateUpdate(variables).Commit(values);
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

}  // namespace paddle
