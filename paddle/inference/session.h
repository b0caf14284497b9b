#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "paddle/api/types.h"
#include "paddle/inference/paddle_analysis_config.h"
#include "paddle/inference/slot.h"
#include "paddle/io/model.h"

namespace paddle::inference {

// The release of PaddlePaddle whose interface this folder gives.
inline constexpr const char* kPaddleRelease = "3.3.1";

// The predictor behind both languages' paddle_infer::Predictor: a prepared
// model, which clones share, and a slot for each input and output.
class Session {
 public:
  explicit Session(const AnalysisConfig& config);

  Session Clone() const;

  Device& device() const { return *device_; }

  // These leave out the LoD partners that WithLod adds.
  const framework::Strings& input_names() const;
  const framework::Strings& output_names() const;
  std::vector<TensorMeta> InputMetas() const;
  std::vector<TensorMeta> OutputMetas() const;

  // Throw NameError.
  std::shared_ptr<Slot> Input(const std::string& name) const;
  std::shared_ptr<Slot> Output(const std::string& name) const;

  // From the inputs' slots to the outputs'. On a GPU, it waits for the results.
  void Run() const;
  // The same from tensors without LoD, in the order of input_names().
  std::vector<Tensor> Run(const std::vector<Tensor>& inputs) const;

  void ReleaseTemporaries() const;
  // Returns the bytes that went back to the system.
  uint64_t ShrinkMemory() const;

 private:
  struct Loaded;

  static Model Read(const AnalysisConfig& config);
  static std::shared_ptr<const Loaded> Load(const AnalysisConfig& config);

  Session(std::shared_ptr<const Loaded> loaded, int threads);

  std::vector<Tensor> Run(const std::vector<Tensor>& values,
                          const std::vector<Lod>& lods) const;

  std::shared_ptr<const Loaded> loaded_;
  std::shared_ptr<Device> device_;
  std::vector<std::shared_ptr<Slot>> inputs_;
  std::vector<std::shared_ptr<Slot>> outputs_;
};

}  // namespace paddle::inference
