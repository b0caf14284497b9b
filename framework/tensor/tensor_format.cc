#include "framework/tensor/tensor_format.h"

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>
#include <vector>

#include "platform/base/parse_number.h"
#include "platform/base/text.h"

namespace paddle::framework {
namespace {

constexpr int64_t kMostUnabridged = 100;
constexpr int64_t kMostShown = 256;
constexpr size_t kLineWidth = 80;
constexpr int64_t kGap = -1;

// The double with the fewest digits that still rounds to `value` in `dtype`, so
// that float32's 0.1 shows as 0.1.
double Shorten(double value, DataType dtype) {
  constexpr int kMostFloat32Digits = 9;
  if (dtype == DataType::kFloat64 || !std::isfinite(value)) return value;
  for (int digits = 1; digits <= kMostFloat32Digits; ++digits) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.begin(), text.end(), value,
                                    std::chars_format::general, digits)
                          .ptr;
    const double shorter =
        platform::ParseNumber<double>({text.data(), end}).value_or(value);
    const double rounded = VisitDataType(dtype, [&]<typename T>() {
      return platform::Convert<double>(platform::Convert<T>(shorter));
    });
    if (rounded == value) return shorter;
  }
  return value;
}

class Formatter {
 public:
  Formatter(const Tensor& tensor, int indent)
      : tensor_(tensor), indent_(indent), column_(indent) {
    ChooseIndices();
    Collect(0, 0);
  }

  std::string Format() && {
    Print(0);
    return std::move(text_);
  }

 private:
  // Inner axes get their share of kMostShown first, which bounds the text at
  // any rank.
  void ChooseIndices() {
    shown_.resize(tensor_.rank());
    const bool abridge = tensor_.numel() > kMostUnabridged;
    int64_t room = kMostShown;
    for (int axis = tensor_.rank() - 1; axis >= 0; --axis) {
      const int64_t size = tensor_.dims()[axis];
      const int64_t most = abridge ? std::clamp<int64_t>(room, 1, 6) : size;
      const int64_t count = std::min(size, most);
      std::vector<int64_t>& shown = shown_[axis];
      for (int64_t i = 0; i < (count + 1) / 2; ++i) shown.push_back(i);
      if (count < size) shown.push_back(kGap);
      for (int64_t i = size - count / 2; i < size; ++i) shown.push_back(i);
      room /= count;
    }
  }

  void Collect(int axis, int64_t index) {
    if (axis == tensor_.rank()) {
      Scalar value = tensor_.At(index);
      if (IsFloat(tensor_.dtype())) {
        value = Shorten(value.To<double>(), tensor_.dtype());
      }
      width_ = std::max(width_, cells_.emplace_back(StrCat(value)).size());
      return;
    }
    for (const int64_t i : shown_[axis]) {
      if (i != kGap) Collect(axis + 1, index * tensor_.dims()[axis] + i);
    }
  }

  void Print(int axis) {
    if (axis == tensor_.rank()) {
      const std::string& cell = cells_[next_cell_++];
      Append(std::string(width_ - cell.size(), ' ') + cell);
      return;
    }
    Append("[");
    for (const int64_t i : shown_[axis]) {
      if (i != 0) Separate(axis);
      if (i == kGap) {
        Append("...");
      } else {
        Print(axis + 1);
      }
    }
    Append("]");
  }

  void Separate(int axis) {
    const int inner_axes = tensor_.rank() - 1 - axis;
    if (inner_axes == 0 && column_ + width_ + 4 <= kLineWidth) {
      Append(", ");
      return;
    }
    text_ += inner_axes < 2 ? ",\n" : ",\n\n";
    column_ = 0;
    Append(std::string(indent_ + axis + 1, ' '));
  }

  void Append(const std::string& text) {
    text_ += text;
    column_ += text.size();
  }

  const Tensor& tensor_;
  size_t indent_;
  size_t column_;
  std::vector<std::vector<int64_t>> shown_;  // Indices, by axis.
  std::vector<std::string> cells_;
  size_t width_ = 0;
  size_t next_cell_ = 0;
  std::string text_;
};

}  // namespace

std::string FormatValues(const Tensor& tensor, int indent) {
  return tensor.numel() == 0 ? "[]" : Formatter(tensor, indent).Format();
}

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  if (!tensor.defined()) return out << "undefined";
  return out << tensor.meta() << '\n' << FormatValues(tensor);
}

}  // namespace paddle::framework
