#include "paddle/api/predictor.h"

#include <utility>

#include "paddle/io/model/weights.h"
#include "platform/memory/host_pool.h"

namespace paddle {
namespace {

PreparedProgram Prepare(Model model, Place place,
                        framework::KeptWeights* kept) {
  io::RequireWeightsFit(model);
  platform::HostPool& pool = platform::HostPool::Global();
  const size_t idle_before = pool.stats().idle_bytes;
  PreparedProgram prepared = Executor(place).Prepare(
      model.program, model.program.outputs(), std::move(model.weights), kept);
  // The blocks of the weights as they came would suit no run.
  constexpr size_t kWorthFreeing = 8 << 20;
  if (pool.stats().idle_bytes > idle_before + kWorthFreeing) pool.Clear();
  return prepared;
}

}  // namespace

Predictor::Predictor(const std::filesystem::path& path, Place place)
    : Predictor(LoadModel(path), place) {}

Predictor::Predictor(Model model, Place place, framework::KeptWeights* kept)
    : PreparedProgram(Prepare(std::move(model), place, kept)) {}

}  // namespace paddle
