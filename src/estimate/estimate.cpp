#include "estimate/estimate.h"

#include <algorithm>

namespace basisfit {

std::vector<Wide> squared_errors(const Summary& summary, const std::vector<Estimate>& estimates) {
  std::vector<Wide> errors;
  // Each run of estimates with one anchor is one matrix product.
  for (auto first = estimates.begin(); first != estimates.end();) {
    const auto last = std::find_if(first, estimates.end(), [&](const Estimate& estimate) {
      return estimate.anchor != first->anchor;
    });
    arma::mat weights(first->working.size(), last - first, arma::fill::none);
    for (arma::uword k = 0; k < weights.n_cols; ++k) {
      std::ranges::copy(first[k].working, weights.begin_col(k));
    }
    const std::vector<Wide> more = summary.squared_errors(*first->anchor, weights);
    errors.insert(errors.end(), more.begin(), more.end());
    first = last;
  }
  return errors;
}

}  // namespace basisfit
