#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "estimate/estimator.h"
#include "inference/singletons.h"

namespace basisfit {

/// Of one fit. NaN is "not defined", and what is absent does not apply.
struct Statistics {
  std::uint64_t rows = 0, rows_dropped = 0, terms = 0, nonzero = 0;
  double lambda = 0, df = NAN, optimality = NAN;
  double tested_df = NAN;  ///< Of `f_statistic`.
  Wide rss = NAN, mse = NAN, r2 = NAN, adj_r2 = NAN, sigma = NAN, sigma_ml = NAN;
  Wide log_likelihood = NAN, aic = NAN, bic = NAN, objective = NAN;
  std::optional<Wide> f_statistic, cv_mse, cv_se, loo_mse, test_mse;
  std::optional<Wide> noise_sd, prior_scale, log_evidence;
  std::optional<Wide> f_p_value, test_mae, test_r2, test_coverage, autocorrelation;
  std::optional<Wide> r2_within;
  std::optional<Wide> cv_mae, naive_rmse;
  std::optional<Wide> first_stage_f, overid_p_value;
  std::optional<Wide> chi2, chi2_p_value;  ///< With known errors.
  // Under another loss than the squared one.
  std::optional<Wide> loss, cv_loss, test_loss, deviance, null_deviance, dispersion;
  std::optional<Wide> auc, cv_auc, test_auc;
};

/// Fills in what follows from the estimate at `statistics.lambda` and the rows it was fitted on.
void add_fit_statistics(Statistics& statistics, const Estimator& estimator,
                        const Estimate& estimate, const Singletons& singletons);

}  // namespace basisfit
