#include "paddle/inference/paddle_analysis_config.h"
#include "platform/errors.h"
#include "platform/place.h"
#include "platform/threads/threads.h"

namespace paddle {
namespace {

std::string BytesAt(const char* buffer, size_t size) {
  if (buffer == nullptr && size > 0)
    throw ValueError("a model's buffer of ", size, " bytes is null");
  return {buffer, buffer + size};
}

}  // namespace

void AnalysisConfig::SetModel(const std::string& model_dir) {
  model_dir_ = model_dir;
  if (!model_dir.empty()) SetModel("", "");
}

void AnalysisConfig::SetModel(const std::string& prog_file,
                              const std::string& params_file) {
  SetProgFile(prog_file);
  SetParamsFile(params_file);
}

void AnalysisConfig::SetProgFile(const std::string& prog_file) {
  prog_file_ = prog_file;
  buffers_ = nullptr;
}

void AnalysisConfig::SetParamsFile(const std::string& params_file) {
  params_file_ = params_file;
}

void AnalysisConfig::SetModelBuffer(const char* prog_buffer, size_t prog_size,
                                    const char* params_buffer,
                                    size_t params_size) {
  buffers_ = std::make_shared<const Buffers>(Buffers{
      BytesAt(prog_buffer, prog_size), BytesAt(params_buffer, params_size)});
  model_dir_ = prog_file_ = params_file_ = "";
}

void AnalysisConfig::EnableUseGpu(uint64_t memory_pool_init_size_mb,
                                  int device_id, Precision precision) {
  RequireFullPrecision(precision);
  if (device_id < 0)
    throw ValueError("the GPU's index is ", device_id, "; expected 0 or more");
  use_gpu_ = true;
  gpu_device_id_ = device_id;
  pool_mb_ = memory_pool_init_size_mb;
}

int AnalysisConfig::cpu_math_library_num_threads() const {
  return threads_ > 0 ? threads_ : platform::NumThreads();
}

std::string AnalysisConfig::Summary() const {
  std::string text;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) text += StrCat(name, ": ", value, "\n");
  };
  add("runtime", "Paddlet " PADDLET_VERSION);
  add("model_dir", model_dir_);
  add("prog_file", prog_file_);
  add("params_file", params_file_);
  add("model_from_memory", model_from_memory() ? "true" : "");
  add("device", StrCat(use_gpu_ ? CUDAPlace(gpu_device_id_) : CPUPlace()));
  add("threads", StrCat(cpu_math_library_num_threads()));
  return text;
}

void AnalysisConfig::EnableMkldnnBfloat16() {
  RequireFullPrecision(Precision::kBf16);
}

void AnalysisConfig::EnableMkldnnQuantizer() {
  RequireFullPrecision(Precision::kInt8);
}

void AnalysisConfig::EnableLowPrecisionIO(bool enable) {
  if (enable) RequireFullPrecision(Precision::kHalf);
}

void AnalysisConfig::EnableCustomPasses(const Names& passes,
                                        bool /*only_those*/) {
  if (!passes.empty()) {
    throw ValueError("cannot run the pass ", Quote(passes[0]),
                     ": Paddlet runs only its own passes");
  }
}

void AnalysisConfig::Exp_SpecifyTensorRTSubgraphPrecision(
    const Names& in_fp16, const Names& in_int8, const Names& in_bf16) {
  if (!in_fp16.empty()) RequireFullPrecision(Precision::kHalf);
  if (!in_int8.empty()) RequireFullPrecision(Precision::kInt8);
  if (!in_bf16.empty()) RequireFullPrecision(Precision::kBf16);
}

void AnalysisConfig::RequireFullPrecision(Precision precision) {
  if (precision == Precision::kFloat32) return;
  const char* type = precision == Precision::kInt8   ? "int8"
                     : precision == Precision::kHalf ? "float16"
                                                     : "bfloat16";
  throw ValueError("cannot convert the model to ", type,
                   ": Paddlet computes in the types that it was saved with; "
                   "turn that setting off");
}

void AnalysisConfig::RefuseDevice(const std::string& type) {
  throw DeviceError("cannot use the device ", Quote(type),
                    ": Paddlet runs on the CPU and on NVIDIA GPUs");
}

}  // namespace paddle
