#include "estimate/penalized.h"

#include <cmath>
#include <limits>
#include <utility>

#include "linalg/triangle.h"

namespace basisfit {

Scaling scaling_of(const Specification& spec, const Factor& factor, double share) {
  const double n = factor.totals.weight;
  const auto sd = [&](std::size_t column) { return factor.spread(column) / std::sqrt(n); };
  // Without an intercept, glmnet takes the target's spread about 0.
  const double target_sd = spec.objective.intercept == Intercept::none
                               ? factor.size(factor.target()) / std::sqrt(n)
                               : sd(factor.target());
  Scaling scaling{spec.objective.conversion(n, share, target_sd), arma::ones(spec.size())};
  for (std::size_t j = 1; spec.objective.standardizes() && j < spec.size(); ++j) {
    const double noise = 2 * std::numeric_limits<double>::epsilon() *
                         spec.penalized_columns.error_factors[j - 1] * factor.size(j);
    if (spec.penalized[j]) scaling.scales(j) = factor.spread(j) > noise ? sd(j) : 0;
    // A constant term would get the weight 0, which its limits may not allow.
    if (scaling.scales(j) == 0 && !spec.lower.is_empty() &&
        (spec.lower[j] > 0 || spec.upper[j] < 0))
      scaling.scales(j) = 1;
  }
  if (!spec.penalty_factors.is_empty()) scaling.scales %= factor_scales(spec);
  return scaling;
}

Penalized::Penalized(const Specification& spec, Eliminated free, const ScalingRule& rule,
                     const arma::mat* products)
    : spec_(spec),
      rule_(rule),
      coordinates_(std::move(free.coordinates)),
      scaling_(rule.fixed != nullptr ? *rule.fixed
                                     : scaling_of(spec, coordinates_.factor(), rule.share)),
      reduction_(spec, coordinates_.factor(), std::move(free.elimination),
                 scaling_.scales / scaling_.conversion.weight_unit, scaling_.measured_on) {
  if (reduction_.terms().is_empty()) return;
  if (products != nullptr && !coordinates_.columns().from_working)
    reduction_.look_up_products(coordinates_.factor(), *products);
  largest_magnitude_ =
      arma::max(coordinates_.factor().mean_magnitude(reduction_.terms()) % reduction_.gains());
}

Penalized Penalized::with_noise(double size, std::uint64_t seed) const {
  // A solver's errors are relative to a whole column, which without a free intercept has its mean.
  return {spec_, {coordinates_.with_noise(size, seed, true), reduction_.free().kept()}, rule_};
}

// λ·P(w) is at most the objective, and the term with the largest column is the cheapest to grow.
bool Penalized::bounds_contributions(double lambda, const Estimate& estimate, Wide most) const {
  const Problem& problem = reduction_.problem();
  if (problem.a.n_cols == 0) return true;
  if (!problem.unpenalized.empty() || spec_.objective.penalty->acts_on_parts()) return false;
  const arma::vec weight{static_cast<double>(most / largest_magnitude_)};
  const Wide objective =
      estimate.objective > 0
          ? estimate.objective * scaling_.conversion.divisor
          : std::pow(std::hypot(Wide{length(problem.b)}, Wide{reduction_.unexplained()}), 2);
  return Wide{lambda} * scaling_.conversion.lambda_factor *
             spec_.objective.penalty->value(Problem(), weight) >=
         objective;
}

std::vector<std::size_t> Penalized::flattened() const {
  std::vector<std::size_t> terms;
  for (const arma::uword term : reduction_.terms()) {
    if (scaling_.scales(term) == 0 && coordinates_.factor().magnitude(term) > 0) {
      terms.push_back(term);
    }
  }
  return terms;
}

std::unique_ptr<Solver> Penalized::new_solver() const {
  return spec_.objective.penalty->solver(reduction_.problem());
}

Solver::Range Penalized::range(Solver& solver, double depth) const {
  const auto [largest, smallest] = solver.range(depth);
  const double factor = scaling_.conversion.lambda_factor;
  double top = largest / factor;
  // Converted back, it must still make every weight exactly 0.
  if (top * factor < largest) top = std::nextafter(top, HUGE_VAL);
  return {top, smallest / factor};
}

std::vector<Estimate> Penalized::solve(Solver& solver, const std::vector<double>& lambdas,
                                       Outputs outputs) const {
  arma::vec summed(lambdas);
  summed.transform([&](double lambda) {
    if (lambda == 0) return lambda;
    return std::max(lambda * scaling_.conversion.lambda_factor, std::numeric_limits<double>::min());
  });
  return estimates(summed, solver.solve(summed, outputs == Outputs::everything), outputs);
}

std::vector<Estimate> Penalized::knots(std::vector<double>& lambdas) const {
  const Penalty& penalty = *spec_.objective.penalty;
  const Knots found = penalty.knot_finder()(reduction_.problem(), penalty);
  lambdas = converted<double>(arma::vec(found.lambdas / scaling_.conversion.lambda_factor));
  return estimates(found.lambdas, found.path, Outputs::everything);
}

std::vector<Estimate> Penalized::estimates(const arma::vec& lambdas, const Path& path,
                                           Outputs outputs) const {
  const Problem& problem = reduction_.problem();
  arma::mat weights = reduction_.all_weights(path.weights, reduction_.free_target());
  std::vector<Estimate> all(lambdas.n_elem);
  if (outputs == Outputs::everything) {
    const arma::mat printed = coordinates_.printed(weights);
    arma::mat residuals = problem.a.times(path.weights);
    residuals.each_col() -= problem.b;
    for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
      Estimate& estimate = all[k];
      estimate.printed.assign(printed.begin_col(k), printed.end_col(k));
      // Scaling there and back may round a weight at its limit.
      for (arma::uword j = 0; j < problem.lower.n_elem; ++j) {
        const arma::uword term = reduction_.terms()[j];
        if (reduction_.gains()[j] == 0) continue;
        if (path.weights(j, k) == problem.lower[j]) estimate.printed[term] = spec_.lower[term];
        if (path.weights(j, k) == problem.upper[j]) estimate.printed[term] = spec_.upper[term];
      }
      estimate.df = static_cast<double>(reduction_.free().rank()) + path.df(k);
      const Wide norm =
          std::hypot(length(residuals.memptr() + k * residuals.n_rows, residuals.n_rows),
                     reduction_.unexplained());
      estimate.rss = norm * norm;
      const Wide penalty = spec_.objective.penalty->value(problem, path.weights.col(k));
      estimate.penalty = penalty == 0 ? 0 : lambdas(k) * penalty;
      estimate.objective = (estimate.rss + estimate.penalty) / scaling_.conversion.divisor;
    }
  }
  for (arma::uword k = 0; k < lambdas.n_elem && spec_.objective.is_relaxed; ++k) {
    all[k].kept = reduction_.free().kept();
    for (const arma::uword term : arma::uvec(reduction_.terms()(arma::find(path.weights.col(k)))))
      all[k].kept.push_back(term);
  }
  weights = coordinates_.working(std::move(weights));
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    all[k].anchor = coordinates_.anchor();
    all[k].working.assign(weights.begin_col(k), weights.end_col(k));
    all[k].optimality = path.optimality(k);
  }
  return all;
}

const Spectrum& Penalized::spectrum() {
  if (!spectrum_) spectrum_ = decompose(reduction_.problem());
  return *spectrum_;
}

Axes Penalized::axes() {
  const Spectrum& svd = spectrum();
  const arma::uword free = reduction_.free().rank();
  const arma::uword count = free + svd.s.n_elem;
  arma::mat solved(reduction_.terms().n_elem, count, arma::fill::zeros);
  for (arma::uword i = 0; i < svd.s.n_elem; ++i) solved.col(free + i) = svd.v.col(i) / svd.s(i);
  return {reduction_.all_weights(solved, arma::eye(free, count)),
          arma::join_cols(arma::vec(arma::vec(free).fill(HUGE_VAL)), svd.s),
          arma::join_cols(reduction_.free_target(), svd.projection)};
}

}  // namespace basisfit
