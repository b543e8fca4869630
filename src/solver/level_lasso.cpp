#include "solver/level_lasso.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include "linalg/cross_products.h"
#include "linalg/triangle.h"
#include "solver/warm_lasso.h"

namespace basisfit {
namespace {

arma::vec with_target(const arma::vec& w) { return arma::join_cols(w, arma::vec{-1}); }

}  // namespace

double LevelProducts::squares(const arma::vec& w, const arma::vec& a) const {
  const arma::vec u = with_target(w);
  return std::max(arma::dot(u, head * u + 2 * border * a) + arma::dot(border.row(0).t() % a, a),
                  0.0);
}

LevelLasso::LevelLasso(const LevelProducts& products)
    : counts_(products.border.row(0).t()),
      norms_(arma::sqrt(products.head.diag())),
      means_(products.border.each_row() / (counts_ + (counts_ == 0)).t()),
      within_(arma::symmatu(products.head - means_ * products.border.t())),
      w_(norms_.n_elem - 1, arma::fill::zeros) {}

bool LevelLasso::is_well_conditioned() const {
  constexpr double kMostCondition = 1000;
  if (!(norms_.min() > 1e-100 && norms_.max() < 1e100)) return false;
  arma::mat scaled = arma::trimatu(within_ / (norms_ * norms_.t()));
  return factor_in_place(scaled) && inverse_norm(scaled, kMostCondition) <= kMostCondition;
}

LevelLasso::Levels LevelLasso::levels_at(const arma::vec& w, const Penalties& of_terms,
                                         const Penalties& of_levels) const {
  const arma::vec u = with_target(w), residuals = -means_.t() * u;
  Levels levels{arma::zeros(counts_.n_elem), counts_ % residuals,
                (arma::dot(u, within_ * u) + arma::dot(of_terms.l2 % w, w)) / 2 +
                    arma::dot(of_terms.l1, arma::abs(w))};
  for (arma::uword k = 0; k < counts_.n_elem; ++k) {
    double& sum = levels.residual_sums[k];
    levels.objective += sum * residuals[k] / 2;
    const double excess = std::abs(sum) - of_levels.l1[k];
    if (excess <= 0) continue;
    const double size = excess / (counts_[k] + of_levels.l2[k]);
    levels.objective -= excess * size / 2;
    levels.weights[k] = std::copysign(size, sum);
    sum = std::copysign(of_levels.l1[k] + of_levels.l2[k] * size, sum);
  }
  return levels;
}

// A level with a weight follows its mean residual, but for the share that the L2 part holds back.
arma::mat LevelLasso::hessian(const Penalties& of_terms, const Penalties& of_levels) const {
  arma::mat held(w_.n_elem, counts_.n_elem, arma::fill::none);
  arma::uword used = 0;
  for (arma::uword k = 0; k < counts_.n_elem; ++k) {
    const double share =
        levels_.weights[k] == 0 ? 1 : of_levels.l2[k] / (counts_[k] + of_levels.l2[k]);
    if (share > 0) held.col(used++) = std::sqrt(share * counts_[k]) * means_.col(k).head(w_.n_elem);
  }
  arma::mat sum =
      within_.submat(0, 0, arma::size(w_.n_elem, w_.n_elem)) + arma::diagmat(of_terms.l2);
  if (used > 0) add_outer_products(arma::mat(held.memptr(), w_.n_elem, used, false, true), sum);
  return arma::symmatu(sum);
}

arma::vec LevelLasso::descent(const Penalties& of_terms) const {
  const arma::vec all = means_ * levels_.residual_sums - within_ * with_target(w_);
  return all.head(w_.n_elem) - of_terms.l2 % w_;
}

bool LevelLasso::minimize(const Penalties& of_terms, const Penalties& of_levels) {
  constexpr int kMostSteps = 100;
  constexpr double kLeastChange = 1e-14;
  const double target = norms_.back();
  levels_ = levels_at(w_, of_terms, of_levels);
  bool keeps_signs = false;
  for (int count = 0; count < kMostSteps; ++count) {
    const arma::vec pull = descent(of_terms);
    const arma::vec violations =
        arma::abs(pull - arma::sign(w_) % of_terms.l1) - (w_ == 0) % of_terms.l1;
    optimality_ = std::max(arma::max(violations / norms_.head(w_.n_elem)) / target, 0.0);
    if (keeps_signs || optimality_ <= kLeastChange) return true;
    std::optional<arma::vec> next =
        WarmLasso(hessian(of_terms, of_levels)).minimize(w_, pull, of_terms.l1);
    if (!next) return false;
    Levels moved = levels_at(*next, of_terms, of_levels);
    keeps_signs = arma::all(arma::sign(moved.weights) == arma::sign(levels_.weights));
    while (!keeps_signs && moved.objective > levels_.objective + kLeastChange * target * target) {
      *next = (*next + w_) / 2;
      moved = levels_at(*next, of_terms, of_levels);
    }
    w_ = std::move(*next);
    levels_ = std::move(moved);
  }
  return false;
}

}  // namespace basisfit
