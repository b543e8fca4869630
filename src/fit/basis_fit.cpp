#include "fit/basis_fit.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "estimate/rounding.h"
#include "estimate/warnings.h"
#include "inference/covariance.h"
#include "inference/statistics.h"
#include "select/grid.h"
#include "support/messages.h"

namespace basisfit {

BasisFit::BasisFit(const SummarizedData& study, const SummarizedBasis& candidate,
                   const Objective& objective)
    : study_(study),
      candidate_(candidate),
      design_(study.schema, candidate.basis, objective),
      estimator_(design_, sum_of(candidate.folds)) {}

std::vector<double> BasisFit::lambdas(const Search& search) {
  if (!design_.objective.is_penalized()) return {0};
  if (design_.objective.prior) return {prior_lambda()};
  if (!search.lambdas.empty()) return search.lambdas;
  if (!search.knots) return default_grid();
  std::vector<double> found;
  knots_ = estimator_.penalized().knots(found);
  return found;
}

double BasisFit::prior_lambda() {
  const Prior& prior = *design_.objective.prior;
  Wide lambda = 0;
  if (design_.objective.has_gaussian_prior()) {
    evidence_ = weigh_evidence(estimator_.penalized(), prior);
    lambda = std::pow(Wide{evidence_->noise_sd} / evidence_->prior_scale, 2);
  } else {
    lambda = 2 * std::pow(Wide{*prior.noise_sd}, 2) / *prior.scale;
  }
  using Limits = std::numeric_limits<double>;
  return static_cast<double>(std::clamp<Wide>(lambda, Limits::min(), Limits::max()));
}

std::vector<double> BasisFit::default_grid() {
  constexpr std::size_t kGridSize = 100;
  const bool wide = design_.basis.size() > estimator_.factor().totals.rows;
  const auto [largest, smallest] = estimator_.penalized().range(wide ? 1e-2 : 1e-4);
  if (!std::isnormal(largest) || !std::isnormal(smallest) || !(largest > smallest)) {
    throw Error("the useful values of λ are beyond the range of double precision",
                "use --standardize, or rescale the data");
  }
  return log_spaced(largest, smallest, kGridSize);
}

// A small table is in memory, so refining it costs next to nothing.
void BasisFit::refine_if_due(bool may_reread) {
  if (refined_ || study_.rows == nullptr) return;
  LeastSquares& fit = estimator_.least_squares();
  refined_ = study_.rows->table().is_small() || (may_reread && fit.is_delicate());
  if (refined_) fit.refine(*study_.rows);
}

std::vector<Estimate> BasisFit::solve(std::span<PathPoint> points, bool may_reread) {
  const Phase phase("solve");
  const std::vector<double> lambdas = lambdas_of(points);
  if (knots_.empty() && estimator_.is_least_squares(std::ranges::min(lambdas))) {
    refine_if_due(may_reread);
  }
  std::vector<Estimate> estimates =
      knots_.empty() ? estimator_.solve(lambdas, Depth::everything) : std::exchange(knots_, {});

  std::vector<Wide> test_errors;
  if (candidate_.test) test_errors = squared_errors(*candidate_.test, estimates);
  std::vector<double> optimality;
  std::vector<double> rounding;
  for (std::size_t k = 0; k < points.size(); ++k) {
    Statistics& statistics = points[k].statistics;
    add_fit_statistics(statistics, estimator_, estimates[k]);
    statistics.rows_dropped = study_.rows_dropped;
    if (candidate_.test) statistics.test_mse = test_errors[k] / candidate_.test->totals().weight;
    points[k].weights = estimates[k].printed;
    optimality.push_back(estimates[k].optimality);
    rounding.push_back(estimates[k].rounding_error);
    if (rounding.back() > kMostRoundingError) {
      statistics.optimality = std::max(statistics.optimality, rounding.back());
    }
  }
  review_optimality(lambdas, optimality, "");
  review_rounding(design_, "the fit", lambdas, rounding);
  return estimates;
}

void BasisFit::complete(RegularizationPath& path, bool reported) {
  const bool at_knots = !knots_.empty();
  const std::vector<Estimate> estimates =
      solve(path.points, reported && study_.candidates.size() == 1);
  if (!reported) return;
  bool reviewed_penalty = false;
  for (std::size_t k = 0; k < estimates.size(); ++k) {
    require_finite(estimates[k]);
    if (!at_knots && estimator_.is_least_squares(path.points[k].statistics.lambda)) {
      review_least_squares(estimator_, estimates[k]);
    } else if (!std::exchange(reviewed_penalty, true)) {
      review_penalty(estimator_);
      path.scales = converted<double>(estimator_.penalized().scaling().scales);
    }
  }
}

Fit BasisFit::fit(PathPoint point) {
  Estimate estimate = std::move(solve({&point, 1}, true).front());
  require_finite(estimate);
  Statistics& statistics = point.statistics;
  Inference inference;
  if (estimator_.is_least_squares(statistics.lambda)) {
    review_least_squares(estimator_, estimate);
    inference = infer(estimator_.least_squares(), static_cast<double>(statistics.sigma),
                      static_cast<double>(statistics.rows) - statistics.df);
  } else {
    review_penalty(estimator_);
  }
  if (evidence_) {
    inference = infer(estimator_.penalized(), evidence_->noise_sd, statistics.lambda);
    statistics.noise_sd = evidence_->noise_sd;
    statistics.prior_scale = evidence_->prior_scale;
    statistics.log_evidence = evidence_->log_likelihood;
    review_evidence(*evidence_, *design_.objective.prior);
  } else if (const auto& prior = design_.objective.prior) {
    statistics.noise_sd = prior->noise_sd;
    statistics.prior_scale = prior->scale;
  }
  if (estimate.rounding_error <= kMostRoundingError) {
    review_rounding(design_, "the standard errors and intervals", {statistics.lambda},
                    {inference.rounding_error});
  }
  Model model{study_.schema,
              design_.basis,
              design_.objective.intercept,
              std::move(estimate.printed),
              std::move(estimate.working),
              converted<double>(*estimate.anchor),
              std::move(inference.uncertainty)};
  return {0, std::move(model), statistics, std::move(inference.std_errors)};
}

std::vector<double> lambdas_of(std::span<const PathPoint> points) {
  std::vector<double> lambdas;
  lambdas.reserve(points.size());
  for (const PathPoint& point : points) lambdas.push_back(point.statistics.lambda);
  return lambdas;
}

}  // namespace basisfit
