#include "inference/statistics.h"

#include <algorithm>
#include <numbers>

#include "estimate/rounding.h"

namespace basisfit {

void add_fit_statistics(Statistics& statistics, const Estimator& estimator,
                        const Estimate& estimate) {
  const Factor& factor = estimator.factor();
  const Objective& objective = estimator.spec().objective;
  const double spread = objective.intercept != Intercept::none ? factor.variation(factor.target())
                                                               : factor.size(factor.target());
  add_fit_statistics(statistics, objective, factor.totals, spread, estimate);
}

void add_fit_statistics(Statistics& statistics, const Objective& objective, const Totals& totals,
                        Wide spread, const Estimate& estimate) {
  const Wide rows = totals.rows;
  const Wide rss = estimate.rss;
  const Wide df = estimate.df;
  const Wide base_df = objective.intercept != Intercept::none ? 1 : 0;
  const Wide tss = spread * spread;
  const Wide variance = rows > df ? rss / (rows - df) : NAN;

  Statistics& s = statistics;
  s.rows = totals.rows;
  s.terms = estimate.printed.size() - 1;
  s.nonzero = s.terms - std::count(estimate.printed.begin() + 1, estimate.printed.end(), 0.0);
  s.df = estimate.df;
  const bool has_lost_digits = estimate.rounding_error > kMostRoundingError;
  s.optimality = std::max(estimate.optimality, has_lost_digits ? estimate.rounding_error : 0);
  s.objective = estimate.objective;
  s.rss = rss;
  s.mse = rss / totals.weight;
  s.sigma = std::sqrt(variance);
  s.sigma_ml = std::sqrt(rss / rows);
  if (tss > 0) {
    // A fit that is the mean explains nothing, whatever the two sums' last digits say.
    const bool is_mean = s.nonzero == 0 && objective.intercept == Intercept::free;
    s.r2 = is_mean ? 0 : 1 - rss / tss;
    s.adj_r2 = rows > df ? 1 - (1 - s.r2) * (rows - base_df) / (rows - df) : NAN;
  }
  if (rows > df) {
    const Wide per_row = std::log(2 * std::numbers::pi_v<Wide> * rss / rows) + 1;
    s.log_likelihood = (totals.log_weight - rows * per_row) / 2;
    s.aic = -2 * s.log_likelihood + 2 * (df + 1);
    s.bic = -2 * s.log_likelihood + std::log(rows) * (df + 1);
  }
  if (s.lambda == 0 && !objective.nonnegative && df > base_df) {
    s.f_statistic = std::max<Wide>(tss - rss, 0) / (df - base_df) / variance;
  }
}

}  // namespace basisfit
