#include <fmt/format.h>

#include <algorithm>

#include "inference/sandwich/meat.h"
#include "inference/time_order.h"

namespace basisfit {
namespace {

struct CorrelatedSums {
  arma::mat meat;     ///< Σᵢ Σⱼ ρ^|i − j|·gᵢ·gⱼᵀ
  double excess = 0;  ///< What the correlation adds to its trace: the more df that the fit uses up.
  double squares = 0;  ///< Of the residuals.
};

// With mᵢ = gᵢ + ρ·mᵢ₋₁, the sum over j < i is gᵢ·(mᵢ − gᵢ)ᵀ.
CorrelatedSums correlated_sums(const Sandwich& fit, double rho) {
  const arma::uword rank = fit.directions.n_rows;
  CorrelatedSums sums{arma::zeros(rank, rank)};
  arma::vec past(rank, arma::fill::zeros);
  const auto values = [&](const DesignBlock& block) -> arma::mat {
    const ScoredRows rows = fit.rows_of(block);
    return arma::join_cols(rows.g, rows.residuals);
  };
  in_time_order(fit.dataset, fit.model.basis, values,
                [&](const arma::mat& rows, std::span<const double>) {
                  const arma::mat g = rows.head_rows(rank);
                  arma::mat earlier(arma::size(g), arma::fill::none);
                  for (arma::uword i = 0; i < g.n_cols; ++i) {
                    earlier.col(i) = past;
                    past = rho * (past + g.col(i));
                  }
                  sums.meat += g * (2 * earlier + g).t();
                  sums.excess += 2 * arma::accu(g % earlier);
                  sums.squares += arma::accu(arma::square(rows.row(rank)));
                });
  sums.meat = (sums.meat + sums.meat.t()) / 2;
  return sums;
}

}  // namespace

// Terms that change slowly take up some of the correlated noise. That leaves the residuals smaller,
// and their autocorrelation short by about ((1 − ρ²)·excess/2ρ + 2ρ)/N.
Meat autoregressive_meat(const Sandwich& fit, double autocorrelation) {
  const double first = autocorrelation, freedom = fit.rows - fit.df, most = 1 - 1 / fit.rows;
  const double bias =
      ((1 - first * first) * correlated_sums(fit, first).excess / (2 * first) + 2 * first) /
      fit.rows;
  const double rho = std::clamp(first + bias, -most, most);
  CorrelatedSums sums = correlated_sums(fit, rho);
  if (fit.loss != nullptr)
    sums.meat *= sums.squares / freedom;  // Its σ is not that of its residuals.
  const double left = std::max(freedom - sums.excess, 1.0);
  return {.matrix = std::move(sums.meat),
          .freedom = std::min(freedom, left * (1 - rho) / (1 + rho)),
          .name = fmt::format("for noise that is correlated in time ({:.2f})", rho),
          .noise_factor = fit.model.schema.error_column ? 1 : freedom / left};
}

}  // namespace basisfit
