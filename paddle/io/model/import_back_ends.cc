// The attributes that only choose or tune one of PaddlePaddle's back ends.

#include <cctype>
#include <string>

#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

using framework::Attribute;
using framework::Ints;

}  // namespace

bool IsForBackEnd(const std::string& attr, const Attribute& value) {
  // Placement, cuDNN, oneDNN and its int8 scales, and notes for quantisation.
  if (IsAmong(attr, {"force_cpu",         "place_type",
                     "use_cudnn",         "use_addto",
                     "exhaustive_search", "workspace_size_MB",
                     "use_mkldnn",        "use_onednn",
                     "use_quantizer",     "mkldnn_data_type",
                     "onednn_data_type",  "x_data_format",
                     "y_data_format",     "fuse_alpha",
                     "fuse_beta",         "fuse_brelu_threshold",
                     "force_fp32_output", "Scale_in",
                     "Scale_in_eltwise",  "Scale_weights",
                     "Scale_x",           "Scale_y",
                     "Scale_out",         "scale_x",
                     "scale_y",           "scale_out",
                     "with_quant_attr",   "skip_quant",
                     "out_threshold",     "quantization_type",
                     "activation_bits",   "weight_bits",
                     "bit_length"}))
    return true;
  // Such as Out0_threshold, and @ENABLE_CACHE_RUNTIME_CONTEXT@.
  const size_t suffix = attr.rfind("_threshold");
  if (attr.starts_with('@') ||
      (attr.ends_with("_threshold") && suffix > 0 &&
       std::isdigit(static_cast<unsigned char>(attr[suffix - 1]))))
    return true;
  // It asks for inference, which is all that an op without the attribute does.
  if (attr == "is_test")
    return value == Attribute(true) || value == Attribute(Scalar(true));
  // A back end's fusions, as long as they are off.
  if (attr.starts_with("fuse"))
    return value == Attribute(false) || value == Attribute("") ||
           value == Attribute(Ints());
  return attr == "head_number" && value == Attribute(int64_t{1});
}

}  // namespace paddle::io
