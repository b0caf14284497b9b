#include "operators/creation/fill.h"

#include "operators/common/on_device.h"
#include "operators/common/set_constant.h"

namespace paddle::operators {

void Fill(framework::Tensor& dense, const framework::Scalar& value) {
  OnDevice(dense.place(), [&](const auto& device) {
    VisitDataType(dense.dtype(), [&]<typename T>() {
      SetConstant(device, dense, value.To<T>());
    });
  });
}

}  // namespace paddle::operators
