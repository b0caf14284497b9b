// Paddle Inference's interface, for programs that were written for it. This
// header is C++11. Errors are thrown, and derive from std::exception.
//
//   auto predictor = paddle_infer::CreatePredictor(Config(program, weights));
//   auto x = predictor->GetInputHandle("x");
//   x->Reshape({1, 3, 48, 192});
//   x->CopyFromCpu(pixels);
//   predictor->Run();

#pragma once

// PaddlePaddle's header includes these, so its users may not.
#include <cassert>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle/inference/paddle_analysis_config.h"
#include "paddle/inference/paddle_api.h"
#include "platform/base/export.h"

namespace paddle_infer {

using Config = paddle::AnalysisConfig;
using PrecisionType = Config::Precision;

// A model with its inputs and outputs. Give each thread a clone.
class PADDLET_API Predictor {
 public:
  explicit Predictor(const Config& config);
  ~Predictor();

  std::vector<std::string> GetInputNames() const;
  std::vector<std::string> GetOutputNames() const;
  std::unique_ptr<Tensor> GetInputHandle(const std::string& name);
  std::unique_ptr<Tensor> GetOutputHandle(const std::string& name);

  // What is known before a run. An unknown size is -1.
  std::map<std::string, std::vector<int64_t>> GetInputTensorShape() const;
  std::map<std::string, std::vector<int64_t>> GetOutputTensorShape() const;
  std::map<std::string, DataType> GetInputTypes() const;
  std::map<std::string, DataType> GetOutputTypes() const;

  // Returns true, or throws and leaves the outputs empty.
  bool Run();

  // It shares the weights, and has empty inputs and outputs of its own. Threads
  // may call this at once.
  std::unique_ptr<Predictor> Clone(void* stream = nullptr) const;

  // The one that was given, or else CUDA's default stream.
  void* GetExecStream() const { return stream_; }

  // Lets other predictors have the memory that is kept between runs.
  void ClearIntermediateTensor();
  // Gives that memory back to the system, and returns how many bytes it was.
  uint64_t TryShrinkMemory();

 private:
  Predictor(std::unique_ptr<paddle::inference::Session> session, void* stream);

  std::unique_ptr<paddle::inference::Session> session_;
  void* stream_;
};

PADDLET_API std::shared_ptr<Predictor> CreatePredictor(const Config& config);

PADDLET_API int GetNumBytesOfDataType(DataType type);

// The release of PaddlePaddle whose interface this is, and then Paddlet's.
PADDLET_API std::string GetVersion();

// Zeros, as in a build of PaddlePaddle without TensorRT.
inline std::tuple<int, int, int> GetTrtCompileVersion() { return {}; }
inline std::tuple<int, int, int> GetTrtRuntimeVersion() { return {}; }

namespace services {

// A predictor and its clones, one for each thread.
class PADDLET_API PredictorPool {
 public:
  explicit PredictorPool(const Config& config, size_t size = 1);
  PredictorPool(const PredictorPool&) = delete;
  PredictorPool& operator=(const PredictorPool&) = delete;

  Predictor* Retrieve(size_t index);
  Predictor* Retrive(size_t index) { return Retrieve(index); }  // As in 2.x.

 private:
  std::vector<std::unique_ptr<Predictor>> predictors_;
};

}  // namespace services
}  // namespace paddle_infer
