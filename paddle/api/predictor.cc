#include "paddle/api/predictor.h"

#include "paddle/io/model/weights.h"

namespace paddle {
namespace {

PreparedProgram Prepare(const Model& model, Place place) {
  io::RequireWeightsFit(model);
  const Executor executor(place);
  for (const auto& [name, weight] : model.weights)
    executor.scope().Set(name, weight.To(executor.place()));
  return executor.Prepare(model.program);
}

}  // namespace

Predictor::Predictor(const std::filesystem::path& path, Place place)
    : Predictor(LoadModel(path), place) {}

Predictor::Predictor(const Model& model, Place place)
    : PreparedProgram(Prepare(model, place)) {}

}  // namespace paddle
