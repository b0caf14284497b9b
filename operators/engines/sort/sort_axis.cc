#include "operators/engines/sort/sort_axis.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "operators/engines/elementwise/cpu/cast.h"
#include "operators/engines/sort/quicksort.h"
#include "platform/base/ceil_div.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Tensor;

template <typename Key>
KeyRule<Key> RuleFor(DataType dtype, bool descending) {
  const bool has_sign = IsFloat(dtype) || IsSignedInteger(dtype);
  const Key flip =
      (descending ? -1 : 0) ^ (has_sign ? 0 : std::numeric_limits<Key>::min());
  using Limits =
      std::numeric_limits<std::conditional_t<sizeof(Key) == 4, float, double>>;
  return {IsFloat(dtype) ? std::bit_cast<Key>(Limits::infinity()) : 0, flip};
}

// Puts rows of one length in order, one at a time.
template <typename Key>
class RowSorter {
 public:
  RowSorter(const SortLoops& loops, KeyRule<Key> rule, int64_t length,
            int64_t k)
      : wide_(loops.wide),
        own_(LoopsFor(loops)),
        rule_(rule),
        length_(length),
        k_(k) {}

  // Returns false if the keys do not tell the elements.
  bool TryWithoutPlaces(const Key* row, Key* values) const {
    if (k_ < length_ || !own_.to_keys(rule_, row, length_, values))
      return false;
    Quicksort(own_, values, length_, length_);
    if (rule_.infinity != 0 || rule_.flip != 0)
      own_.from_keys(rule_, values, length_);
    return true;
  }

  // Returns the places of the first k.
  const int64_t* Order(const Key* row) {
    if (!keys_.defined()) {
      keys_ = Tensor(framework::kDataTypeOf<Key>, {length_});
      places_ = Tensor(DataType::kInt64, {length_});
    }
    Key* keys = keys_.data<Key>();
    auto* places = places_.data<int64_t>();
    own_.to_keys(rule_, row, length_, keys);
    SortPlaces(keys, places, FindCandidates(keys, places), 8 * sizeof(Key));
    return places;
  }

 private:
  static const SortLoopsOf<Key>& LoopsFor(const SortLoops& loops) {
    if constexpr (sizeof(Key) == 4) {
      return loops.narrow;
    } else {
      return loops.wide;
    }
  }

  // Seen as a matrix, the row has k columns with a key up to the kth of the
  // columns' least. With twice as many columns, few other keys are so low.
  int64_t FindCandidates(const Key* keys, int64_t* places) const {
    const int64_t columns = CeilDiv(2 * k_, int64_t{16}) * 16;
    if (length_ < 2 * columns) {
      std::iota(places, places + length_, 0);
      return length_;
    }
    auto* least = reinterpret_cast<Key*>(places);
    own_.least_of_columns(keys, length_ / columns, columns, least);
    Quicksort(own_, least, columns, k_);
    return own_.find_at_most(keys, length_, least[k_ - 1], places);
  }

  // By the low `bits` of their keys, and equals by place. A place is sorted
  // with as many of those bits above it as fit, and the rest decide ties.
  void SortPlaces(const Key* keys, int64_t* places, int64_t count,
                  int bits) const {
    const auto place_bits =
        static_cast<int>(std::bit_width(static_cast<uint64_t>(length_)));
    const uint64_t place_mask = (uint64_t{1} << place_bits) - 1;
    const int bits_left = bits + place_bits - 64;
    // Only a whole key has a sign.
    const uint64_t sign = bits == 8 * sizeof(Key) ? 0 : uint64_t{1} << 63;
    for (int64_t i = 0; i < count; ++i) {
      const uint64_t key = static_cast<uint64_t>(keys[places[i]])
                           << (64 - bits);
      places[i] |= static_cast<int64_t>((key ^ sign) & ~place_mask);
    }
    const int64_t wanted = bits_left > 0 ? count : std::min(k_, count);
    Quicksort(wide_, places, count, wanted);
    if (bits_left <= 0) {
      for (int64_t i = 0; i < wanted; ++i) places[i] &= place_mask;
      return;
    }
    for (int64_t first = 0, end = 0; first < count; first = end) {
      const int64_t prefix = places[first] >> place_bits;
      for (; end < count && places[end] >> place_bits == prefix; ++end)
        places[end] &= place_mask;
      if (end - first > 1)
        SortPlaces(keys, places + first, end - first, bits_left);
    }
  }

  const SortLoopsOf<int64_t>& wide_;
  const SortLoopsOf<Key>& own_;
  KeyRule<Key> rule_;
  int64_t length_;
  int64_t k_;
  Tensor keys_;
  Tensor places_;
};

// Along the last axis of dense tensors.
template <typename Key>
void SortEachRow(const SortLoops& loops, const Tensor& x, bool descending,
                 Tensor& values, int64_t* places) {
  const int64_t length = x.dims()[x.rank() - 1];
  const int64_t k = values.dims()[x.rank() - 1];
  const double row_ns = 0.3 * static_cast<double>(length + 10 * k + 100);
  platform::ParallelFor(
      x.numel() / length, row_ns, [&](int64_t begin, int64_t end) {
        RowSorter<Key> sorter(loops, RuleFor<Key>(x.dtype(), descending),
                              length, k);
        for (int64_t index = begin; index < end; ++index) {
          const Key* row =
              reinterpret_cast<const Key*>(x.raw_data()) + index * length;
          Key* sorted = reinterpret_cast<Key*>(values.raw_data()) + index * k;
          if (places == nullptr && sorter.TryWithoutPlaces(row, sorted))
            continue;
          const int64_t* order = sorter.Order(row);
          for (int64_t i = 0; i < k; ++i) sorted[i] = row[order[i]];
          if (places != nullptr) std::copy_n(order, k, places + index * k);
        }
      });
}

// A view with the axis and the last exchanged.
Tensor WithAxisLast(const Tensor& x, int axis) {
  framework::Dims order;
  for (int i = 0; i < x.rank(); ++i) order.push_back(i);
  std::swap(order[axis], order[x.rank() - 1]);
  return x.Transpose(order);
}

// `result`, or if that is not dense or of the type, a tensor that is.
Tensor RoomFor(const Tensor& result, DataType dtype) {
  return result.is_contiguous() && result.dtype() == dtype
             ? result
             : Tensor(dtype, result.dims());
}

}  // namespace

void SortAlongAxis(platform::Isa isa, const Tensor& x, int axis,
                   bool descending, Tensor& values, Tensor* places) {
  const SortLoops& loops = FindSortLoops(isa);
  const DataType dtype = SizeOf(x.dtype()) >= 4 ? x.dtype()
                         : IsFloat(x.dtype())   ? DataType::kFloat32
                                                : DataType::kInt32;
  const Tensor rows = DenseAs(isa, WithAxisLast(x, axis), dtype);
  const auto deliver = [&](const Tensor& room, const Tensor& result) {
    if (room.raw_data() == result.raw_data()) return;
    WithAxisLast(result, axis).CopyFrom(DenseAs(isa, room, result.dtype()));
  };
  Tensor sorted = RoomFor(WithAxisLast(values, axis), dtype);
  Tensor order;
  if (places) order = RoomFor(WithAxisLast(*places, axis), DataType::kInt64);
  (SizeOf(dtype) == 4
       ? SortEachRow<int32_t>
       : SortEachRow<int64_t>)(loops, rows, descending, sorted,
                               places ? order.data<int64_t>() : nullptr);
  deliver(sorted, values);
  if (places) deliver(order, *places);
}

}  // namespace paddle::operators
