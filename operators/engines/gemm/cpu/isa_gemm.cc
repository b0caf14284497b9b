// One product on one thread, compiled for each vector instruction set. It is
// cut into blocks that stay in the caches, and an operand is packed only where
// it is read often enough to repay that.

#ifndef PADDLET_ISA_SCALAR

#include "operators/engines/gemm/cpu/cpu_gemm.h"
#include "operators/engines/gemm/cpu/isa_tiles.h"

namespace paddle::operators::PADDLET_ISA {
namespace {

constexpr int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }

// The length of the fewest equal pieces that are at most `most` long, rounded
// up to a multiple of `unit`, which `most` is.
constexpr int64_t PieceOf(int64_t size, int64_t most, int64_t unit) {
  if (size <= most) return (size + unit - 1) / unit * unit;
  const int64_t pieces = (size + most - 1) / most;
  return ((size - 1) / pieces / unit + 1) * unit;
}

template <typename T>
class Multiplier {
 public:
  Multiplier(const PackingBuffers& buffers, bool uses_pairs)
      : buffers_(buffers), uses_pairs_(uses_pairs) {}

  void Run(const Product<T, T>& product) const {
    if (SuitsDots(product)) return ByDots(product);
    const Product<T, T> turned = {
        product.b.Transposed(), product.a.Transposed(), product.c.Transposed(),
        product.columns,        product.rows,           product.depth,
        product.alpha,          product.accumulates};
    if (SuitsDots(turned)) return ByDots(turned);
    const bool is_column = product.columns == 1 && product.c.row_stride == 1;
    ByTiles(is_column && product.a.row_stride == 1 ? turned : product);
  }

 private:
  using Sum = SumOf<T>;
  static constexpr bool kWidens = !std::is_same_v<T, Sum>;
  static constexpr bool kMayPair =
      std::is_same_v<T, platform::bfloat16> && kVectorBytes == 64;
  static constexpr int64_t kStep = kLanesOf<T>;
  static constexpr int64_t kPanel = kTileVectors * kStep;
  static constexpr int64_t kMostDepth = 1536 / sizeof(Sum);
  static constexpr int64_t kBand =
      48;  // The rows of A that are packed at once.
  // Not a power of two, or the rows would evict one another.
  static constexpr int64_t kPitch = kMostDepth + 64 / sizeof(Sum);
  static_assert(kBand * kPitch * sizeof(Sum) <= PackingBuffers::kBytesOfA);

  // Tiles would leave most of their lanes empty, or have to transpose B.
  static bool SuitsDots(const Product<T, T>& product) {
    return product.a.column_stride == 1 && product.columns <= kStep / 2 &&
           product.depth >= 2 * kStep * product.columns;
  }

  void ByDots(const Product<T, T>& product) const {
    // In pieces, which keeps the sums short and B in the nearest cache.
    const int64_t piece = PieceOf(product.depth, 16384 / sizeof(Sum), kStep);
    for (int64_t k = 0; k < product.depth; k += piece) {
      for (int64_t x = 0; x < product.columns; x += kDotColumns) {
        Product<T, T> part = product;
        part.a = product.a.From(0, k);
        part.b = product.b.From(k, x);
        part.c = product.c.From(0, x);
        part.columns = Least(kDotColumns, product.columns - x);
        part.depth = Least(piece, product.depth - k);
        part.accumulates = product.accumulates || k > 0;
        if (part.b.row_stride != 1) part.b = WithDenseColumns(part);
        (part.columns == 1 ? Dot<1, T> : Dot<kDotColumns, T>)(part);
      }
    }
  }

  Matrix<const T> WithDenseColumns(const Product<T, T>& part) const {
    T* to = reinterpret_cast<T*>(buffers_.b);
    for (int64_t x = 0; x < part.columns; ++x) {
      for (int64_t k = 0; k < part.depth; ++k)
        to[x * part.depth + k] = *part.b.From(k, x).data;
    }
    return {to, 1, part.depth};
  }

  void ByTiles(const Product<T, T>& product) const {
    if (product.rows == 1 && product.b.column_stride == 1 &&
        product.columns > 2 * kPanel)
      return SumWholeRows(product);
    constexpr int64_t kNearestCache = 16 << 10;
    const int64_t line_bytes = product.b.row_stride * int64_t{sizeof(T)};
    const bool packs_b =
        product.b.column_stride != 1 ||
        (product.rows > 2 * kTileRows &&
         (kWidens || product.depth * line_bytes > kNearestCache));
    // Where B is read as it lies, a few long rows at a time are as many as the
    // hardware can prefetch.
    const int64_t depth =
        PieceOf(product.depth,
                packs_b || line_bytes <= 512 ||
                        product.depth * line_bytes <= buffers_.bytes_of_b
                    ? kMostDepth
                    : 16,
                1);
    const int64_t width = PieceOf(
        product.columns,
        buffers_.bytes_of_b / (depth * kPanel * int64_t{sizeof(Sum)}) * kPanel,
        kPanel);
    for (int64_t x = 0; x < product.columns; x += width) {
      for (int64_t k = 0; k < product.depth; k += depth) {
        MultiplyBlock(
            {product.a.From(0, k), product.b.From(k, x), product.c.From(0, x),
             product.rows, Least(width, product.columns - x),
             Least(depth, product.depth - k), product.alpha,
             product.accumulates || k > 0},
            packs_b);
      }
    }
  }

  // A few rows of A stay in the nearest cache, while B's panels go past them.
  void MultiplyBlock(const Product<T, T>& block, bool packs_b) const {
    // A panel that ends within a vector is always packed.
    const int64_t in_place = packs_b ? 0
                             : block.columns % kStep == 0
                                 ? block.columns
                                 : block.columns / kPanel * kPanel;
    Sum* panels = reinterpret_cast<Sum*>(buffers_.b);
    if (in_place < block.columns) {
      PackPanels(block.b.From(0, in_place), block.depth,
                 block.columns - in_place, panels);
    }
    if constexpr (kMayPair) {
      if (uses_pairs_ && packs_b) return MultiplyPairs(block, panels);
    }
    for (int64_t top = 0; top < block.rows; top += kBand) {
      const int64_t rows = Least(kBand, block.rows - top);
      const Matrix<const Sum> band = BandOf(block, top, rows);
      for (int64_t y = 0; y < rows; y += kTileRows) {
        for (int64_t x = 0; x < block.columns; x += kPanel) {
          const auto multiply = [&]<typename B>(Matrix<const B> panel) {
            MultiplyTile<B>({band.From(y, 0), panel, block.c.From(top + y, x),
                             Least(kTileRows, rows - y),
                             Least(kPanel, block.columns - x), block.depth,
                             block.alpha, block.accumulates});
          };
          if (x < in_place) {
            multiply(block.b.From(0, x));
          } else {
            multiply(Matrix<const Sum>{panels + (x - in_place) * block.depth,
                                       kPanel, 1});
          }
        }
      }
    }
  }

  void MultiplyPairs(const Product<T, T>& block, float* panels) const {
    for (int64_t x = 0; x < block.columns; x += kPanel)
      PairRows(panels + x * block.depth, block.depth, kPanel);
    auto* band = reinterpret_cast<float*>(buffers_.a);
    for (int64_t y = 0; y < block.rows; y += kTileRows) {
      if (y % kBand == 0) BandOf(block, y, Least(kBand, block.rows - y));
      float* a = band + y % kBand * kPitch;
      const int64_t rows = Least(kTileRows, block.rows - y);
      for (int64_t i = 0; i < rows; ++i)
        PairColumns(a + i * kPitch, block.depth);
      for (int64_t x = 0; x < block.columns; x += kPanel) {
        MultiplyTile<Pair>(
            {{a, kPitch, 1},
             {reinterpret_cast<const Pair*>(panels + x * block.depth), kPanel,
              1},
             block.c.From(y, x),
             rows,
             Least(kPanel, block.columns - x),
             (block.depth + 1) / 2,
             block.alpha,
             block.accumulates});
      }
    }
  }

  // In the order in which B lies in memory.
  static void PackPanels(Matrix<const T> b, int64_t depth, int64_t columns,
                         Sum* panels) {
    const int64_t lines = b.column_stride == 1 ? 8 : depth;
    for (int64_t k = 0; k < depth; k += lines) {
      for (int64_t x = 0; x < columns; x += kPanel) {
        PackRows(b.From(k, x), Least(lines, depth - k),
                 Least(kPanel, columns - x), panels + x * depth + k * kPanel,
                 kPanel);
      }
    }
  }

  Matrix<const Sum> BandOf(const Product<T, T>& block, int64_t top,
                           int64_t rows) const {
    if constexpr (!kWidens) {
      if (block.a.column_stride <= kBand) return block.a.From(top, 0);
    }
    Sum* band = reinterpret_cast<Sum*>(buffers_.a);
    PackRows(block.a.From(top, 0), rows, block.depth, band, kPitch);
    return {band, kPitch, 1};
  }

  const PackingBuffers& buffers_;
  const bool uses_pairs_;
};

template <typename T>
void MultiplyAs(const Gemm& gemm, const PackingBuffers& buffers,
                bool uses_pairs = false) {
  const auto operand = [](const Gemm::Matrices& matrices) {
    return Matrix<const T>{static_cast<T*>(matrices.data), matrices.row_stride,
                           matrices.column_stride};
  };
  Multiplier<T>(buffers, uses_pairs)
      .Run({operand(gemm.a),
            operand(gemm.b),
            {static_cast<SumOf<T>*>(gemm.c.data), gemm.c.row_stride, 1},
            gemm.rows,
            gemm.columns,
            gemm.depth,
            static_cast<SumOf<T>>(gemm.alpha),
            gemm.accumulates});
}

}  // namespace

void MultiplyOne(const Gemm& gemm, const PackingBuffers& buffers,
                 bool uses_pairs) {
  using enum framework::DataType;
  switch (gemm.dtype) {
    case kFloat16:
      return MultiplyAs<platform::float16>(gemm, buffers);
    case kBFloat16:
      return MultiplyAs<platform::bfloat16>(gemm, buffers, uses_pairs);
    case kFloat32:
      return MultiplyAs<float>(gemm, buffers);
    case kFloat64:
      return MultiplyAs<double>(gemm, buffers);
    case kInt32:  // Integers wrap, so the sign makes no difference.
    case kUInt32:
      return MultiplyAs<uint32_t>(gemm, buffers);
    default:
      return MultiplyAs<uint64_t>(gemm, buffers);
  }
}

}  // namespace paddle::operators::PADDLET_ISA

#endif  // PADDLET_ISA_SCALAR
