#include "paddle/io/npy.h"

#include <sys/stat.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Tensor;
using framework::TensorMeta;
using ::testing::ElementsAre;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

struct TypeCase {
  DataType dtype;
  std::string descr;
  std::string little_endian;
  double value;
};

std::vector<TypeCase> TypeCases() {
  return {{DataType::kBool, "|b1", "\x01", 1},
          {DataType::kInt8, "|i1", "\xfe", -2},
          {DataType::kInt16, "<i2", "\xfe\xff", -2},
          {DataType::kInt32, "<i4", "\xfe\xff\xff\xff", -2},
          {DataType::kInt64, "<i8", "\xfe\xff\xff\xff\xff\xff\xff\xff", -2},
          {DataType::kUInt8, "|u1", "\xfe", 254},
          {DataType::kUInt16, "<u2", "\x01\x80", 0x8001},
          {DataType::kUInt32, "<u4", "\x01\x02\x03\x80", 0x80030201},
          {DataType::kUInt64, "<u8", "\0\0\0\0\0\0\0\x80"s, 0x1p63},
          {DataType::kFloat16, "<f2", "\0\x3e"s, 1.5},
          {DataType::kBFloat16, "<V2", "\xc0\x3f", 1.5},
          {DataType::kFloat32, "<f4", "\0\0\xc0\x3f"s, 1.5},
          {DataType::kFloat64, "<f8", "\0\0\0\0\0\0\xf8\x3f"s, 1.5}};
}

std::vector<int32_t> Iota(int count) {
  std::vector<int32_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

Tensor Load(std::string_view bytes) {
  WriteFile("x.npy", bytes);
  return LoadNpy("x.npy");
}

Tensor LoadFromPipe(std::string_view bytes) {
  mkfifo("pipe.npy", 0600);
  const std::jthread writer([bytes] { WriteFile("pipe.npy", bytes); });
  return LoadNpy("pipe.npy");
}

std::string Saved(const Tensor& tensor) {
  SaveNpy("saved.npy", tensor);
  return ReadFile("saved.npy");
}

class NpyTest : public ::testing::Test {
  ScratchFolder folder_;
};

TEST_F(NpyTest, ReadsAndWritesEveryDtypeInEitherByteOrder) {
  for (const auto& [dtype, descr, bytes, value] : TypeCases()) {
    const std::string little = NpyBytes(NpyDict(descr, "(2,)"), bytes + bytes);
    const std::string swapped(bytes.rbegin(), bytes.rend());
    const std::string big =
        NpyBytes(NpyDict('>' + descr.substr(1), "(2,)"), swapped + swapped);
    for (const std::string& file : {little, big}) {
      const Tensor tensor = Load(file);
      EXPECT_EQ(tensor.meta(), (TensorMeta{dtype, {2}}));
      EXPECT_EQ(tensor.At(1).To<double>(), value) << descr;
      EXPECT_EQ(Saved(tensor), little);
    }
  }
}

TEST_F(NpyTest, WritesTheBytesThatNumPyDoes) {
  // np.save(file, np.array([[1, 2]], np.int16))
  EXPECT_EQ(Saved(Tensor::Of<int16_t>({1, 2}, {1, 2})),
            "\x93NUMPY\x01\0v\0{'descr': '<i2', 'fortran_order': False, "
            "'shape': (1, 2), }"s +
                std::string(58, ' ') + "\n\x01\0\x02\0"s);
}

TEST_F(NpyTest, ReadsEveryFormat) {
  for (const int format : {1, 2, 3}) {
    const std::string padding(format == 1 ? 60'000 : 70'000, ' ');
    const Tensor tensor = Load(
        NpyBytes(NpyDict("<i4", "(3,)") + padding, BytesOf(Iota(3)), format));
    EXPECT_EQ(tensor.ToVector<int32_t>(), Iota(3));
  }
}

TEST_F(NpyTest, ReadsFortranOrderIntoAContiguousTensor) {
  const Tensor tensor =
      Load(NpyBytes(NpyDict("<i4", "(2, 3, 2)", "True"), BytesOf(Iota(12))));
  EXPECT_TRUE(tensor.is_contiguous());
  EXPECT_THAT(tensor.ToVector<int32_t>(),
              ElementsAre(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11));
}

TEST_F(NpyTest, KeepsZeroDimensionalAndEmptyShapes) {
  for (const char* order : {"False", "True"}) {
    const Tensor single = Load(NpyBytes(NpyDict("|u1", "()", order), "\x07"));
    EXPECT_EQ(Saved(single), NpyBytes(NpyDict("|u1", "()"), "\x07"));
    const Tensor empty = Load(NpyBytes(NpyDict("<f4", "(2, 0, 3)", order), ""));
    EXPECT_EQ(Saved(empty), NpyBytes(NpyDict("<f4", "(2, 0, 3)"), ""));
  }
}

TEST_F(NpyTest, ReadsAnySpellingOfTheHeader) {
  for (const char* dict :
       {"{'descr': '<i4', 'fortran_order': False, 'shape': (1L, 3L), }",
        "{u'descr': u'<i4', u'fortran_order': False, u'shape': (1, 3)}",
        R"({"shape":(1,3,),"fortran_order":False,"descr":"=i4"})",
        " {\n\t'fortran_order' : False , 'shape' : ( 1 , 3 ) , "
        "'descr':'i4'}"}) {
    const Tensor tensor = Load(NpyBytes(dict, BytesOf(Iota(3))));
    EXPECT_EQ(tensor.dims(), (Dims{1, 3})) << dict;
    EXPECT_EQ(tensor.ToVector<int32_t>(), Iota(3)) << dict;
  }
}

TEST_F(NpyTest, TakesAnyNonZeroByteForTrue) {
  EXPECT_EQ(Saved(Load(NpyBytes(NpyDict("|b1", "(4,)"), "\0\x01\x02\xff"s))),
            NpyBytes(NpyDict("|b1", "(4,)"), "\0\x01\x01\x01"s));
}

TEST_F(NpyTest, ReadsTheFirstOfSeveralArraysAsNumPyDoes) {
  const std::string first = NpyBytes(NpyDict("|u1", "(1,)"), "\x01");
  EXPECT_THAT(Load(first + first).ToVector<uint8_t>(), ElementsAre(1));
}

TEST_F(NpyTest, ReadsFromAPipe) {
  const std::vector<int32_t> values = Iota(100'000);
  const Tensor tensor =
      LoadFromPipe(NpyBytes(NpyDict("<i4", "(100000,)"), BytesOf(values)));
  EXPECT_TRUE(tensor.ToVector<int32_t>() == values);
}

TEST_F(NpyTest, NamesTheDtypesThatItRefuses) {
  const std::pair<std::string, std::string> cases[] = {
      {"|O", "Python objects"}, {"<c8", "complex"},  {"<U5", "strings"},
      {"|S1", "strings"},       {"<M8[s]", "dates"}, {"<f16", "size"},
      {"<V1", "untyped"},       {"<i3", "unknown"},  {"", "unknown"}};
  for (const auto& [descr, words] : cases) {
    EXPECT_THAT([&] { Load(NpyBytes(NpyDict(descr, "(0,)"), "")); },
                ThrowsWith<TypeError>("x.npy", '"' + descr + '"', words));
  }
  EXPECT_THAT([] { Load(NpyBytes("{'descr': [('a', '<i4')]}", "")); },
              ThrowsWith<TypeError>("structured"));
}

TEST_F(NpyTest, RefusesOtherFilesAndBadHeaders) {
  const auto shaped = [](const std::string& shape) {
    return NpyBytes(NpyDict("<i4", shape), "");
  };
  const std::pair<std::string, std::string> cases[] = {
      {"", "empty"},
      {"PK\x03\x04 and so on", ".npz"},
      {"1,2,3\n4,5,6\n", "not .npy"},
      {NpyBytes(NpyDict("<i4", "(0,)"), "", 4), "format is 4.0"},
      {"\x93NUMPY\x02\0\xff\xff\xff\xff{"s, "truncated"},
      {NpyBytes("", ""), "malformed at its end"},
      {NpyBytes("{'descr", ""), "expected a string"},
      {NpyBytes("{'descr': '<i4', 'shape': (0,)}", ""), "\"fortran_order\""},
      {NpyBytes("{'shape': (0,), 'shape': (1,)}", ""), "repeated key"},
      {NpyBytes(NpyDict("<i4", "(0,)") + "x", ""), "nothing more"},
      {NpyBytes(NpyDict("<i4", "(0,)", "0"), ""), "True or False"},
      {shaped("(-1,)"), "expected a size"},
      {shaped("(9223372036854775808,)"), "expected a size"},
      {shaped("(1.5,)"), "malformed at \".5"},
      {shaped("(0,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"), "rank is 17"}};
  for (const auto& [bytes, words] : cases) {
    EXPECT_THAT([&] { Load(bytes); }, ThrowsWith<ValueError>("x.npy", words));
  }
}

TEST_F(NpyTest, RefusesEveryTruncation) {
  const std::string whole = NpyBytes(NpyDict("<i4", "(3,)"), BytesOf(Iota(3)));
  for (size_t size = 1; size < whole.size(); ++size) {
    for (const auto load : {Load, LoadFromPipe}) {
      EXPECT_THAT([&] { load(whole.substr(0, size)); },
                  ThrowsWith<ValueError>("truncated"));
    }
  }
}

// Allocating an exabyte first would give OutOfMemoryError.
TEST_F(NpyTest, ChecksAClaimedSizeBeforeAllocating) {
  for (const auto load : {Load, LoadFromPipe}) {
    EXPECT_THAT(
        [&] { load(NpyBytes(NpyDict("|u1", "(1000000000000000000,)"), "ab")); },
        ThrowsWith<ValueError>("1000000000000000000 bytes", "only 2"));
  }
  EXPECT_THAT(
      [] { Load(NpyBytes(NpyDict("|u1", "(4294967296, 4294967296)"), "")); },
      ThrowsWith<OutOfMemoryError>("x.npy", "64 bits"));
}

TEST_F(NpyTest, SaysWhyAFileCannotBeRead) {
  EXPECT_THAT([] { LoadNpy("none.npy"); },
              ThrowsWith<IoError>("none.npy", "No such file"));
  EXPECT_THAT([] { LoadNpy("."); }, ThrowsWith<IoError>("Is a directory"));
}

TEST_F(NpyTest, SavesViewsInRowMajorOrder) {
  const Tensor matrix = Tensor::Of({2, 3}, Iota(6));
  EXPECT_EQ(Saved(matrix.Transpose({1, 0}).Slice(0, 2, 2, -2)),
            NpyBytes(NpyDict("<i4", "(2, 2)"), BytesOf<int32_t>({2, 5, 0, 3})));
}

TEST_F(NpyTest, SavesAViewTooLargeToCopyAtOnce) {
  constexpr int kColumns = 2'200'001;
  const Tensor row = Tensor::Of({kColumns}, Iota(kColumns));
  std::vector<int32_t> reversed = Iota(kColumns);
  std::ranges::reverse(reversed);
  const std::string bytes = BytesOf(reversed);
  EXPECT_TRUE(
      Saved(row.Slice(0, kColumns - 1, kColumns, -1)
                .BroadcastTo({1, 3, kColumns})) ==
      NpyBytes(NpyDict("<i4", "(1, 3, 2200001)"), bytes + bytes + bytes));
}

TEST_F(NpyTest, AFailedSaveLeavesTheOldFile) {
  WriteFile("x.npy", "old");
  const auto overflow = [] {
    const FileSizeLimit limit(200);
    SaveNpy("x.npy", Tensor::Of({100}, Iota(100)));
  };
  EXPECT_THAT(overflow, ThrowsWith<IoError>("x.npy"));
  EXPECT_THAT([] { SaveNpy("x.npy", Tensor()); },
              ThrowsWith<ValueError>("undefined"));
  EXPECT_EQ(ReadFile("x.npy"), "old");
  EXPECT_THAT(ListFolder(), ElementsAre("x.npy"));
}

}  // namespace
}  // namespace paddle
