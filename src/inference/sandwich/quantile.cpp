#include "design/scan.h"
#include "inference/sandwich/meat.h"

namespace basisfit {

// A row's score is v·s·(share − [r < 0]) times its terms, where the bracket is 1 for that share of
// the rows. Its variance is known better than the few rows beyond a high quantile could show it.
Meat quantile_meat(const Sandwich& fit) {
  const auto add = [&](arma::mat& meat, const DesignBlock& block) {
    ScoredRows rows = fit.rows_of(block);
    rows.g.each_row() %= rows.roots;
    meat += rows.g * rows.g.t();
  };
  const arma::uword rank = fit.directions.n_rows;
  const double share = fit.model.schema.loss->quantile.value();
  const double variance =
      share * (1 - share) * std::pow(fit.loss->scale() / fit.model.uncertainty->sigma, 2);
  return {variance * sum_over_rows(fit.dataset, fit.model.basis,
                                   arma::mat(rank, rank, arma::fill::zeros), add),
          fit.rows - fit.df, "Powell's, for unequal spread"};
}

}  // namespace basisfit
