// The losses, apart from softmax_with_cross_entropy.

#include <algorithm>
#include <cmath>
#include <string>

#include "tests/operators/records/layers.h"

namespace paddle::test {
namespace {

Tensor Combined(const OpSample& s, const Numbers& terms, const Dims& dims,
                Number count) {
  const std::string reduction = s.Text("reduction", "mean");
  const DataType dtype = s.x().dtype();
  if (reduction == "none") return MakeTensor(dtype, dims, terms);
  return MakeTensor(dtype, {},
                    {Total(terms) / (reduction == "sum"    ? 1
                                     : reduction == "mean" ? count
                                                           : dims[0])});
}

Tensors Huber(const OpSample& s) {
  const Number delta = s.Real("delta", 1);
  return {
      Map({s.x(), s.In("Y")},
          [delta](const Numbers& v) {
            const Number error = std::abs(v[1] - v[0]);
            return error <= delta ? error * error / 2
                                  : delta * (error - delta / 2);
          }),
      Map({s.x(), s.In("Y")}, [](const Numbers& v) { return v[1] - v[0]; })};
}

Tensor Divergence(const OpSample& s) {
  Numbers terms = ValuesOf(s.x());
  for (size_t i = 0; Number target : ValuesOf(s.In("Target"))) {
    if (s.Flag("log_target")) target = std::exp(target);
    terms[i] = target > 0 ? target * (std::log(target) - terms[i]) : 0;
    ++i;
  }
  return Combined(s, terms, s.x().dims(), s.x().numel());
}

Number Surprise(Number share, Number label, Number epsilon = 0) {
  return -label * std::log(share + epsilon) -
         (1 - label) * std::log(1 - share + epsilon);
}

Tensor LossOfLogits(const OpSample& s) {
  const Number ignored = s.Integer("ignore_index", -100);
  const Number count =
      s.Flag("normalize")
          ? s.x().numel() - std::ranges::count(ValuesOf(s.In("Label")), ignored)
          : 1;
  return Map({s.x(), s.In("Label"),
              s.Has("pos_weight") ? s.In("pos_weight") : Indices({}, {1})},
             [&](const Numbers& v) {
               return v[1] == ignored ? 0
                                      : ((1 - v[1]) * v[0] +
                                         v[2] * std::log1p(std::exp(-v[0]))) /
                                            count;
             });
}

Tensors Likelihood(const OpSample& s) {
  const Grid x(s.x());
  const Grid labels(s.In("Label"));
  Numbers terms;
  Number total = 0;
  ForEachPoint(s.In("Label").dims(), [&](Ints at) {
    const auto label = static_cast<int64_t>(labels(at));
    if (label == s.Integer("ignore_index", -100)) return terms.push_back(0);
    const Number weight = s.Has("Weight") ? ValuesOf(s.In("Weight"))[label] : 1;
    at.insert(at.begin() + 1, label);
    terms.push_back(-x(at) * weight);
    total += weight;
  });
  return {Combined(s, terms, s.In("Label").dims(), total),
          MakeTensor(s.x().dtype(), {},
                     {s.Text("reduction", "") == "none" ? 0 : total})};
}

Tensor LossOfShares(const OpSample& s) {
  const Grid x(s.x());
  const Grid labels(s.In("Label"));
  return Tabulate(s.x().dtype(), {s.x().dims()[0], 1}, [&](const Ints& at) {
    Number loss = 0;
    for (const int64_t k : UpTo(s.x().dims()[1])) {
      const Number weight =
          s.Flag("soft_label")
              ? labels({at[0], k})
              : k == labels(at) && k != s.Integer("ignore_index", -100);
      loss -= weight * std::log(x({at[0], k}));
    }
    return loss;
  });
}

constexpr Domain kShares = {0.125, 0.875};

}  // namespace

void AddLossRecords(OpRecords& records) {
  records.Add(Formula("huber_loss")
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.XY({6, 1}, {6, 1}),
                            draw.XY({2, 3}, {2, 3}).Attr("delta", 0.5)};
                  })
                  .Reference(Huber));
  records.Add(Formula("kldiv_loss")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.X({2, 3}).Input("Target", draw({2, 3}, 0.25, 1));
                    return {
                        op,
                        draw.X({2})
                            .Input("Target", draw.Given({2}, {0, 1}))
                            .Constant("Target"),
                        op.Attr("reduction", "none"),
                        op.Attr("reduction", "batchmean"),
                        op.Attr("reduction", "sum").Attr("log_target", true)};
                  })
                  .Reference(Divergence));
  records.Add(Formula("bce_loss")
                  .Over(kShares)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({2, 3}).Input("Label", draw({2, 3}))};
                  })
                  .Reference([](const OpSample& s) {
                    return Map({s.x(), s.In("Label")}, [](const Numbers& v) {
                      return Surprise(v[0], v[1]);
                    });
                  }));
  records.Add(Formula("log_loss")
                  .Over(kShares)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.Op()
                                .Input("Predicted", draw({4, 1}))
                                .Input("Labels", draw({4, 1}))
                                .Attr("epsilon", 0.125)};
                  })
                  .Reference([](const OpSample& s) {
                    return Map({s.In("Predicted"), s.In("Labels")},
                               [&](const Numbers& v) {
                                 return Surprise(v[0], v[1], s.Real("epsilon"));
                               });
                  }));
  records.Add(Formula("sigmoid_cross_entropy_with_logits")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op =
                        draw.X({2, 2}).Input("Label", draw({2, 2}, 0, 1));
                    return {
                        op, op.Input("pos_weight", draw({2, 2}, 1, 2)),
                        draw.X({2, 2})
                            .Input("Label", draw.Given({2, 2}, {0, 1, 7, 1}))
                            .Constant("Label")
                            .Attr("ignore_index", 7)
                            .Attr("normalize", true)};
                  })
                  .Reference(LossOfLogits));
  records.Add(
      Formula("nll_loss")
          .Samples([](Draw& draw) -> Samples {
            const OpSample op =
                draw.X({3, 4}).Input("Label", Indices({3}, {3, 0, 1}));
            return {op,
                    op.Input("Weight", draw({4}, 1, 2)).Attr("ignore_index", 0),
                    op.Attr("reduction", "sum"),
                    draw.X({1, 3, 2, 1})
                        .Input("Label", Indices({1, 2, 1}, {2, -100}))
                        .Attr("reduction", "none")};
          })
          .Reference(Likelihood));
  records.Add(Formula("cross_entropy")
                  .Over(kShares)
                  .Samples([](Draw& draw) -> Samples {
                    return {draw.X({3, 4})
                                .Input("Label", Indices({3, 1}, {3, 0, 1}))
                                .Attr("ignore_index", 1),
                            draw.X({2, 3})
                                .Input("Label", draw({2, 3}))
                                .Attr("soft_label", true)};
                  })
                  .Reference(LossOfShares));
  records.Add(Formula("label_smooth")
                  .Samples([](Draw& draw) -> Samples {
                    const OpSample op = draw.X({2, 3}).Attr("epsilon", 0.25);
                    return {op, op.Input("PriorDist", draw({1, 3}))};
                  })
                  .Reference([](const OpSample& s) {
                    const Tensor prior =
                        s.Has("PriorDist")
                            ? s.In("PriorDist")
                            : Vector(kFloat64, {1.0L / s.x().dims()[1]});
                    return Map({s.x(), prior}, [&](const Numbers& v) {
                      return v[0] + s.Real("epsilon") * (v[1] - v[0]);
                    });
                  }));
}

}  // namespace paddle::test
