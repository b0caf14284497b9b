#include "framework/op/op_def.h"

#include <algorithm>

#include "platform/cuda/runtime.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

template <typename Def>
Def& AddUnique(std::vector<Def>& defs, Key name, const std::string& op_type) {
  if (std::ranges::count(defs, name.hash(), &Def::hash) > 0) {
    throw ValueError("the op ", Quote(op_type), " defines ", Quote(name.name()),
                     " twice");
  }
  Def& def = defs.emplace_back();
  def.name = name.name();
  def.hash = name.hash();
  return def;
}

}  // namespace

OpDef::OpDef(std::string type, std::string doc)
    : type_(std::move(type)), doc_(std::move(doc)) {}
OpDef::OpDef(const OpDef&) = default;
OpDef::OpDef(OpDef&&) noexcept = default;
OpDef& OpDef::operator=(const OpDef&) = default;
OpDef& OpDef::operator=(OpDef&&) noexcept = default;
OpDef::~OpDef() = default;

OpDef& OpDef::Input(Key slot, Arity arity) {
  AddUnique(inputs_, slot, type_).arity = arity;
  return *this;
}

OpDef& OpDef::Output(Key slot, Arity arity) {
  AddUnique(outputs_, slot, type_).arity = arity;
  return *this;
}

OpDef& OpDef::ChoiceAttr(Key name, std::string doc, Strings choices) {
  AttrDef& attr = AddAttr(name, AttrType::kString, std::move(doc));
  attr.default_value = choices.at(0);
  attr.choices = std::move(choices);
  return *this;
}

OpDef& OpDef::Output(Key slot, Arity arity,
                     size_t (*count)(const InferContext&)) {
  Output(slot, arity).outputs_.back().count = count;
  return *this;
}

OpDef& OpDef::TensorAttr(TensorAttrDef attr) {
  tensor_attrs_.push_back(std::move(attr));
  return *this;
}

OpDef& OpDef::Composite(Decomposition decompose) {
  decomposition_ = std::move(decompose);
  if (gradient_ == Gradient::kUndeclared) gradient_ = Gradient::kMade;
  return *this;
}

OpDef& OpDef::InferType(InferFunction infer) {
  infer_type_ = std::move(infer);
  return *this;
}

OpDef& OpDef::InferShape(InferFunction infer) {
  infer_shape_ = std::move(infer);
  return *this;
}

OpDef& OpDef::Access(MemoryAccess access) {
  access_ = access;
  return *this;
}

OpDef& OpDef::Grad(GradMaker maker) {
  gradient_ = Gradient::kMade;
  grad_maker_ = std::move(maker);
  return *this;
}

OpDef& OpDef::ZeroGrad() {
  gradient_ = Gradient::kZero;
  return *this;
}

OpDef& OpDef::NoGrad() {
  gradient_ = Gradient::kNone;
  return *this;
}

OpDef& OpDef::Precision(PrecisionClass precision) {
  precision_ = precision;
  return *this;
}

OpDef& OpDef::Collective() {
  is_collective_ = true;
  return *this;
}

OpDef& OpDef::Random() {
  is_random_ = true;
  return *this;
}

OpDef& OpDef::Accuracy(Ulps most) {
  accuracy_ = most;
  return *this;
}

OpDef& OpDef::Trait(std::any trait) {
  std::erase_if(traits_, [&](const std::any& other) {
    return other.type() == trait.type();
  });
  traits_.push_back(std::move(trait));
  return *this;
}

OpDef& OpDef::Pir(Key name, Strings operands) {
  return Pir(Spelling{.name = std::string(name.name()),
                      .operands = std::move(operands)});
}

OpDef& OpDef::Pir(Spelling spelling) {
  pir_.push_back(std::move(spelling));
  return *this;
}

OpDef& OpDef::Alias(Spelling spelling) {
  aliases_.push_back(std::move(spelling));
  return *this;
}

OpDef& OpDef::Ignores(const Strings& attrs) {
  ignored_attrs_.insert(ignored_attrs_.end(), attrs.begin(), attrs.end());
  return *this;
}

OpDef& OpDef::SideOutputs(const Strings& slots) {
  side_outputs_.insert(side_outputs_.end(), slots.begin(), slots.end());
  return *this;
}

OpDef& OpDef::Api(Key name, Strings attrs) {
  return Api(
      ApiDef{.name = std::string(name.name()), .attrs = std::move(attrs)});
}

OpDef& OpDef::Api(ApiDef api) {
  api_ = std::move(api);
  return *this;
}

std::vector<DeviceType> OpDef::devices() const {
  std::vector<DeviceType> devices;
  for (const DeviceType device : {DeviceType::kCPU, DeviceType::kCUDA}) {
    if (is_composite()
            ? device == DeviceType::kCPU || platform::cuda::IsBuilt()
            : std::ranges::count(kernels_, device, &KernelDef::device) > 0) {
      devices.push_back(device);
    }
  }
  return devices;
}

const KernelDef& OpDef::FindKernel(DeviceType device, DataType dtype) const {
  std::vector<DataType> others;
  for (const KernelDef& kernel : kernels_) {
    if (kernel.device != device) continue;
    if (!kernel.dtype || kernel.dtype == dtype) return kernel;
    others.push_back(*kernel.dtype);
  }
  if (others.empty()) {
    throw DeviceError("there is no ", device, " kernel; the op runs on ",
                      Join(devices()));
  }
  throw TypeError("there is no ", device, " kernel for ", dtype,
                  "; there are kernels for ", Join(others));
}

AttrDef& OpDef::AddAttr(Key name, AttrType type, std::string doc) {
  AttrDef& attr = AddUnique(attrs_, name, type_);
  attr.type = type;
  attr.doc = std::move(doc);
  return attr;
}

OpDef& OpDef::AddKernel(const KernelDef& kernel) {
  if (kernel.device == DeviceType::kCUDA && !platform::cuda::IsBuilt())
    return *this;
  for (const KernelDef& other : kernels_) {
    if (other.device == kernel.device &&
        (!other.dtype || !kernel.dtype || other.dtype == kernel.dtype)) {
      throw ValueError("the op ", Quote(type_), " has two ", kernel.device,
                       " kernels for one dtype");
    }
  }
  kernels_.push_back(kernel);
  return *this;
}

}  // namespace paddle::framework
