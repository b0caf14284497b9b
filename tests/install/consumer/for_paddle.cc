// A program for Paddle Inference, which knows nothing of Paddlet.
//
// Usage: for_paddle FOLDER    The folder has a model, x0.npy and y.npy.

#include <cmath>
#include <fstream>
#include <iostream>

#include "paddle_inference_api.h"

namespace {

// The elements are the end of a .npy file.
std::vector<float> LastFloats(const std::string& path, int count) {
  std::vector<float> values(count);
  const int bytes = count * static_cast<int>(sizeof(float));
  std::ifstream(path, std::ios::binary)
      .seekg(-bytes, std::ios::end)
      .read(reinterpret_cast<char*>(values.data()), bytes);
  return values;
}

bool Matches(const std::string& folder) {
  paddle_infer::Config config;
  config.SetModel(folder + "/model.pdmodel", folder + "/model.pdiparams");
  config.EnableMKLDNN();
  config.SetCpuMathLibraryNumThreads(2);
  config.pass_builder()->DeletePass("fc_fuse_pass");
  config.Exp_DisableTensorRtOPs({"concat"});
  const auto predictor = paddle_infer::CreatePredictor(config)->Clone();

  const auto x = predictor->GetInputHandle(predictor->GetInputNames()[0]);
  x->Reshape({2, 3, 8, 8});
  x->CopyFromCpu(LastFloats(folder + "/x0.npy", 2 * 3 * 8 * 8).data());
  predictor->Run();
  const auto y = predictor->GetOutputHandle(predictor->GetOutputNames()[0]);
  std::vector<float> actual(6);
  if (y->shape() != std::vector<int>({2, 3})) return false;
  y->CopyToCpu(actual.data());
  const std::vector<float> expected = LastFloats(folder + "/y.npy", 6);
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!(std::abs(actual[i] - expected[i]) < 1e-5)) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 || !Matches(argv[1])) return 1;
  std::cout << "matches in C++" << __cplusplus / 100 % 100 << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
