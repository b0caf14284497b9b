#include "paddle/api/predictor.h"

#include <utility>

#include "paddle/io/model/weights.h"

namespace paddle {
namespace {

PreparedProgram Prepare(Model model, Place place) {
  io::RequireWeightsFit(model);
  return Executor(place).Prepare(model.program, model.program.outputs(),
                                 std::move(model.weights));
}

}  // namespace

Predictor::Predictor(const std::filesystem::path& path, Place place)
    : Predictor(LoadModel(path), place) {}

Predictor::Predictor(Model model, Place place)
    : PreparedProgram(Prepare(std::move(model), place)) {}

}  // namespace paddle
