// Where a pass puts its totals, and how they become results. The result's type
// is chosen at run time, so it does not multiply the kernels.

#pragma once

#include <cstdint>

#include "framework/tensor/data_type.h"
#include "operators/engines/reduce/reducers.h"

namespace paddle::operators::reduce {

using framework::DataType;

struct Sink {
  void* data;
  bool keeps_totals = false;  // For another pass; the rest does not apply.
  DataType dtype = DataType::kFloat64;
  double start = -0.0;  // +0 for a sum that starts from it, as NumPy's does.
  double divisor = 1;
  int64_t flip = 0;  // What made the keys.
};

// Each overload of VisitResult calls `write(out, finish)`, with the sink's data
// as a typed pointer, and the function from a total to an element there.

template <typename Out, typename Write>
HOSTDEVICE void VisitFloat(const Sink& sink, const Write& write) {
  write(static_cast<Out*>(sink.data),
        [start = sink.start, divisor = sink.divisor](auto total) {
          double value = start;
          if constexpr (std::is_same_v<decltype(total), Compensated>) {
            value += total.Rounded();
          } else if constexpr (std::is_same_v<decltype(total), uint64_t>) {
            value += static_cast<double>(static_cast<int64_t>(total));
          } else {
            value += total;
          }
          return static_cast<Out>(divisor == 1 ? value : value / divisor);
        });
}

template <typename Out, typename Write>
HOSTDEVICE void VisitTruncated(const Sink& sink, const Write& write) {
  write(static_cast<Out*>(sink.data),
        [](uint64_t total) { return static_cast<Out>(total); });
}

template <typename Total, typename Write>
  requires std::is_same_v<Total, double>
HOSTDEVICE void VisitResult(const Sink& sink, const Write& write) {
  switch (sink.dtype) {
    case DataType::kFloat16:
      return VisitFloat<float16>(sink, write);
    case DataType::kBFloat16:
      return VisitFloat<bfloat16>(sink, write);
    case DataType::kFloat32:
      return VisitFloat<float>(sink, write);
    default:
      return VisitFloat<double>(sink, write);
  }
}

template <typename Total, typename Write>
  requires std::is_same_v<Total, Compensated>
HOSTDEVICE void VisitResult(const Sink& sink, const Write& write) {
  VisitFloat<double>(sink, write);
}

template <typename Total, typename Write>
  requires std::is_same_v<Total, uint64_t>
HOSTDEVICE void VisitResult(const Sink& sink, const Write& write) {
  switch (sink.dtype) {
    case DataType::kBool:
      return VisitTruncated<bool>(sink, write);
    case DataType::kInt8:
    case DataType::kUInt8:
      return VisitTruncated<uint8_t>(sink, write);
    case DataType::kInt16:
    case DataType::kUInt16:
      return VisitTruncated<uint16_t>(sink, write);
    case DataType::kInt32:
    case DataType::kUInt32:
      return VisitTruncated<uint32_t>(sink, write);
    case DataType::kFloat32:
      return VisitFloat<float>(sink, write);
    default:
      return VisitTruncated<uint64_t>(sink, write);
  }
}

template <platform::SignedInteger Key, typename Write>
HOSTDEVICE void VisitResult(const Sink& sink, const Write& write) {
  const auto flip = static_cast<Key>(sink.flip);
  if (sink.dtype == DataType::kBool) {
    return write(static_cast<bool*>(sink.data),
                 [flip](Key key) { return key != flip; });
  }
  const bool is_float = sink.dtype >= DataType::kFloat16;
  write(static_cast<Key*>(sink.data), [flip, is_float](Key key) {
    const Key bits = key ^ flip;
    return is_float ? MirrorNegatives(bits) : bits;
  });
}

template <typename Total, typename Write>
  requires kIsCandidate<Total>
HOSTDEVICE void VisitResult(const Sink& sink, const Write& write) {
  if (sink.dtype == DataType::kInt32) {
    return write(static_cast<int32_t*>(sink.data), [](Total best) {
      return static_cast<int32_t>(best.position);
    });
  }
  write(static_cast<int64_t*>(sink.data),
        [](Total best) { return best.position; });
}

template <typename Total, typename Write>
HOSTDEVICE void VisitSink(const Sink& sink, const Write& write) {
  if (!sink.keeps_totals) return VisitResult<Total>(sink, write);
  write(static_cast<Total*>(sink.data), [](Total total) { return total; });
}

}  // namespace paddle::operators::reduce
