#include "model/covariance_root.h"

#include <algorithm>
#include <utility>

#include "linalg/triangle.h"
#include "linalg/wide_columns.h"
#include "model/distributions.h"
#include "support/machine.h"

namespace basisfit {
namespace {

/// The part of a posterior's root that lies in the directions which the data do not reach.
arma::mat unreached_root(const Model& model, const Uncertainty& uncertainty,
                         const arma::mat& reached) {
  arma::mat prior = arma::diagmat(arma::vec(uncertainty.prior));
  if (const auto to_named = model.basis.map_to(model.basis.as_named(model.schema))) {
    convert_columns(prior, [&](const std::vector<Wide>& u) { return to_named->weights(u); });
  }
  if (model.intercept == Intercept::free) prior.row(0).zeros();  // The terms are centred already.
  return prior - reached * padded_rows(uncertainty.overlap, reached.n_rows);
}

}  // namespace

arma::mat padded_rows(const std::vector<std::vector<double>>& rows, std::size_t width) {
  arma::mat matrix(rows.size(), width, arma::fill::zeros);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    for (std::size_t j = 0; j < rows[k].size(); ++j) matrix.at(k, j) = rows[k][j];
  }
  return matrix;
}

arma::mat CovarianceRoot::covariance() const {
  require_memory(2.0 * sizeof(double) * factor.n_rows * factor.n_rows,
                 "the covariance of the weights", "use fewer terms");
  arma::mat whole = arma::symmatu((factor.each_row() % signs.t()) * factor.t());
  if (!independent.is_empty()) whole.diag() += arma::square(independent);
  return whole;
}

CovarianceRoot CovarianceRoot::of(const arma::uvec& weights) const {
  constexpr double kCopies = 6;
  const arma::uvec own = independent.is_empty() ? arma::uvec() : arma::find(independent(weights));
  require_memory(kCopies * sizeof(double) * weights.n_elem * own.n_elem,
                 "the covariance of so many levels", "print the weights instead");
  CovarianceRoot some{factor.rows(weights), arma::join_cols(signs, arma::ones(own.n_elem))};
  some.factor.resize(weights.n_elem, some.signs.n_elem);
  for (arma::uword k = 0; k < own.n_elem; ++k)
    some.factor(own[k], factor.n_cols + k) = independent(weights[own[k]]);
  return some;
}

arma::uvec CovarianceRoot::is_blind() const {
  if (arma::all(signs)) return arma::zeros<arma::uvec>(factor.n_rows);
  return column_lengths(factor.cols(arma::find(signs == 0)).t()) >
         kBlindShare * column_lengths(factor.t());
}

arma::vec CovarianceRoot::std_errors() const {
  arma::vec errors(factor.n_rows);
  for (arma::uword j = 0; j < factor.n_rows; ++j) {
    Wide variance = independent.is_empty() ? 0 : Wide{independent[j]} * independent[j];
    for (arma::uword k = 0; k < factor.n_cols; ++k) {
      variance += Wide{signs[k]} * factor.at(j, k) * factor.at(j, k);
    }
    errors[j] = static_cast<double>(std::sqrt(variance));
  }
  errors(arma::find(is_blind())).fill(NAN);
  return errors;
}

CovarianceRoot working_covariance(const Model& model) {
  constexpr double kCopies = 3;
  const Uncertainty& uncertainty = model.uncertainty.value();
  const std::size_t size = model.working_weights.size();
  const std::size_t columns = uncertainty.root_columns.size() + uncertainty.prior.size();
  require_memory(kCopies * sizeof(double) * size * columns, "the covariance of the weights",
                 "use fewer terms");
  arma::mat factor(size, uncertainty.root_columns.size(), arma::fill::zeros);
  for (arma::uword k = 0; k < factor.n_cols; ++k)
    std::ranges::copy(uncertainty.root_columns[k], factor.colptr(k));
  if (!uncertainty.prior.empty()) {
    factor = arma::join_rows(factor, unreached_root(model, uncertainty, factor));
  }
  arma::vec signs(factor.n_cols, arma::fill::ones);
  signs.head(uncertainty.subtracted + uncertainty.blind).zeros();
  signs.head(uncertainty.subtracted).fill(-1);
  factor *= uncertainty.sigma;
  return {std::move(factor), std::move(signs),
          uncertainty.sigma * arma::vec(uncertainty.independent)};
}

void spell_out_prior(Model& model) {
  if (!model.uncertainty || model.uncertainty->prior.empty()) return;
  Uncertainty& uncertainty = *model.uncertainty;
  const double sigma = std::exchange(uncertainty.sigma, 1);
  const arma::mat root = working_covariance(model).factor;
  for (arma::uword k = uncertainty.root_columns.size(); k < root.n_cols; ++k) {
    if (!root.col(k).is_zero())
      uncertainty.root_columns.emplace_back(root.begin_col(k), root.end_col(k));
  }
  uncertainty.sigma = sigma;
  uncertainty.prior.clear();
  uncertainty.overlap.clear();
}

arma::mat printed_changes(const Model& model, arma::mat changes) {
  const auto to_working = model.basis.as_named(model.schema).map_to(model.basis);
  if (model.basis.absorbs() && !to_working)
    return changes;  // Only the intercept would differ, which is not printed.
  convert_columns(changes, [&](std::vector<Wide> u) {
    for (std::size_t j = 1; j < u.size(); ++j) u[0] -= u[j] * model.anchor[j];
    return to_working ? to_working->weights(u) : u;
  });
  return changes;
}

CovarianceRoot printed_covariance(const Model& model) {
  CovarianceRoot root = working_covariance(model);
  root.factor = printed_changes(model, std::move(root.factor));
  return root;
}

std::vector<double> std_errors_of(const Model& model) {
  std::vector<double> errors(model.weights.size(), NAN);
  if (!model.uncertainty) return errors;
  const arma::vec found = printed_covariance(model).std_errors();
  for (std::size_t j = 0; j < errors.size(); ++j) {
    if (found[j] != 0 || model.weights[j] != 0) errors[j] = found[j];
  }
  return errors;
}

// With F = U·diag(s)·Wᵀ, V⁻¹ = U·diag(1/s)·(Wᵀ·signs·W)⁻¹·diag(1/s)·Uᵀ, and V is never formed.
WaldTest wald_test(const arma::vec& estimates, const CovarianceRoot& root,
                   std::optional<double> freedom) {
  constexpr double kLeastSingularValue = 1e-11;
  const arma::uword count = estimates.n_elem;
  if (count == 0 || root.factor.n_cols < count || freedom == 0 || arma::any(root.is_blind()))
    return {};
  const arma::vec scales = arma::max(arma::abs(root.factor), 1);
  const arma::mat scaled = root.factor.each_col() / scales;
  arma::mat u, w, middle;
  arma::vec s;
  if (!scaled.is_finite() || !arma::svd_econ(u, s, w, scaled)) return {};
  if (s.min() <= kLeastSingularValue * s.max()) return {};
  if (!arma::inv_sympd(middle, arma::symmatu(w.t() * (w.each_col() % root.signs)))) return {};
  const arma::vec whitened = (u.t() * (estimates / scales)) / s;
  const double f = arma::dot(whitened, middle * whitened) / static_cast<double>(count);
  return {f, f_tail(f, static_cast<double>(count), freedom)};
}

}  // namespace basisfit
