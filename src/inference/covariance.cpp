#include "inference/covariance.h"

#include <algorithm>
#include <cmath>

#include "estimate/rounding.h"
#include "linalg/triangle.h"

namespace basisfit {

std::vector<std::vector<double>> columns_of(const arma::mat& matrix, bool trim_zeros) {
  std::vector<std::vector<double>> columns;
  for (arma::uword k = 0; k < matrix.n_cols; ++k) {
    std::vector<double>& column = columns.emplace_back(matrix.begin_col(k), matrix.end_col(k));
    while (trim_zeros && !column.empty() && column.back() == 0) column.pop_back();
  }
  return columns;
}

namespace {

/// Adds the prior's variance in the directions that the data do not reach, (I − V·Vᵀ)/λ.
void add_unreached(Inference& inference, Penalized& fit, const arma::mat& printed, double lambda) {
  const Reduction& reduction = fit.reduction();
  const Spectrum& svd = fit.spectrum();
  const double root_lambda = std::sqrt(lambda);
  arma::vec prior(printed.n_rows, arma::fill::zeros);
  prior(reduction.terms()) = reduction.gains() / root_lambda;
  arma::vec stretch = svd.s;
  stretch.transform([&](double s) { return std::hypot(s, root_lambda); });
  arma::mat overlap(arma::size(printed), arma::fill::zeros);
  overlap.rows(reduction.terms()) =
      arma::join_rows(reduction.coupling().t(), svd.v.each_row() % stretch.t()) / root_lambda;

  // Per term, the share of it that is out of reach, where that is too large to have cancelled.
  arma::vec share(printed.n_rows, arma::fill::zeros);
  share(reduction.terms()) = 1 - arma::sum(arma::square(svd.v), 1);
  for (arma::uword j = 0; j < printed.n_rows; ++j) {
    double unreached = 0;
    if (share(j) > 1e-4) {
      unreached = prior(j) * std::sqrt(share(j));
    } else {
      arma::vec row = j == 0 ? fit.coordinates().zero_row() : arma::zeros(printed.n_rows);
      row(j) = 1;
      unreached = length(prior % row - overlap * printed.row(j).t());
    }
    double& error = inference.std_errors[j];
    error = std::hypot(error, inference.uncertainty->sigma * unreached);
  }
  inference.uncertainty->prior = converted<double>(prior);
  inference.uncertainty->overlap = columns_of(overlap, false);
}

/// A level is new where its category's indicators sum to 0 and not to 1.
std::vector<double> variance_of_new_levels(const Specification& spec, const Priors& priors,
                                           const arma::vec& anchor) {
  std::vector<double> weights;
  for (const PartTerms& part : spec.basis.boundaries()) {
    if (!spec.basis.specs()[part.spec].is_category() || !spec.basis.specs()[part.spec].is_shrunk())
      continue;
    const double variance = priors.prior_variance(part.first);
    weights.resize(spec.size());
    weights[0] += variance;
    for (std::size_t j = part.first; j < part.first + part.count; ++j) {
      weights[j] = -variance;
      weights[0] -= variance * anchor[j];
    }
  }
  return weights;
}

}  // namespace

Inference infer(Estimator& estimator, double lambda, double sigma, std::optional<double> freedom) {
  const Specification& spec = estimator.spec();
  if ((freedom && !(*freedom > 0)) || (spec.has_priors && estimator.priors().is_constrained()))
    return {std::vector<double>(spec.size(), NAN), {}};
  const Coordinates& coordinates = estimator.coordinates(lambda);
  auto [root, s, projection] = estimator.axes(lambda);
  for (const arma::uword i : arma::uvec(arma::find_finite(s)))
    root.col(i) *= s(i) / std::hypot(s(i), std::sqrt(lambda));

  Inference inference{
      {}, Uncertainty{sigma, freedom, columns_of(coordinates.working(root), true), {}, {}}};
  const arma::mat printed = coordinates.printed_change(root);
  inference.std_errors = converted<double>(arma::vec(sigma * column_lengths(printed.t())));
  if (spec.has_priors) {
    inference.uncertainty->new_levels =
        variance_of_new_levels(spec, estimator.priors(), *coordinates.anchor());
  } else {
    inference.rounding_error =
        variance_error(coordinates.factor(), root);  // The priors measure their own.
  }
  if (!estimator.is_quadratic(lambda) &&
      estimator.penalized().spectrum().s.n_elem <
          arma::accu(estimator.penalized().reduction().gains() > 0))
    add_unreached(inference, estimator.penalized(), printed, lambda);
  for (const std::size_t term : estimator.dropped(lambda)) inference.std_errors[term] = NAN;
  return inference;
}

double lambda_of(const MarginalLikelihood& prior) {
  return representable(std::pow(Wide{prior.noise_sd} / prior.prior_scale, 2));
}

// Integrating the free terms out takes their rank from the dimensions, and divides by det R.
MarginalLikelihood estimate_prior(Penalized& fit, const Specification& spec) {
  const Factor& factor = fit.coordinates().factor();
  const Totals& totals = factor.totals;
  const Elimination& free = fit.reduction().free();
  // The intercept is one level of them, unless some are absorbed.
  const arma::vec levels =
      spec.basis.absorbs() ? factor.levels->weights() : arma::vec{totals.weight};
  MarginalLikelihood best = maximize_marginal_likelihood(
      fit.spectrum(), static_cast<double>(factor.rows() - free.rank() - (levels.n_elem - 1)),
      fit.reduction().unexplained(), spec.known_noise_sd(), spec.objective.prior.value().scale);
  best.log_likelihood +=
      (totals.log_weight + (std::log(totals.weight) - arma::accu(arma::log(levels)))) / 2;
  for (arma::uword i = 0; i < free.rank(); ++i) {
    best.log_likelihood -= std::log(std::abs(free.r()(i, i)));
  }
  // The flat prior is on the named terms, and a working power is one over its unit.
  if (const auto& from_named = fit.coordinates().columns().from_named) {
    for (const TermMap::Entry& entry : from_named->entries) {
      if (entry.from == entry.to && std::ranges::binary_search(free.kept(), entry.to)) {
        best.log_likelihood += static_cast<double>(std::log(std::abs(entry.value)));
      }
    }
  }
  return best;
}

}  // namespace basisfit
