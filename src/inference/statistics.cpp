#include "inference/statistics.h"

#include <algorithm>
#include <numbers>

#include "estimate/rounding.h"
#include "linalg/triangle.h"

namespace basisfit {

namespace {

/// The test of the printed terms, against the absorbed levels alone.
void add_within_statistics(Statistics& s, const Estimator& estimator, double df) {
  const Specification& spec = estimator.spec();
  const Factor& factor = estimator.factor();
  std::vector<std::size_t> terms = spec.all_terms();
  terms.resize(1 + spec.basis.absorbed_terms());
  const Elimination absorbed(factor, terms, spec.unpenalized_columns.error_factors);
  arma::vec target = factor.r.col(factor.target());
  absorbed.reflect(target);
  const Wide left =
      std::pow(Wide{length(target.memptr() + absorbed.rank(), target.n_elem - absorbed.rank())}, 2);
  s.r2_within = left > 0 ? 1 - s.rss / left : NAN;
  s.tested_df = df - static_cast<double>(absorbed.rank() + factor.level_rank() - 1);
  if (s.f_statistic)
    s.f_statistic = std::max<Wide>(left - s.rss, 0) / s.tested_df / (s.sigma * s.sigma);
}

}  // namespace

void add_fit_statistics(Statistics& statistics, const Estimator& estimator,
                        const Estimate& estimate, const Singletons& singletons) {
  const Factor& factor = estimator.factor();
  const Basis& basis = estimator.spec().basis;
  const Objective& objective = estimator.spec().objective;
  const Totals& alone = singletons.totals;
  const Totals totals{factor.totals.rows - alone.rows, factor.totals.weight - alone.weight,
                      factor.totals.log_weight - alone.log_weight};
  const Wide spread = objective.intercept != Intercept::none ? factor.spread(factor.target())
                                                             : factor.size(factor.target());
  const Wide rows = totals.rows;
  const Wide rss = estimate.rss;
  const Wide df = estimate.df - static_cast<double>(alone.rows);
  const Wide base_df = objective.intercept != Intercept::none ? 1 : 0;
  const Wide distance = singletons.mean - factor.mean(factor.target());
  const Wide tss =
      spread * spread - singletons.variation -
      (alone.rows > 0 ? distance * distance * alone.weight * factor.totals.weight / totals.weight
                      : 0);
  const Wide variance = rows > df ? rss / (rows - df) : NAN;

  Statistics& s = statistics;
  s.rows = totals.rows;
  s.terms = basis.size() - basis.absorbed_terms();
  if (const auto& demeaned = basis.demeaned(); demeaned && !demeaned->spec.is_absorbed())
    s.terms += demeaned->spec.whole("levels") - demeaned->spec.whole("first");
  s.nonzero = s.terms - std::count(estimate.printed.begin() + 1 + basis.absorbed_terms(),
                                   estimate.printed.end(), 0.0);
  s.df = static_cast<double>(df);
  const bool has_lost_digits = estimate.rounding_error > kMostRoundingError;
  s.optimality = std::max(estimate.optimality, has_lost_digits ? estimate.rounding_error : 0);
  s.objective = estimate.objective;
  s.rss = rss;
  s.mse = rss / totals.weight;
  s.sigma = std::sqrt(variance);
  s.sigma_ml = std::sqrt(rss / rows);
  if (tss > 0) {
    // A fit that is the mean explains nothing, whatever the two sums' last digits say.
    const bool is_mean = s.nonzero == 0 && objective.intercept == Intercept::free && !factor.levels;
    s.r2 = is_mean ? 0 : 1 - rss / tss;
    s.adj_r2 = rows > df ? 1 - (1 - s.r2) * (rows - base_df) / (rows - df) : NAN;
  }
  if (rows > df) {
    const Wide per_row = std::log(2 * std::numbers::pi_v<Wide> * rss / rows) + 1;
    s.log_likelihood = (totals.log_weight - rows * per_row) / 2;
    s.aic = -2 * s.log_likelihood + 2 * (df + 1);
    s.bic = -2 * s.log_likelihood + std::log(rows) * (df + 1);
  }
  s.tested_df = static_cast<double>(df - base_df);
  if (estimator.is_least_squares(s.lambda) && df > base_df) {
    s.f_statistic = std::max<Wide>(tss - rss, 0) / (df - base_df) / variance;
  }
  if (basis.absorbs()) add_within_statistics(s, estimator, estimate.df);
}

}  // namespace basisfit
