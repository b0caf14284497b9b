// Writes the records' float32 samples for
// tests/paddle/python/test_op_records.py, which runs them in PaddlePaddle.
//
// Usage: write_samples FOLDER
//
// FOLDER/OP.N gets model.pdmodel, an inK.npy for each input, and an outK.npy
// for each of the reference's results.

#include <filesystem>
#include <iostream>

#include "paddle/io/model.h"
#include "paddle/io/npy.h"
#include "platform/base/text.h"
#include "tests/operators/common/op_record.h"
#include "tests/operators/common/sample_program.h"

namespace paddle::test {
namespace {

namespace fs = std::filesystem;

void Write(const OpSample& sample, const fs::path& folder) {
  fs::create_directories(folder);
  SaveModel(folder / "model", {ProgramOf(sample)});
  for (const auto& [name, tensor] : FeedOf(sample))
    SaveNpy(folder / (name + ".npy"), tensor);
  for (int i = 0; const Tensor& result : RecordOf(sample.type).Expected(sample))
    SaveNpy(folder / StrCat("out", i++, ".npy"), result);
}

void WriteAll(const fs::path& folder) {
  for (const std::string& type : OpRecords::Global().Types()) {
    const OpRecord& record = RecordOf(type);
    const Samples samples =
        record.SamplesOf(record.Takes(kFloat32) ? kFloat32 : kInt32);
    for (size_t i = 0; i < samples.size(); ++i) {
      if (!samples[i].why_not_in_paddle)
        Write(samples[i], folder / StrCat(type, ".", i));
    }
  }
}

}  // namespace
}  // namespace paddle::test

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: write_samples FOLDER\n";
    return 2;
  }
  paddle::test::WriteAll(argv[1]);
}
