#include "paddle/io/model/pir_ops.h"

#include "paddle/io/model/dialect.h"
#include "platform/base/text_internal.h"

namespace paddle::io {
namespace {

struct Row {
  std::string_view names;
  std::string_view type;  // Empty if it is the same.
  std::string_view operands = "X";
  std::string_view results = "Out";
  std::string_view renamed_attrs;
};

constexpr std::string_view kReduced =
    "axis:dim keepdim:keep_dim dtype:out_dtype";
constexpr std::string_view kLayout = "data_format:data_layout";
constexpr std::string_view kResized = "X OutSize SizeTensor Scale";

constexpr Row kRows[] = {
    {"abs assign bitwise_not ceil erf exp flip floor gelu log log_softmax "
     "logical_not reciprocal relu relu6 round rsqrt sigmoid sign silu softmax "
     "sqrt square swish tanh tril triu trunc unbind"},
    {"bitwise_and bitwise_or bitwise_xor bmm elementwise_pow equal "
     "greater_equal "
     "greater_than less_equal less_than logical_and logical_or logical_xor "
     "not_equal",
     "", "X Y"},
    {"add", "elementwise_add", "X Y"},
    {"subtract", "elementwise_sub", "X Y"},
    {"multiply", "elementwise_mul", "X Y"},
    {"divide", "elementwise_div", "X Y"},
    {"floor_divide", "elementwise_floordiv", "X Y"},
    {"remainder", "elementwise_mod", "X Y"},
    {"maximum", "elementwise_max", "X Y"},
    {"minimum", "elementwise_min", "X Y"},
    {"fmax", "elementwise_fmax", "X Y"},
    {"fmin", "elementwise_fmin", "X Y"},
    {"isnan", "isnan_v2"},
    {"isinf", "isinf_v2"},
    {"isfinite", "isfinite_v2"},
    {"cast", "", "X", "Out", "dtype:out_dtype"},
    {"pow", "", "X", "Out", "y:factor"},
    {"increment", "", "X", "Out", "value:step"},
    {"scale", "", "X @scale"},
    {"clip", "", "X @min @max"},
    {"where", "", "Condition X Y"},
    {"add_n", "sum"},

    {"hardsigmoid", "hard_sigmoid"},
    {"hardswish", "hard_swish"},
    {"hardtanh", "brelu"},
    {"leaky_relu", "", "X", "Out", "negative_slope:alpha"},
    {"prelu", "", "X Alpha"},
    {"dropout", "", "X Seed @dropout_prob", "Out",
     "mode:dropout_implementation p:dropout_prob"},

    {"conv2d depthwise_conv2d", "", "Input Filter", "Output"},
    {"conv2d_transpose depthwise_conv2d_transpose", "",
     "Input Filter @output_size", "Output"},
    {"pool2d", "", "X @ksize"},
    {"max_pool2d_with_index", "", "X", "Out", "kernel_size:ksize"},
    {"batch_norm", "", "X Mean Variance Scale Bias", "Y", kLayout},
    {"group_norm instance_norm layer_norm", "", "X Scale Bias", "Y", kLayout},
    {"nearest_interp", "nearest_interp_v2", kResized, "Out", kLayout},
    {"bilinear_interp", "bilinear_interp_v2", kResized, "Out", kLayout},
    {"pad", "", "X @pad_value"},
    {"pad3d", "", "X @paddings", "Out", "pad_value:value"},
    {"matmul", "matmul_v2", "X Y", "Out",
     "transpose_x:trans_x transpose_y:trans_y"},
    {"embedding", "lookup_table_v2", "Ids W", "Out", "sparse:is_sparse"},
    {"rnn", "", "Input PreState WeightList SequenceLength DropoutState",
     "Out DropoutState State"},

    {"sum", "reduce_sum", "X @dim", "Out", kReduced},
    {"mean", "reduce_mean", "X @dim", "Out", kReduced},
    {"prod", "reduce_prod", "X @dim", "Out", kReduced},
    {"max amax", "reduce_max", "X @dim", "Out", kReduced},
    {"min amin", "reduce_min", "X @dim", "Out", kReduced},
    {"all", "reduce_all", "X", "Out", kReduced},
    {"any", "reduce_any", "X", "Out", kReduced},
    {"argmax", "arg_max", "X @axis"},
    {"argmin", "arg_min", "X @axis"},
    {"cumsum", "", "X @axis"},

    {"reshape", "reshape2", "X @shape"},
    {"flatten", "flatten_contiguous_range"},
    {"squeeze", "squeeze2", "X @axes"},
    {"unsqueeze", "unsqueeze2", "X @axes"},
    {"transpose", "transpose2", "X", "Out", "perm:axis"},
    {"expand", "expand_v2", "X @shape"},
    {"expand_as", "expand_as_v2", "X Y"},
    {"tile", "", "X @repeat_times"},
    {"concat", "", "X @axis"},
    {"stack unstack", "", "X", "Y"},
    {"split", "", "X @sections @axis"},
    {"split_with_num", "split", "X @axis"},
    {"slice", "", "Input @starts @ends"},
    {"strided_slice", "", "Input @starts @ends @strides"},
    {"set_value", "", "Input @starts @ends @steps"},
    {"set_value_with_tensor", "set_value",
     "Input ValueTensor @starts @ends @steps"},
    {"gather", "", "X Index @axis"},
    {"gather_nd", "", "X Index"},
    {"index_select", "", "X Index", "Out", "axis:dim"},
    {"topk", "top_k_v2", "X @k", "Out Indices"},
    {"one_hot", "one_hot_v2", "X @depth"},
    {"shape shape64", "", "Input"},
    {"numel", "size", "Input"},

    {"full", "fill_constant", ""},
    {"full_with_tensor", "fill_constant", "@value @shape"},
    {"full_like", "fill_any_like", "X @value"},
    {"full_batch_size_like", "fill_constant_batch_size_like", "Input"},
    {"full_int_array", "assign_value", "", "Out", "value:values"},
    {"assign_value", "", "-"},
    {"assign_out", "assign", "X -"},
    {"arange", "range", "@start @end @step"},
    {"eye", "", "@num_rows @num_columns"},
};

}  // namespace

std::optional<PirOp> FindPirOp(std::string_view name) {
  using platform::Split;
  for (const Row& row : kRows) {
    if (!IsAmong(name, row.names)) continue;
    return PirOp{std::string(row.type.empty() ? name : row.type),
                 Split(row.operands, ' '), Split(row.results, ' '),
                 Split(row.renamed_attrs, ' ')};
  }
  return std::nullopt;
}

}  // namespace paddle::io
