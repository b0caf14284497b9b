#pragma once

#include <cmath>
#include <type_traits>

#include "operators/engines/reduce/reducers.h"

namespace paddle::operators {

// A sum over a row of T, of which each thread in ForRows' team adds its share.
// It has more digits than T, so that a long row costs the result none.
template <typename T>
class RowSum {
 public:
  HOSTDEVICE void Add(double term) {
    total_ = Rule::Merge(total_, reduce::Widen<Total>(term));
  }

  template <typename Team>
  HOSTDEVICE double Over(Team team) const {
    if constexpr (std::is_same_v<Total, double>) {
      return team.Sum(total_);
    } else {
      // Beside an infinite sum, the error is NaN.
      return team.Sum(std::isfinite(total_.sum) ? total_.sum + total_.error
                                                : total_.sum);
    }
  }

 private:
  using Total = std::conditional_t<std::is_same_v<T, double>,
                                   reduce::Compensated, double>;
  using Rule = reduce::Sum<Total>;

  Total total_{};
};

}  // namespace paddle::operators
