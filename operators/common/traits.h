// Traits by which passes know ops. An op declares one with OpDef::Trait. Those
// that belong to one family of ops are in that family's header.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace paddle::operators {

// The kernel takes any strides, in its outputs too, and is as quick with the
// channels last. Elementwise ops need not say so.
struct AnyLayout {};

// The output is the input, unchanged.
struct CopyTrait {};

// The output is the input, converted to another type.
struct CastTrait {};

// The output is the softmax of X, along the attribute `axis`.
struct SoftmaxTrait {};

// An activation that a packed layer has a step of its own for. Its elementwise
// expression reads X twice, so it cannot be taken in step by step.
enum class ActivationTrait : uint8_t {
  kHardSwish,
  kLeakyRelu,
  kPRelu,
  kSilu,
  kSwish,
  kGelu,
  kLevels
};

// An input that only training needs, and that is dropped for inference.
struct TrainingOnlyInput {
  std::string slot;
};

// For an op that PaddlePaddle's protobuf format lacks.
enum class ExportTrait : uint8_t {
  kAsParts,  // It is a composite, and is saved as the ops that it stands for.
  kRefused,
};

// PaddlePaddle's tensors carry the lengths of their sequences, as LoD. Here
// those are ordinary tensors, in slots of their own.
struct LodTrait {
  struct Link {
    std::string data;
    std::string lengths;
  };

  std::vector<Link> inputs;
  // These lengths may be an input's. An output that is not listed has no LoD.
  std::vector<Link> outputs;
  bool has_paddle_slots = false;  // Whether its op has them too, as RoisNum.
};

}  // namespace paddle::operators
