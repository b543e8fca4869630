#include <fmt/format.h>

#include "inference/influence.h"
#include "inference/sandwich/meat.h"

namespace basisfit {

// M = Σ s·sᵀ/(1 − h)ᵏ over the scores s, where k is 1 for HC2 and 2 for HC3.
Meat white_meat(const Sandwich& fit, int variant) {
  std::optional<Predictor> with_levels;
  if (!fit.model.uncertainty.value().independent.empty() && variant >= 2)
    with_levels.emplace(fit.model, Interval{Interval::Of::confidence});
  const auto add = [&](arma::mat& meat, const DesignBlock& block) {
    ScoredRows rows = fit.rows_of(block);
    const arma::rowvec slack =
        1 - rows.weights % (with_levels
                                ? arma::rowvec((block.weights % with_levels->relative_variances(
                                                                    fit.anchored(block.terms)))
                                                   .t())
                                : arma::rowvec(arma::sum(arma::square(rows.g))));
    if (variant == 2) rows.residuals /= arma::sqrt(slack);
    if (variant == 3) rows.residuals /= slack;
    rows.residuals(arma::find(slack < kLeverageOfOne)).zeros();
    const arma::mat scores = std::move(rows).scores();
    meat += scores * scores.t();
  };
  const arma::uword rank = fit.directions.n_rows;
  arma::mat meat =
      sum_over_rows(fit.dataset, fit.model.basis, arma::mat(rank, rank, arma::fill::zeros), add);
  if (variant == 1) meat *= fit.rows / (fit.rows - fit.df);
  return {std::move(meat), fit.rows - fit.df, fmt::format("robust (hc{})", variant)};
}

}  // namespace basisfit
