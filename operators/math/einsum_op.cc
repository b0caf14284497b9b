// Operands are contracted from left to right, each pair by one matrix product.

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

#include "operators/common/traits.h"
#include "operators/composite.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace einsum {
namespace {

using framework::Ints;

// A tensor, with a label for each axis. Those of an ellipsis are the small
// numbers, counted from its last axis, which no letter is.
struct Term {
  bool Has(char label) const { return labels.find(label) != labels.npos; }
  int AxisOf(char label) const { return static_cast<int>(labels.find(label)); }

  sym::Shape SizesOf(std::string_view some) const {
    sym::Shape sizes;
    for (const char label : some) sizes.emplace_back(value, AxisOf(label));
    return sizes;
  }

  Var InOrder(std::string_view order) const {
    Ints axes;
    for (const char label : order) axes.push_back(AxisOf(label));
    return sym::Transpose(value, axes);
  }

  Var value;
  std::string labels;
};

// With any ellipsis spelled out as `unnamed` axes.
std::string LabelsOf(std::string text, int unnamed) {
  const size_t dots = text.find("...");
  if (dots != text.npos) text.erase(dots, 3);
  if (!std::ranges::all_of(text,
                           [](unsigned char c) { return std::isalpha(c); }))
    throw ValueError("the equation has ", Quote(text),
                     "; expected letters, and at most one ellipsis");
  for (int i = 1; i <= unnamed && dots != text.npos; ++i)
    text.insert(dots, 1, static_cast<char>(i));
  return text;
}

// Takes the diagonals of repeated labels, and sums over those not in `needed`.
Term Simplified(Term term, const std::string& needed) {
  for (int axis = term.value.rank() - 1; axis > 0; --axis) {
    const char label = term.labels[axis];
    const int first = term.AxisOf(label);
    if (first == axis) continue;
    const sym::Shape square = sym::ShapeOf(term.value, 0, axis) +
                              term.SizesOf({&label, 1}) +
                              sym::ShapeOf(term.value, axis + 1);
    const Var diagonal = term.value.Emit(
        "diagonal", {{"Input", sym::ReshapeTo(term.value, square)}},
        {{"axis1", int64_t{first}}, {"axis2", int64_t{axis}}});
    term.value = sym::MoveAxis(diagonal, -1, first);
    term.labels.erase(axis, 1);
  }
  const auto is_summed = [&](char label) {
    return needed.find(label) == needed.npos;
  };
  Ints axes;
  for (const char label : term.labels) {
    if (is_summed(label)) axes.push_back(term.AxisOf(label));
  }
  if (!axes.empty())
    term.value = sym::Cast(Sum(term.value, axes), term.value.dtype());
  std::erase_if(term.labels, is_summed);
  return term;
}

Term Contract(const Term& a, const Term& b, const std::string& needed) {
  std::string batch;
  std::string rows;
  std::string summed;
  std::string columns;
  for (const char label : a.labels)
    (!b.Has(label)                       ? rows
     : needed.find(label) != needed.npos ? batch
                                         : summed) += label;
  for (const char label : b.labels) {
    if (!a.Has(label)) columns += label;
  }
  // A summed axis of size 1 is broadcast too.
  sym::Shape depth = a.SizesOf(summed);
  for (size_t i = 0; i < summed.size(); ++i) {
    const sym::Extent other(b.value, b.AxisOf(summed[i]));
    if (depth[i].hint() == 1) depth[i] = other;
    if (!depth[i].is_known())
      depth[i] = sym::Extent(Where(depth[i].In(a.value) == 1, other.operand(),
                                   depth[i].operand()));
  }
  const auto matrices = [&](const Term& term, const std::string& own) {
    const sym::Shape front = term.SizesOf(batch);
    const sym::Shape free = term.SizesOf(own);
    return sym::ReshapeTo(
        sym::ExpandTo(term.InOrder(batch + own + summed), front + free + depth),
        front + sym::Shape{Product(free), Product(depth)});
  };
  const Var product = a.value.Emit(
      "matmul_v2", {{"X", matrices(a, rows)}, {"Y", matrices(b, columns)}},
      {{"trans_y", true}});
  return {sym::ReshapeTo(product, sym::ShapeOf(product, 0, product.rank() - 2) +
                                      a.SizesOf(rows) + b.SizesOf(columns)),
          batch + rows + columns};
}

void Decompose(CompositeContext& ctx) {
  std::string equation = ctx.Attr<std::string>("equation");
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string left = equation.substr(0, arrow);
  const std::vector<Var> operands = ValuesIn(ctx, "Operands");
  if (std::ranges::count(left, ',') + 1 != std::ssize(operands))
    throw ValueError("the equation ", Quote(equation), " is not one for ",
                     operands.size(), " operands");

  std::vector<Term> terms;
  std::string all;
  int most_unnamed = 0;
  for (size_t start = 0; const Var& x : operands) {
    const std::string text = left.substr(start, left.find(',', start) - start);
    start += text.size() + 1;
    const int unnamed = x.rank() - static_cast<int>(LabelsOf(text, 0).size());
    terms.push_back({x, LabelsOf(text, unnamed)});
    if (std::ssize(terms.back().labels) != x.rank())
      throw ValueError("an operand has the shape ", x.dims(), ", which ",
                       Quote(text), " does not fit");
    most_unnamed = std::max(most_unnamed, unnamed);
    all += terms.back().labels;
  }

  // Without an arrow, the result has the letters that come once, in order.
  std::string right =
      arrow == equation.npos ? "..." : equation.substr(arrow + 2);
  for (char letter = 'A'; letter <= 'z' && arrow == equation.npos; ++letter) {
    if (std::ranges::count(all, letter) == 1) right += letter;
  }
  const std::string result = LabelsOf(right, most_unnamed);
  for (const char label : result) {
    if (all.find(label) == all.npos || std::ranges::count(result, label) > 1)
      throw ValueError("the result is ", Quote(right),
                       "; expected the operands' letters, once each");
  }

  std::string later = all.substr(terms[0].labels.size());
  Term total = Simplified(terms[0], result + later);
  for (size_t i = 1; i < terms.size(); ++i) {
    later.erase(0, terms[i].labels.size());
    total = Contract(total, Simplified(terms[i], result + later + total.labels),
                     result + later);
  }
  ctx.Set("Out", total.InOrder(result));
}

}  // namespace
}  // namespace einsum

void RegisterEinsum(framework::OpRegistry& ops) {
  ops.Add(framework::OpDef(
              "einsum", "Sums of products in Einstein's notation, as in NumPy.")
              .Input("Operands", framework::Arity::kList)
              .Output("Out")
              .Attr<std::string>("equation", "Such as `bij,bjk->bik`.")
              .Composite(einsum::Decompose)
              .SideOutputs({"InnerCache", "XShape"})
              .Trait(ExportTrait::kAsParts)
              .Pir("einsum"));
}

}  // namespace paddle::operators
