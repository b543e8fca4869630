#include "estimate/rounding.h"

#include "linalg/triangle.h"

namespace basisfit {
namespace {

/// A few roundings, relative to a column's magnitude.
constexpr double kFineNoise = 2 * std::numeric_limits<double>::epsilon();
/// Above the solvers' rank tolerance, so that it revives the directions which they take for
/// rounding error. Its effect is scaled down to that of the fine noise.
constexpr double kCoarseNoise = 2e-12;

/// Up to this condition number κ nothing needs measuring. Weights can lose ε·κ², and fitted
/// values ε·κ.
double harmless_condition(Outputs outputs) { return outputs == Outputs::everything ? 3e4 : 1e6; }

/// A residual below this share of the target need not have six digits of its own.
Wide least_residual(const Factor& working) { return 1e-6L * working.size(working.target()); }

Wide relative(Wide change, Wide scale) { return change == 0 ? 0 : std::abs(change) / scale; }

Wide fitted_change(const Factor& working, const Estimate& estimate, const Estimate& other) {
  arma::vec change = arma::vec(other.working) - arma::vec(estimate.working);
  change.resize(change.n_elem + 1);
  change(0) += arma::dot(working.shift - *estimate.anchor, change);
  return relative(length(working.r.times(change)),
                  std::max<Wide>(working.variation(working.target()), least_residual(working)));
}

/// Each weight counts times the size of its term, against the largest such product.
Wide weight_change(const FittedRows& rows, const Estimate& estimate, const Estimate& other) {
  const std::vector<Wide> sizes = named_sizes(rows.spec, rows.working);
  Wide largest = rows.working.size(rows.working.target());
  Wide change = 0;
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    largest = std::max(largest, sizes[j] * std::abs(estimate.printed[j]));
    change = std::max(change, sizes[j] * std::abs(other.printed[j] - estimate.printed[j]));
  }
  return relative(change, largest);
}

/// Raises the estimate's errors to what a solution with this much noise shows.
void compare(Estimate& estimate, Estimate other, double noise, const FittedRows& rows) {
  const Wide share = kFineNoise / noise;
  Wide error = fitted_change(rows.working, estimate, other);
  if (rows.outputs == Outputs::everything) {
    const Wide least_rss = std::pow(least_residual(rows.working), 2);
    error = std::max(error, relative(other.rss - estimate.rss, std::max(estimate.rss, least_rss)));
    // Coarse noise would part terms that are exact copies, and trade their weights.
    if (noise == kFineNoise) error = std::max(error, weight_change(rows, estimate, other));
  }
  const auto scaled = [&](Wide change) {
    return std::isfinite(change) ? share * change : HUGE_VAL;
  };
  estimate.rounding_error = std::max<Wide>(estimate.rounding_error, scaled(error));
  if (rows.held_out.summary == nullptr) return;
  score_on(rows.held_out, {&other, 1});
  const Wide change = other.held_out - estimate.held_out;
  estimate.held_out_error = std::max(estimate.held_out_error, scaled(std::abs(change)));
}

/// The condition number of all terms that are not 0, each measured against its magnitude.
double amplification(const Factor& factor) {
  if (!factor.is_triangular) return HUGE_VAL;
  std::vector<arma::uword> terms;
  for (arma::uword j = 0; j < factor.target(); ++j) {
    if (factor.size(j) > 0) terms.push_back(j);
  }
  arma::mat scaled = factor.r.whole()(arma::uvec(terms), arma::uvec(terms));
  scaled.each_row() /= factor.mean_magnitude(arma::uvec(terms)).t();
  return inverse_norm(scaled);
}

/// The size that fitted values must be accurate against, over that of the target as it is solved.
double residual_share(const Factor& solved, const FittedRows& rows, const Estimate& estimate) {
  const Wide residual = rows.outputs == Outputs::everything
                            ? std::sqrt(estimate.rss)
                            : rows.working.variation(rows.working.target());
  const Wide target = solved.mean_magnitude(solved.target());
  // Nine digits of the target are six of a residual that is a thousandth of it.
  return target > 0
             ? std::min<Wide>(1, 1e3L * std::max(residual, least_residual(rows.working)) / target)
             : 1;
}

}  // namespace

void measure_rounding(const LeastSquares& fit, const FittedRows& rows, Estimate& estimate) {
  const Factor& factor = fit.coordinates().factor();
  const double harmless = harmless_condition(rows.outputs) * residual_share(factor, rows, estimate);
  if (fit.elimination().amplification(factor, harmless) <= harmless) return;
  for (const std::uint64_t seed : {1, 2}) {
    compare(estimate, fit.with_noise(kFineNoise, seed).estimate(rows.outputs), kFineNoise, rows);
  }
}

void measure_rounding(const Penalized& fit, const FittedRows& rows,
                      const std::vector<double>& lambdas, std::vector<Estimate>& estimates) {
  const Factor& factor = fit.coordinates().factor();
  const double of_free_terms = fit.reduction().free().amplification(factor);
  std::optional<double> of_all_terms;
  std::vector<std::size_t> delicate;
  std::vector<double> their_lambdas;
  for (std::size_t k = 0; k < lambdas.size(); ++k) {
    const double harmless =
        harmless_condition(rows.outputs) * residual_share(factor, rows, estimates[k]);
    const Wide most = Wide{harmless} * factor.mean_magnitude(factor.target());
    if (of_free_terms <= harmless && fit.bounds_contributions(lambdas[k], estimates[k], most)) {
      continue;
    }
    if (!of_all_terms) of_all_terms = amplification(factor);
    if (*of_all_terms <= harmless) continue;
    delicate.push_back(k);
    their_lambdas.push_back(lambdas[k]);
  }
  if (delicate.empty()) return;
  std::uint64_t seed = 0;
  for (const double noise : {kFineNoise, kCoarseNoise}) {
    const Penalized noisy = fit.with_noise(noise, ++seed);
    std::vector<Estimate> others = noisy.solve(*noisy.new_solver(), their_lambdas, rows.outputs);
    for (std::size_t i = 0; i < delicate.size(); ++i) {
      compare(estimates[delicate[i]], std::move(others[i]), noise, rows);
    }
  }
}

double variance_error(const Factor& factor, const arma::mat& root) {
  const arma::mat scaled = root.each_col() % factor.mean_magnitude.head(root.n_rows);
  return kFineNoise * length(scaled.memptr(), scaled.n_elem);
}

}  // namespace basisfit
