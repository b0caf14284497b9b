// Runs a saved model:
//
//   paddle::Predictor predictor("ppocr_v2_cls");
//   paddle::Tensor x = paddle::LoadNpy("input.npy");
//   std::vector<paddle::Tensor> outputs = predictor.Run({{"x", x}});

#pragma once

#include <filesystem>

#include "paddle/api/types.h"
#include "paddle/io/model.h"
#include "platform/base/export.h"

namespace paddle {

// A model's program, prepared with its weights on one device. Any number of
// threads may run it at once, on inputs of different shapes. If the program
// writes a weight, runs that overlap may each miss the other's change.
class PADDLET_API Predictor : public PreparedProgram {
 public:
  // See LoadModel.
  explicit Predictor(const std::filesystem::path& path,
                     Place place = CPUPlace());

  // The weights may be shared rather than copied, so their elements must not
  // change afterwards. Move the model in, and each is freed once it is packed.
  // See Executor::Prepare for `kept`.
  explicit Predictor(Model model, Place place = CPUPlace(),
                     framework::KeptWeights* kept = nullptr);
};

}  // namespace paddle
