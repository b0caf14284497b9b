// What paddlet.inference is made of.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <filesystem>

#include "paddle/inference/paddle_inference_api.h"
#include "paddle/inference/session.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"

namespace paddle::python {
namespace {

using inference::Session;
using paddle_infer::Config;
using Path = std::filesystem::path;

Config::Precision ToPrecision(int value) {
  return static_cast<Config::Precision>(value);
}

// For text with a path in it, which need not be UTF-8.
template <auto kGet>
nb::object Decoded(const Config& self) {
  return nb::steal(PyUnicode_DecodeFSDefault((self.*kGet)().c_str()));
}

// Those with an underscore are for the subclass, which gives them
// PaddlePaddle's signatures.
void BindConfig(nb::module_& module) {
  nb::class_<Config>(module, "InferenceConfig")
      .def(nb::init<>())
      .def("_assign", [](Config& self, const Config& other) { self = other; })
      .def("_set_model_dir",
           [](Config& self, const Path& path) { self.SetModel(path); })
      .def("set_prog_file",
           [](Config& self, const Path& path) { self.SetProgFile(path); })
      .def("set_params_file",
           [](Config& self, const Path& path) { self.SetParamsFile(path); })
      .def(
          "_set_model_buffer",
          [](Config& self, const nb::bytes& program, const nb::bytes& weights) {
            self.SetModelBuffer(program.c_str(), program.size(),
                                weights.c_str(), weights.size());
          })
      .def("model_dir", Decoded<&Config::model_dir>)
      .def("prog_file", Decoded<&Config::prog_file>)
      .def("params_file", Decoded<&Config::params_file>)
      .def("model_from_memory", &Config::model_from_memory)
      .def("_enable_use_gpu",
           [](Config& self, uint64_t pool_mb, int index, int precision) {
             self.EnableUseGpu(pool_mb, index, ToPrecision(precision));
           })
      .def("disable_gpu", &Config::DisableGpu)
      .def("use_gpu", &Config::use_gpu)
      .def("gpu_device_id", &Config::gpu_device_id)
      .def("memory_pool_init_size_mb", &Config::memory_pool_init_size_mb)
      .def("set_cpu_math_library_num_threads",
           &Config::SetCpuMathLibraryNumThreads)
      .def("cpu_math_library_num_threads",
           &Config::cpu_math_library_num_threads)
      .def("summary", Decoded<&Config::Summary>)
      .def("enable_mkldnn_bfloat16", &Config::EnableMkldnnBfloat16)
      .def("enable_quantizer", &Config::EnableMkldnnQuantizer)
      .def("_enable_low_precision_io", &Config::EnableLowPrecisionIO)
      .def("_enable_custom_passes", &Config::EnableCustomPasses)
      .def("_enable_device",
           [](Config& self, const std::string& type) {
             self.EnableCustomDevice(type);
           })
      .def("_enable_engine",
           [](Config& self, int precision) {
             self.EnableLiteEngine(ToPrecision(precision));
           })
      .def("exp_specify_tensorrt_subgraph_precision",
           &Config::Exp_SpecifyTensorRTSubgraphPrecision)
      .def("enable_mkldnn", &Config::EnableMKLDNN)
      .def("disable_mkldnn", &Config::DisableMKLDNN)
      .def("mkldnn_enabled", &Config::mkldnn_enabled)
      .def("_switch_ir_optim", &Config::SwitchIrOptim)
      .def("ir_optim", &Config::ir_optim)
      .def("_enable_new_ir", &Config::EnableNewIR)
      .def("new_ir_enabled", &Config::new_ir_enabled)
      .def("_switch_specify_input_names", &Config::SwitchSpecifyInputNames)
      .def("specify_input_name", &Config::specify_input_name)
      .def("disable_glog_info", &Config::DisableGlogInfo)
      .def("glog_info_disabled", &Config::glog_info_disabled);
}

void BindSlot(nb::module_& module) {
  using inference::Slot;
  nb::class_<Slot>(module, "InferenceSlot")
      .def("shape", [](const Slot& self) { return ToPython(self.dims()); })
      .def("type",
           [](const Slot& self) {
             return static_cast<int>(inference::ToPaddle(self.dtype()));
           })
      .def("lod", &Slot::lod)
      .def("set_lod", &Slot::SetLod)
      .def("reshape",
           [](Slot& self, const std::vector<int64_t>& shape) {
             self.Reshape(shape);
           })
      .def("share",
           [](Slot& self, nb::handle array) {
             self.Share(self.is_input() ? ToTensor(array)
                                        : Destination(array).tensor());
           })
      .def("copy_from",
           [](Slot& self, nb::handle array) {
             const Tensor source = ToTensor(array);
             const ReleasedGil released;
             self.CopyFrom(source);
           })
      .def("copy_to_cpu", [](const Slot& self) {
        return ToPython([&] {
          const ReleasedGil released;
          return self.CopyToCpu();
        }());
      });
}

nb::list RunOnArrays(const Session& session, const nb::list& arrays) {
  std::vector<Tensor> inputs;
  for (const nb::handle array : arrays) inputs.push_back(ToTensor(array));
  const std::vector<Tensor> outputs = [&] {
    const ReleasedGil released;
    return session.Run(inputs);
  }();
  nb::list results;
  for (const Tensor& output : outputs) results.append(ToPython(output));
  return results;
}

void BindSession(nb::module_& module) {
  const nb::call_guard<ReleasedGil> without_gil;
  nb::class_<Session>(module, "InferenceSession")
      .def("__init__",
           [](Session* self, const Config& config) {
             // Another thread may change the original.
             // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
             const Config copy = config;
             const ReleasedGil released;
             new (self) Session(copy);
           })
      .def("clone", &Session::Clone)
      .def("input_names", &Session::input_names)
      .def("output_names", &Session::output_names)
      .def("input", &Session::Input)
      .def("output", &Session::Output)
      .def(
          "run", [](const Session& self) { self.Run(); }, without_gil)
      .def("run_on", RunOnArrays)
      .def("release_temporaries", &Session::ReleaseTemporaries, without_gil)
      .def("shrink_memory", &Session::ShrinkMemory, without_gil);
}

}  // namespace

void BindInference(nb::module_& module) {
  BindConfig(module);
  BindSlot(module);
  BindSession(module);
  module.attr("paddle_release") = inference::kPaddleRelease;
  module.def("inference_type_size", [](unsigned type) {
    return GetNumBytesOfDataType(static_cast<paddle_infer::DataType>(type));
  });
  module.def("inference_version", paddle_infer::GetVersion);
}

}  // namespace paddle::python
