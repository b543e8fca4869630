#include "summary/spreads.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>

#include "linalg/triangle.h"
#include "support/parallel.h"

namespace basisfit {

std::shared_ptr<const Spreads> spreads_of(const arma::mat& rows) {
  const arma::vec roots = rows.col(0);
  const auto count = static_cast<int>(rows.n_rows);
  Spreads found{arma::dot(roots, roots), arma::ones(rows.n_cols), arma::zeros(rows.n_cols)};
  arma::vec lengths(rows.n_cols, arma::fill::zeros);
  in_stretches(rows.n_cols, rows.n_rows, [&](arma::uword first, arma::uword end) {
    arma::vec centred(rows.n_rows, arma::fill::none);
    for (arma::uword j = std::max<arma::uword>(first, 1); j < end; ++j) {
      std::copy_n(rows.colptr(j), count, centred.memptr());
      found.means[j] = cblas_ddot(count, roots.memptr(), 1, centred.memptr(), 1) / found.weight;
      cblas_daxpy(count, -found.means[j], roots.memptr(), 1, centred.memptr(), 1);
      lengths[j] = length(centred);
    }
  });
  const auto is_moderate = [](double x) {
    return x == 0 || (std::abs(x) > 1e-80 && std::abs(x) < 1e80);
  };
  if (!is_moderate(found.weight) || !std::ranges::all_of(found.means, is_moderate) ||
      !std::ranges::all_of(lengths, is_moderate))
    return nullptr;
  found.squares = arma::square(lengths);
  return std::make_shared<const Spreads>(std::move(found));
}

// The variation within the pieces, plus that between their means.
std::optional<Spreads> pooled(std::span<const std::shared_ptr<const Spreads>> pieces) {
  constexpr double kLeastShareOfVariation = 1e-6;
  const arma::uword width = pieces.front()->means.n_elem;
  Spreads all{0, arma::zeros(width), arma::zeros(width)};
  for (const auto& piece : pieces) all.weight += piece->weight;
  for (const auto& piece : pieces) all.means += piece->weight / all.weight * piece->means;
  all.means[0] = 1;
  for (const auto& piece : pieces)
    all.squares += piece->squares + piece->weight * arma::square(piece->means - all.means);
  for (arma::uword j = 1; j < width; ++j) {
    if (all.squares[j] < kLeastShareOfVariation * all.weight * all.means[j] * all.means[j])
      return {};
  }
  return all;
}

}  // namespace basisfit
