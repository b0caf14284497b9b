#include "paddle/inference/paddle_inference_api.h"

#include "paddle/inference/session.h"
#include "platform/device_context.h"

namespace paddle_infer {
namespace {

using paddle::Dims;
using paddle::Place;
using paddle::inference::FromPaddle;
using paddle::inference::Session;
using paddle::inference::Slot;
using paddle::inference::ToPaddle;

int ToInt(int64_t size, const Slot& slot) {
  if (std::in_range<int>(size)) return static_cast<int>(size);
  throw paddle::OverflowError("a size of ", paddle::Quote(slot.name()), " is ",
                              size, ", which does not fit an int");
}

Dims ToDims(const std::vector<int>& shape) {
  return std::vector<int64_t>(shape.begin(), shape.end());
}

PlaceType TypeOfPlace(Place place) {
  return place.is_cpu() ? PlaceType::kCPU : PlaceType::kGPU;
}

Place ToPlace(PlaceType type, const Slot& slot) {
  const Place own = slot.device().place;
  if (type == PlaceType::kCPU) return paddle::CPUPlace();
  if (type == TypeOfPlace(own)) return own;
  throw paddle::DeviceError("the memory of ", paddle::Quote(slot.name()),
                            " must be on the CPU or on the predictor's device, "
                            "which is ",
                            own);
}

paddle::Tensor Wrap(const void* data, DataType type, const Dims& dims,
                    Place place = paddle::CPUPlace()) {
  return paddle::Tensor::Wrap(const_cast<void*>(data), FromPaddle(type), dims,
                              DenseStrides(dims), nullptr, place);
}

// The caller may now queue GPU work on it.
void* Expose(paddle::Tensor tensor, const Slot& slot) {
  if (!tensor.place().is_cpu()) {
    slot.device().is_shared = true;
    paddle::platform::DeviceContext::Get(tensor.place()).Wait();
  }
  return tensor.raw_data();
}

template <typename Property>
auto ByName(const std::vector<std::string>& names,
            const std::vector<paddle::TensorMeta>& metas, Property property) {
  std::map<std::string, decltype(property(metas[0]))> properties;
  for (size_t i = 0; i < names.size(); ++i)
    properties[names[i]] = property(metas[i]);
  return properties;
}

std::vector<int64_t> SizesIn(const paddle::TensorMeta& meta) {
  return {meta.dims.begin(), meta.dims.end()};
}

DataType TypeIn(const paddle::TensorMeta& meta) { return ToPaddle(meta.dtype); }

}  // namespace

const std::string& Tensor::name() const { return slot_->name(); }

std::vector<int> Tensor::shape() const {
  std::vector<int> shape;
  for (const int64_t size : slot_->dims()) shape.push_back(ToInt(size, *slot_));
  return shape;
}

DataType Tensor::type() const { return ToPaddle(slot_->dtype()); }

PlaceType Tensor::place() const { return TypeOfPlace(slot_->place()); }

void Tensor::Reshape(const std::vector<int>& shape) {
  slot_->Reshape(ToDims(shape));
}

void Tensor::SetLoD(const std::vector<std::vector<size_t>>& lod) {
  slot_->SetLod(lod);
}

std::vector<std::vector<size_t>> Tensor::lod() const { return slot_->lod(); }

void Tensor::CopyFrom(const void* data, DataType type) {
  slot_->CopyFrom(Wrap(data, type, slot_->RequireDims()));
}

void Tensor::CopyTo(void* data, DataType type) const {
  slot_->CopyTo(Wrap(data, type, slot_->Value(FromPaddle(type)).dims()));
}

void* Tensor::MutableData(DataType type, PlaceType place) {
  return Expose(slot_->Allocate(FromPaddle(type), ToPlace(place, *slot_)),
                *slot_);
}

void* Tensor::Data(DataType type, PlaceType* place, int* size) const {
  const paddle::Tensor value = slot_->Value(FromPaddle(type));
  if (place != nullptr) *place = TypeOfPlace(value.place());
  if (size != nullptr) *size = ToInt(value.numel(), *slot_);
  return Expose(value, *slot_);
}

void Tensor::Share(const void* data, DataType type,
                   const std::vector<int>& shape, PlaceType place) {
  slot_->Share(Wrap(data, type, ToDims(shape), ToPlace(place, *slot_)));
}

Predictor::Predictor(const Config& config)
    : Predictor(std::make_unique<Session>(config), config.GetExecStream()) {}

Predictor::Predictor(std::unique_ptr<Session> session, void* stream)
    : session_(std::move(session)), stream_(stream) {
  session_->device().is_shared = stream != nullptr;
}

Predictor::~Predictor() = default;

std::vector<std::string> Predictor::GetInputNames() const {
  return session_->input_names();
}

std::vector<std::string> Predictor::GetOutputNames() const {
  return session_->output_names();
}

std::unique_ptr<Tensor> Predictor::GetInputHandle(const std::string& name) {
  return std::make_unique<Tensor>(session_->Input(name));
}

std::unique_ptr<Tensor> Predictor::GetOutputHandle(const std::string& name) {
  return std::make_unique<Tensor>(session_->Output(name));
}

std::map<std::string, std::vector<int64_t>> Predictor::GetInputTensorShape()
    const {
  return ByName(session_->input_names(), session_->InputMetas(), SizesIn);
}

std::map<std::string, std::vector<int64_t>> Predictor::GetOutputTensorShape()
    const {
  return ByName(session_->output_names(), session_->OutputMetas(), SizesIn);
}

std::map<std::string, DataType> Predictor::GetInputTypes() const {
  return ByName(session_->input_names(), session_->InputMetas(), TypeIn);
}

std::map<std::string, DataType> Predictor::GetOutputTypes() const {
  return ByName(session_->output_names(), session_->OutputMetas(), TypeIn);
}

bool Predictor::Run() {
  session_->Run();
  return true;
}

std::unique_ptr<Predictor> Predictor::Clone(void* stream) const {
  return std::unique_ptr<Predictor>(
      new Predictor(std::make_unique<Session>(session_->Clone()), stream));
}

void Predictor::ClearIntermediateTensor() { session_->ReleaseTemporaries(); }

uint64_t Predictor::TryShrinkMemory() { return session_->ShrinkMemory(); }

std::shared_ptr<Predictor> CreatePredictor(const Config& config) {
  return std::make_shared<Predictor>(config);
}

int GetNumBytesOfDataType(DataType type) {
  return static_cast<int>(SizeOf(FromPaddle(type)));
}

std::string GetVersion() {
  return paddle::StrCat("version: ", paddle::inference::kPaddleRelease,
                        "\nruntime: Paddlet " PADDLET_VERSION "\n");
}

services::PredictorPool::PredictorPool(const Config& config, size_t size) {
  if (size == 0)
    throw paddle::ValueError("the pool's size is 0; expected 1 or more");
  predictors_.push_back(std::make_unique<Predictor>(config));
  while (predictors_.size() < size)
    predictors_.push_back(predictors_[0]->Clone());
}

Predictor* services::PredictorPool::Retrieve(size_t index) {
  if (index < predictors_.size()) return predictors_[index].get();
  throw paddle::IndexError("the pool has no predictor ", index, "; it has ",
                           predictors_.size());
}

}  // namespace paddle_infer
