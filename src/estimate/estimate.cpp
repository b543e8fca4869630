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

arma::vec fitted_values(const Estimate& estimate, const Basis& basis, const DesignBlock& block) {
  arma::vec values =
      shifted(block.terms, {}, estimate.anchor->memptr()).times(estimate.working.data()) +
      estimate.anchor->back();
  if (!basis.set_aside()) return values;
  const std::vector<double> levels = block.inputs.column(basis.set_aside()->input());
  for (arma::uword i = 0; i < values.n_elem; ++i) {
    const auto level = static_cast<arma::uword>(levels[i]);
    if (level < estimate.level_effects.n_elem) values[i] += estimate.level_effects[level];
  }
  return values;
}

}  // namespace basisfit
