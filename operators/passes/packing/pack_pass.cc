#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "operators/engines/gemm/matmul.h"
#include "operators/nn/conv_ops.h"
#include "operators/passes/packing/packed_op.h"
#include "operators/passes/passes.h"

namespace paddle::operators {
namespace {

using framework::Graph;
using framework::InferContext;
using framework::Ints;
using framework::Node;
using framework::Tensor;
using framework::ValueId;
using Form = PackedLayer::Form;

// How an op's weights are to be packed.
struct Packing {
  Form form;
  std::unique_ptr<PackedFilter> (*pack)(const FilterSource&);
  Tensor filter;
  int64_t groups = 1;
  double scale = 1;
};

// With few channels the transforms cost more than they save, and with many the
// weights are too large to read for a few tiles.
bool SuitsWinograd(const Convolution& convolution,
                   const framework::Dims& filter) {
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.kernel_size == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  return convolution.groups == 1 &&
         std::ranges::all_of(convolution.window, is_plain) &&
         std::min(filter[0], filter[1]) >= 16 &&
         filter[0] * filter[1] <= int64_t{128} * 128;
}

bool TilesItsResult(const InferContext& op, const Convolution& convolution) {
  const auto abuts = [](const WindowAxis& axis) {
    return axis.kernel_size == axis.stride && axis.dilation == 1 &&
           axis.pad_before == 0 && axis.pad_after == 0;
  };
  return convolution.groups == 1 &&
         std::ranges::all_of(convolution.window, abuts) &&
         op.Attr<std::string>("padding_algorithm") != "SAME" &&
         op.Attr<Ints>("output_size").empty() &&
         std::ranges::all_of(op.Attr<Ints>("output_padding"),
                             [](int64_t n) { return n == 0; });
}

std::optional<Packing> PackingForConvolution(const InferContext& op,
                                             const Tensor& filter) {
  const Convolution convolution = ConvolutionOf(op);
  Packing packing = {
      op.Attr<std::string>("data_format") == "NHWC" ? Form::kNhwc : Form::kNchw,
      PackDirect, filter, convolution.groups};
  if (op.def().type().ends_with("_transpose")) {
    if (!TilesItsResult(op, convolution)) return std::nullopt;
    packing.pack = PackTransposed;
  } else if (filter.dims()[1] == 1 && filter.dims()[0] == convolution.groups) {
    packing.pack = PackDepthwise;
  } else if (op.node().payload.type() == typeid(Winograd)) {
    packing.pack = PackWinograd;
  }
  return packing;
}

std::optional<Packing> PackingForProduct(const InferContext& op,
                                         const Tensor& y) {
  if (op.Input("X").dims.rank() < 2 || y.rank() != 2) return std::nullopt;
  const bool is_old = op.def().type() == "matmul";
  const auto is_set = [&](framework::Key old_attr, framework::Key attr) {
    return op.def().type() != "mul" && op.Attr<bool>(is_old ? old_attr : attr);
  };
  if (is_set("transpose_X", "trans_x")) return std::nullopt;
  const Tensor rows = is_set("transpose_Y", "trans_y") ? y : Transposed(y);
  return Packing{Form::kRows, PackDirect,
                 rows.Reshape({rows.dims()[0], rows.dims()[1], 1, 1}), 1,
                 is_old ? op.Attr<double>("alpha") : 1};
}

class Packer {
 public:
  Packer(Graph& graph, const NetworkLoops& loops)
      : graph_(graph),
        loops_(loops),
        nodes_(graph.mutable_nodes()),
        metas_(graph.metas()),
        uses_(graph.CountUses()),
        reader_(metas_.size(), -1),
        may_change_rank_(metas_.size()) {
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      const Node& node = nodes_[i];
      for (const ValueId id : node.inputs.ids) reader_[id] = i;
      const bool is_unsure =
          node.def->access() == framework::MemoryAccess::kDynamic ||
          (!IsConvolution(*node.def) && RanksMayChange(node));
      for (const ValueId id : node.outputs.ids)
        may_change_rank_[id] = is_unsure;
    }
  }

  void Run() {
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      if (const std::optional<Packing> packing = PackingFor(nodes_[i]))
        Pack(i, *packing);
    }
    std::erase_if(nodes_, [](const Node& node) { return node.def == nullptr; });
  }

 private:
  std::optional<Packing> PackingFor(const Node& node) {
    if (node.def == nullptr || node.inputs.ids.size() != 2) return std::nullopt;
    const Tensor* weights = graph_.FindConstant(node.inputs.ids[1]);
    if (weights == nullptr ||
        weights->dtype() != framework::DataType::kFloat32 ||
        weights->numel() == 0)
      return std::nullopt;
    const std::string& type = node.def->type();
    const InferContext op(node, metas_.data());
    if (IsConvolution(*node.def)) return PackingForConvolution(op, *weights);
    if (type == "matmul" || type == "matmul_v2" || type == "mul")
      return PackingForProduct(op, *weights);
    return std::nullopt;
  }

  // The new node takes the place of its last member, by when a residual is
  // there.
  void Pack(int index, const Packing& packing) {
    Node packed = {.def = &PackedOp(), .position = nodes_[index].position};
    const ValueId x = nodes_[index].inputs.ids[0];
    const ValueId weights = nodes_[index].inputs.ids[1];
    ValueId result = nodes_[index].outputs.ids[0];
    const framework::Dims& filter = packing.filter.dims();
    const bool tiles = packing.pack == PackTransposed;
    framework::Dims dims = metas_[result].dims;
    const int axis = packing.form == Form::kNchw ? 1 : dims.rank() - 1;
    dims[axis] = filter[tiles ? 1 : 0];
    const auto layer = std::make_shared<PackedLayer>(PackedLayer{
        loops_, packing.form, filter[1], Epilogue(dims, axis, packing.scale)});
    Epilogue& epilogue = layer->epilogue;
    if (tiles) epilogue.RefuseResidual();

    packed.members.push_back(std::exchange(nodes_[index], {}));
    while (const Node* reader = OnlyReaderOf(result)) {
      if (RanksMayChange(*reader) ||
          !epilogue.Absorb(graph_, InferContext(*reader, metas_.data()),
                           result))
        break;
      index = reader_[result];
      result = reader->outputs.ids[0];
      packed.members.push_back(std::exchange(nodes_[index], {}));
    }
    epilogue.Complete(tiles ? filter[2] * filter[3] : 1);
    layer->filter = packing.pack(
        {loops_, packing.filter, packing.groups, epilogue.scales()});
    // At once, so that the next layer can have the memory.
    if (--uses_[weights] == 0) graph_.DropConstant(weights);

    packed.inputs = {{x}, {0, 1}};
    if (const auto residual = epilogue.residual())
      packed.inputs.ids.push_back(*residual);
    packed.inputs.starts.push_back(static_cast<int>(packed.inputs.ids.size()));
    packed.outputs = {{result}, {0, 1}};
    packed.payload = PackedPayload(layer);
    packed.payload_bytes = ByteSize(packing.filter.meta()) *
                           (packing.pack == PackWinograd ? 5 : 1);
    nodes_[index] = std::move(packed);
  }

  // After control flow they may, and with them how the operands line up.
  bool RanksMayChange(const Node& node) const {
    return std::ranges::any_of(
        node.inputs.ids, [this](ValueId id) { return may_change_rank_[id]; });
  }

  const Node* OnlyReaderOf(ValueId id) const {
    if (uses_[id] != 1 || reader_[id] < 0) return nullptr;
    const Node& reader = nodes_[reader_[id]];
    return reader.def != nullptr ? &reader : nullptr;
  }

  Graph& graph_;
  const NetworkLoops& loops_;
  std::vector<Node>& nodes_;  // One that has been taken in has no definition.
  // By ValueId.
  std::vector<framework::TensorMeta> metas_;
  std::vector<int> uses_;
  std::vector<int> reader_;  // The last.
  std::vector<bool> may_change_rank_;
};

}  // namespace

void ChooseWinograd(Graph& graph, const platform::DeviceContext& /*device*/) {
  if (graph.constants().empty()) return;
  std::vector<framework::TensorMeta> metas = graph.metas();
  for (Node& node : graph.mutable_nodes()) {
    if (!IsConvolution(*node.def)) continue;
    const Tensor* filter = graph.FindConstant(node.inputs.ids[1]);
    if (filter != nullptr &&
        SuitsWinograd(ConvolutionOf(InferContext(node, metas.data())),
                      filter->dims()))
      node.payload = Winograd();
  }
}

void PackWeights(Graph& graph, const platform::DeviceContext& device) {
  const NetworkLoops* loops = FindNetworkLoops(platform::ActiveIsa());
  if (loops != nullptr && device.GetPlace().is_cpu() &&
      !graph.constants().empty())
    Packer(graph, *loops).Run();
}

}  // namespace paddle::operators
