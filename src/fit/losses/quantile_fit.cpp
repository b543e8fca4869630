#include "fit/losses/quantile_fit.h"

#include <numbers>
#include "estimate/warnings.h"
#include "fit/basis_fit.h"
#include "model/distributions.h"

namespace basisfit {
namespace {

/// A band around the fit that holds the rows within Hall and Sheather's bandwidth of the quantile,
/// besides those that the fit passes through.
ScaleRule bandwidth_rule(double share, double rows, double df) {
  const double z = critical_value(std::abs(2 * share - 1), {});
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  const double reach = std::cbrt(1.96 * 1.96 * 1.5 * density * density / (2 * z * z + 1) / rows);
  const double on_fit = std::min(df / rows, 1.0);
  return {.share = on_fit + (1 - on_fit) * std::min({2 * reach, 2 * share, 2 - 2 * share, 0.5}),
          .unit = 1};
}

}  // namespace

void QuantileFit::choose_terms(double lambda) {
  const auto kind_of = [](double one) { return one > 0 && one < HUGE_VAL ? 1 : one; };
  if (std::exchange(terms_lambda_, kind_of(lambda)) == kind_of(lambda)) return;
  Estimator& plain = problem_.plain;
  terms_ = arma::conv_to<arma::uvec>::from(plain.elimination(lambda).kept());
  penalized_.reset();
  if (kind_of(lambda) == 1) {
    const Reduction& reduction = plain.penalized().reduction();
    penalized_ = arma::find(reduction.gains() > 0);
    terms_ = arma::join_cols(terms_, reduction.terms()(penalized_));
  }
  columns_.zeros(problem_.spec.size(), terms_.n_elem);
  for (arma::uword k = 0; k < terms_.n_elem; ++k) columns_(terms_[k], k) = 1;
  columns_ = plain.coordinates(lambda).working(std::move(columns_));
  held_.emplace(rows(), plain, columns_, *plain.coordinates(lambda).anchor());
}

// λ·l1·|w/gain| is the loss of one more row, which is scaled like the others of its column.
QuantileSolution QuantileFit::solve_with_penalty(QuantileProblem problem, double lambda) {
  const arma::uword rows = problem.b.n_elem, first = terms_.n_elem - penalized_.n_elem;
  problem.ridge.zeros(terms_.n_elem);
  if (penalized_.is_empty()) return solve_quantile(std::move(problem));
  const Penalized& fit = problem_.plain.penalized();
  const ElasticMix mix = problem_.spec.objective.penalty->mix().value();
  const arma::vec gains = fit.reduction().gains()(penalized_);
  const double summed = lambda * fit.scaling().conversion.lambda_factor;
  problem.ridge.tail(gains.n_elem) = summed * mix.l2 / arma::square(gains);
  if (mix.l1 == 0) return solve_quantile(std::move(problem));
  arma::vec sizes = column_lengths(problem.a) / std::sqrt(rows);
  sizes.replace(0, 1);
  problem.a.resize(rows + gains.n_elem, terms_.n_elem);
  for (arma::vec* list : {&problem.b, &problem.v, &problem.shares}) list->resize(problem.a.n_rows);
  const double most = 4 * arma::accu(problem.v) * std::sqrt(rows);  // Holds any weight at 0.
  for (arma::uword k = 0; k < gains.n_elem; ++k) {
    problem.a(rows + k, first + k) = sizes[first + k];
    problem.v[rows + k] =
        std::min(most, 2 * summed * mix.l1_of(fit.reduction().problem(), penalized_[k]) / gains[k] /
                           sizes[first + k]);
    problem.shares[rows + k] = 0.5;
  }
  QuantileSolution solution = solve_quantile(std::move(problem));
  solution.weights(first + arma::find(solution.on_fit.tail(gains.n_elem))).zeros();
  solution.on_fit.resize(rows);
  return solution;
}

Minimum QuantileFit::at(double lambda) {
  Estimator& plain = problem_.plain;
  choose_terms(lambda);
  const QuantileSolution solution = held_->minimize(
      [&](QuantileProblem problem) { return solve_with_penalty(std::move(problem), lambda); });
  const Coordinates& coordinates = plain.coordinates(lambda);
  arma::vec u(problem_.spec.size(), arma::fill::zeros);
  u(terms_) = solution.weights;

  Estimate estimate;
  estimate.anchor = coordinates.anchor();
  estimate.working = converted<double>(coordinates.working(u));
  estimate.printed = converted<double>(coordinates.printed(u));
  estimate.optimality = solution.optimality;
  estimate.rss =
      std::pow(Wide{length(coordinates.factor().r.times(arma::join_cols(u, arma::vec{-1})))}, 2);
  estimate.df = static_cast<double>(terms_.n_elem);
  if (!penalized_.is_empty()) {
    const Penalized& fit = plain.penalized();
    arma::vec scaled(fit.reduction().terms().n_elem, arma::fill::zeros);
    scaled(penalized_) =
        solution.weights.tail(penalized_.n_elem) / fit.reduction().gains()(penalized_);
    estimate.penalty = lambda * fit.scaling().conversion.lambda_factor *
                       problem_.spec.objective.penalty->value(fit.reduction().problem(), scaled);
    // The fit follows as many rows as it passes through (Li and Zhu).
    const arma::uword free = terms_.n_elem - penalized_.n_elem;
    estimate.df = static_cast<double>(
        std::clamp(arma::accu(solution.on_fit), free, free + arma::accu(scaled != 0)));
  }
  require_finite(estimate);
  Model model = plain.model_of(estimate);
  return {lambda, std::move(estimate), std::move(model)};
}

// With the slopes of ρ as residuals, least squares has twice its gradient. Its curvature is about
// the density of the target.
std::vector<double> QuantileFit::default_grid() {
  const Model model = at(HUGE_VAL).model;
  const double share = problem_.request.loss->quantile.value();
  const auto of = [&](const DesignBlock& block) {
    const arma::vec residuals = WeightedResiduals(model, block).residuals;
    WorkingRows working(residuals.n_elem);
    working.weights.ones();
    working.targets = share - arma::conv_to<arma::vec>::from(residuals < 0);
    return working;
  };
  start_round(with_working_rows(rows(), model.basis, of));
  const Factor& plain = problem_.plain.factor();
  const double sd = plain.spread(plain.target()) / plain.root_weight();
  std::vector<double> grid = basisfit::default_grid(estimator());
  for (double& lambda : grid)
    lambda /= problem_.spec.objective.penalty->selects_terms() || sd == 0 ? 2 : 2 * sd;
  // The slopes of the rows on the fit are not known, so the top of the grid may fall a little
  // short.

  for (int count = 0; count < 20 && problem_.spec.objective.penalty->selects_terms() &&
                      at(grid.front()).estimate.penalty > 0;
       ++count) {
    for (double& lambda : grid) lambda *= 1.1;
  }
  return grid;
}

Fit QuantileFit::fit(const Minimum& minimum) {
  held_.reset();
  terms_lambda_.reset();
  const Factor& plain = problem_.plain.factor();
  const Reweighting weights(
      rows(), minimum.model, nullptr,
      bandwidth_rule(problem_.request.loss->quantile.value(),
                     static_cast<double>(plain.totals.rows), minimum.estimate.df));
  const bool has_density =
      weights.scale() > 1e-11 * plain.size(plain.target()) / plain.root_weight();
  const Reweighted reweighted{.plain = plain,
                              .singletons = {},
                              .solution = &minimum.estimate,
                              .weights = has_density ? &weights : nullptr};
  if (!has_density && problem_.spec.objective.has_inference())
    warn(fmt::format(
        "{}: so many rows lie exactly on the fit that there is no density there, and no "
        "standard errors",
        option::kQuantile));
  return last_round(rows(), reweighted, minimum.lambda);
}

}  // namespace basisfit
