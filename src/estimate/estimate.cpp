#include "estimate/estimate.h"

#include <algorithm>

#include "estimate/absent_levels.h"

namespace basisfit {

void score_on(const TestRows& rows, std::span<Estimate> estimates) {
  const auto [summary, absent] = rows;
  if (summary == nullptr || estimates.empty()) return;
  arma::mat residuals(summary->width(), estimates.size(), arma::fill::none);
  for (arma::uword k = 0; k < estimates.size(); ++k) {
    std::vector<double> working = estimates[k].working;
    if (absent != nullptr) absent->fill_in(working, *estimates[k].anchor);
    *std::ranges::copy(working, residuals.begin_col(k)).out = -1;
  }
  const std::vector<Wide> sums =
      summary->sums_of_squares(*estimates.front().anchor, std::move(residuals));
  for (std::size_t k = 0; k < sums.size(); ++k) estimates[k].held_out = sums[k];
}

}  // namespace basisfit
