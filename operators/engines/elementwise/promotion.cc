#include "operators/engines/elementwise/promotion.h"

#include "platform/errors.h"

namespace paddle::operators {

using framework::DataType;
using framework::TypeKind;

DataType Promote(DataType a, DataType b) {
  if (a == b) return a;
  if (KindOf(a) != KindOf(b)) return KindOf(a) > KindOf(b) ? a : b;
  if (IsHalf(a) && IsHalf(b)) return DataType::kFloat32;
  if (IsSignedInteger(a) == IsSignedInteger(b)) {
    return SizeOf(a) > SizeOf(b) ? a : b;
  }
  const DataType with_sign = IsSignedInteger(a) ? a : b;
  const DataType without = IsSignedInteger(a) ? b : a;
  for (const DataType wider :
       {DataType::kInt16, DataType::kInt32, DataType::kInt64}) {
    if (SizeOf(wider) > SizeOf(without) && wider >= with_sign) return wider;
  }
  throw TypeError("no integer type holds both ", a, " and ", b,
                  "; cast one of them");
}

DataType Promote(DataType tensor, TypeKind scalar) {
  if (scalar <= KindOf(tensor)) return tensor;
  return scalar == TypeKind::kFloat ? DataType::kFloat32 : DataType::kInt64;
}

}  // namespace paddle::operators
