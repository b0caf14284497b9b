#include "paddle/api/predictor.h"

#include <utility>

#include "paddle/io/model/weights.h"
#include "platform/memory/host_pool.h"

namespace paddle {
namespace {

PreparedProgram Prepare(Model model, Place place,
                        framework::KeptWeights* kept) {
  io::RequireWeightsFit(model);
  PreparedProgram prepared = Executor(place).Prepare(
      model.program, model.program.outputs(), std::move(model.weights), kept);
  // The blocks of the weights as they came would suit no run.
  platform::HostPool::Global().Clear();
  return prepared;
}

}  // namespace

Predictor::Predictor(const std::filesystem::path& path, Place place)
    : Predictor(LoadModel(path), place) {}

Predictor::Predictor(Model model, Place place, framework::KeptWeights* kept)
    : PreparedProgram(Prepare(std::move(model), place, kept)) {}

}  // namespace paddle
