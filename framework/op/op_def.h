// All that the framework knows about an op. docs/writing-an-op.md builds one.

#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "framework/ir/attribute.h"
#include "framework/op/key.h"
#include "framework/op/op_names.h"
#include "platform/base/export.h"
#include "platform/device_context.h"

namespace paddle::framework {

class CompositeContext;
class GradContext;
class InferContext;
class OpKernelBase;

enum class Arity : uint8_t { kOne, kOptional, kList, kOptionalList };

constexpr bool IsOptional(Arity arity) {
  return arity == Arity::kOptional || arity == Arity::kOptionalList;
}
constexpr bool IsList(Arity arity) {
  return arity == Arity::kList || arity == Arity::kOptionalList;
}

struct SlotDef {
  std::string name;
  uint64_t hash;
  Arity arity;
  // For a list of outputs: how many a builder makes. Null means one.
  size_t (*count)(const InferContext&) = nullptr;
};

struct AttrDef {
  std::string name;
  uint64_t hash;
  AttrType type;
  std::string doc;
  bool required = false;
  std::optional<Attribute> default_value;
  Strings choices;  // If any, the strings that the attribute may be.
};

// The input slots that can give an attribute's value in the run.
struct TensorAttrDef {
  std::string attr;
  std::string slot;
  std::string list_slot;  // If another slot takes several tensors.
  // False if PaddlePaddle's op lacks the slot, and its attribute names the
  // variables instead.
  bool has_paddle_slot = true;
};

// The largest error of a result, in units in the last place.
struct Ulps {
  int count;
};

// Internal.
struct KernelDef {
  DeviceType device;
  std::optional<DataType> dtype;  // Of the first output; none means any.
  std::unique_ptr<const OpKernelBase> (*create)(const InferContext&);
};

// What the executor does for a kernel about memory.
enum class MemoryAccess : uint8_t {
  // Inputs are contiguous. Outputs are allocated, contiguous and apart from the
  // inputs.
  kDense,
  // The same, but inputs may have any strides.
  kStrided,
  // The same, but the kernel uses no input: Replan learns their shapes.
  kShapesOnly,
  // Inputs and outputs may have any strides and overlap in any way, and an
  // output may be any shape that the inferred one broadcasts to.
  kElementwise,
  // Inputs may have any strides. Outputs arrive with a shape but no memory, and
  // the kernel sets them to views of its inputs.
  kView,
  // Inputs are contiguous. The kernel calls AllocateOutput for each output, so
  // inference may leave sizes unknown, though not ranks.
  kAllocatesOutputs,
  // For control flow. The kernel sets its outputs, in shapes that inference
  // could only guess. An input or output may be undefined, as one is whose
  // block did not run.
  kDynamic,
};

// Whether the outputs' shapes are known only once the kernel has run.
constexpr bool KernelSetsShapes(MemoryAccess access) {
  return access == MemoryAccess::kAllocatesOutputs ||
         access == MemoryAccess::kDynamic;
}

// What differentiation does at an op.
enum class Gradient : uint8_t {
  kUndeclared,  // These two are errors that name the op.
  kNone,
  kZero,  // Its results are constant, at least between jumps.
  kMade,
};

// What mixed precision does with an op's float32 operands.
enum class PrecisionClass : uint8_t {
  kFollowsInputs,
  kSixteenBits,
  kFloat32,
};

// A trait of ops whose results have a tolerance. Unless they are float64, a CPU
// may take their subnormal operands and results for 0, since some CPUs are a
// hundred times slower on those.
struct FlushesSubnormals {};

// A trait of ops whose result is their first input, with some elements changed.
// If nothing else needs that input, the output may be given its memory.
struct UpdatesFirstInput {};

class PADDLET_API OpDef {
 public:
  using InferFunction = std::function<void(InferContext&)>;
  using Decomposition = std::function<void(CompositeContext&)>;
  using GradMaker = std::function<void(GradContext&)>;

  // These are out of line, since each op's registration would repeat them.
  OpDef(std::string type, std::string doc);
  OpDef(const OpDef&);
  OpDef(OpDef&&) noexcept;
  OpDef& operator=(const OpDef&);
  OpDef& operator=(OpDef&&) noexcept;
  ~OpDef();

  OpDef& Input(Key slot, Arity arity = Arity::kOne);
  OpDef& Output(Key slot, Arity arity = Arity::kOne);
  // A list, whose length `count` finds from the inputs and attributes.
  OpDef& Output(Key slot, Arity arity, size_t (*count)(const InferContext&));

  // An attribute that every use of the op must give.
  template <typename T>
  OpDef& Attr(Key name, std::string doc) {
    AddAttr(name, TypeOf(T{}), std::move(doc)).required = true;
    return *this;
  }
  template <typename T>
  OpDef& Attr(Key name, std::string doc, std::type_identity_t<T> by_default) {
    AddAttr(name, TypeOf(T{}), std::move(doc)).default_value =
        std::move(by_default);
    return *this;
  }
  // An attribute that may be left out, and then has no value.
  template <typename T>
  OpDef& OptionalAttr(Key name, std::string doc) {
    AddAttr(name, TypeOf(T{}), std::move(doc));
    return *this;
  }
  // A string that is one of `choices`, by default the first.
  OpDef& ChoiceAttr(Key name, std::string doc, Strings choices);

  // Says that input slots, which the op must also define, can override an
  // attribute.
  OpDef& TensorAttr(TensorAttrDef attr);

  // Defines the op over other ops, in place of inference and kernels. Unless it
  // says otherwise, its gradient is theirs. See builder/composite_context.h.
  // With InferShape and a kernel too, it runs whole on that kernel's device.
  OpDef& Composite(Decomposition decompose);

  // Sets each output's dtype, and refuses input types and attributes that the
  // op cannot take. It runs once, when the program is checked.
  OpDef& InferType(InferFunction infer);

  // Sets each output's shape. It runs when the program is checked, where sizes
  // may be unknown, and again whenever the input shapes change.
  OpDef& InferShape(InferFunction infer);

  OpDef& Access(MemoryAccess access);

  // An op says one of these three. See grad_context.h for the maker.
  OpDef& Grad(GradMaker maker);
  OpDef& ZeroGrad();
  OpDef& NoGrad();

  OpDef& Precision(PrecisionClass precision);

  // For an op that other processes wait for. It runs in every run, and such ops
  // keep their order.
  OpDef& Collective();

  // For an op that draws numbers from the attribute `seed` and the input Step.
  OpDef& Random();

  // For an op that is not correctly rounded.
  OpDef& Accuracy(Ulps most);

  // Attaches a value that kernels and passes read with trait<T>(). An op has at
  // most one of each type.
  OpDef& Trait(std::any trait);

  // A name that the op has in PaddlePaddle 3's JSON format. It may have
  // several.
  OpDef& Pir(Key name, Strings operands = {});
  OpDef& Pir(Spelling spelling);

  // Another name that the op has in PaddlePaddle's protobuf format.
  OpDef& Alias(Spelling spelling);

  // Attributes of PaddlePaddle's op that do not affect inference.
  OpDef& Ignores(const Strings& attrs);

  // Outputs of PaddlePaddle's op that only its training uses.
  OpDef& SideOutputs(const Strings& slots);

  // Has scripts/generate write a function for the op, in C++ and in Python.
  OpDef& Api(Key name, Strings attrs = {});
  OpDef& Api(ApiDef api);

  // Registers one class that derives from OpKernel. If it can be constructed
  // from an InferContext, it is, once per op of a prepared program.
  template <typename KernelClass>
  OpDef& Kernel() {
    using Element = typename KernelClass::Element;
    std::optional<DataType> dtype;
    if constexpr (!std::is_void_v<Element>) dtype = kDataTypeOf<Element>;
    return AddKernel({KernelClass::Device::kType, dtype, &Create<KernelClass>});
  }

  // Registers KernelClass<DeviceContext, T> for each T, on the CPU and, in a
  // file that nvcc compiles, on CUDA.
  template <template <typename, typename> class KernelClass, typename... Types>
  OpDef& Kernels(TypeList<Types...> /*types*/) {
    (Kernel<KernelClass<platform::CPUDeviceContext, Types>>(), ...);
#ifdef __CUDACC__
    (Kernel<KernelClass<platform::CUDADeviceContext, Types>>(), ...);
#endif
    return *this;
  }

  // Registers KernelClass<DeviceContext> on the CPU and on CUDA. For a kernel
  // with no device code of its own, which therefore needs no nvcc.
  template <template <typename> class KernelClass>
  OpDef& Kernels() {
    return Kernel<KernelClass<platform::CPUDeviceContext>>()
        .template Kernel<KernelClass<platform::CUDADeviceContext>>();
  }

  const std::string& type() const { return type_; }
  const std::string& doc() const { return doc_; }
  const std::vector<SlotDef>& inputs() const { return inputs_; }
  const std::vector<SlotDef>& outputs() const { return outputs_; }
  const std::vector<AttrDef>& attrs() const { return attrs_; }
  const InferFunction& infer_type() const { return infer_type_; }
  const InferFunction& infer_shape() const { return infer_shape_; }
  MemoryAccess access() const { return access_; }
  Gradient gradient() const { return gradient_; }
  const GradMaker& grad_maker() const { return grad_maker_; }
  PrecisionClass precision() const { return precision_; }
  bool is_collective() const { return is_collective_; }
  bool is_random() const { return is_random_; }
  bool is_composite() const { return decomposition_ != nullptr; }
  const Decomposition& decomposition() const { return decomposition_; }
  const std::optional<Ulps>& accuracy() const { return accuracy_; }
  const std::vector<TensorAttrDef>& tensor_attrs() const {
    return tensor_attrs_;
  }
  const std::vector<Spelling>& pir() const { return pir_; }
  const std::vector<Spelling>& aliases() const { return aliases_; }
  const Strings& ignored_attrs() const { return ignored_attrs_; }
  const Strings& side_outputs() const { return side_outputs_; }
  const std::optional<ApiDef>& api() const { return api_; }

  // The attached T, or null.
  template <typename T>
  const T* trait() const {
    for (const std::any& trait : traits_) {
      if (const T* found = std::any_cast<T>(&trait)) return found;
    }
    return nullptr;
  }

  // The devices that have a kernel, the CPU first. A composite has all that the
  // build has.
  std::vector<DeviceType> devices() const;

  // Internal, both. FindKernel throws DeviceError or TypeError for none.
  const std::vector<KernelDef>& kernels() const { return kernels_; }
  const KernelDef& FindKernel(DeviceType device, DataType dtype) const;

 private:
  template <typename KernelClass>
  static std::unique_ptr<const OpKernelBase> Create(const InferContext& ctx) {
    if constexpr (std::is_constructible_v<KernelClass, const InferContext&>) {
      return std::make_unique<KernelClass>(ctx);
    } else {
      return std::make_unique<KernelClass>();
    }
  }

  AttrDef& AddAttr(Key name, AttrType type, std::string doc);
  OpDef& AddKernel(const KernelDef& kernel);

  std::string type_;
  std::string doc_;
  std::vector<SlotDef> inputs_;
  std::vector<SlotDef> outputs_;
  std::vector<AttrDef> attrs_;
  std::vector<KernelDef> kernels_;
  InferFunction infer_type_;
  InferFunction infer_shape_;
  MemoryAccess access_ = MemoryAccess::kDense;
  Gradient gradient_ = Gradient::kUndeclared;
  GradMaker grad_maker_;
  PrecisionClass precision_ = PrecisionClass::kFollowsInputs;
  bool is_collective_ = false;
  bool is_random_ = false;
  Decomposition decomposition_;
  std::optional<Ulps> accuracy_;
  std::vector<std::any> traits_;
  std::vector<TensorAttrDef> tensor_attrs_;
  std::vector<Spelling> pir_;
  std::vector<Spelling> aliases_;
  Strings ignored_attrs_;
  Strings side_outputs_;
  std::optional<ApiDef> api_;
};

}  // namespace paddle::framework
