#include "fit/basis_fit.h"

#include <fmt/format.h>

#include "estimate/rounding.h"
#include "estimate/warnings.h"
#include "fit/assessment.h"
#include "fit/held_out_scores.h"
#include "inference/covariance.h"
#include "inference/dependences.h"
#include "inference/part_records.h"
#include "inference/reweighting.h"
#include "model/covariance_root.h"
#include "model/explain/input_parts.h"
#include "model/predict/caveats.h"
#include "select/calibration.h"
#include "select/criteria.h"
#include "select/cross_validation.h"
#include "select/grid.h"
#include "support/text.h"

namespace basisfit {
namespace {

void check_rows_for_criterion(const Search& search, std::uint64_t rows, std::size_t terms) {
  if (!search.uses_likelihood() || rows >= 2 * terms) return;
  if (rows > terms) {
    return warn(
        fmt::format("{} {}: with {} on only {}, it tends to keep nearly all of them; use {} cv",
                    option::kSelect, name_of(*search.criterion), counted(terms, "term"),
                    counted(rows, "row"), option::kSelect));
  }
  throw Error(
      fmt::format("{} {} needs more rows than terms, and there are {} and {}", option::kSelect,
                  name_of(*search.criterion), counted(rows, "row"), counted(terms, "term")),
      fmt::format("use {} cv", option::kSelect));
}

/// Unless σ is known, the effect of a level with one row cannot be told from that row's noise.
void require_repeated_levels(const Specification& spec, std::uint64_t rows) {
  if (spec.known_noise_sd() || !spec.has_priors) return;
  for (const PartSpec& part : spec.basis.all_specs()) {
    const Input& input = spec.schema.inputs[part.inputs.front()];
    if (!part.is_category() || !part.is_shrunk() ||
        input.level_weights.size() - std::ranges::count(input.level_weights, 0) < rows)
      continue;
    throw Error(
        fmt::format(
            "each level of {} has one row, so its shrunk effect cannot be told from the noise",
            in_quotes(input.name)),
        fmt::format("leave it out; if it is a number, write shrink(I({}))", escaped(input.name)));
  }
}

/// True if the target is 0 or 1 in every row: its mean square is then its mean.
bool is_zero_or_one(const Factor& factor) {
  const double mean = factor.mean(factor.target());
  return mean > 0 && mean < 1 &&
         std::abs(std::pow(factor.spread(factor.target()), 2) / factor.totals.weight /
                      (mean * (1 - mean)) -
                  1) < 1e-9;
}

}  // namespace

BasisFit::BasisFit(const SummarizedData& data, std::size_t basis, const FitRequest& request)
    : data_(data),
      basis_(basis),
      candidate_(data.candidates[basis]),
      request_(request),
      spec_(data.schema, candidate_.basis, request.objective) {}

TestRows BasisFit::test_set() const { return {candidate_.test ? &*candidate_.test : nullptr}; }

std::optional<RegularizationPath> BasisFit::path() {
  auto total = std::make_shared<const Summary>(sum_of(candidate_.folds));
  std::optional<Factor> factor = factorize(*total, spec_.has_priors);
  if (!serves_as_gram_matrix(spec_, *total)) total.reset();
  if (!factor) return {};
  check_rows_for_criterion(request_.search, factor->totals.rows, spec_.basis.size());
  // A split has the same λ per row as the whole, unless it estimates its own.
  const bool inherits_lambda = request_.whole_weight && !spec_.objective.has_gaussian_prior();
  rule_ = data_.scaling.value_or(
      ScalingRule{inherits_lambda ? factor->totals.weight / *request_.whole_weight : 1});
  if (!request_.is_bare && (data_.view == nullptr || !data_.view->offered))
    require_repeated_levels(spec_, factor->totals.rows);
  estimator_.emplace(spec_, std::move(*factor), rule_, std::move(total));
  prepare();

  std::optional<std::vector<PathPoint>> points =
      request_.search.knots ? points_at_knots() : points_at(lambdas());
  if (!points || (request_.search.knots && !add_validation(*points))) return {};
  RegularizationPath path{request_.wants_paths ? spec_.names() : std::vector<std::string>(),
                          {},
                          std::move(*points),
                          first_printed_term(spec_.basis, spec_.objective.intercept)};
  path.terms = spec_.size();
  if (spec_.objective.penalty->acts_on_parts() && request_.wants_paths) {
    for (const PartTerms& part : spec_.basis.boundaries())
      path.parts.emplace_back(spec_.basis.spec_of(part, spec_.schema).name, part);
  }
  if (reviewed_penalty_) path.scales = converted<double>(estimator_->penalized().scaling().scales);
  return path;
}

void BasisFit::prepare() {
  if (data_.view != nullptr && !data_.view->requests.empty() &&
      !data_.view->requests[basis_].instruments.empty())
    first_stages_.emplace(data_.view->rows, data_.view->requests[basis_], *estimator_);
  if (!request_.is_bare) find_singletons();
  if (spec_.objective.has_gaussian_prior())
    gaussian_prior_ = estimate_prior(estimator_->penalized(), spec_);
  if (request_.may_suggest_family && !spec_.schema.loss->reweighs() && !spec_.schema.log_target &&
      is_zero_or_one(estimator_->factor()))
    note(
        fmt::format("the target is 0 or 1; for a logistic model, whose predictions are "
                    "probabilities, add {} binomial",
                    option::kFamily));
}

void BasisFit::find_singletons() {
  const View* view = data_.view;
  singletons_ = view == nullptr ? singletons_of(estimator_->factor(), spec_.basis)
                : view->reweighted != nullptr
                    ? view->reweighted->singletons
                    : singletons_of(view->rows, data_.schema, spec_.basis);
  if (singletons_.totals.rows == estimator_->factor().totals.rows) singletons_ = {};
  if (singletons_.totals.rows > 0)
    note(fmt::format("{} alone in an absorbed level, and in no statistic",
                     counted(singletons_.totals.rows, "row")));
}

std::vector<double> BasisFit::lambdas() {
  if (!spec_.objective.is_penalized()) return {0};
  if (gaussian_prior_) return {lambda_of(*gaussian_prior_)};
  if (const auto& laplace = spec_.objective.prior) {
    return {representable(2 * std::pow(Wide{*laplace->noise_sd}, 2) / *laplace->scale)};
  }
  return request_.search.lambdas.empty() ? default_grid(*estimator_) : request_.search.lambdas;
}

std::optional<std::vector<PathPoint>> BasisFit::points_at(const std::vector<double>& lambdas) {
  std::vector<PathPoint> points(lambdas.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k].statistics.lambda = lambdas[k];
    if (gaussian_prior_ && !spec_.has_priors)
      points[k].statistics.log_evidence = gaussian_prior_->log_likelihood;
  }
  if (!add_validation(points)) return {};
  if (!request_.wants_paths && !request_.search.uses_likelihood()) return points;

  const Phase phase("solve");
  if (estimator_->is_least_squares(std::ranges::min(lambdas))) {
    refine_if_due(request_.wants_paths && data_.candidates.size() == 1);
  }
  Accuracy accuracy;
  solver().solve(lambdas, Outputs::everything, test_set(),
                 [&](std::size_t k, const Estimate& estimate) {
                   describe(points[k], estimate, accuracy);
                   if (request_.wants_paths) review(lambdas[k], estimate);
                 });
  accuracy.review(spec_, "the fit");
  return points;
}

std::vector<PathPoint> BasisFit::points_at_knots() {
  const Phase phase("solve");
  std::vector<PathPoint> points;
  Accuracy accuracy;
  estimator_->solve_at_knots(test_set(), [&](double lambda, const Estimate& estimate) {
    points.emplace_back().statistics.lambda = lambda;
    describe(points.back(), estimate, accuracy);
    review(HUGE_VAL, estimate);  // Even the last, at λ = 0, is the lasso's and not least squares.
  });
  accuracy.review(spec_, "the fit");
  return points;
}

ForecastTest* BasisFit::forecast_test() {
  if (forecast_test_) return &*forecast_test_;
  if (data_.view == nullptr || !is_recursive(data_.schema)) return nullptr;
  const Dataset& rows = data_.view->rows;
  if (rows.rules().window) return &forecast_test_.emplace(rows, rows.rules().window->origin);
  return rows.has_test_set() && data_.series
             ? &forecast_test_.emplace(rows, data_.series->timeline.last)
             : nullptr;
}

BareFit BasisFit::bare() {
  if (forecast_test() == nullptr)
    return fit_bare(solver(), test_set(), lambdas(), request_.wants_fit);
  std::vector<LossSums> sums(lambdas().size());
  BareFit bare = fit_bare(solver(), {}, lambdas(), request_.wants_fit,
                          [&](std::size_t k, const Estimate& estimate) {
                            sums[k] = forecast_test_->sums(estimator_->model_of(estimate));
                          });
  for (std::size_t k = 0; k < sums.size(); ++k) bare.by_lambda[k].squares = sums[k].squares;
  bare.test_weight = static_cast<double>(sums.front().weight);
  return bare;
}

bool BasisFit::add_validation(std::vector<PathPoint>& points) {
  if (!request_.search.cross_validate) return true;
  if (!validation_) validation_.emplace(data_, basis_, *estimator_, request_);
  if (const auto known = data_.series
                             ? outside_columns(data_.schema, data_.series->timeline.column, true)
                             : std::vector<std::string>();
      !known.empty())
    note(fmt::format("the backtest takes the future values of {} as known", listed(known, 8)));
  std::optional<SplitScores> scores = score_splits(lambdas_of(points));
  if (!scores) return false;
  const std::vector<HeldOutScore> pooled = scores->pooled();
  points.resize(pooled.size());
  const std::vector<double> lambdas = lambdas_of(points);
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k].statistics.cv_mse = pooled[k].mse;
    points[k].statistics.cv_se = pooled[k].se;
    points[k].statistics.cv_loss = pooled[k].loss;
  }
  // What all rows leave undetermined is no fault of a fold.
  for (const double lambda : {std::ranges::min(lambdas), std::ranges::max(lambdas)}) {
    if (scores->dropped.empty()) break;
    for (const std::size_t term : estimator_->dropped(lambda))
      scores->dropped.erase(spec_.names()[term]);
  }
  scores->review(spec_, lambdas, pooled, "cv_mse",
                 data_.series ? "in a fold of the backtest" : "when a fold is held out");
  return true;
}

void BasisFit::refine_if_due(bool may_reread) {
  if (refined_ || data_.view == nullptr || spec_.basis.demeaned() || first_stages_) return;
  LeastSquares& fit = estimator_->least_squares();
  refined_ = data_.is_small || (may_reread && fit.needs_refining());
  if (refined_) fit.refine(data_.view->rows);
}

void BasisFit::describe(PathPoint& point, const Estimate& estimate, Accuracy& accuracy) {
  Statistics& statistics = point.statistics;
  add_fit_statistics(statistics, *estimator_, estimate, singletons_);
  statistics.rows_dropped = data_.rows_dropped;
  double rounding_error = estimate.rounding_error;
  if (ForecastTest* const test = forecast_test()) {
    const LossSums sums = test->sums(estimator_->model_of(estimate));
    statistics.test_mse = sums.squares / sums.weight;
  } else if (candidate_.test) {
    statistics.test_mse = estimate.held_out / candidate_.test->totals().weight;
    rounding_error =
        std::fmax(rounding_error, static_cast<double>(estimate.held_out_error / estimate.held_out));
  }
  accuracy.add(statistics.lambda, estimate.optimality, rounding_error);
  if (request_.wants_paths) point.weights = estimate.printed;
  if (request_.wants_path_models)
    point.model = std::make_shared<Model>(estimator_->model_of(estimate));
}

void BasisFit::review(double lambda, const Estimate& estimate) {
  require_finite(estimate);
  if (spec_.has_priors && !std::exchange(reviewed_priors_, true)) review_priors(*estimator_);

  if (estimator_->is_least_squares(lambda)) {
    review_least_squares(*estimator_, estimate);
  } else if (!estimator_->is_quadratic(lambda) && !std::exchange(reviewed_penalty_, true)) {
    review_penalty(*estimator_);
  }
}

Inference BasisFit::inference_at(Statistics& statistics) {
  if (spec_.has_priors) statistics.noise_sd = estimator_->priors().noise_sd();
  if (gaussian_prior_) {
    statistics.noise_sd = gaussian_prior_->noise_sd;
    statistics.prior_scale = gaussian_prior_->prior_scale;
    if (!spec_.has_priors) statistics.log_evidence = gaussian_prior_->log_likelihood;
    review_prior(*gaussian_prior_, *spec_.objective.prior);
  } else if (const auto& laplace = spec_.objective.prior) {
    statistics.noise_sd = laplace->noise_sd;
    statistics.prior_scale = laplace->scale;
  }
  if (!gaussian_prior_ && !estimator_->is_quadratic(statistics.lambda)) return {};
  const bool is_known = statistics.noise_sd || spec_.known_noise_sd();
  return infer(solver(), statistics.lambda,
               static_cast<double>(is_known ? statistics.noise_sd.value_or(1) : statistics.sigma),
               is_known ? std::nullopt
                        : std::optional(static_cast<double>(statistics.rows) - statistics.df));
}

Model BasisFit::model_of(const Estimate& estimate, Inference& inference, double lambda) {
  Model model = estimator_->model_of(estimate, std::move(inference.uncertainty),
                                     dependences_of(*estimator_, lambda));
  if (const LevelEffects* levels = estimator_->level_effects()) {
    if (!inference.std_errors.empty())
      inference.std_errors = levels->layout().inserted(std::move(inference.std_errors),
                                                       arma::vec(levels->count()).fill(NAN));
    if (model.uncertainty && !spec_.basis.absorbs()) inference.std_errors = std_errors_of(model);
  } else if (const Dependence* broken =
                 candidate_.test ? first_broken(model, *candidate_.test) : nullptr) {
    warn(broken_dependence("the test set has rows", model, *broken,
                           "the scores count that term as 0"));
  }
  if (request_.inference.wants_parts ||
      (request_.inference.wants_overview && (spec_.has_priors || has_many_parts(model.basis))))
    record_parts(model, *estimator_, estimate, lambda,
                 reweighted() != nullptr ? reweighted()->plain : estimator_->factor());
  return model;
}

ConformalErrors BasisFit::conformal_errors(double lambda) {
  Calibration calibration(data_.view->rows.rules());
  validation_->predict(lambda, [&](const HeldOutRow& row) { calibration.add(row); });
  return std::move(calibration).calibrated();
}

void BasisFit::add_held_out(Fit& fit) {
  const InferenceRequest& asked = request_.inference;
  if (validation_ && data_.view != nullptr &&
      (asked.wants_held_out || (asked.wants_scores && !fit.statistics.cv_mae)))
    add_held_out_scores(fit, *validation_, data_, asked.wants_held_out);
}

Fit BasisFit::fit(PathPoint point) {
  const Phase phase("solve");
  Statistics& statistics = point.statistics;
  const double lambda = statistics.lambda;
  if (reweighted() != nullptr && reweighted()->solution != nullptr) {
    estimate_ = *reweighted()->solution;
  } else {
    if (estimator_->is_least_squares(lambda)) refine_if_due(true);
    solver().solve({lambda}, Outputs::everything, test_set(),
                   [&](std::size_t, const Estimate& found) { estimate_ = found; });
  }
  const Estimate& estimate = estimate_;
  Accuracy accuracy;
  describe(point, estimate, accuracy);
  review(lambda, estimate);

  Inference inference = inference_at(statistics);
  accuracy.review(spec_, "the fit");
  if (estimate.rounding_error <= kMostRoundingError) {
    Accuracy of_errors;
    of_errors.add(lambda, 0, inference.rounding_error);
    of_errors.review(spec_, "the standard errors and intervals");
  }

  Model model = model_of(estimate, inference, lambda);
  if (request_.inference.is_conformal()) model.conformal = conformal_errors(lambda);
  Fit fit{0, std::move(model), statistics, std::move(inference.std_errors)};
  assess(fit, estimator_->factor().totals, singletons_, data_, request_,
         first_stages_ ? &*first_stages_ : nullptr);
  add_held_out(fit);
  return fit;
}

std::vector<double> lambdas_of(std::span<const PathPoint> points) {
  std::vector<double> lambdas;
  lambdas.reserve(points.size());
  for (const PathPoint& point : points) lambdas.push_back(point.statistics.lambda);
  return lambdas;
}

std::vector<double> default_grid(Estimator& estimator) {
  constexpr std::size_t kGridSize = 100;
  const bool wide = estimator.spec().basis.size() > estimator.factor().totals.rows;
  const auto [largest, smallest] = estimator.range(wide ? 1e-2 : 1e-4);
  if (!std::isnormal(largest) || !std::isnormal(smallest) || !(largest > smallest)) {
    throw Error("the useful values of λ are beyond the range of double precision",
                fmt::format("use {}, or rescale the data", option::kStandardize));
  }
  return log_spaced(largest, smallest, kGridSize);
}

}  // namespace basisfit
