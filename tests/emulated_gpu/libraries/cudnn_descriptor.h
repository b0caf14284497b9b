#pragma once

#include <cudnn.h>

#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator {

// Everything in cuDNN's graph interface is a bag of attributes.
struct Descriptor {
  using Name = cudnnBackendAttributeName_t;
  struct Attribute {
    std::vector<std::byte> bytes;
    // Copies, since the caller may destroy the originals.
    std::vector<std::shared_ptr<const Descriptor>> descriptors;
  };

  bool Has(Name name) const { return attributes.contains(name); }

  const Attribute& operator[](Name name) const {
    if (!Has(name)) Fault("a cuDNN descriptor lacks the attribute ", name);
    return attributes.at(name);
  }

  template <typename T>
  std::vector<T> List(Name name) const {
    const std::vector<std::byte>& bytes = (*this)[name].bytes;
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  template <typename T>
  T Get(Name name) const {
    if ((*this)[name].bytes.size() != sizeof(T))
      Fault("cuDNN's attribute ", name, " has the wrong type");
    return List<T>(name)[0];
  }

  template <typename T>
  T GetOr(Name name, T otherwise) const {
    return Has(name) ? Get<T>(name) : otherwise;
  }

  const Descriptor& Child(Name name) const {
    return *(*this)[name].descriptors.at(0);
  }

  template <typename T>
  void Set(Name name, const std::vector<T>& values) {
    const auto* bytes = reinterpret_cast<const std::byte*>(values.data());
    attributes[name].bytes.assign(bytes, bytes + values.size() * sizeof(T));
  }

  void Add(Name name, const Descriptor& child) {
    attributes[name].descriptors.push_back(std::make_shared<Descriptor>(child));
  }

  cudnnBackendDescriptorType_t type;
  bool is_final = false;
  std::map<Name, Attribute> attributes;
};

}  // namespace paddle::emulator
