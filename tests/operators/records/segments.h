// What the records of ops on sequences, or on several images' boxes, share.

#pragma once

#include <vector>

#include "tests/operators/records/layers.h"

namespace paddle::test {

// The rows of each segment. Without lengths in `slot`, one has them all.
inline std::vector<Ints> SegmentsOf(const OpSample& s, const Tensor& x,
                                    const char* slot = "Lengths",
                                    size_t index = 0) {
  std::vector<Ints> segments;
  int64_t row = 0;
  for (const int64_t length :
       s.Has(slot) ? IntsOf(s.In(slot, index)) : Ints{x.dims()[0]}) {
    for (int64_t& own : segments.emplace_back(length)) own = row++;
  }
  return segments;
}

inline Tensor LengthsOf(const std::vector<Ints>& segments,
                        DataType dtype = kInt64) {
  Ints lengths;
  for (const Ints& rows : segments) lengths.push_back(std::ssize(rows));
  return FromInts(lengths, dtype);
}

inline Ints EndToEnd(const std::vector<Ints>& segments) {
  Ints all;
  for (const Ints& rows : segments)
    all.insert(all.end(), rows.begin(), rows.end());
  return all;
}

// For an op on six rows: as three sequences, and as one.
inline Samples AsSequences(const OpSample& op) {
  return {op.Input("Lengths", Indices({3}, {2, 1, 3})), op};
}

}  // namespace paddle::test
