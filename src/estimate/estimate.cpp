#include "estimate/estimate.h"

#include <algorithm>

namespace basisfit {

void score_on(const Summary* summary, std::span<Estimate> estimates) {
  if (summary == nullptr || estimates.empty()) return;
  arma::mat residuals(summary->width(), estimates.size(), arma::fill::none);
  for (arma::uword k = 0; k < estimates.size(); ++k) {
    *std::ranges::copy(estimates[k].working, residuals.begin_col(k)).out = -1;
  }
  const std::vector<Wide> sums =
      summary->sums_of_squares(*estimates.front().anchor, std::move(residuals));
  for (std::size_t k = 0; k < sums.size(); ++k) estimates[k].held_out = sums[k];
}

}  // namespace basisfit
