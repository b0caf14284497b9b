#include "operators/engines/lu/lu.h"

#include <Eigen/Core>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "operators/engines/elementwise/cpu/cast.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/engines/rows/loops.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Tensor;

// One matrix with its right-hand sides beside it, which become the solutions.
class System {
 public:
  System(Tensor& systems, int64_t index)
      : systems_(systems),
        n_(systems.dims()[1]),
        width_(systems.dims()[2]),
        origin_(index * n_ * width_),
        data_(systems.data<double>() + origin_) {}

  double determinant() const { return determinant_; }

  // These two return false if the matrix is singular.
  bool Solve() {
    for (int64_t k = 0; k < n_; ++k) {
      const int64_t best = k + Pivot(Row(k) + k, n_ - k, width_);
      if (!Exchange(k, best, Row(best)[k], k)) return false;
      for (int64_t row = k + 1; row < n_; ++row)
        SubtractRow(row, Row(row)[k] / Row(k)[k], k, k + 1);
    }
    for (int64_t k = n_; k-- > 0;) {
      for (int64_t row = k + 1; row < n_; ++row)
        SubtractRow(k, Row(k)[row], row, n_);
      DivideSolution(k);
    }
    return true;
  }

  // Nearly all of the work is then in matrix products.
  bool SolveInBlocks(const RowLoops& loops) {
    Tensor room(DataType::kFloat64, {kBlock, n_});
    for (int64_t k = 0; k < n_; k += kBlock) {
      const int64_t size = std::min(kBlock, n_ - k);
      const int64_t next = k + size;
      Tensor panel = room.View({size, n_ - k}, {n_, 1});
      panel.CopyFrom(Transposed(Box(k, n_, k, next)));
      if (!FactorPanel(loops, panel.data<double>(), k, size)) return false;
      Box(k, next, k, next).CopyFrom(Transposed(panel.Slice(1, 0, size)));
      for (int64_t i = 1; i < size; ++i) {
        loops.subtract({i, Row(k + i) + k, 1, Row(k) + next, width_},
                       width_ - next, Row(k + i) + next);
      }
      if (next == n_) break;
      SubtractProduct(Transposed(panel.Slice(1, size, n_ - next)),
                      Box(k, next, next, width_), Box(next, n_, next, width_));
    }
    for (int64_t end = n_; end > 0 && width_ > n_; end -= kBlock) {
      const int64_t first = std::max<int64_t>(end - kBlock, 0);
      for (int64_t k = end; k-- > first;) {
        loops.subtract(
            {end - k - 1, Row(k) + k + 1, 1, Row(k + 1) + n_, width_},
            width_ - n_, Row(k) + n_);
        DivideSolution(k);
      }
      if (first == 0) break;
      SubtractProduct(Box(0, first, first, end), Box(first, end, n_, width_),
                      Box(0, first, n_, width_));
    }
    return true;
  }

 private:
  using Elements = Eigen::Map<Eigen::ArrayXd>;

  static constexpr int64_t kBlock = 32;

  static int64_t Pivot(const double* column, int64_t count, int64_t stride) {
    int64_t best = 0;
    double greatest = std::abs(column[0]);
    for (int64_t i = 1; i < count; ++i) {
      if (const double size = std::abs(column[i * stride]); size > greatest)
          [[unlikely]] {
        best = i;
        greatest = size;
      }
    }
    return best;
  }

  static void SubtractProduct(const Tensor& a, const Tensor& b, Tensor from) {
    MatMul(a, b, std::move(from), {.alpha = -1, .accumulates = true});
  }

  double* Row(int64_t row) const { return data_ + row * width_; }

  Elements Tail(int64_t row, int64_t column) const {
    return {Row(row) + column, width_ - column};
  }

  Tensor Box(int64_t top, int64_t bottom, int64_t left, int64_t right) const {
    return systems_.View({bottom - top, right - left}, {width_, 1},
                         origin_ + top * width_ + left);
  }

  // Takes the row `best` for the kth, from a column on.
  bool Exchange(int64_t k, int64_t best, double pivot, int64_t column) {
    determinant_ *= best == k ? pivot : -pivot;
    if (best != k) Tail(k, column).swap(Tail(best, column));
    return pivot != 0;
  }

  void SubtractRow(int64_t row, double factor, int64_t other, int64_t column) {
    Tail(row, column) -= factor * Tail(other, column);
  }

  void DivideSolution(int64_t k) {
    const double pivot = Row(k)[k];
    Tail(k, n_) /= pivot;
  }

  // Factors `size` columns from the kth, which `panel` holds as rows. Each is
  // brought up to date only when its turn comes.
  bool FactorPanel(const RowLoops& loops, double* panel, int64_t k,
                   int64_t size) {
    const int64_t height = n_ - k;
    for (int64_t j = 0; j < size; ++j) {
      double* column = panel + j * n_;
      for (int64_t earlier = 0; earlier < j; ++earlier) {
        const double factor = column[earlier];
        const int64_t count = j - earlier - 1;
        Elements(column + earlier + 1, count) -=
            factor * Elements(panel + earlier * (n_ + 1) + 1, count);
      }
      loops.subtract({j, column, 1, panel + j, n_}, height - j, column + j);
      const int64_t best = j + Pivot(column + j, height - j, 1);
      const double pivot = column[best];
      if (!Exchange(k + j, k + best, pivot, k + size)) return false;
      for (int64_t i = 0; i < size; ++i)
        std::swap(panel[i * n_ + j], panel[i * n_ + best]);
      Elements(column + j + 1, height - j - 1) /= pivot;
    }
    return true;
  }

  const Tensor& systems_;
  int64_t n_;
  int64_t width_;
  int64_t origin_;
  double* data_;
  double determinant_ = 1;
};

}  // namespace

bool SolveOnCpu(platform::Isa isa, const Tensor& a, const Tensor& b, Tensor out,
                double* determinants) {
  const int64_t n = a.dims()[1];
  const int64_t m = b.dims()[2];
  const auto convert = [isa](const Tensor& from, Tensor to) {
    to.CopyFrom(from.dtype() == to.dtype() ? from
                                           : DenseAs(isa, from, to.dtype()));
  };
  Tensor systems(DataType::kFloat64, {a.dims()[0], n, n + m});
  convert(a, systems.Slice(2, 0, n));
  if (m > 0) convert(b, systems.Slice(2, n, m));
  const RowLoops* loops = n >= kLeastBlockedSize ? FindRowLoops(isa) : nullptr;
  std::atomic<bool> are_regular = true;
  platform::ParallelFor(
      a.dims()[0],
      static_cast<double>(n * n) * (4 + static_cast<double>(n + m) / 20),
      [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          System system(systems, i);
          if (!(loops ? system.SolveInBlocks(*loops) : system.Solve()))
            are_regular = false;
          if (determinants != nullptr) determinants[i] = system.determinant();
        }
      });
  if (m > 0) convert(systems.Slice(2, n, m), std::move(out));
  return are_regular;
}

}  // namespace paddle::operators
