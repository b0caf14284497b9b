#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "framework/ir/graph.h"
#include "paddle/io/model/model_files.h"
#include "paddle/io/model/weights.h"
#include "paddle/io/tensor_file.h"
#include "paddle/paddlet.h"
#include "tests/fuzz/work_limits.h"

namespace paddle::test {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMostElements = 1 << 18;

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) {
    if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes))
      throw std::runtime_error("cannot write to memory");
  }
  ~MemoryFile() { close(descriptor_); }

  fs::path path() const { return StrCat("/proc/self/fd/", descriptor_); }

 private:
  const int descriptor_ = memfd_create("input", MFD_CLOEXEC);
};

// Mostly ones, which serve as sizes, indices and divisors too.
Tensor Sample(TensorMeta meta, int64_t unknown_size) {
  for (int axis = 0; axis < meta.dims.rank(); ++axis) {
    if (meta.dims[axis] == kUnknownSize) meta.dims[axis] = unknown_size;
  }
  if (NumElements(meta.dims) > kMostElements) throw Error("too much work");
  Tensor tensor(meta.dtype, meta.dims);
  VisitDataType(meta.dtype, [&]<typename T>() {
    for (int64_t i = 0; i < tensor.numel(); ++i)
      tensor.data<T>()[i] = T(i % 3 == 2 ? 0 : 1);
  });
  return tensor;
}

// A view takes no memory, so the cap would not stop a vast one.
void RequireSmallViews(const ProgramDesc& program) {
  const framework::Graph graph(program);
  for (const framework::Node& node : graph.nodes()) {
    if (node.def->access() == framework::MemoryAccess::kView &&
        NumElements(graph.metas()[node.outputs.ids[0]].dims) > kMostElements)
      throw Error("too much work");
  }
}

FeedMap FeedFor(const ProgramDesc& program, int64_t unknown_size) {
  FeedMap feed;
  for (const std::string& name : program.inputs())
    feed[name] = Sample(program.FindVar(name)->meta, unknown_size);
  return feed;
}

// Twice, since a second run reuses the first's memory and plans. Printing the
// results reads them.
void PrepareAndRun(const Model& model) {
  const Predictor predictor(model);
  for (const int64_t unknown_size : {8, 2}) {
    try {
      Join(predictor.Run(FeedFor(model.program, unknown_size)));
    } catch (const Error&) {
      if (unknown_size == 8) throw;
    }
  }
}

void FuzzProgram(ProgramDesc program) {
  // What is accepted must be saved in a form that is accepted too.
  const std::string json = ToJson(program);
  try {
    program = ParseProgram(json);
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
  Weights weights;
  for (const auto& [name, var] : program.block().vars) {
    if (var.persistable) weights[name] = Sample(var.meta, 2);
  }
  PrepareAndRun({program, weights});
}

void FuzzNpy(const fs::path& file) {
  const Tensor x = LoadNpy(file);
  Program program;
  const Var input = program.Input("x", x.dtype(), x.dims());
  program.Output("y", Sum(FloorDivide(input, input)));
  Join(Executor().Run(program, {{"x", x}}));
}

void FuzzTensors(const fs::path& path) {
  const io::TensorFile file(path);
  for (const std::string& name : file.names()) StrCat(file.Read(name));
}

// A checkpoint has its header's length and then a brace.
void FuzzWeights(std::string_view bytes, const fs::path& file) {
  static const ProgramDesc program =
      io::LoadProgramOfModel(PADDLET_FIXTURES "/0.1/model.json");
  if (bytes.size() <= 8 || bytes[8] != '{')
    return PrepareAndRun({program, io::ParseWeights(bytes, program)});
  Scope scope;
  LoadCheckpoint(file, program, scope);
  PrepareAndRun({program, WeightsOf(program, scope)});
}

}  // namespace

Outcome RunFuzzTarget(std::string_view target, std::string_view bytes) {
  const WorkLimits limits;
  const MemoryFile file(bytes);
  Outcome outcome = Outcome::kRefused;
  try {
    if (target == "npy") {
      FuzzNpy(file.path());
    } else if (target == "tensors") {
      FuzzTensors(file.path());
    } else if (target == "json" || target == "pdmodel" || target == "pir") {
      const ProgramDesc program = target == "json"
                                      ? ParseProgram(bytes)
                                      : io::LoadProgramOfModel(file.path());
      RequireSmallViews(program);
      outcome = Outcome::kRead;
      FuzzProgram(program);
    } else if (target == "weights") {
      FuzzWeights(bytes, file.path());
    } else if (target == "archive") {
      LoadModel(file.path());  // The other targets run what it holds.
    } else {
      throw std::invalid_argument("there is no such target");
    }
    return Outcome::kRan;
  } catch (const Error&) {
    return outcome;
  }
}

}  // namespace paddle::test
