#include "fit/losses/minimizer.h"

#include "estimate/warnings.h"
#include "fit/basis_fit.h"

namespace basisfit {

std::vector<double> Minimizer::default_grid() {
  at(HUGE_VAL);
  return basisfit::default_grid(estimator());
}

const Singletons& Minimizer::singletons() {
  if (!singletons_) singletons_ = singletons_of(rows_, problem_.data.schema, problem_.spec.basis);
  return *singletons_;
}

void Minimizer::set_rows(Dataset rows) {
  rows_ = std::move(rows);
  singletons_.reset();
}

Summary Minimizer::summary_of(const Dataset& working) {
  View view = problem_.view;
  view.rows = working.without_folds();
  view.shared = nullptr;
  Summaries summaries = std::move(summarize_view(view, needs_qr_, false).by_basis.front());
  summaries.erase(kTestKey);
  return sum_of(summaries);
}

Factor Minimizer::factor_of(const Dataset& working, const Summary& summary) {
  std::optional<Factor> factor = factorize(summary, problem_.spec.has_priors);
  needs_qr_ = needs_qr_ || !factor;
  return factor ? std::move(*factor) : factor_of(working);
}

void Minimizer::start_round(const Dataset& working, const Summary& summary) {
  estimator_ = std::make_unique<Estimator>(problem_.spec, factor_of(working, summary), scaling_);
}

Minimum Minimizer::solve_round(double lambda) {
  if (problem_.spec.objective.has_gaussian_prior())
    lambda = lambda_of(estimate_prior(estimator().penalized(), problem_.spec));
  Estimate estimate;
  estimator().solve({lambda}, Outputs::everything, {},
                    [&](std::size_t, const Estimate& found) { estimate = found; });
  require_finite(estimate);
  Model model = estimator().model_of(estimate);
  return {lambda, std::move(estimate), std::move(model)};
}

Fit Minimizer::last_round(const Dataset& working, const Reweighted& reweighted, double lambda,
                          const std::function<void(Fit&, Estimator&, const Estimate&)>& then) {
  View view = problem_.view;
  view.rows = working;
  view.reweighted = &reweighted;
  FitRequest request = problem_.request.only_model({lambda});
  request.loss = losses().front();
  request.objective.infinite = infinite_;
  request.inference = problem_.request.inference;

  if (request.inference.is_conformal()) request.inference.interval.reset();
  for (;; needs_qr_ = true) {
    SummarizedData data = summarize_data(view, needs_qr_);
    data.schema = problem_.data.schema;  // It knows the levels whose rows were all set aside.
    data.series = problem_.data.series;
    data.sorted_by = problem_.data.sorted_by;
    data.scaling = scaling_;
    BasisFit round(data, 0, request);
    const std::optional<RegularizationPath> path = round.path();
    if (!path) continue;
    Fit fit = round.fit(path->points.front());
    if (then) then(fit, round.estimator(), round.estimate());
    return fit;
  }
}

}  // namespace basisfit
