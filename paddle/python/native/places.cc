#include "paddle/python/native/places.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "paddle/python/native/bindings.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"
#include "platform/base/logging.h"
#include "platform/cuda/runtime.h"

namespace paddle::python {
namespace {

using platform::DeviceContext;

constexpr intptr_t kNoStream = -1;
constexpr intptr_t kLegacyStream = 1;

CUstream_st* StreamOf(Place gpu) {
  if (gpu.is_cpu()) throw ValueError("the CPU has no streams");
  return static_cast<const platform::CUDADeviceContext&>(
             DeviceContext::Get(gpu))
      .stream();
}

// For a destructor. A device that has failed is touching no memory.
void WaitIfAble(const auto& wait) noexcept {
  // What is queued may include a call to Python.
  std::optional<ReleasedGil> released;
  if (nb::is_alive() && HoldsGil()) released.emplace();
  try {
    wait();
  } catch (const std::exception& error) {
    platform::LogVerbose(error.what());
  }
}

Place FindCommonPlace(const nb::tuple& inputs, const nb::tuple& outs,
                      std::optional<Place> asked) {
  CommonPlace place(asked);
  for (const nb::handle input : inputs) place.AddInput(ToTensor(input));
  for (const nb::handle out : outs) {
    if (!out.is_none()) place.Add(Destination(out).tensor());
  }
  return place.get();
}

}  // namespace

void CommonPlace::ThrowElsewhere(const Tensor& tensor) const {
  throw ValueError("an array is on ", tensor.place(), ", but the call is on ",
                   *place_, "; move it with paddlet.asarray(array, device=\"",
                   *place_, "\")");
}

std::shared_ptr<const void> Borrowing(Place place,
                                      std::shared_ptr<const void> owner) {
  const DeviceContext& device = DeviceContext::Get(place);
  if (!place.is_cpu()) platform::cuda::NoteSharing(place);
  return {nullptr, [&device, owner = std::move(owner)](const void*) {
            WaitIfAble([&] { device.Wait(); });
          }};
}

nb::capsule Lending(const Tensor& tensor, intptr_t stream) {
  struct Loan {
    Tensor tensor;
    bool must_wait;
  };
  const Place place = tensor.place();
  tensor.AwaitChecks();
  if (!place.is_cpu()) platform::cuda::NoteSharing(place);
  if (stream != kNoStream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): DLPack passes it as a number.
    auto* consumer = reinterpret_cast<CUstream_st*>(stream);
    platform::cuda::OrderStreams(place, StreamOf(place), consumer);
  }
  // Ours follows the legacy stream by itself. Another may be gone by then.
  const bool must_wait = !place.is_cpu() && stream != kLegacyStream &&
                         stream != reinterpret_cast<intptr_t>(StreamOf(place));
  return nb::capsule(new Loan{tensor, must_wait}, [](void* pointer) noexcept {
    const std::unique_ptr<Loan> loan(static_cast<Loan*>(pointer));
    if (!loan->must_wait) return;
    WaitIfAble(
        [&] { platform::cuda::WaitForAllStreams(loan->tensor.place()); });
  });
}

void BindPlaces(nb::module_& module) {
  module.def("parse_place", platform::ParsePlace);
  module.def("available_places", platform::AvailablePlaces);
  module.def("common_place", FindCommonPlace, nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("stream", [](Place gpu) {
    return reinterpret_cast<intptr_t>(StreamOf(gpu));
  });
  module.def("wait", [](Place place) {
    const ReleasedGil released;
    DeviceContext::Get(place).Wait();
  });
}

}  // namespace paddle::python
