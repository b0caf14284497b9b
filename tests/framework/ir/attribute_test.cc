// Attributes, and the scalars and data types that they hold.

#include "framework/ir/attribute.h"

#include <limits>
#include <utility>

#include "tests/throws.h"

namespace paddle::framework {
namespace {

using enum DataType;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

TEST(DataType, EachHasANameAndASize) {
  Strings described;
  for (const DataType dtype : kAllDataTypes) {
    EXPECT_EQ(ParseDataType(DataTypeName(dtype)), dtype);
    const char kind = IsFloat(dtype) ? 'f' : IsSignedInteger(dtype) ? 'i' : 'u';
    described.push_back(StrCat(dtype, ":", kind, SizeOf(dtype)));
  }
  EXPECT_EQ(Join(described, " "),
            "bool:u1 int8:i1 int16:i2 int32:i4 int64:i8 uint8:u1 uint16:u2 "
            "uint32:u4 uint64:u8 float16:f2 bfloat16:f2 float32:f4 float64:f8");
  EXPECT_THAT([] { ParseDataType("flaot32"); },
              ThrowsWith<TypeError>("did you mean \"float32\""));
}

TEST(Scalar, KeepsSixtyFourBitsAndItsKind) {
  EXPECT_EQ(Scalar(INT64_MAX - 1).To<int64_t>(), INT64_MAX - 1);
  EXPECT_EQ(Scalar(UINT64_MAX - 1).To<uint64_t>(), UINT64_MAX - 1);
  EXPECT_EQ(Scalar(uint8_t{1}), Scalar(int64_t{1}));
  EXPECT_NE(Scalar(1), Scalar(true));
  EXPECT_NE(Scalar(1), Scalar(1.0));
  EXPECT_NE(Scalar(0.0), Scalar(-0.0));
  EXPECT_EQ(Scalar(kNan), Scalar(kNan));
}

TEST(Scalar, FitsUpToTheEdgeOfEachType) {
  struct Edge {
    DataType dtype;
    Scalar inside, outside;
  };
  const Edge edges[] = {
      {kInt8, 127, 128},
      {kInt8, -128, -129},
      {kInt8, -128.9, -129.0},
      {kUInt8, -0.9, -1},
      {kInt32, 0.0, kNan},
      {kInt64, -0x1p63, 0x1p63},
      {kInt64, INT64_MAX, uint64_t{1} << 63},
      {kUInt64, UINT64_MAX, 0x1p64},
      {kFloat16, 65519, 65520},
      {kFloat16, 1e300, 70000},
  };
  for (const auto& [dtype, inside, outside] : edges) {
    EXPECT_TRUE(inside.FitsIn(dtype)) << inside << " in " << dtype;
    EXPECT_FALSE(outside.FitsIn(dtype)) << outside << " in " << dtype;
  }
  EXPECT_THAT([] { Scalar(300).RequireFitsIn(kUInt8); },
              ThrowsWith<OverflowError>("300", "uint8"));
}

TEST(Scalar, PrintsItsKind) {
  const Scalar scalars[] = {true, -3,   UINT64_MAX, 2.0,  -0.0,
                            0.1,  1e30, -kInf,      -kNan};
  EXPECT_EQ(Join(scalars),
            "true, -3, 18446744073709551615, 2.0, -0.0, 0.1, 1e+30, -inf, nan");
}

TEST(Attribute, ConvertsWhereNothingIsLost) {
  const std::pair<Attribute, Attribute> cases[] = {
      {3, 3.0},
      {3.0, 3},
      {"-inf", -kInf},
      {"nan", Scalar(kNan)},
      {true, Scalar(true)},
      {INT64_MAX, Scalar(INT64_MAX)},
      {Scalar(INT64_MIN), INT64_MIN},
      {"int8", kInt8},
      {Ints{1, 2}, Floats{1, 2}},
      {Floats{1, -2}, Ints{1, -2}},
      {Ints{}, Strings{}},
  };
  for (const auto& [from, to] : cases) {
    EXPECT_TRUE(ConvertAttribute(from, TypeOf(to)) == to) << ToString(from);
  }
}

TEST(Attribute, RefusesOtherConversionsAndShowsWhatArrived) {
  struct Case {
    Attribute from;
    AttrType type;
    const char* message;
  };
  const Case cases[] = {
      {2.5, AttrType::kInt, "got 2.5; expected a 64-bit signed integer"},
      {0x1p53, AttrType::kInt, "got 9007199254740992.0"},
      {Scalar(UINT64_MAX), AttrType::kInt, "got 18446744073709551615"},
      {true, AttrType::kInt, "got true"},
      {1, AttrType::kBool, "got 1; expected true or false"},
      {"3", AttrType::kFloat, "got \"3\"; expected a number"},
      {kInt8, AttrType::kString, "got \"int8\"; expected a string"},
      {"int7", AttrType::kDataType, "did you mean \"int8\""},
      {3, AttrType::kInts, "expected a list of integers"},
      {Floats{1, 1.5}, AttrType::kInts, "got [1.0, 1.5]"},
      {Strings{"a"}, AttrType::kFloats, "got [\"a\"]"},
      {BlockIndex{1}, AttrType::kInt, "got {\"block\": 1}"},
  };
  for (const Case& c : cases) {
    EXPECT_THAT([&] { ConvertAttribute(c.from, c.type); },
                ThrowsWith<TypeError>(c.message));
  }
}

}  // namespace
}  // namespace paddle::framework
