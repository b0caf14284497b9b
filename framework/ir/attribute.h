#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "framework/tensor/data_type.h"
#include "framework/tensor/scalar.h"
#include "platform/base/export.h"

namespace paddle::framework {

// Names a block of the same program.
struct BlockIndex {
  int index = 0;

  // Not trivial, so that an Attribute can be valueless. If it cannot, libstdc++
  // 12 destroys one that was never made when a copy runs out of memory.
  constexpr ~BlockIndex() {}  // NOLINT(modernize-use-equals-default)

  bool operator==(const BlockIndex&) const = default;
};

class Tensor;

// A dense CPU tensor that never changes, so that copies of a program share it.
struct PADDLET_API ConstantTensor {
  std::shared_ptr<const Tensor> tensor;

  std::string_view bytes() const;
  bool operator==(const ConstantTensor& other) const;
};

using Ints = std::vector<int64_t>;
using Floats = std::vector<double>;
using Strings = std::vector<std::string>;

using Attribute =
    std::variant<bool, int64_t, double, Scalar, std::string, DataType, Ints,
                 Floats, Strings, BlockIndex, ConstantTensor>;

// In the order of Attribute's alternatives.
enum class AttrType : uint8_t {
  kBool,
  kInt,
  kFloat,
  kScalar,
  kString,
  kDataType,
  kInts,
  kFloats,
  kStrings,
  kBlock,
  kTensor,
};

inline AttrType TypeOf(const Attribute& attribute) {
  return static_cast<AttrType>(attribute.index());
}

// "bool", "int", "ints" and so on.
PADDLET_API std::string_view AttrTypeName(AttrType type);

// The value as a program's JSON would show it, for people.
PADDLET_API std::string ToString(const Attribute& attribute);

// Converts to `type` where nothing is lost: an integer to a float, a whole
// float to an integer, a name to a dtype, "nan", "inf" or "-inf" to a number,
// an empty list to any list. Otherwise throws TypeError.
PADDLET_API Attribute ConvertAttribute(const Attribute& attribute,
                                       AttrType type);

}  // namespace paddle::framework
