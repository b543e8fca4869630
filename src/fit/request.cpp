#include "fit/request.h"

#include "support/error.h"

namespace basisfit {

namespace {

bool has_term_without_prior(const Basis& basis) {
  std::size_t count = basis.size() - basis.absorbed_terms();
  for (const PartPrior& prior : basis.priors()) count -= prior.precisions.n_rows;
  return count > 0;
}

void refuse(bool is_given, const std::string& flags, const std::string& what,
            const std::string& hint) {
  if (is_given) throw UsageError(fmt::format("{} cannot go with {}", flags, what), hint);
}

void require_suitable_for_loss(const Basis& basis, const FitRequest& request) {
  constexpr std::size_t kMostTermsOfQuantile = 2000;
  const Objective& objective = request.objective;
  const std::string what = request.loss->quantile ? spelled(option::kQuantile)
                                                  : fmt::format("a {} model", request.loss->name);
  refuse(request.search.criterion == Criterion::loo, fmt::format("{} loo", option::kSelect), what,
         fmt::format("use {}", option::kCv));
  refuse(request.search.knots, spelled(option::kKnots), what,
         fmt::format("its path is not straight between them; give {} a grid", option::kLambda));
  if (request.inference.interval) require_interval(*request.loss, request.inference.interval->of);
  if (!request.loss->quantile) return;
  refuse(
      basis.has_priors() || objective.prior,
      fmt::format("smooth(), shrink() and {}", option::kPrior), what,
      fmt::format("a quantile has no likelihood to set their scale by; use spline(x) or {} ridge",
                  option::kSolver));
  refuse(basis.absorbs(), spelled(option::kAbsorb), what, "make the column an input");
  refuse(objective.is_constrained() || objective.is_relaxed || !objective.penalty->mix(),
         fmt::format("{}, {}, {} and other solvers than ridge, lasso and elastic-net",
                     option::kBounds, option::kNonnegative, option::kRelax),
         what, "");
  refuse(objective.convention > Convention::mean,
         fmt::format("{} sklearn and glmnet", option::kConvention), what,
         fmt::format("{} mean is that of scikit-learn's QuantileRegressor", option::kConvention));
  refuse(basis.size() > kMostTermsOfQuantile, counted(basis.size(), "term"), what,
         fmt::format("it takes {} at most", kMostTermsOfQuantile));
}

}  // namespace

FitRequest FitRequest::only_model(std::vector<double> lambdas) const {
  FitRequest request;
  request.objective = objective;
  request.loss = loss;
  request.has_instruments = has_instruments;
  request.whole_weight = whole_weight;
  request.search.lambdas = std::move(lambdas);
  request.search.pilot = search.pilot;
  request.wants_fit = true;
  return request;
}

FitRequest FitRequest::bare(std::vector<double> lambdas, bool with_model) const {
  FitRequest request = only_model(std::move(lambdas));
  request.wants_fit = with_model;
  request.is_bare = true;
  return request;
}

Demeaning FitRequest::demeaning(const RowRules& rules) const {
  // Plain least squares takes no time on so many indicators either.
  constexpr std::size_t kFewLevelsForPlainFit = 1000;
  const std::optional<SandwichRequest>& sandwich = inference.sandwich;
  const bool is_white = sandwich && sandwich->kind == SandwichRequest::Kind::white;
  const bool needs_terms = objective.restrains_weights() || wants_paths || rules.time_column ||
                           search.criterion == Criterion::loo || loss->quantile ||
                           has_instruments || (sandwich && (!is_white || loss->has_scale()));
  const bool needs_leverages = (is_white && sandwich->variant >= 2) ||
                               search.criterion == Criterion::loo ||
                               objective.has_gaussian_prior() || inference.wants_influence ||
                               (inference.interval && !inference.is_conformal());
  return {needs_terms ? SIZE_MAX
                      : (sandwich || search.cross_validate ? kFewLevels : kFewLevelsForPlainFit),
          !needs_leverages};
}

bool FitRequest::reads_rows_again(const RowRules& rules) const {
  return loss->reweighs() || has_instruments || inference.sandwich || inference.is_conformal() ||
         search.criterion == Criterion::loo || rules.time_column ||
         (inference.wants_scores && (rules.has_test_set() || search.cross_validate));
}

void require_compatible(const Basis& basis, const FitRequest& request) {
  const Objective& objective = request.objective;
  if (request.has_instruments) {
    const std::string what = spelled(option::kEndogenous),
                      hint = "instruments serve plain least squares with an intercept";
    refuse(objective.restrains_weights() || objective.prior,
           fmt::format("{}, {} and {}", option::kSolver, option::kPrior, option::kBounds), what,
           hint);
    refuse(basis.has_priors(), "smooth() and shrink()", what, "use spline(x)");
    refuse(request.loss->reweighs(),
           fmt::format("{}, {} and {}", option::kFamily, option::kQuantile, option::kLoss), what,
           hint);
    refuse(objective.intercept != Intercept::free, spelled(option::kNoIntercept), what, hint);
    refuse(request.search.criterion == Criterion::loo || request.search.uses_likelihood() ||
               request.inference.wants_influence,
           fmt::format("{} loo, aic and bic, and diagnostics", option::kSelect), what,
           "they rest on a fit that minimizes its own residuals");
  }
  if (request.search.criterion == Criterion::evidence) {
    refuse(request.loss->reweighs() || basis.has_priors(),
           fmt::format("{} evidence", option::kSelect),
           fmt::format("{}, {} or smooth parts", option::kFamily, option::kLoss),
           fmt::format("use {} cv", option::kSelect));
  }
  if (!request.loss->is_gaussian()) require_suitable_for_loss(basis, request);
  if (basis.absorbs() && objective.intercept != Intercept::free) {
    throw UsageError(fmt::format("{} cannot go with {} or {}", option::kAbsorb,
                                 option::kNoIntercept, option::kPenalizeIntercept),
                     "the absorbed levels take the intercept's place");
  }
  if (!basis.has_priors()) return;
  const std::string limit = objective.prior ? spelled(option::kPrior)
                            : objective.is_penalized()
                                ? spelled(option::kSolver)
                                : fmt::format("{} and {}", option::kNonnegative, option::kBounds);
  if (objective.restrains_weights() && !has_term_without_prior(basis)) {
    throw UsageError(limit + " would act on nothing, as every part is smooth or shrunk",
                     "each has a prior of its own, and no λ to choose; smooth(x, increasing) keeps "
                     "a curve from falling");
  }
  const auto is_monotone = [](const PartSpec& spec) {
    return spec.constants.contains("direction");
  };
  if (std::ranges::none_of(basis.specs(), is_monotone)) return;
  const std::string what = "an increasing or decreasing smooth";
  refuse(objective.restrains_weights(), limit, what,
         "a penalty or a bound would change where the curve is flat, on which its fit rests; "
         "shrink(PART) draws the other parts towards 0");
  refuse(request.inference.sandwich.has_value(),
         fmt::format("{} and {}", option::kSe, option::kCluster), what,
         fmt::format("a fit at a constraint has no standard errors; use {} conformal",
                     option::kInterval));
  refuse(request.search.criterion == Criterion::loo, fmt::format("{} loo", option::kSelect), what,
         fmt::format("use {}", option::kCv));
}

}  // namespace basisfit
