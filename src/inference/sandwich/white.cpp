#include <fmt/format.h>

#include "inference/influence.h"
#include "inference/sandwich/meat.h"
#include "linalg/add_scaled.h"

namespace basisfit {
namespace {

void add_levels(Meat& meat, const Sandwich& fit,
                const std::function<ScoredRows(const DesignBlock&)>& scored) {
  const std::vector<double>& sizes = fit.model.uncertainty->independent;
  meat.of_levels.zeros(sizes.size());
  meat.with_levels.zeros(fit.directions.n_rows, sizes.size());
  scan_blocks(fit.dataset, fit.model.basis, [&](const DesignBlock& block, const Batch&) -> Collect {
    ScoredRows rows = scored(block);
    const arma::vec residuals = arma::trans(rows.residuals % rows.roots);
    return [&, residuals, terms = block.terms.local_columns, values = block.terms.local,
            scores = std::move(rows).scores()] {
      for (arma::uword k = 0; k < terms.n_elem; ++k) {
        const arma::uword row = k % terms.n_rows;
        const double score = sizes[terms[k]] * values[k] * residuals[row];
        meat.of_levels[terms[k]] += score * score;
        add_scaled(meat.with_levels.colptr(terms[k]), score, scores.colptr(row), scores.n_rows);
      }
    };
  });
}

}  // namespace

// M = Σ s·sᵀ/(1 − h)ᵏ over the scores s, where k is 1 for HC2 and 2 for HC3.
Meat white_meat(const Sandwich& fit, int variant) {
  std::optional<Predictor> with_levels;
  if (!fit.model.uncertainty.value().independent.empty() && variant >= 2)
    with_levels.emplace(fit.model, Interval{Interval::Of::confidence});
  const auto scored = [&](const DesignBlock& block) {
    ScoredRows rows = fit.rows_of(block);
    arma::rowvec slack =
        1 - rows.weights %
                (with_levels
                     ? arma::rowvec((arma::square(rows.roots).t() %
                                     with_levels->relative_variances(fit.anchored(block.terms)))
                                        .t())
                     : arma::rowvec(arma::sum(arma::square(rows.g))));
    if (with_levels && fit.first_stages != nullptr) slack += rows.unexplained;
    if (variant == 2) rows.residuals /= arma::sqrt(slack);
    if (variant == 3) rows.residuals /= slack;
    rows.residuals(arma::find(slack < kLeverageOfOne)).zeros();
    return rows;
  };
  const auto add = [&](arma::mat& meat, const DesignBlock& block) {
    const arma::mat scores = scored(block).scores();
    meat += scores * scores.t();
  };
  const arma::uword rank = fit.directions.n_rows;
  Meat meat{
      sum_over_rows(fit.dataset, fit.model.basis, arma::mat(rank, rank, arma::fill::zeros), add),
      fit.rows - fit.df, fmt::format("robust (hc{})", variant)};
  if (fit.prints_demeaned_levels()) add_levels(meat, fit, scored);
  for (arma::mat* part :
       std::initializer_list<arma::mat*>{&meat.matrix, &meat.of_levels, &meat.with_levels})
    *part *= variant == 1 ? fit.rows / (fit.rows - fit.df) : 1;
  return meat;
}

}  // namespace basisfit
