#pragma once

#include "basis/request.h"
#include "dataset/dataset.h"

namespace basisfit {

/// What --basis auto starts from under --time.
struct SeriesTerms {
  std::vector<std::string> summands;  ///< As a formula writes them.
  std::optional<AveragedTerms> averaged;
  bool has_trend = false;  ///< Otherwise the time is an input like any other.
};

/// The calendar's seasons that these rows can show and, if they are series of regular steps, lags
/// of the target and a straight trend. Unless they may be averaged, those are shrunk.
SeriesTerms series_terms(const Dataset& rows, std::optional<double> horizon, bool may_average);

}  // namespace basisfit
