#pragma once

#include <array>
#include <unordered_map>
#include "dataset/timeline.h"
#include "select/held_out.h"

namespace basisfit {

/// What one could forecast without a model: the last value, or that of the last season.
class NaiveForecasts {
 public:
  /// Takes a pass over the rows, which have these steps.
  NaiveForecasts(const Dataset& rows, const Timeline& timeline);

  /// On the scale that is fitted. Both are NaN if its series has no earlier row, or has a time
  /// twice.
  [[nodiscard]] std::array<double, 2> of(const HeldOutRow& held) const;

 private:
  struct Value {
    double time, response;
  };

  std::unordered_map<GroupKey, std::vector<Value>> series_;
  double season_ = 0, slack_;  ///< In days; 0 if there is no season.
};

}  // namespace basisfit
