#pragma once

#include <map>
#include "report/plot/scatter.h"

namespace basisfit {

/// The share of events along some value, in bins that have about equal weights. It holds no rows.
class BinnedShares {
 public:
  /// `place` says where the value lies in its range, from 0 to 1.
  void add(std::size_t group, double place, double value, double target, double weight);
  /// Each bin at its mean value. If the values are `levels`, each has a bin.
  [[nodiscard]] std::vector<Scatter::Point> points(bool levels) const;

 private:
  struct Bin {
    double rows = 0, weight = 0, values = 0, events = 0;

    void operator+=(const Bin& more);
  };
  std::map<std::size_t, std::map<double, Bin>> cells_;  ///< By group and by place, finely.
};

}  // namespace basisfit
