#include "inference/covariance.h"

#include <algorithm>
#include <cmath>

#include "estimate/rounding.h"
#include "linalg/triangle.h"

namespace basisfit {
namespace {

std::vector<std::vector<double>> columns_of(const arma::mat& matrix, bool trim_zeros) {
  std::vector<std::vector<double>> columns;
  for (arma::uword k = 0; k < matrix.n_cols; ++k) {
    std::vector<double>& column = columns.emplace_back(matrix.begin_col(k), matrix.end_col(k));
    while (trim_zeros && !column.empty() && column.back() == 0) column.pop_back();
  }
  return columns;
}

/// Given a root of the covariance over σ². Row j of `printed` is what the j-th weight has of it.
Inference inference_from(const Coordinates& coordinates, const arma::mat& root,
                         const arma::mat& printed, double sigma) {
  Inference inference{{},
                      Uncertainty{sigma, {}, columns_of(coordinates.working(root), true), {}, {}},
                      variance_error(coordinates.factor(), root)};
  const arma::mat by_term = printed.t();
  for (arma::uword j = 0; j < by_term.n_cols; ++j) {
    inference.std_errors.push_back(sigma *
                                   length(by_term.memptr() + j * by_term.n_rows, by_term.n_rows));
  }
  return inference;
}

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

void leave_dependent_undefined(Inference& inference, const Elimination& elimination) {
  for (const Dependent& dependent : elimination.dependent()) {
    inference.std_errors[dependent.column] = NAN;
  }
}

}  // namespace

Inference infer(const LeastSquares& fit, double sigma, std::optional<double> freedom) {
  if (freedom && !(*freedom > 0))
    return {std::vector<double>(fit.coordinates().factor().target(), NAN), {}};
  const arma::mat root = fit.axes().directions;
  Inference inference =
      inference_from(fit.coordinates(), root, fit.coordinates().printed_change(root), sigma);
  inference.uncertainty->freedom = freedom;
  leave_dependent_undefined(inference, fit.elimination());
  return inference;
}

Inference infer(Penalized& fit, double sigma, double lambda) {
  Axes axes = fit.axes();
  for (arma::uword i = 0; i < axes.s.n_elem; ++i) {
    if (std::isinf(axes.s(i))) continue;
    axes.directions.col(i) *= axes.s(i) / std::hypot(axes.s(i), std::sqrt(lambda));
  }
  const arma::mat printed = fit.coordinates().printed_change(axes.directions);
  Inference inference = inference_from(fit.coordinates(), axes.directions, printed, sigma);
  if (fit.spectrum().s.n_elem < arma::accu(fit.reduction().gains() > 0)) {
    add_unreached(inference, fit, printed, lambda);
  }
  leave_dependent_undefined(inference, fit.reduction().free());
  return inference;
}

Inference infer(const Smoother& fit, const Specification& spec) {
  if (fit.is_constrained()) return {std::vector<double>(spec.size(), NAN), {}};
  const arma::mat root = fit.axes().directions;
  Inference inference = inference_from(fit.coordinates(), root,
                                       fit.coordinates().printed_change(root), fit.noise_sd());
  inference.rounding_error = 0;  // The smoother has measured its own.
  for (const std::size_t term : fit.dropped()) inference.std_errors[term] = NAN;

  // A level is new where its category's indicators sum to 0 and not to 1.
  std::vector<double>& new_levels = inference.uncertainty->new_levels;
  for (const PartTerms& part : spec.basis.boundaries()) {
    if (!spec.basis.specs()[part.spec].is_category() || !spec.basis.specs()[part.spec].is_shrunk())
      continue;
    const double variance = fit.prior_variance(part.first);
    new_levels.resize(spec.size());
    new_levels[0] += variance;
    for (std::size_t j = part.first; j < part.first + part.count; ++j) {
      new_levels[j] = -variance;
      new_levels[0] -= variance * (*fit.coordinates().anchor())[j];
    }
  }
  return inference;
}

// Integrating the free terms out takes their rank from the dimensions, and divides by det R.
double lambda_of(const MarginalLikelihood& prior) {
  return representable(std::pow(Wide{prior.noise_sd} / prior.prior_scale, 2));
}

MarginalLikelihood estimate_prior(Penalized& fit, const Specification& spec) {
  Prior prior = spec.objective.prior.value();
  if (spec.schema.error_column) prior.noise_sd = 1;
  const Totals& totals = fit.coordinates().factor().totals;
  const Elimination& free = fit.reduction().free();
  // The intercept is one level of them, unless some are absorbed.
  const auto& absorbed = fit.coordinates().factor().levels;
  const arma::vec levels = absorbed ? absorbed->weights() : arma::vec{totals.weight};
  MarginalLikelihood best = maximize_marginal_likelihood(
      fit.spectrum(), static_cast<double>(totals.rows - free.rank() - (levels.n_elem - 1)),
      fit.reduction().unexplained(), prior.noise_sd, prior.scale);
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
