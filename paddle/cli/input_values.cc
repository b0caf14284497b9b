#include "paddle/cli/input_values.h"

#include <algorithm>
#include <random>

#include "framework/ir/graph.h"

namespace paddle::cli {
namespace {

using framework::Dims;
using framework::ProgramDesc;
using framework::Tensor;
using framework::TensorMeta;
using framework::ValueId;

// By input: the rows of the smallest embedding table that its values index.
std::map<size_t, int64_t> VocabularySizes(const ProgramDesc& program) {
  framework::Graph graph(program);
  graph.ExpandComposites([](const framework::OpDef&) { return true; });
  std::map<ValueId, size_t> source;  // The input whose elements a value has.
  for (size_t i = 0; i < graph.inputs().size(); ++i)
    source[graph.inputs()[i]] = i;
  std::map<size_t, int64_t> sizes;
  for (const framework::Node& node : graph.nodes()) {
    const std::vector<ValueId>& operands = node.inputs.ids;
    if (node.def->type() == "lookup_table_v2" && source.contains(operands[1])) {
      const int64_t rows = graph.metas()[operands[0]].dims[0];
      if (rows <= 0) continue;
      int64_t& size = sizes.emplace(source[operands[1]], rows).first->second;
      size = std::min(size, rows);
    } else if ((node.def->access() == framework::MemoryAccess::kView ||
                node.def->type() == "cast" || node.def->type() == "assign") &&
               !operands.empty() && source.contains(operands[0])) {
      for (const ValueId id : node.outputs.ids)
        source[id] = source[operands[0]];
    }
  }
  return sizes;
}

const Dims* FirstOfRank(const InputShapes& shapes, int rank) {
  const auto found = std::ranges::find(shapes, rank, &Dims::rank);
  return found == shapes.end() ? nullptr : &*found;
}

Tensor Generate(const TensorMeta& meta, auto next) {
  Tensor tensor(meta.dtype, meta.dims);
  VisitDataType(meta.dtype, [&]<typename T>() {
    std::generate_n(tensor.data<T>(), tensor.numel(),
                    [&] { return platform::Convert<T>(next()); });
  });
  return tensor;
}

bool IsInteger(const TensorMeta& meta) {
  return KindOf(meta.dtype) == framework::TypeKind::kInteger;
}

}  // namespace

InputMaker::InputMaker(const ProgramDesc& program,
                       const std::vector<Feed>& feeds)
    : program_(program),
      feeds_(feeds),
      vocabulary_sizes_(VocabularySizes(program)) {}

std::vector<IntegerRange> InputMaker::RangesToTry() const {
  std::vector<IntegerRange> ranges = {{1, 99}, {1, 1}, {0, 0}};
  for (size_t i = 0; i < feeds_.size(); ++i) {
    if (IsInteger(program_.FindVar(program_.inputs()[i])->meta) &&
        !feeds_[i].tensor.defined() && !vocabulary_sizes_.contains(i))
      return ranges;
  }
  return {ranges[0]};
}

std::vector<Tensor> InputMaker::Make(const InputShapes& shapes,
                                     IntegerRange integers) const {
  std::mt19937 engine;
  const auto make = [&](size_t i) {
    if (feeds_[i].tensor.defined()) return feeds_[i].tensor;
    const TensorMeta meta = {program_.FindVar(program_.inputs()[i])->meta.dtype,
                             shapes[i]};
    const auto draw = [&](auto distribution) {
      return Generate(meta, [&] { return distribution(engine); });
    };
    using Integers = std::uniform_int_distribution<int64_t>;
    if (const auto size = vocabulary_sizes_.find(i);
        size != vocabulary_sizes_.end())
      return draw(Integers(0, size->second - 1));
    if (const std::vector row = ConventionalRow(i, shapes); !row.empty()) {
      size_t next = 0;
      return Generate(meta, [&] { return row[next++ % row.size()]; });
    }
    if (meta.dtype == framework::DataType::kBool) return draw(Integers(0, 1));
    if (IsInteger(meta))
      return draw(Integers(integers.lowest, integers.highest));
    return draw(std::uniform_real_distribution<float>(-1, 1));
  };
  std::vector<Tensor> inputs(shapes.size());
  for (size_t i = 0; i < shapes.size(); ++i) inputs[i] = make(i);
  return inputs;
}

// The values to repeat through the input, or none. The names are those of
// PaddleDetection's and PaddleNLP's models.
std::vector<double> InputMaker::ConventionalRow(
    size_t input, const InputShapes& shapes) const {
  const framework::Strings& names = program_.inputs();
  const std::string& name = names[input];
  const Dims& dims = shapes[input];
  if (name.ends_with("mask") || name == "scale_factor") return {1};

  const Dims* image = FirstOfRank(shapes, 4);
  if (image != nullptr && dims.rank() == 2 &&
      (name == "im_shape" || name == "im_size" || name == "im_info")) {
    std::vector<double> row = {static_cast<double>((*image)[2]),
                               static_cast<double>((*image)[3])};
    if (dims[1] == 3) row.push_back(1);  // The scale.
    return row;
  }
  const Dims* tokens = FirstOfRank(shapes, 2);
  if (tokens != nullptr && dims.rank() == 1 &&
      (name.starts_with("length") || name.starts_with("seq_len")))
    return {static_cast<double>((*tokens)[1])};

  if (const std::optional<size_t> owner = InputWithLod(name, program_)) {
    // The offsets of sequences of about equal lengths.
    const int64_t rows = shapes[*owner].rank() > 0 ? shapes[*owner][0] : 0;
    std::vector<double> offsets(NumElements(dims));
    for (int64_t i = 1; i < std::ssize(offsets); ++i) {
      const int64_t offset = rows * i / (std::ssize(offsets) - 1);
      offsets[i] = static_cast<double>(offset);
    }
    return offsets;
  }
  return {};
}

}  // namespace paddle::cli
