#include "paddle/inference/session.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "framework/ir/graph.h"
#include "paddle/api/predictor.h"
#include "paddle/io/archive.h"
#include "paddle/io/model/saved_program.h"
#include "platform/cuda/runtime.h"
#include "platform/memory/host_pool.h"
#include "platform/threads/thread_pool.h"

namespace paddle::inference {
namespace {

using framework::Strings;

std::optional<size_t> PositionOf(const std::string& name,
                                 const Strings& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

// A program's inputs or outputs as users see them: a variable and its LoD
// partner are one.
struct Ports {
  struct Positions {
    size_t value;
    std::optional<size_t> lod;
  };

  explicit Ports(const Strings& all) {
    for (size_t i = 0; i < all.size(); ++i) {
      if (std::ranges::count(all, all[i], io::LodOf) > 0) continue;
      names.push_back(all[i]);
      positions.push_back({i, PositionOf(io::LodOf(all[i]), all)});
    }
  }

  size_t Find(const char* role, const std::string& name) const {
    if (const auto position = PositionOf(name, names)) return *position;
    throw NameError("the model has no ", role, " ", Quote(name),
                    Suggest(name, names));
  }

  Strings names;
  std::vector<Positions> positions;
};

// No offsets stand for one sequence.
Tensor OffsetsOf(const Lod& lod) {
  framework::Ints offsets;
  if (!lod.empty()) offsets.assign(lod.back().begin(), lod.back().end());
  return Tensor::Of({std::ssize(offsets)}, offsets);
}

Lod LodOf(const Tensor& offsets) {
  const std::vector<int64_t> values = offsets.ToVector<int64_t>();
  return {std::vector<size_t>(values.begin(), values.end())};
}

template <typename To, typename From>
Tensor ConvertIntegers(const Tensor& tensor, const std::string& name) {
  Tensor converted(framework::kDataTypeOf<To>, tensor.dims());
  To* next = converted.data<To>();
  for (const From value : tensor.ToVector<From>()) {
    if (!std::in_range<To>(value)) {
      throw OverflowError("the input ", Quote(name), " holds ", value,
                          ", which does not fit its type, ", converted.dtype());
    }
    *next++ = static_cast<To>(value);
  }
  return converted;
}

// PaddlePaddle does not check an input's type, and its kernels take either of
// these two, so applications mix them up.
Tensor WithDeclaredIntegers(const Tensor& value,
                            const framework::VarDesc& var) {
  using enum DataType;
  if (value.dtype() == kInt32 && var.meta.dtype == kInt64)
    return ConvertIntegers<int64_t, int32_t>(value, var.name);
  if (value.dtype() == kInt64 && var.meta.dtype == kInt32)
    return ConvertIntegers<int32_t, int64_t>(value, var.name);
  return value;
}

}  // namespace

struct Session::Loaded {
  Loaded(Model model, Place place)
      : place(place),
        program(model.program),
        inputs(program.inputs()),
        outputs(program.outputs()),
        prepared(std::move(model), place) {}

  const framework::VarDesc& Input(size_t index) const {
    return *program.FindVar(inputs.names[index]);
  }

  const Place place;
  const framework::ProgramDesc program;
  const Ports inputs;
  const Ports outputs;
  const Predictor prepared;
};

Model Session::Read(const AnalysisConfig& config) {
  namespace fs = std::filesystem;
  if (config.buffers_)
    return ParseModel(config.buffers_->program, config.buffers_->weights);
  const fs::path program = config.prog_file();
  const fs::path weights = config.params_file();
  if (program.empty()) {
    if (!config.model_dir().empty())
      return LoadModel(config.model_dir(), weights);
    throw ValueError("the config names no model");
  }
  std::error_code ignored;
  if (weights.empty() || weights.is_absolute() ||
      fs::is_regular_file(weights, ignored) || io::Archive::Containing(weights))
    return LoadModel(program, weights);
  // After a folder, any other path is the prefix of the two files in it.
  const auto archive = io::Archive::Containing(program);
  const bool is_folder = archive ? archive->HasFolder(program)
                                 : fs::is_directory(program, ignored);
  return is_folder ? LoadModel(program / weights) : LoadModel(program, weights);
}

std::shared_ptr<const Session::Loaded> Session::Load(
    const AnalysisConfig& config) {
  const platform::ScopedThreads threads(config.threads_);
  const Place place =
      config.use_gpu() ? CUDAPlace(config.gpu_device_id()) : CPUPlace();
  return std::make_shared<Loaded>(WithLod(Read(config)), place);
}

Session::Session(const AnalysisConfig& config)
    : Session(Load(config), config.threads_) {}

Session::Session(std::shared_ptr<const Loaded> loaded, int threads)
    : loaded_(std::move(loaded)),
      device_(std::make_shared<Device>(loaded_->place, threads)) {
  for (const std::string& name : input_names()) {
    inputs_.push_back(std::make_shared<Slot>(
        Slot::Role::kInput, name, loaded_->Input(inputs_.size()).meta.dtype,
        device_));
  }
  for (const std::string& name : output_names()) {
    outputs_.push_back(std::make_shared<Slot>(Slot::Role::kOutput, name,
                                              DataType::kFloat32, device_));
  }
}

Session Session::Clone() const { return {loaded_, device_->threads}; }

const Strings& Session::input_names() const { return loaded_->inputs.names; }

const Strings& Session::output_names() const { return loaded_->outputs.names; }

std::vector<TensorMeta> Session::InputMetas() const {
  std::vector<TensorMeta> metas(inputs_.size());
  for (size_t i = 0; i < metas.size(); ++i) metas[i] = loaded_->Input(i).meta;
  return metas;
}

std::vector<TensorMeta> Session::OutputMetas() const {
  framework::Graph graph(loaded_->program);
  std::vector<TensorMeta> metas;
  for (const std::string& name : output_names()) {
    const framework::ValueId id = graph.Read(name, loaded_->program);
    metas.push_back(graph.metas()[id]);
  }
  return metas;
}

std::shared_ptr<Slot> Session::Input(const std::string& name) const {
  return inputs_[loaded_->inputs.Find("input", name)];
}

std::shared_ptr<Slot> Session::Output(const std::string& name) const {
  return outputs_[loaded_->outputs.Find("output", name)];
}

void Session::Run() const {
  for (const auto& output : outputs_) output->Clear();
  std::vector<Tensor> values;
  std::vector<Lod> lods;
  for (const auto& input : inputs_) {
    values.push_back(input->Value());
    lods.push_back(input->lod());
  }
  Run(values, lods);
}

std::vector<Tensor> Session::Run(const std::vector<Tensor>& inputs) const {
  for (const auto& output : outputs_) output->Clear();
  if (inputs.size() != inputs_.size()) {
    throw ValueError(
        "got ", inputs.size(),
        " inputs; expected one for each of: ", Join(input_names()));
  }
  return Run(inputs, std::vector<Lod>(inputs.size()));
}

std::vector<Tensor> Session::Run(const std::vector<Tensor>& values,
                                 const std::vector<Lod>& lods) const {
  const platform::ScopedThreads threads(device_->threads);
  const Place place = device_->place;
  if (device_->is_shared && !place.is_cpu()) {
    platform::cuda::NoteSharing(place);
    platform::cuda::WaitForAllStreams(place);
  }

  const Predictor& prepared = loaded_->prepared;
  std::vector<Tensor> feed(prepared.input_names().size());
  for (size_t i = 0; const auto& [value, lod] : loaded_->inputs.positions) {
    feed[value] = WithDeclaredIntegers(values[i], loaded_->Input(i));
    if (lod) feed[*lod] = OffsetsOf(lods[i]);
    ++i;
  }
  std::vector<Tensor> fetched(prepared.output_names().size());
  prepared.Run(feed, fetched);
  for (const Tensor& tensor : fetched) tensor.AwaitChecks();

  std::vector<Tensor> results;
  for (const auto& [value, lod] : loaded_->outputs.positions) {
    outputs_[results.size()]->Deliver(fetched[value],
                                      lod ? LodOf(fetched[*lod]) : Lod());
    results.push_back(fetched[value]);
  }
  platform::DeviceContext::Get(place).Wait();
  return results;
}

void Session::ReleaseTemporaries() const {
  loaded_->prepared.ReleaseIdleMemory();
}

uint64_t Session::ShrinkMemory() const {
  const uint64_t bytes = loaded_->prepared.idle_bytes() +
                         platform::HostPool::Global().stats().idle_bytes;
  ReleaseTemporaries();
  platform::ReleaseIdleBlocks();
  return bytes;
}

}  // namespace paddle::inference
