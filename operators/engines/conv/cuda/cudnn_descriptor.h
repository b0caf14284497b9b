// cuDNN's graph interface, in which everything is a descriptor with attributes.

#pragma once

#include <cudnn.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "platform/cuda/library.h"

namespace paddle::operators::cudnn {

// Null if it is not installed.
void* Library();

// Throws DeviceError.
void Require(cudnnStatus_t status, const char* call);

#define PADDLET_CUDNN(function, ...)                        \
  ::paddle::operators::cudnn::Require(                      \
      PADDLET_IMPORTED(::paddle::operators::cudnn::Library, \
                       function)(__VA_ARGS__),              \
      #function)

// A copy is the same descriptor. Each keeps alive those that it refers to.
class Descriptor {
 public:
  using Name = cudnnBackendAttributeName_t;

  explicit Descriptor(cudnnBackendDescriptorType_t type);

  cudnnBackendDescriptor_t get() const { return state_->handle; }

  template <typename T>
  Descriptor& Set(Name name, cudnnBackendAttributeType_t type, const T& value) {
    return SetArray(name, type, 1, &value);
  }
  Descriptor& Set(Name name, int64_t value) {
    return Set(name, CUDNN_TYPE_INT64, value);
  }
  Descriptor& Set(Name name, std::span<const int64_t> values) {
    return SetArray(name, CUDNN_TYPE_INT64, std::ssize(values), values.data());
  }
  Descriptor& Set(Name name, const Descriptor& child) {
    return Set(name, std::span(&child, 1));
  }
  Descriptor& Set(Name name, std::span<const Descriptor> children);
  Descriptor& SetArray(Name name, cudnnBackendAttributeType_t type,
                       int64_t count, const void* values);
  Descriptor Finalize() const;

  // At most `most` of an attribute's values.
  template <typename T>
  std::vector<T> Get(Name name, cudnnBackendAttributeType_t type,
                     int64_t most) const {
    std::vector<T> values(most);
    values.resize(GetArray(name, type, most, values.data()));
    return values;
  }
  std::vector<Descriptor> Children(Name name, cudnnBackendDescriptorType_t type,
                                   int64_t most) const;

 private:
  struct State {
    ~State();

    cudnnBackendDescriptor_t handle = nullptr;
    std::vector<Descriptor> kept;
  };

  int64_t GetArray(Name name, cudnnBackendAttributeType_t type, int64_t most,
                   void* values) const;

  std::shared_ptr<State> state_;
};

}  // namespace paddle::operators::cudnn
