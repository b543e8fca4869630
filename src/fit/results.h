#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fit/options.h"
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
struct Step {
  Statistics statistics;
  std::vector<double> weights;
};

/// The path of one basis.
struct Track {
  std::vector<std::string> names;
  std::vector<double> scales;  ///< What each weight is multiplied by in the penalty.
  std::vector<Step> steps;
};

struct Choice {
  std::size_t track = 0, step = 0;
};

struct Paths {
  std::vector<Track> tracks;  ///< One per candidate basis.
  std::map<Criterion, Choice> choices;
};

struct Fit {
  std::size_t track = 0;
  Model model;
  Statistics statistics;
  std::vector<double> std_errors;  ///< Empty unless it is least squares or has a Gaussian prior.
};

}  // namespace basisfit
