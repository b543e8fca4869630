#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "estimate/objective.h"
#include "model/model.h"
#include "support/precise.h"

namespace basisfit {

/// Of one fit. NaN is "not defined", and what is absent does not apply.
struct Statistics {
  std::uint64_t rows = 0, rows_dropped = 0, terms = 0, nonzero = 0;
  double lambda = 0, df = NAN, optimality = NAN;
  Wide rss = NAN, mse = NAN, r2 = NAN, adj_r2 = NAN, sigma = NAN, sigma_ml = NAN;
  Wide log_likelihood = NAN, aic = NAN, bic = NAN, objective = NAN;
  std::optional<Wide> f_statistic, cv_mse, cv_se, loo_mse, test_mse;
  std::optional<Wide> noise_sd, prior_scale, log_evidence;
};

/// The fit at one λ. Lists over terms start with the intercept's place, even if there is none.
struct PathPoint {
  Statistics statistics;
  std::vector<double> weights;
};

/// The path of one basis.
struct RegularizationPath {
  std::vector<std::string> names;
  std::vector<double> scales;  ///< What each weight is multiplied by in the penalty.
  std::vector<PathPoint> points;
};

struct Choice {
  std::size_t basis = 0, point = 0;
};

struct Paths {
  std::vector<RegularizationPath> by_basis;  ///< One per candidate basis.
  std::map<Criterion, Choice> choices;
};

struct Fit {
  std::size_t basis = 0;  ///< Which of the candidates it has.
  Model model;
  Statistics statistics;
  std::vector<double> std_errors;  ///< Empty unless it is least squares or has a Gaussian prior.
};

}  // namespace basisfit
