// The recurrent layers of PaddlePaddle 1.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>

#include "tests/operators/records/layers.h"
#include "tests/operators/records/segments.h"

namespace paddle::test {
namespace {

class Cell {
 public:
  explicit Cell(const OpSample& s)
      : s_(s),
        weight_(ValuesOf(s.In("Weight"))),
        input_(s.In("Input")),
        size_(s.In("Weight").dims()[0]) {}

  // Runs `step` on each row in turn, with its sequence's states: the hidden
  // one, and the cell.
  Tensors Run(
      const std::function<void(int64_t, Numbers&, Numbers&)>& step) const {
    const Dims dims = {s_.In("Input").dims()[0], size_};
    std::array states = {Grid(dims), Grid(dims)};
    for (int64_t i = 0; Ints rows : SegmentsOf(s_, s_.In("Input"))) {
      const auto first = [&](const char* slot) {
        return s_.Has(slot) ? ValuesOf(Slices(s_.In(slot), {i}))
                            : Numbers(size_);
      };
      std::array now = {first("H0"), first("C0")};
      if (s_.Flag("is_reverse")) std::ranges::reverse(rows);
      for (const int64_t row : rows) {
        step(row, now[0], now[1]);
        ForEachPoint({2, size_}, [&](const Ints& at) {
          states[at[0]][{row, at[1]}] = now[at[0]][at[1]];
        });
      }
      ++i;
    }
    const DataType dtype = s_.In("Input").dtype();
    return s_.Asked({{"Hidden", states[0].ToTensor(dtype)},
                     {"Cell", states[1].ToTensor(dtype)}});
  }

  // A gate's input. Its weights are in a matrix of `gates` gates, which starts
  // at `first_gate`.
  Number Sum(int64_t row, int64_t gate, int64_t j, const Numbers& state,
             int64_t first_gate, int64_t gates) const {
    Number sum = input_({row, gate * size_ + j}) + Bias(gate, j);
    for (const int64_t k : UpTo(size_))
      sum +=
          state[k] *
          weight_[(first_gate * size_ + k * gates + gate - first_gate) * size_ +
                  j];
    return sum;
  }

  Number Bias(int64_t gate, int64_t j) const {
    return s_.Has("Bias") ? ValuesOf(s_.In("Bias"))[gate * size_ + j] : 0;
  }

  Number Apply(const char* attr, Number x) const {
    const std::string name = s_.Text(
        attr, std::string(attr) == "gate_activation" ? "sigmoid" : "tanh");
    if (name == "sigmoid") return (1 + std::tanh(x / 2)) / 2;
    return name == "tanh"   ? std::tanh(x)
           : name == "relu" ? std::max<Number>(x, 0)
                            : x;
  }

  Ints units() const { return UpTo(size_); }

 private:
  const OpSample& s_;
  Numbers weight_;
  Grid input_;
  int64_t size_;
};

Tensors SequenceLstm(const OpSample& s) {
  const Cell cell(s);
  return cell.Run([&](int64_t row, Numbers& h, Numbers& c) {
    const Numbers before = h;
    for (const int64_t j : cell.units()) {
      const auto gate = [&](int64_t index) {
        const Number peephole =
            s.Flag("use_peepholes", true) ? cell.Bias(3 + index, j) * c[j] : 0;
        return cell.Apply("gate_activation",
                          cell.Sum(row, index, j, before, 0, 4) + peephole);
      };
      c[j] = gate(1) * cell.Apply("candidate_activation",
                                  cell.Sum(row, 0, j, before, 0, 4)) +
             gate(2) * c[j];
      h[j] = gate(3) * cell.Apply("cell_activation", c[j]);
    }
  });
}

Tensors SequenceGru(const OpSample& s) {
  const Cell cell(s);
  return cell.Run([&](int64_t row, Numbers& h, Numbers&) {
    const Numbers before = h;
    const auto gate = [&](int64_t index, int64_t j) {
      return cell.Apply("gate_activation",
                        cell.Sum(row, index, j, before, 0, 2));
    };
    Numbers reset = before;
    for (const int64_t j : cell.units()) reset[j] *= gate(1, j);
    for (const int64_t j : cell.units())
      h[j] = std::lerp(
          before[j], cell.Apply("activation", cell.Sum(row, 2, j, reset, 2, 1)),
          s.Flag("origin_mode") ? 1 - gate(0, j) : gate(0, j));
  });
}

OpRecord Recurrent(const char* type) {
  return Formula(type)
      .Types(kRealTypes)
      .Over({-1, 1})
      .NoGradient("it is for running old models");
}

OpSample OfGates(Draw& draw, int64_t gates) {
  return draw.Op()
      .Input("Input", draw({6, 3 * gates}))
      .Input("Weight", draw({3, 3 * gates}));
}

}  // namespace

void AddRecurrentRecords(OpRecords& records) {
  records.Add(Recurrent("lstm")
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples = AsSequences(
                        OfGates(draw, 4).Input("Bias", draw({1, 21})));
                    samples.push_back(AsSequences(OfGates(draw, 4))[0]
                                          .Input("Bias", draw({1, 12}))
                                          .Input("H0", draw({3, 3}))
                                          .Input("C0", draw({3, 3}))
                                          .Attr("use_peepholes", false)
                                          .Attr("is_reverse", true)
                                          .Attr("candidate_activation", "relu")
                                          .Attr("cell_activation", "sigmoid"));
                    return samples;
                  })
                  .Reference(SequenceLstm));
  records.Add(Recurrent("gru")
                  .Samples([](Draw& draw) -> Samples {
                    Samples samples = AsSequences(OfGates(draw, 3));
                    samples.push_back(samples[0]
                                          .Input("Bias", draw({1, 9}))
                                          .Input("H0", draw({3, 3}))
                                          .Attr("origin_mode", true)
                                          .Attr("is_reverse", true)
                                          .Attr("activation", "identity"));
                    return samples;
                  })
                  .Reference(SequenceGru));
}

}  // namespace paddle::test
