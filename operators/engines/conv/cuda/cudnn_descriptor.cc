#include "operators/engines/conv/cuda/cudnn_descriptor.h"

#include <algorithm>

#include "platform/base/logging.h"
#include "platform/errors.h"

namespace paddle::operators::cudnn {

void* Library() {
  static void* const library = [] {
    const std::string name = StrCat("libcudnn.so.", CUDNN_MAJOR);
    void* found = platform::cuda::OpenLibrary(name);
    if (found == nullptr)
      platform::LogVerbose("Convolving without cuDNN: cannot find ", name);
    return found;
  }();
  return library;
}

void Require(cudnnStatus_t status, const char* call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw DeviceError(call, " failed: ",
                    PADDLET_IMPORTED(Library, cudnnGetErrorString)(status));
}

Descriptor::Descriptor(cudnnBackendDescriptorType_t type)
    : state_(std::make_shared<State>()) {
  PADDLET_CUDNN(cudnnBackendCreateDescriptor, type, &state_->handle);
}

Descriptor::State::~State() {
  if (handle != nullptr)
    PADDLET_IMPORTED(Library, cudnnBackendDestroyDescriptor)(handle);
}

Descriptor& Descriptor::Set(Name name, std::span<const Descriptor> children) {
  std::vector<cudnnBackendDescriptor_t> handles;
  for (const Descriptor& child : children) {
    state_->kept.push_back(child);
    handles.push_back(child.get());
  }
  return SetArray(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::ssize(handles),
                  handles.data());
}

Descriptor& Descriptor::SetArray(Name name, cudnnBackendAttributeType_t type,
                                 int64_t count, const void* values) {
  PADDLET_CUDNN(cudnnBackendSetAttribute, get(), name, type, count, values);
  return *this;
}

Descriptor Descriptor::Finalize() const {
  PADDLET_CUDNN(cudnnBackendFinalize, get());
  return *this;
}

std::vector<Descriptor> Descriptor::Children(Name name,
                                             cudnnBackendDescriptorType_t type,
                                             int64_t most) const {
  std::vector<Descriptor> children;
  std::vector<cudnnBackendDescriptor_t> handles;
  for (int64_t i = 0; i < most; ++i) {
    Descriptor& child = children.emplace_back(type);
    child.state_->kept.push_back(*this);
    handles.push_back(child.get());
  }
  const int64_t count =
      GetArray(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, most, handles.data());
  children.erase(children.begin() + count, children.end());
  return children;
}

int64_t Descriptor::GetArray(Name name, cudnnBackendAttributeType_t type,
                             int64_t most, void* values) const {
  int64_t count = 0;
  PADDLET_CUDNN(cudnnBackendGetAttribute, get(), name, type, most, &count,
                values);
  return std::min(count, most);
}

}  // namespace paddle::operators::cudnn
