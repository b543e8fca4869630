#include <fmt/format.h>

#include "design/scan.h"
#include "inference/influence.h"
#include "inference/sandwich/meat.h"
#include "model/predict/predictor.h"
#include "support/text.h"

namespace basisfit {
namespace {

struct WhiteSums {
  arma::mat meat;
  std::uint64_t rows_fitted_exactly = 0;

  void operator+=(const WhiteSums& more) {
    meat += more.meat;
    rows_fitted_exactly += more.rows_fitted_exactly;
  }
};

}  // namespace

// M = Σ s·sᵀ/(1 − h)ᵏ over the scores s, where k is 1 for HC2 and 2 for HC3.
Meat white_meat(const Sandwich& fit, int variant) {
  std::optional<Predictor> with_levels;
  if (!fit.model.uncertainty.value().independent.empty() && variant >= 2)
    with_levels.emplace(fit.model, Interval{Interval::Of::confidence});
  const auto add = [&](WhiteSums& sums, const DesignBlock& block) {
    const WeightedResiduals rows(fit.model, block, fit.anchored);
    arma::mat scores = fit.orthonormal(rows);
    arma::rowvec slack = 1 - arma::sum(arma::square(scores));
    if (with_levels) slack = 1 - (block.weights % with_levels->relative_variances(rows.z)).t();
    arma::rowvec residuals = fit.scaled_residuals(rows);
    if (variant == 2) residuals /= arma::sqrt(slack);
    if (variant == 3) residuals /= slack;
    const arma::uvec exact = arma::find(slack < kLeverageOfOne);
    residuals(exact).zeros();
    scores.each_row() %= residuals;
    sums += {scores * scores.t(), exact.n_elem};
  };
  const arma::uword rank = fit.directions.n_rows;
  WhiteSums sums =
      sum_over_rows(fit.dataset, fit.model.basis, WhiteSums{arma::zeros(rank, rank)}, add);
  if (sums.rows_fitted_exactly > 0 && !fit.model.basis.absorbs()) {
    warn(fmt::format(
        "{} hc{}: {} with a leverage of 1, as for a level with one row; such a row has no "
        "residual, so the errors of the weights that rest on it are too small. {} diagnostics "
        "shows the leverages",
        option::kSe, variant, counted(sums.rows_fitted_exactly, "row"), option::kPrint));
  }
  if (variant == 1) sums.meat *= fit.rows / (fit.rows - fit.df);
  return {std::move(sums.meat), fit.rows - fit.df, fmt::format("robust (hc{})", variant)};
}

}  // namespace basisfit
