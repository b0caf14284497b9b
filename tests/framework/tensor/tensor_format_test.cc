#include "framework/tensor/tensor_format.h"

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>
#include <string>

#include "platform/base/text.h"
#include "tests/framework/test_ops.h"

namespace paddle::framework {
namespace {

TEST(TensorFormat, ShowsTheTypeAndShapeThenTheValues) {
  EXPECT_EQ(StrCat(Vector({-1, 20})), "int32[2]\n[-1, 20]");
  EXPECT_EQ(StrCat(Tensor::Of<bool>({}, {true})), "bool[]\ntrue");
  EXPECT_EQ(StrCat(Tensor::Of<int8_t>({1}, {65})), "int8[1]\n[65]");
  EXPECT_EQ(StrCat(Tensor(DataType::kInt8, {2, 0})), "int8[2, 0]\n[]");
  EXPECT_EQ(StrCat(Tensor()), "undefined");
}

TEST(TensorFormat, AlignsColumnsAndSeparatesPlanes) {
  EXPECT_EQ(FormatValues(Counting({2, 2, 3})),
            "[[[ 0,  1,  2],\n"
            "  [ 3,  4,  5]],\n"
            "\n"
            " [[ 6,  7,  8],\n"
            "  [ 9, 10, 11]]]");
  EXPECT_EQ(FormatValues(Counting({2, 1}), 3), "[[0],\n    [1]]");
}

TEST(TensorFormat, ShowsTheFewestDigitsThatTheTypeNeeds) {
  EXPECT_EQ(FormatValues(Tensor::Of<float>({3}, {0.1F, -0.0F, NAN})),
            "[ 0.1, -0.0,  nan]");
  EXPECT_EQ(FormatValues(Tensor::Of<float>({}, {1.0F / 3})), "0.33333334");
  EXPECT_EQ(FormatValues(Tensor::Of<float16>({}, {float16(0.1)})), "0.1");
  EXPECT_EQ(FormatValues(Tensor::Of<double>({}, {0.1 + 0.2})),
            "0.30000000000000004");
}

TEST(TensorFormat, WrapsLongRows) {
  std::istringstream text(FormatValues(Counting({100})));
  int lines = 0;
  for (std::string line; std::getline(text, line); ++lines) {
    EXPECT_LE(line.size(), 80U);
  }
  EXPECT_GT(lines, 1);
}

TEST(TensorFormat, AbridgesLargeTensorsAtAnyRank) {
  EXPECT_EQ(FormatValues(Counting({101})),
            "[  0,   1,   2, ...,  98,  99, 100]");
  const Tensor vast = Vector({7}).BroadcastTo(Dims::Filled(kMaxRank, 10));
  EXPECT_LT(FormatValues(vast).size(), 10'000U);
}

}  // namespace
}  // namespace paddle::framework
