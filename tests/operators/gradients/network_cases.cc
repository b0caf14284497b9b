#include "tests/operators/gradients/cases.h"

namespace paddle::test {
namespace {

void AddProducts(Cases& cases) {
  const auto of = [](const char* type, const Dims& x, const Dims& y) {
    return OnX(type, x).Input("Y", Reals(y));
  };
  const std::pair<Dims, Dims> shapes[] = {
      {{2, 3}, {3, 4}},    {{3}, {3}},          {{3}, {2, 3, 2}},
      {{2, 2, 3}, {3}},    {{2, 2, 3}, {3, 2}}, {{2, 1, 2, 3}, {2, 3, 1}},
      {{2, 3}, {2, 3, 2}}, {{0, 3}, {3, 2}},    {{2, 0}, {0, 2}}};
  for (const auto& [x, y] : shapes) cases.emplace_back(of("matmul_v2", x, y));
  cases.insert(
      cases.end(),
      {of("matmul_v2", {2, 3, 2}, {3, 4}).Attr("trans_x", true),
       of("matmul_v2", {2, 2, 3}, {4, 3}).Attr("trans_y", true),
       of("matmul_v2", {3}, {3}).Attr("trans_x", true).Attr("trans_y", true),
       of("matmul", {3}, {2, 3}).Attr("transpose_Y", true),
       of("matmul", {3, 2}, {4, 3})
           .Attr("transpose_X", true)
           .Attr("transpose_Y", true)
           .Attr("alpha", 0.5),
       of("mul", {2, 2, 3}, {3, 2}).Attr("x_num_col_dims", 2),
       of("mul", {2, 2, 3}, {3, 2, 2}).Attr("y_num_col_dims", 2)});
}

void AddConvolutions(Cases& cases) {
  const auto of = [](const char* type, const Dims& x, const Dims& filter) {
    return OpTest(type).Input("Input", Reals(x)).Input("Filter", Reals(filter));
  };
  for (const char* type : {"conv2d", "conv2d_transpose"}) {
    cases.insert(cases.end(), {of(type, {2, 2, 3, 3}, {2, 2, 2, 2}),
                               of(type, {0, 2, 3, 3}, {2, 2, 2, 2}),
                               of(type, {1, 2, 4, 5}, {2, 1, 2, 2})
                                   .Attr("groups", 2)
                                   .Attr("strides", Ints{2, 1})
                                   .Attr("dilations", Ints{1, 2})
                                   .Attr("paddings", Ints{1, 0, 0, 1}),
                               of(type, {1, 3, 4, 2}, {2, 2, 3, 2})
                                   .Attr("data_format", "NHWC")
                                   .Attr("strides", Ints{2, 2})
                                   .Attr("padding_algorithm", "SAME")});
  }
  for (const char* type : {"depthwise_conv2d", "depthwise_conv2d_transpose"})
    cases.emplace_back(of(type, {1, 2, 3, 3}, {2, 1, 2, 2}).Attr("groups", 2));
  cases.emplace_back(of("conv2d_transpose", {1, 1, 2, 2}, {1, 2, 2, 2})
                         .Attr("strides", Ints{2, 2})
                         .Attr("output_padding", Ints{1, 0}));
  for (const char* result : {"Input", "Filter", "Output"}) {
    cases.emplace_back(of("conv2d_grad", {1, 2, 3, 3}, {3, 2, 2, 2})
                           .Input("Output", Reals({1, 3, 2, 2}))
                           .Attr("result", result));
  }
}

void AddResampling(Cases& cases) {
  for (const char* kind : {"max", "avg"}) {
    const auto of = [kind](const char* type) {
      return OnX(type, {1, 2, 4, 5})
          .Attr("pooling_type", kind)
          .Attr("ksize", Ints{3, 2});
    };
    const OpTest pool = of("pool2d");
    cases.insert(
        cases.end(),
        {pool, pool.Attr("paddings", Ints{1, 1}).Attr("exclusive", false),
         pool.Attr("strides", Ints{2, 2}).Attr("ceil_mode", true),
         pool.Attr("strides", Ints{1, 3}).Attr("paddings", Ints{1, 1}),
         pool.Attr("adaptive", true), pool.Attr("global_pooling", true),
         pool.Attr("ksize", Ints{2, 2}).Attr("data_format", "NHWC"),
         of("pool2d_grad").Input("Values", Reals({1, 2, 2, 4})),
         of("pool2d_grad")
             .Input("Values", Reals({1, 2, 4, 5}))
             .Attr("spreads", false)});
  }
  for (const char* type : {"nearest_interp", "nearest_interp_v2",
                           "bilinear_interp", "bilinear_interp_v2"}) {
    const OpTest resize = OnX(type, {2, 2, 3, 2});
    cases.insert(cases.end(), {resize.Attr("out_h", 2).Attr("out_w", 5),
                               resize.Input("OutSize", Indices({2}, {4, 3}))
                                   .Attr("data_layout", "NHWC"),
                               resize.Attr("scale", framework::Floats{1.5, 2})
                                   .Attr("align_corners", false)
                                   .Attr("align_mode", 0)});
  }
}

void AddNorms(Cases& cases) {
  const auto of = [](const char* type, const Dims& x, int64_t size) {
    return OnX(type, x)
        .Input("Scale", Reals({size}))
        .Input("Bias", Reals({size}));
  };
  const auto batch = [&](const Dims& x) {
    return of("batch_norm", x, 2)
        .Input("Mean", Reals({2}))
        .Input("Variance", Reals({2}, 1, 2))
        .Constant("Mean")
        .Constant("Variance");
  };
  cases.insert(cases.end(),
               {batch({5, 2}), batch({2, 2, 2, 3}),
                batch({2, 2, 3}).Attr("is_test", true),
                batch({2, 2, 3, 2}).Attr("data_layout", "NHWC"),
                of("group_norm", {2, 4, 3}, 4).Attr("groups", 2),
                of("group_norm", {2, 2, 2, 4}, 4)
                    .Attr("groups", 2)
                    .Attr("data_layout", "NHWC"),
                OnX("group_norm", {2, 8}).Attr("groups", 2),
                of("instance_norm", {2, 2, 2, 3}, 2),
                of("layer_norm", {2, 2, 3}, 6), of("layer_norm", {0, 4}, 4),
                OnX("layer_norm", {2, 2, 5}).Attr("begin_norm_axis", 2)});
}

void AddSoftmaxes(Cases& cases) {
  for (const char* type : {"softmax", "log_softmax"}) {
    cases.insert(cases.end(), {OnX(type, {2, 4}), OnX(type, {}),
                               OnX(type, {3, 2, 2}).Attr("axis", 0)});
  }
  const OpTest loss =
      OpTest("softmax_with_cross_entropy").Input("Logits", Reals({3, 4}));
  cases.insert(
      cases.end(),
      {loss.Input("Label", Indices({3, 1}, {3, -100, 0})),
       loss.Input("Label", Indices({1, 4}, {2, 0, 1, 1})).Attr("axis", 0),
       loss.Input("Label", Reals({3, 4}, 0, 1)).Attr("soft_label", true)});
}

}  // namespace

void AddNetworkCases(Cases& cases) {
  AddProducts(cases);
  AddConvolutions(cases);
  AddResampling(cases);
  AddNorms(cases);
  AddSoftmaxes(cases);
}

}  // namespace paddle::test
