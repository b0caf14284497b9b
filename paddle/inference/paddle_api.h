// The handles of Paddle Inference's interface. This header is C++11.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "platform/base/export.h"

namespace paddle {
namespace inference {
class Slot;
}
namespace platform {
struct bfloat16;
struct float16;
}  // namespace platform
}  // namespace paddle

namespace paddle_infer {

// NOLINTBEGIN(readability-identifier-naming): the names are PaddlePaddle's.
enum DataType : int {
  FLOAT32,
  INT64,
  INT32,
  UINT8,
  INT8,
  FLOAT16,
  BOOL,
  FLOAT64,
  BFLOAT16
};
enum class PlaceType { kUNK = -1, kCPU, kGPU, kXPU, kIPU, kCUSTOM };
enum class DataLayout { kUNK = -1, kAny, kNHWC, kNCHW };
// NOLINTEND(readability-identifier-naming)

// An input or an output of a predictor. It is live: an output's handle, even
// one taken before the first run, shows the latest run's result.
class PADDLET_API Tensor {
 public:
  // Internal.
  explicit Tensor(std::shared_ptr<paddle::inference::Slot> slot)
      : slot_(std::move(slot)) {}

  const std::string& name() const;
  std::vector<int> shape() const;  // {0} until it has one.
  DataType type() const;
  PlaceType place() const;

  // Sets an input's shape. Call it before CopyFromCpu or mutable_data.
  void Reshape(const std::vector<int>& shape);

  template <typename T>
  void CopyFromCpu(const T* data) {
    CopyFrom(data, TypeOf(data));
  }

  template <typename T>
  void CopyToCpu(T* data) const {
    CopyTo(data, TypeOf(data));
  }

  // An input's memory, for the caller to fill. It stays where it is until the
  // input outgrows it.
  template <typename T>
  T* mutable_data(PlaceType place) {
    return static_cast<T*>(MutableData(TypeOf<T>(), place));
  }

  // The elements where they are, and their number. An output's last until the
  // next run.
  template <typename T>
  T* data(PlaceType* place, int* size) const {
    return static_cast<T*>(Data(TypeOf<T>(), place, size));
  }

  // Each run then reads an input from the caller's memory, or writes an output
  // there. The layout is only a label.
  template <typename T>
  void ShareExternalData(const T* data, const std::vector<int>& shape,
                         PlaceType place,
                         DataLayout /*layout*/ = DataLayout::kNCHW) {
    Share(data, TypeOf(data), shape, place);
  }

  // The offsets at which sequences start, and then the number of rows, for each
  // level. The model reads the last level, and gives outputs only that one.
  void SetLoD(const std::vector<std::vector<size_t>>& lod);
  std::vector<std::vector<size_t>> lod() const;

 private:
  static DataType TypeOf(const float* /*data*/) { return FLOAT32; }
  static DataType TypeOf(const int64_t* /*data*/) { return INT64; }
  static DataType TypeOf(const int32_t* /*data*/) { return INT32; }
  static DataType TypeOf(const uint8_t* /*data*/) { return UINT8; }
  static DataType TypeOf(const int8_t* /*data*/) { return INT8; }
  static DataType TypeOf(const bool* /*data*/) { return BOOL; }
  static DataType TypeOf(const double* /*data*/) { return FLOAT64; }
  static DataType TypeOf(const paddle::platform::float16* /*data*/) {
    return FLOAT16;
  }
  static DataType TypeOf(const paddle::platform::bfloat16* /*data*/) {
    return BFLOAT16;
  }
  template <typename T>
  static DataType TypeOf() {
    return TypeOf(static_cast<const T*>(nullptr));
  }

  void CopyFrom(const void* data, DataType type);
  void CopyTo(void* data, DataType type) const;
  void* MutableData(DataType type, PlaceType place);
  void* Data(DataType type, PlaceType* place, int* size) const;
  void Share(const void* data, DataType type, const std::vector<int>& shape,
             PlaceType place);

  std::shared_ptr<paddle::inference::Slot> slot_;
};

}  // namespace paddle_infer

namespace paddle {
using PaddleDType = paddle_infer::DataType;
using PaddlePlace = paddle_infer::PlaceType;
}  // namespace paddle
