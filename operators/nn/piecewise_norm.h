// Normalises sets of elements that are too few, or too scattered, for each to
// be one team's. Each piece of a set finds its own mean and spread, a team
// merges those, and each piece applies the result.

#pragma once

#include <algorithm>

#include "operators/nn/normalizer.h"
#include "operators/nn/row_sum.h"
#include "platform/base/ceil_div.h"
#include "platform/for_rows.h"

namespace paddle::operators {

// X as [outer, sets, inner]. Neighbouring pieces belong to neighbouring sets.
struct NormPieces {
  struct Piece {
    int64_t set;
    int64_t first;  // Its first element.
    int64_t count;
  };

  // A piece runs along `inner`. If that is 1 it runs along `outer`, and is one
  // thread's, whose neighbours read the neighbouring elements.
  NormPieces(int64_t outer, int64_t sets, int64_t inner)
      : sets(sets),
        length(inner == 1 ? outer : inner),
        step(inner == 1 ? sets : 1),
        most(std::min<int64_t>(length, inner == 1 ? 32 : 1024)),
        in_line(CeilDiv(length, most)),
        in_set(inner == 1 ? in_line : outer * in_line),
        inner(inner) {}

  // What ForRows should size its teams for.
  int64_t team_length() const { return inner == 1 ? 1 : most; }

  HOSTDEVICE Piece operator[](int64_t index) const {
    const int64_t set = index % sets;
    const int64_t line = index / sets / in_line;
    const int64_t start = index / sets % in_line * most;
    return {set, (line * sets + set) * inner + start * step,
            std::min(most, length - start)};
  }

  int64_t sets;
  int64_t length;  // Of a line.
  int64_t step;
  int64_t most;  // Of elements in a piece.
  int64_t in_line;
  int64_t in_set;
  int64_t inner;
};

template <typename T>
struct PiecewiseNormFunctor {
  enum class Stage : uint8_t { kMeasure, kMerge, kApply };

  struct Moments {
    double count;
    double mean;
    double squares;  // The sum of the squared deviations.
  };

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    if (stage == Stage::kMeasure) return Measure(row, team);
    if (stage == Stage::kMerge) return Merge(row, team);
    Apply(pieces[row], team);
  }

  // part(i) gives the moments of each of `parts`.
  template <typename Team, typename Part>
  HOSTDEVICE static Moments Combine(int64_t parts, Team team, Part part) {
    const auto sum_of = [&](auto term) {
      RowSum<T> sum;
      for (int64_t i = team.lane; i < parts; i += team.size)
        sum.Add(term(part(i)));
      return sum.Over(team);
    };
    const double count = sum_of([](Moments one) { return one.count; });
    const double mean =
        sum_of([](Moments one) { return one.count * one.mean; }) / count;
    return {count, mean, sum_of([mean](Moments one) {
              return one.squares +
                     one.count * (one.mean - mean) * (one.mean - mean);
            })};
  }

  template <typename Team>
  HOSTDEVICE void Measure(int64_t index, Team team) const {
    const NormPieces::Piece piece = pieces[index];
    const Moments all = Combine(piece.count, team, [&](int64_t i) {
      return Moments{1,
                     platform::Convert<double>(
                         normalizer.x[piece.first + i * pieces.step]),
                     0};
    });
    if (team.lane == 0) moments[index] = all;
  }

  template <typename Team>
  HOSTDEVICE void Merge(int64_t set, Team team) const {
    const Moments all = Combine(pieces.in_set, team, [&](int64_t i) {
      return moments[i * pieces.sets + set];
    });
    if (team.lane == 0)
      statistics[set] = normalizer.From(all.mean, all.squares / all.count);
  }

  template <typename Team>
  HOSTDEVICE void Apply(NormPieces::Piece piece, Team team) const {
    const NormRows& rows = normalizer.rows;
    const int64_t channel = piece.set % rows.groups * rows.channels;
    const int64_t begin = piece.first + team.lane * pieces.step;
    const int64_t end = piece.first + piece.count * pieces.step;
    const int64_t step = team.size * pieces.step;
    if (rows.channels == 1)
      return normalizer.Apply(statistics[piece.set], channel, begin, end, step);
    for (int64_t i = begin; i < end; i += step) {
      normalizer.Apply(statistics[piece.set],
                       channel + (i - piece.set * rows.length()) / rows.pixels,
                       i, i + 1, 1);
    }
  }

  Normalizer<T> normalizer;
  NormPieces pieces;
  Moments* moments;
  typename Normalizer<T>::Statistics* statistics;
  Stage stage;
};

// Each set is a row of the normalizer's, or one channel of every sample.
template <typename DeviceContext, typename T>
void NormalizeInPieces(const DeviceContext& device,
                       const Normalizer<T>& normalizer,
                       const NormPieces& pieces) {
  using Functor = PiecewiseNormFunctor<T>;
  using Moments = typename Functor::Moments;
  using Statistics = typename Normalizer<T>::Statistics;
  const int64_t count = pieces.in_set * pieces.sets;
  const auto moments =
      platform::Allocate(device.GetPlace(), count * sizeof(Moments));
  const auto statistics =
      platform::Allocate(device.GetPlace(), pieces.sets * sizeof(Statistics));
  const auto run = [&](typename Functor::Stage stage, int64_t rows,
                       int64_t length) {
    ForRows(device, rows, length, 2,
            Functor{normalizer, pieces, static_cast<Moments*>(moments->data()),
                    static_cast<Statistics*>(statistics->data()), stage});
  };
  run(Functor::Stage::kMeasure, count, pieces.team_length());
  run(Functor::Stage::kMerge, pieces.sets, pieces.in_set);
  run(Functor::Stage::kApply, count, pieces.team_length());
}

}  // namespace paddle::operators
