// The settings of Paddle Inference's interface. This header is C++11.
//
// A setting that only tunes PaddlePaddle is accepted. One that would change the
// results is honoured, or else throws when it is made.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "platform/base/export.h"

namespace paddle {
namespace inference {
class Session;
}

// PaddlePaddle's passes. Paddlet runs its own, so the list is empty and stays
// so.
class PassStrategy {
 public:
  std::vector<std::string> AllPasses() const { return {}; }
  std::vector<std::string> AnalysisPasses() const { return {}; }
  std::string DebugString() const { return {}; }
  void AppendAnalysisPass(const std::string& /*pass*/) {}
  void AppendPass(const std::string& /*pass*/) {}
  void ClearPasses() {}
  void DeletePass(const std::string& /*pass*/) {}
  void DeletePass(size_t /*index*/) {}
  void InsertPass(size_t /*index*/, const std::string& /*pass*/) {}
  void SetPasses(const std::vector<std::string>& /*passes*/) {}
  void TurnOnDebug() {}
};

class PADDLET_API AnalysisConfig {
  using Names = std::vector<std::string>;
  using NameSet = std::unordered_set<std::string>;
  using Shapes = std::map<std::string, std::vector<int>>;

 public:
  // Only kFloat32, which keeps the model's own types, is not refused.
  enum class Precision { kFloat32, kInt8, kHalf, kBf16 };

  AnalysisConfig() = default;
  explicit AnalysisConfig(const std::string& model_dir) { SetModel(model_dir); }
  AnalysisConfig(const std::string& prog_file, const std::string& params_file) {
    SetModel(prog_file, params_file);
  }

  // The model. It is read by CreatePredictor.

  // Anything that paddle::LoadModel opens.
  void SetModel(const std::string& model_dir);
  // The two files, or a folder or an archive and their prefix in it. If
  // `prog_file` is empty, a folder that was set before still counts.
  void SetModel(const std::string& prog_file, const std::string& params_file);
  void SetProgFile(const std::string& prog_file);
  void SetParamsFile(const std::string& params_file);
  // Copies the contents of the two files.
  void SetModelBuffer(const char* prog_buffer, size_t prog_size,
                      const char* params_buffer, size_t params_size);
  const std::string& model_dir() const { return model_dir_; }
  const std::string& prog_file() const { return prog_file_; }
  const std::string& params_file() const { return params_file_; }
  bool model_from_memory() const { return buffers_ != nullptr; }

  // Where it runs.

  // CreatePredictor throws if that GPU is missing. Memory is taken as it is
  // needed, whatever the pool's size.
  void EnableUseGpu(uint64_t memory_pool_init_size_mb, int device_id = 0,
                    Precision precision = Precision::kFloat32);
  void DisableGpu() { use_gpu_ = false; }
  bool use_gpu() const { return use_gpu_; }
  int gpu_device_id() const { return gpu_device_id_; }
  int memory_pool_init_size_mb() const { return static_cast<int>(pool_mb_); }

  // A run waits for the work on this CUDA stream, and is done when it returns.
  void SetExecStream(void* stream) { stream_ = stream; }
  void* GetExecStream() const { return stream_; }
  bool external_stream_enabled() const { return stream_ != nullptr; }

  // Gives the predictor, and each clone, that many threads of its own, but no
  // more than there are CPUs. Without it, they share the process's threads.
  void SetCpuMathLibraryNumThreads(int count) {
    threads_ = count > 1 ? count : 1;
  }
  int cpu_math_library_num_threads() const;

  // The settings that have an effect, a line for each.
  std::string Summary() const;

  // These throw.

  void EnableMkldnnBfloat16();
  void EnableOnednnBfloat16() { EnableMkldnnBfloat16(); }
  void EnableMkldnnQuantizer();
  void EnableLowPrecisionIO(bool enable = true);
  void EnableCustomPasses(const Names& passes, bool only_those = false);
  template <typename... Options>
  void EnableXpu(const Options&... /*options*/) {
    RefuseDevice("XPU");
  }
  template <typename... Options>
  void EnableIpu(const Options&... /*options*/) {
    RefuseDevice("IPU");
  }
  void EnableNpu(int /*device_id*/ = 0) { RefuseDevice("NPU"); }
  void EnableCustomDevice(const std::string& type, int /*device_id*/ = 0,
                          Precision /*precision*/ = Precision::kFloat32) {
    RefuseDevice(type);
  }

  // Other engines are accepted at full precision, and Paddlet's is used.

  void EnableTensorRtEngine(int64_t /*workspace_size*/ = 1 << 30,
                            int /*max_batch_size*/ = 1,
                            int /*min_subgraph_size*/ = 3,
                            Precision precision = Precision::kFloat32,
                            bool /*use_static*/ = false,
                            bool /*use_calib_mode*/ = true,
                            bool /*use_cuda_graph*/ = false) {
    RequireFullPrecision(precision);
  }
  void Exp_SpecifyTensorRTSubgraphPrecision(const Names& in_fp16,
                                            const Names& in_int8,
                                            const Names& in_bf16);
  void EnableOpenVINOEngine(Precision precision = Precision::kFloat32) {
    RequireFullPrecision(precision);
  }
  void EnableLiteEngine(Precision precision = Precision::kFloat32,
                        bool /*zero_copy*/ = false,
                        const Names& /*passes*/ = {},
                        const Names& /*ops*/ = {}) {
    RequireFullPrecision(precision);
  }

  // These have no effect, but can be read back.

  void EnableMKLDNN() { mkldnn_ = true; }
  void EnableONEDNN() { mkldnn_ = true; }
  void DisableMKLDNN() { mkldnn_ = false; }
  void DisableONEDNN() { mkldnn_ = false; }
  bool mkldnn_enabled() const { return mkldnn_; }
  bool onednn_enabled() const { return mkldnn_; }
  void SwitchIrOptim(int enable = 1) { ir_optim_ = enable != 0; }
  bool ir_optim() const { return ir_optim_; }
  void EnableMemoryOptim(bool enable = true) { memory_optim_ = enable; }
  bool enable_memory_optim() const { return memory_optim_; }
  void EnableNewIR(bool enable = true) { new_ir_ = enable; }
  bool new_ir_enabled() const { return new_ir_; }
  void EnableNewExecutor(bool enable = true) { new_executor_ = enable; }
  bool new_executor_enabled() const { return new_executor_; }
  void SwitchSpecifyInputNames(bool enable = true) { input_names_ = enable; }
  bool specify_input_name() const { return input_names_; }
  void DisableGlogInfo() { is_quiet_ = true; }
  bool glog_info_disabled() const { return is_quiet_; }

  // These have no effect.

  PassStrategy* pass_builder() const { return &passes_; }
  void CollectShapeRangeInfo(const std::string& /*path*/) {}
  void DeletePass(const std::string& /*pass*/) {}
  void DisableFCPadding() {}
  void DisableMkldnnFcPasses() {}
  void DisableOnednnFcPasses() {}
  void DisableONNXRuntime() {}
  void EnableCINN() {}
  void EnableCUDNN() {}
  void EnableGpuMultiStream() {}
  void EnableMkldnnInt8(const NameSet& /*ops*/ = {}) {}
  void EnableOnednnInt8(const NameSet& /*ops*/ = {}) {}
  void EnableONNXRuntime() {}
  void EnableORTOptimization() {}
  void EnableProfile() {}
  void EnableSaveOptimModel(bool /*enable*/) {}
  void EnableTensorRtDLA(int /*core*/ = 0) {}
  void EnableTensorRtExplicitQuantization() {}
  void EnableTensorRtInspector(bool /*serialize*/ = false) {}
  void EnableTensorRTMemoryOptim(bool /*share*/ = true, int /*group*/ = 0) {}
  void EnableTunedTensorRtDynamicShape(const std::string& /*path*/ = "",
                                       bool /*build_at_runtime*/ = true) {}
  void EnableVarseqlen() {}
  void Exp_DisableMixedPrecisionOps(const NameSet& /*ops*/) {}
  void Exp_DisableTensorRTDynamicShapeOPs(bool /*disable*/) {}
  void Exp_DisableTensorRtOPs(const Names& /*ops*/) {}
  void Exp_DisableTensorRtSubgraph(const Names& /*variables*/) {}
  void Exp_EnableMixedPrecisionOps(const NameSet& /*ops*/) {}
  void Exp_EnableUseCutlass() {}
  void LoadIpuConfig(const std::string& /*path*/) {}
  void MarkTrtEngineOutputs(const Names& /*variables*/ = {}) {}
  void SetBfloat16Op(const NameSet& /*ops*/) {}
  template <typename... Options>
  void SetIpuConfig(const Options&... /*options*/) {}
  void SetIpuCustomInfo(const std::vector<Names>& /*ops*/ = {},
                        const std::map<std::string, bool>& /*patterns*/ = {}) {}
  void SetMkldnnCacheCapacity(int /*capacity*/) {}
  void SetOnednnCacheCapacity(int /*capacity*/) {}
  void SetMKLDNNOp(const NameSet& /*ops*/) {}
  void SetONEDNNOp(const NameSet& /*ops*/) {}
  void SetOptimCacheDir(const std::string& /*path*/) {}
  void SetOptimizationLevel(int /*level*/) {}
  void SetTensorRtOptimizationLevel(int /*level*/) {}
  void SetTRTDynamicShapeInfo(const Shapes& /*least*/, const Shapes& /*most*/,
                              const Shapes& /*usual*/,
                              bool /*disable_fp16_plugins*/ = false) {}
  void SetXpuDeviceId(int /*device_id*/ = 0) {}
  void SwitchIrDebug(int /*enable*/ = 1, const Names& /*passes*/ = {}) {}
  void SwitchUseFeedFetchOps(int /*enable*/ = 1) {}
  void UseOptimizedModel(bool /*enable*/ = true) {}

  // What Paddlet does not use.

  bool cinn_enabled() const { return false; }
  bool cudnn_enabled() const { return false; }
  bool lite_engine_enabled() const { return false; }
  bool mkldnn_bfloat16_enabled() const { return false; }
  bool mkldnn_int8_enabled() const { return false; }
  bool onednn_int8_enabled() const { return false; }
  bool openvino_engine_enabled() const { return false; }
  bool ort_optimization_enabled() const { return false; }
  bool profile_enabled() const { return false; }
  bool shape_range_info_collected() const { return false; }
  bool tensorrt_dla_enabled() const { return false; }
  bool tensorrt_dynamic_shape_enabled() const { return false; }
  bool tensorrt_engine_enabled() const { return false; }
  bool tensorrt_explicit_quantization_enabled() const { return false; }
  bool tensorrt_inspector_enabled() const { return false; }
  bool tensorrt_varseqlen_enabled() const { return false; }
  bool thread_local_stream_enabled() const { return false; }
  bool trt_allow_build_at_runtime() const { return false; }
  bool tuned_tensorrt_dynamic_shape() const { return false; }
  bool use_custom_device() const { return false; }
  bool use_fc_padding() const { return false; }
  bool use_feed_fetch_ops_enabled() const { return false; }
  bool use_ipu() const { return false; }
  bool use_onnxruntime() const { return false; }
  bool use_xpu() const { return false; }
  int tensorrt_optimization_level() const { return 0; }
  int xpu_device_id() const { return 0; }
  std::string shape_range_info_path() const { return {}; }
  float fraction_of_gpu_memory_for_pool() const { return 0; }
  Precision tensorrt_precision_mode() const { return Precision::kFloat32; }

 private:
  friend class inference::Session;

  struct Buffers {
    std::string program;
    std::string weights;
  };

  static void RequireFullPrecision(Precision precision);
  static void RefuseDevice(const std::string& type);

  std::string model_dir_;
  std::string prog_file_;
  std::string params_file_;
  std::shared_ptr<const Buffers> buffers_;

  bool use_gpu_ = false;
  int gpu_device_id_ = 0;
  uint64_t pool_mb_ = 100;
  void* stream_ = nullptr;
  int threads_ = 0;  // 0 stands for the process's.

  bool mkldnn_ = false;
  bool ir_optim_ = true;
  bool memory_optim_ = false;
  bool new_ir_ = false;
  bool new_executor_ = false;
  bool input_names_ = false;
  bool is_quiet_ = false;
  mutable PassStrategy passes_;
};

}  // namespace paddle
