// What the importer makes of programs that no installable release writes.

#include <gmock/gmock.h>

#include <regex>

#include "paddle/io/model/saved_program.h"
#include "paddle/paddlet.h"
#include "paddle/testing/tensor_match.h"
#include "tests/operators/reference/numbers.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle::io {
namespace {

using framework::BlockIndex;
using framework::Ints;
using ::testing::ElementsAre;

SavedOp Op(const char* type, const char* x, const char* out,
           AttributeMap attrs = {}) {
  return {{type, {{"X", {x}}}, {{"Out", {out}}}, std::move(attrs)}};
}

// From x to y, both int64[2].
SavedProgram WithOps(std::vector<SavedOp> ops,
                     int64_t release = Release(2, 6)) {
  const SavedVar pair = {{DataType::kInt64, {2}}};
  return {{{-1, {{"x", pair}, {"y", pair}}, std::move(ops)}},
          {"x"},
          {"y"},
          release};
}

Ints RunOn(const SavedProgram& saved, const Ints& x) {
  return Executor()
      .Run(Import(saved), {{"x", Tensor::Of({std::ssize(x)}, x)}})[0]
      .ToVector<int64_t>();
}

SavedProgram Dividing(const char* type, int64_t release) {
  return WithOps({{{"fill_constant",
                    {},
                    {{"Out", {"two"}}},
                    {{"dtype", 3}, {"value", 2.0}, {"shape", Ints{1}}}}},
                  {{type, {{"X", {"x"}}, {"Y", {"two"}}}, {{"Out", {"y"}}}}}},
                 release);
}

TEST(ImportTest, DivisionMeansWhatItDidInThatRelease) {
  EXPECT_THAT(
      RunOn(Dividing("elementwise_floordiv", Release(2, 4) + 2), {-7, 7}),
      ElementsAre(-3, 3));
  EXPECT_THAT(RunOn(Dividing("elementwise_floordiv", Release(2, 5)), {-7, 7}),
              ElementsAre(-4, 3));
  EXPECT_THAT(RunOn(Dividing("elementwise_mod", Release(1, 8)), {-7, 7}),
              ElementsAre(-1, 1));
  EXPECT_THAT(RunOn(Dividing("elementwise_mod", Release(2, 0)), {-7, 7}),
              ElementsAre(1, 1));
}

TEST(ImportTest, AFileWithNoVersionIsDatedByItsContents) {
  SavedProgram saved = Dividing("elementwise_floordiv", 0);
  EXPECT_EQ(ReadProtobuf(WriteProtobuf({saved})).value().program.release,
            Release(2, 0));
  saved.blocks[0].vars["two"] = {{DataType::kInt64, {}}};
  EXPECT_EQ(ReadProtobuf(WriteProtobuf({saved})).value().program.release,
            Release(2, 5));
}

TEST(ImportTest, TextKeepsALargeIntegerExact) {
  const SavedOp fill = {{"fill_constant",
                         {},
                         {{"Out", {"y"}}},
                         {{"dtype", 3},
                          {"value", 9e15},
                          {"str_value", "9007199254740993"},
                          {"shape", Ints{1}}}}};
  EXPECT_THAT(RunOn(WithOps({fill}), {}), ElementsAre(9007199254740993));
}

TEST(ImportTest, DeclaredSizesAreHints) {
  EXPECT_THAT(RunOn(WithOps({Op("abs", "x", "y")}), {-1, -2, -3}),
              ElementsAre(1, 2, 3));
}

TEST(ImportTest, OneMessageListsAllThatIsLacking) {
  SavedOp branch = {
      {"conditional_block",
       {{"Cond", {"d"}}},
       {{"Out", {"y"}}},
       {{"sub_block", BlockIndex{1}}, {"is_scalar_condition", true}}}};
  SavedOp reshape =
      Op("reshape2", "b", "c", {{"shape", Ints{-1}}, {"use_mkldnn", true}});
  reshape.outputs["XShape"] = {"side"};
  SavedOp softmax = Op("softmax", "side", "d");
  softmax.variable_attrs["axis"] = {"c"};
  SavedProgram saved =
      WithOps({Op("fft\n", "x", "a"),
               Op("relu", "a", "b", {{"fuse_relu", true}, {"gain", 0}}),
               reshape, softmax, Op("never_needed", "x", "unused"), branch});
  saved.blocks.push_back({0, {}, {Op("qr", "x", "y"), Op("qr", "y", "y")}});
  saved.blocks[0].vars["a"].foreign_type = "complex64";
  EXPECT_THAT([&] { Import(saved); },
              ::testing::ThrowsMessage<ValueError>(
                  ::testing::StrEq("the model needs what Paddlet lacks:\n"
                                   "  the op fft\\x0a\n"
                                   "  the op qr\n"
                                   "  relu with the attribute fuse_relu\n"
                                   "  relu with the attribute gain\n"
                                   "  reshape2 with the output XShape\n"
                                   "  softmax with a tensor for axis\n"
                                   "  the type complex64")));
}

TEST(ImportTest, AVectorIsNeverTransposed) {
  const SavedOp product = {{"matmul",
                            {{"X", {"x"}}, {"Y", {"x"}}},
                            {{"Out", {"y"}}},
                            {{"transpose_X", true}}}};
  EXPECT_THAT([&] { Import(WithOps({product})); },
              ThrowsWith<ValueError>("matmul with transpose_X = true"));
}

// The input is the value 1, and is fetched after the given ops.
std::string PirWith(std::string_view ops) {
  const std::string type =
      R"("TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[2],"NCHW",[],0]})";
  const std::string text = StrCat(
      R"({"base_code":{"magic":"pir","version":1},"program":{"regions":[{"blocks":[{"ops":[)",
      R"({"#":"1.data","A":[{"N":"name","AT":{"#":"0.a_str","D":"x"}}],"O":[{"%":1,TYPE}]},)",
      ops,
      R"({"#":"1.fetch","I":[{"%":1}],"A":[{"N":"name","AT":{"#":"0.a_str","D":"y"}},)",
      R"({"N":"col","AT":{"#":"0.a_i32","D":0}}]}]}]}]}})");
  return std::regex_replace(text, std::regex("TYPE"), type);
}

TEST(ImportTest, AnUnknownOpThatWritesInPlaceIsNotPruned) {
  EXPECT_THAT(
      ParseModel(PirWith(R"({"#":"1.odd","I":[{"%":1}],"O":[{"%":2,TYPE}]},)"))
          .program.outputs(),
      ElementsAre("y"));
  EXPECT_THAT(
      [] {
        ParseModel(
            PirWith(R"({"#":"1.odd_","I":[{"%":1}],"O":[{"%":2,TYPE}]},)"));
      },
      ThrowsWith<ValueError>("the op pd_op.odd"));
}

TEST(ImportTest, ListsDoNotNest) {
  EXPECT_THAT(
      [] {
        ParseModel(PirWith(
            R"({"#":"0.combine","I":[{"%":1},{"%":1}],"O":[{"%":2}]},)"
            R"({"#":"0.combine","I":[{"%":2},{"%":2}],"O":[{"%":3}]},)"));
      },
      ThrowsWith<ValueError>("not of lists"));
}

// The result of one op, whose inputs are named after their slots.
Tensor Imported(int64_t release, const char* type, const FeedMap& inputs,
                AttributeMap attrs, const Tensor& like) {
  SavedProgram saved = {{{}}, {}, {"y"}, release};
  SavedOp op = {{type, {}, {{"Out", {"y"}}}, std::move(attrs)}};
  for (const auto& [slot, tensor] : inputs) {
    saved.inputs.push_back(slot);
    saved.blocks[0].vars[slot] = {{tensor.dtype(), tensor.dims()}};
    op.inputs[slot] = {slot};
  }
  saved.blocks[0].vars["y"] = {{like.dtype(), like.dims()}};
  saved.blocks[0].ops = {op};
  return Executor().Run(Import(saved), inputs)[0];
}

TEST(ImportTest, GivesItsReleasesAnswersAtTheBoundaries) {
  using enum DataType;
  using test::MakeTensor;
  const auto expect = [](int64_t release, const char* type,
                         const FeedMap& inputs, const AttributeMap& attrs,
                         const Tensor& expected) {
    EXPECT_TRUE(test::TensorsMatch(
        Imported(release, type, inputs, attrs, expected), expected))
        << type;
  };
  const auto floats = [](const Dims& dims, const test::Numbers& values) {
    return MakeTensor(kFloat32, dims, values);
  };
  const FeedMap ones = {{"X", floats({1, 1, 3, 3}, test::Numbers(9, 1))}};
  const AttributeMap overhanging = {{"pooling_type", "avg"},
                                    {"ksize", Ints{2, 2}},
                                    {"strides", Ints{2, 2}},
                                    {"ceil_mode", true},
                                    {"exclusive", false}};
  expect(Release(1, 8), "pool2d", ones, overhanging,
         floats({1, 1, 2, 2}, {1, 0.5, 0.5, 0.25}));
  expect(Release(2, 6), "pool2d", ones, overhanging,
         floats({1, 1, 2, 2}, {1, 1, 1, 1}));
  const Tensor square = floats({1, 1, 2, 2}, {1, 2, 3, 4});
  expect(Release(2, 6), "max_pool2d_with_index", {{"X", square}},
         {{"ksize", Ints{1, 1}}, {"global_pooling", true}, {"adaptive", true}},
         square);
  const FeedMap close = {{"X", floats({2}, {0x1p-30, 1})},
                         {"Y", floats({2}, {0, 0})}};
  expect(Release(2, 6), "equal", close, {}, MakeTensor(kBool, {2}, {1, 0}));
  expect(Release(3, 3), "equal", close, {}, MakeTensor(kBool, {2}, {0, 0}));
  expect(Release(2, 6), "prelu",
         {{"X", floats({1, 3}, {-4, 2, -8})},
          {"Alpha", floats({1, 3, 1, 1}, {0.25, 0.25, 0.25})}},
         {{"mode", "channel"}}, floats({1, 3}, {-1, 2, -2}));
  expect(Release(1, 8), "reduce_mean",
         {{"X", MakeTensor(kInt32, {1, 3}, {1, 2, -6})}}, {{"dim", Ints{1}}},
         MakeTensor(kInt32, {1}, {-1}));
  expect(Release(2, 6), "nearest_interp_v2",
         {{"X", floats({1, 1, 1, 1, 1}, {1})}},
         {{"out_d", 2},
          {"out_h", 2},
          {"out_w", 2},
          {"interp_method", "nearest"},
          {"align_corners", false}},
         floats({1, 1, 2, 2, 2}, test::Numbers(8, 1)));
}

TEST(ImportTest, CountsInItsReleasesPrecision) {
  const auto number = [](float value) {
    return Tensor::Of<float>({1}, {value});
  };
  EXPECT_EQ(
      Imported(
          Release(2, 6), "range",
          {{"Start", number(0)}, {"End", number(1)}, {"Step", number(0.01F)}},
          {}, number(0))
          .numel(),
      100);
  const Tensor row = test::MakeTensor(DataType::kFloat32, {1, 1, 2, 90},
                                      test::Numbers(180, 1));
  const AttributeMap scaled = {{"scale", framework::Floats{0.7, 0.7}},
                               {"interp_method", "nearest"}};
  const auto width = [&](int64_t release) {
    return Imported(release, "nearest_interp_v2", {{"X", row}}, scaled, row)
        .dims()[3];
  };
  EXPECT_EQ(width(Release(2, 6)), 63);
  EXPECT_EQ(width(Release(3, 3)), 62);
}

// `last` has no value before the loops. The outer one reads it after the inner.
TEST(ImportTest, ANestedLoopCarriesAVariableThatBeganAsAPlaceholder) {
  const auto truth = [](const char* name, double value) {
    return SavedOp{{"fill_constant",
                    {},
                    {{"Out", {name}}},
                    {{"dtype", 0}, {"value", value}, {"shape", Ints{1}}}}};
  };
  const auto loop = [](const char* condition, int block) {
    return SavedOp{{"while",
                    {{"Condition", {condition}}},
                    {{"Out", {"last", "y"}}},
                    {{"sub_block", BlockIndex{block}}}}};
  };
  const SavedOp placeholder = {{"assign_value",
                                {},
                                {{"Out", {"last"}}},
                                {{"dtype", 5},
                                 {"shape", Ints{1}},
                                 {"fp32_values", framework::Floats{1e27}}}}};
  SavedProgram saved =
      WithOps({placeholder, truth("outer", 1), loop("outer", 1)});
  saved.blocks[0].vars["last"] = saved.blocks[0].vars["x"];
  saved.blocks.push_back({0,
                          {},
                          {truth("inner", 1), loop("inner", 2),
                           Op("assign", "last", "y"), truth("outer", 0)}});
  saved.blocks.push_back(
      {1, {}, {Op("assign", "x", "last"), truth("inner", 0)}});
  EXPECT_THAT(RunOn(saved, {-7, 7}), ElementsAre(-7, 7));
}

// From x to y, both float32 images of one row.
SavedProgram OnImage(SavedOp op) {
  const SavedVar image = {{DataType::kFloat32, {1, 1, 1, -1}}};
  return {{{-1, {{"x", image}, {"y", image}}, {std::move(op)}}},
          {"x"},
          {"y"},
          Release(2, 6)};
}

Tensor ImageOf(const std::vector<float>& row) {
  return Tensor::Of({1, 1, 1, std::ssize(row)}, row);
}

TEST(ImportTest, AConvolutionKeepsItsFusedBiasResidualAndActivation) {
  SavedProgram saved = OnImage({{"conv2d",
                                 {{"Input", {"x"}},
                                  {"Filter", {"w"}},
                                  {"Bias", {"b"}},
                                  {"ResidualData", {"x"}}},
                                 {{"Output", {"y"}}},
                                 {{"fuse_activation", "leaky_relu"},
                                  {"fuse_alpha", 0.5},
                                  {"fuse_residual_connection", true},
                                  {"out_threshold", 3.0},
                                  {"Input0_threshold", 1.0}}}});
  saved.blocks[0].vars["w"] = {{DataType::kFloat32, {1, 1, 1, 1}}};
  saved.blocks[0].vars["b"] = {{DataType::kFloat32, {1}}};
  saved.inputs = {"x", "w", "b"};
  const Tensor y =
      Executor().Run(Import(saved), {{"x", ImageOf({-3, 2})},
                                     {"w", ImageOf({2})},
                                     {"b", Tensor::Of<float>({1}, {1})}})[0];
  EXPECT_THAT(y.ToVector<float>(), ElementsAre(-4, 7));
}

TEST(ImportTest, DropoutInTrainingDrawsAnewInEachRun) {
  const Model model = ParseModel(WriteProtobuf(
      {OnImage(Op("dropout", "x", "y",
                  {{"dropout_prob", 0.75},
                   {"is_test", false},
                   {"dropout_implementation", "upscale_in_train"}}))}));
  const Predictor predictor(model);
  const auto run = [&] {
    return predictor.Run({{"x", ImageOf(std::vector<float>(1000, 1))}})[0]
        .ToVector<float>();
  };
  const std::vector<float> first = run();
  EXPECT_NEAR(static_cast<double>(std::ranges::count(first, 4)), 250, 60);
  EXPECT_EQ(std::ranges::count(first, 4) + std::ranges::count(first, 0), 1000);
  EXPECT_NE(run(), first);
}

TEST(ImportTest, AnInputThatASequenceOpReadsHasLodThoughNoneIsDeclared) {
  const SavedProgram saved =
      WithOps({Op("abs", "x", "a"),
               {{"sequence_reverse", {{"X", {"a"}}}, {{"Y", {"y"}}}}}});
  const auto outputs =
      Predictor(WithLod({Import(saved)}))
          .Run({{"x", Tensor::Of<int64_t>({4}, {1, 2, 3, 4})},
                {"x.lod", Tensor::Of<int64_t>({3}, {0, 1, 4})}});
  EXPECT_THAT(outputs[0].ToVector<int64_t>(), ElementsAre(1, 4, 3, 2));
}

TEST(ImportTest, LodPassesThroughAnOpThatARuleRespells) {
  SavedProgram saved =
      WithOps({Op("one_hot", "x", "a", {{"depth", int64_t{2}}}),
               {{"sequence_reverse", {{"X", {"a"}}}, {{"Y", {"y"}}}}}});
  saved.blocks[0].vars["x"].meta.dims = {3, 1};
  const auto outputs =
      Predictor(WithLod({Import(saved)}))
          .Run({{"x", Tensor::Of<int64_t>({3, 1}, {0, 0, 1})},
                {"x.lod", Tensor::Of<int64_t>({3}, {0, 1, 3})}});
  EXPECT_THAT(outputs[0].ToVector<float>(), ElementsAre(1, 0, 0, 1, 1, 0));
}

TEST(ImportTest, ABlockCannotRunItself) {
  const SavedOp loop = {{"while",
                         {{"Condition", {"x"}}},
                         {{"Out", {"y"}}},
                         {{"sub_block", BlockIndex{1}}}}};
  SavedProgram saved = WithOps({loop});
  saved.blocks.push_back({0, {}, {loop}});
  EXPECT_THAT([&] { Import(saved); },
              ThrowsWith<ValueError>("cannot run block 1"));
}

TEST(ImportTest, ANewerJsonFormatIsRefusedByItsNumber) {
  std::string json =
      ReadFile(PADDLET_TINY_MODELS "/paddle3/decoder/model.json");
  json.replace(json.find("\"version\":4"), 11, "\"version\":5");
  EXPECT_THAT([&] { ParseModel(json); },
              ThrowsWith<ValueError>("version 5", "up to version 4"));
}

}  // namespace
}  // namespace paddle::io
