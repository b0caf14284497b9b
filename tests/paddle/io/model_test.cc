// Finding, reading and writing a model's files.

#include "paddle/io/model.h"

#include <gmock/gmock.h>

#include <random>

#include "paddle/io/model/saved_program.h"
#include "paddle/paddlet.h"
#include "paddle/testing/tensor_match.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

fs::path Tiny(const char* name) { return fs::path(PADDLET_TINY_MODELS) / name; }

void ExpectPaddlesAnswer(const Model& model, const fs::path& folder) {
  const Predictor predictor(model);
  FeedMap feed;
  for (const std::string& name : predictor.input_names())
    feed[name] = LoadNpy(folder / (name + ".npy"));
  EXPECT_TRUE(test::TensorsMatch(predictor.Run(feed)[0],
                                 LoadNpy(folder / "y.npy"), 0, {}, 1e-5))
      << folder;
}

void ExpectSame(const Model& actual, const Model& expected) {
  EXPECT_EQ(ToJson(actual.program), ToJson(expected.program));
  ASSERT_EQ(actual.weights.size(), expected.weights.size());
  for (const auto& [name, weight] : expected.weights)
    EXPECT_TRUE(test::TensorsMatch(actual.weights.at(name), weight)) << name;
}

// Works in a folder with a copy of each release's classifier.
class ModelTest : public ::testing::Test {
 protected:
  ModelTest() {
    fs::copy(Tiny("paddle1/classifier"), "one");
    fs::copy(Tiny("paddle2/classifier"), "two");
    fs::copy(Tiny("paddle3/classifier"), "three");
  }

  template <typename E, typename... Parts>
  static void ExpectRefusal(const fs::path& path, const Parts&... parts) {
    EXPECT_THAT([&] { LoadModel(path); }, ThrowsWith<E>(parts...));
  }

 private:
  ScratchFolder folder_;
};

TEST_F(ModelTest, EachReleasesFilesGivePaddlesAnswers) {
  for (const char* name :
       {"paddle1/classifier", "paddle2/classifier", "paddle3/classifier",
        "paddle2/decoder", "paddle3/decoder"})
    ExpectPaddlesAnswer(LoadModel(Tiny(name)), Tiny(name));
}

TEST_F(ModelTest, IsFoundByFilePrefixOrFolder) {
  WriteFile("two/._model.pdmodel", "from a Mac");
  WriteFile("three/config.json", "{}");
  for (const fs::path path :
       {"one/__model__", "one/", "two/model.pdmodel", "two/model.pdiparams",
        "two/model", "two/", "three/model.json", "three/model", "three/."})
    ExpectPaddlesAnswer(LoadModel(path), *path.begin());
  fs::create_directory("outer");
  fs::rename("one", "outer/model");
  ExpectPaddlesAnswer(LoadModel("outer"), "outer/model");
}

TEST_F(ModelTest, TakesWeightsFromElsewhereAndFilesFromMemory) {
  fs::rename("two/model.pdiparams", "any name");
  ExpectRefusal<IoError>("two", "two/model.pdiparams", "No such file");
  ExpectPaddlesAnswer(LoadModel("two", "any name"), "two");
  ExpectPaddlesAnswer(
      ParseModel(ReadFile("two/model.pdmodel"), ReadFile("any name")), "two");
  ExpectPaddlesAnswer(
      ParseModel("\xEF\xBB\xBF\n" + ReadFile("three/model.json") + "\r\n",
                 ReadFile("three/model.pdiparams")),
      "three");
  EXPECT_THAT([] { ParseModel(ReadFile("two/model.pdmodel")); },
              ThrowsWith<ValueError>("the weights", "too soon"));
}

TEST_F(ModelTest, AFolderMustHaveOneProgram) {
  fs::copy("two/model.pdmodel", "three/model.pdmodel");
  ExpectPaddlesAnswer(LoadModel("three"), "three");
  fs::copy("two/model.pdmodel", "two/other.pdmodel");
  ExpectRefusal<ValueError>("two", "several",
                            "\"two/model.pdmodel\", \"two/other.pdmodel\"");
  fs::create_directory("empty");
  ExpectRefusal<IoError>("empty", "no .pdmodel");
  ExpectRefusal<IoError>("absent", "\"absent\"", "No such file");
}

TEST_F(ModelTest, SaysWhatAWrongFileIs) {
  for (const char* file : {"two/model.pdiparams", "two/model.pdmodel"}) {
    WriteFile(file, "\x80\x04\x95 a checkpoint");
    ExpectRefusal<ValueError>("two", file, "pickle");
    WriteFile(file, "version https://git-lfs.github.com/spec/v1\n");
    ExpectRefusal<ValueError>("two", file, "LFS");
  }
  WriteFile("two/model.pdmodel", "");
  ExpectRefusal<ValueError>("two", "empty");
}

TEST_F(ModelTest, RefusesAnotherModelsWeights) {
  const std::string weights = ReadFile("two/model.pdiparams");
  WriteFile("two/model.pdiparams", weights + weights);
  ExpectRefusal<ValueError>("two", "model.pdiparams", "after the last weight");
  WriteFile("two/model.pdiparams",
            ReadFile(Tiny("paddle2/decoder/model.pdiparams")));
  ExpectRefusal<ValueError>("two", "model.pdiparams", "batch_norm2d_0.b_0",
                            "float32[3]", "float32[4]");
}

TEST_F(ModelTest, ReadsWeightsAsPaddleSlimStoresThem) {
  const auto save = [](const char* path, const Weights& weights) {
    Program program;
    for (const auto& [name, weight] : weights)
      program.Output(
          name + "_out",
          program.Persistable(name, weight.dtype(), weight.dims()) + 1);
    SaveModel(path, {program, weights});
  };
  const Weights declared = {{"scale", Tensor::Of<float>({1}, {3})},
                            {"scales", Tensor::Of<float>({2}, {4, 5})},
                            {"w", Tensor::Of<float>({1, 2}, {-128, 7})}};
  save("declared.pdmodel", declared);
  save("stored.json", {{"scale", Tensor::Of<float>({}, {3})},
                       {"scales", Tensor::Of<float>({1, 2}, {4, 5})},
                       {"w", Tensor::Of<int8_t>({1, 2}, {-128, 7})}});
  EXPECT_THAT([] { LoadModel("declared.pdmodel", "stored.pdiparams"); },
              ThrowsWith<ValueError>("int8[1, 2]", "a quantised model's"));

  Program quantised;
  const auto var = [&](const char* name) {
    return quantised.Persistable(name, DataType::kFloat32,
                                 declared.at(name).dims());
  };
  const Var scales = var("scales");
  quantised.Output(
      "y", quantised.AppendOp(
               "dequantize_linear",
               {{"X", var("w")}, {"Scale", scales}, {"ZeroPoint", scales}},
               {{"quant_axis", 1}}) *
               var("scale"));
  SaveModel("quantised.json", {quantised, declared});
  const Model model = LoadModel("quantised.json", "stored.pdiparams");
  for (const auto& [name, weight] : declared)
    EXPECT_TRUE(test::TensorsMatch(model.weights.at(name), weight)) << name;
}

TEST_F(ModelTest, RefusesEveryTruncation) {
  for (const char* file : {"one/fc_0.w_0", "two/model.pdiparams",
                           "two/model.pdmodel", "three/model.json"}) {
    const std::string whole = ReadFile(file);
    // The last fields of a protobuf program are optional.
    const bool is_protobuf = std::string_view(file).ends_with(".pdmodel");
    const size_t longest =
        is_protobuf ? whole.size() / 2 - 1 : whole.size() - 1;
    const auto expect_refused = [&](size_t size) {
      WriteFile(file, whole.substr(0, size));
      ExpectRefusal<ValueError>(fs::path(file).parent_path(), file);
    };
    for (size_t size = 0; size < longest; size += 1 + size / 20)
      expect_refused(size);
    expect_refused(longest);
    WriteFile(file, whole);
  }
}

TEST_F(ModelTest, ACorruptProgramLoadsOrThrows) {
  std::mt19937 engine;
  int refusals = 0;
  for (const char* name :
       {"paddle2/decoder/model.pdmodel", "paddle3/decoder/model.json"}) {
    const std::string whole = ReadFile(Tiny(name));
    const std::string weights =
        ReadFile(Tiny(name).replace_extension(".pdiparams"));
    for (int i = 0; i < 1000; ++i) {
      std::string bytes = whole;
      // Another byte of the file is likelier than a random one to parse.
      bytes[engine() % bytes.size()] = whole[engine() % whole.size()];
      try {
        const Predictor prepared(ParseModel(bytes, weights));
      } catch (const Error&) {
        ++refusals;
      }
    }
  }
  EXPECT_GT(refusals, 500);
}

TEST_F(ModelTest, ANameCannotLeadOutOfTheFolder) {
  fs::copy("one/fc_0.b_0", "secret");
  fs::create_directory_symlink("..", "one/up");
  for (const std::string& name :
       {std::string("../secret"), std::string("up/secret"),
        std::string("a/../../secret"), fs::absolute("secret").string()}) {
    io::SavedProgram program = {
        {{.vars = {{name, {{DataType::kFloat32, {3}}, true}}}}}, {}, {name}};
    WriteFile("one/__model__", io::WriteProtobuf({program}));
    ExpectRefusal<ValueError>("one", "outside");
  }
}

Model OwnModel() {
  Program program;
  const Var x = program.Input("x/\"é\"", DataType::kInt64, {-1, 2});
  program.Output("y", Fmod(FloorDivide(x, (int64_t{1} << 53) + 1) * 0.1, 2));
  Weights weights;
  for (const DataType dtype : framework::kAllDataTypes) {
    const std::string name = StrCat(dtype);
    program.Persistable(name, dtype, {-1, 2});
    VisitDataType(dtype, [&]<typename T>() {
      weights[name] =
          Tensor::Of<T>({2, 2}, {T(0), T(1), T(0), T(0)}).Transpose({1, 0});
    });
  }
  return {program, weights};
}

TEST_F(ModelTest, RoundTripsExactly) {
  for (const Model& model :
       {OwnModel(), LoadModel("one"), LoadModel(Tiny("paddle3/decoder"))}) {
    for (const char* path : {"a.pdmodel", "b.json", "c.v1"}) {
      SaveModel(path, model);
      ExpectSame(LoadModel(path), model);
    }
  }
  EXPECT_THAT(ListFolder(),
              ::testing::IsSupersetOf({"a.pdiparams", "b.pdiparams",
                                       "c.v1.pdmodel", "c.v1.pdiparams"}));
}

TEST_F(ModelTest, ConvertingInPlaceLeavesTheWeightsAsTheyWere) {
  const std::string before = ReadFile("three/model.pdiparams");
  SaveModel("three/model.pdmodel", LoadModel("three"));
  EXPECT_EQ(ReadFile("three/model.pdiparams"), before);
}

TEST_F(ModelTest, AFileThatAnotherToolChangedIsReadAsPaddles) {
  for (const char* name : {"paddle3/classifier", "paddle3/decoder"}) {
    SaveModel("m", LoadModel(Tiny(name)));
    std::string bytes = ReadFile("m.pdmodel");
    bytes[bytes.rfind("\"ops\"")] = '!';
    ExpectPaddlesAnswer(ParseModel(bytes, ReadFile("m.pdiparams")), Tiny(name));
  }
}

TEST_F(ModelTest, AFailedSaveChangesNothing) {
  const std::string program = ReadFile("two/model.pdmodel");
  const std::vector<std::string> files = ListFolder("two");
  Program large;
  large.Output("y", large.Persistable("w", DataType::kUInt8, {1 << 20}));
  EXPECT_THAT([&] { SaveModel("two/model", {large}); },
              ThrowsWith<ValueError>("\"w\" is missing"));
  Model model = {
      large,
      {{"w", Tensor::Of<uint8_t>({1 << 20}, std::vector<uint8_t>(1 << 20))}}};
  {
    const FileSizeLimit limit(10'000);
    EXPECT_THAT([&] { SaveModel("two/model", model); },
                ThrowsWith<IoError>("model.pdiparams"));
  }
  model.weights["v"] = model.weights["w"];
  EXPECT_THAT([&] { SaveModel("two/model", model); },
              ThrowsWith<NameError>("\"v\""));
  EXPECT_EQ(ReadFile("two/model.pdmodel"), program);
  EXPECT_EQ(ListFolder("two"), files);
  ExpectPaddlesAnswer(LoadModel("two"), "two");
}

TEST_F(ModelTest, APrefixCannotHoldTwoPrograms) {
  const Model other = LoadModel(Tiny("paddle3/decoder"));
  EXPECT_THAT([&] { SaveModel("three/model", other); },
              ThrowsWith<ValueError>("model.json", "not the same program"));
  EXPECT_THAT([&] { SaveModel("two/model.json", other); },
              ThrowsWith<ValueError>("model.pdmodel", "not the same program"));
  ExpectPaddlesAnswer(LoadModel("three"), "three");
  ExpectPaddlesAnswer(LoadModel("two"), "two");
}

TEST_F(ModelTest, NewWeightsMayBeSavedBesideTheSameProgram) {
  Model tuned = LoadModel("three");
  for (auto& [name, weight] : tuned.weights) {
    weight = weight.Clone();
    weight.raw_data()[0] ^= std::byte{1};
  }
  SaveModel("three/model", tuned);
  ExpectSame(LoadModel("three/model"), tuned);
}

}  // namespace
}  // namespace paddle
