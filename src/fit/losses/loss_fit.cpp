#include "fit/losses/loss_fit.h"

#include "estimate/accuracy.h"
#include "estimate/warnings.h"
#include "fit/assessment.h"
#include "fit/losses/newton_rounds.h"
#include "fit/losses/quantile_fit.h"
#include "fit/losses/robust_rounds.h"
#include "fit/search.h"
#include "model/predict/ranking.h"

namespace basisfit {
namespace {

std::unique_ptr<Minimizer> minimizer_for(const LossProblem& problem) {
  if (problem.request.loss->family != nullptr) return std::make_unique<NewtonRounds>(problem);
  if (problem.request.loss->quantile) return std::make_unique<QuantileFit>(problem);
  return std::make_unique<RobustRounds>(problem);
}

/// The places of these λ, from the largest down.
std::vector<std::size_t> descending(const std::vector<double>& lambdas) {
  std::vector<std::size_t> order(lambdas.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t k) { return lambdas[k]; });
  return order;
}

void copy_validation(const Statistics& from, Statistics& to) {
  std::tie(to.cv_mse, to.cv_se, to.cv_loss) = std::tie(from.cv_mse, from.cv_se, from.cv_loss);
}

}  // namespace

// A family's working weights change from round to round, and its penalty must not.
void LossFit::prepare() {
  ScalingRule rule = rule_;
  if (request_.loss->family != nullptr && spec_.objective.restrains_weights()) {
    const Penalized& plain = estimator_->penalized();
    scaling_ = {spec_.objective.conversion(estimator_->factor().totals.weight, rule.share, 1),
                plain.scaling().scales, &plain.coordinates().factor()};
    rule.fixed = &scaling_;
  }
  problem_.emplace(
      LossProblem{data_, basis_, data_.view->only(basis_), spec_, request_, *estimator_, rule});
  minimizer_ = minimizer_for(*problem_);
}

std::vector<double> LossFit::lambdas() {
  if (spec_.objective.has_gaussian_prior()) return {1};  // Each round finds the true one.
  const bool needs_grid =
      spec_.objective.is_penalized() && !spec_.objective.prior && request_.search.lambdas.empty();
  return needs_grid ? minimizer_->default_grid() : BasisFit::lambdas();
}

std::optional<SplitScores> LossFit::score_splits(const std::vector<double>& lambdas) {
  // A held-out loss changes far less than the weights.
  constexpr double kTolerance = 1e-7;
  if (!of_folds_ && !data_.series && !data_.view->offered &&
      PathFollower::suits(*problem_, lambdas.size()))
    of_folds_.emplace(*problem_, true, kTolerance);
  if (!of_folds_) return validation_->score(lambdas);
  const Phase phase("cross-validate");
  Progress progress("λ", lambdas.size());
  SplitScores scores{std::vector(candidate_.folds.size(),
                                 BareFit{std::vector<BareFit::AtLambda>(lambdas.size())})};
  for (BareFit& fit : scores.fits) fit.losses.resize(lambdas.size());
  const std::vector<std::size_t> order = descending(lambdas);
  std::vector<double> rest;
  for (const std::size_t k : order) {
    if (!rest.empty() || !of_folds_->advance(lambdas[k])) {
      rest.push_back(lambdas[k]);
      continue;
    }
    const std::vector<LossSums> sums = of_folds_->held_out_sums();
    for (std::size_t fold = 0; fold < sums.size(); ++fold) {
      scores.fits[fold].by_lambda[k].squares = sums[fold].squares;
      scores.fits[fold].losses[k] = sums[fold].loss;
      scores.fits[fold].test_weight = static_cast<double>(sums[fold].weight);
    }
    progress.advance();
  }
  of_folds_->add_gaps(scores);
  if (rest.empty()) return scores;
  detail(fmt::format("the folds take Newton's rounds from λ = {} on", rest.front()));
  SplitScores plain = validation_->score(rest).value();
  scores.dropped.merge(plain.dropped);
  for (std::size_t fold = 0; fold < scores.fits.size(); ++fold) {
    for (std::size_t i = 0; i < rest.size(); ++i) {
      const std::size_t k = order[order.size() - rest.size() + i];
      scores.fits[fold].by_lambda[k] = plain.fits[fold].by_lambda[i];
      scores.fits[fold].losses[k] = plain.fits[fold].losses[i];
    }
    scores.fits[fold].test_weight = plain.fits[fold].test_weight;
  }
  return scores;
}

double LossFit::divisor() const {
  return spec_.objective.conversion(estimator_->factor().totals.weight, 1, 1).divisor;
}

void LossFit::solve(const std::vector<double>& lambdas,
                    const std::function<void(std::size_t, Solved&, Model&)>& visit) {
  const std::vector<std::size_t> order = descending(lambdas);
  if (lambdas[order.front()] > std::exchange(least_solved_, lambdas[order.back()]))
    minimizer_ = minimizer_for(*problem_);

  // One pass scores many λ, as long as they have set the same rows aside.
  std::vector<Solved> solved;
  std::vector<Model> models;
  std::optional<Dataset> counted;
  auto next = order.begin();
  const auto score = [&] {
    const std::vector<LossSums> training = request_.is_bare
                                               ? std::vector<LossSums>(models.size())
                                               : sum_losses(*counted, Role::training, models);
    std::vector<LossSums> test(models.size());
    if (ForecastTest* const forecasts = forecast_test()) {
      std::ranges::transform(models, test.begin(),
                             [&](const Model& model) { return forecasts->sums(model); });
    } else if (candidate_.test) {
      test = sum_losses(data_.view->rows, Role::test, models);
    }
    if (!request_.is_bare) targets_ = sum_targets(*counted);
    for (std::size_t i = 0; i < models.size(); ++i) {
      std::tie(solved[i].training, solved[i].test) = std::tie(training[i], test[i]);

      visit(*next++, solved[i], models[i]);
    }
    solved.clear();
    models.clear();
  };
  std::optional<PathFollower> follower;
  if (PathFollower::suits(*problem_, lambdas.size()) && !minimizer_->rows().rules().set_aside)
    follower.emplace(*problem_, false, 1e-11);
  Progress progress("λ", lambdas.size());
  for (const std::size_t k : order) {
    if (follower && !follower->advance(lambdas[k])) {
      detail(fmt::format("the path takes Newton's rounds from λ = {} on", lambdas[k]));
      follower.reset();
    }
    Minimum minimum = follower ? follower->minimum() : minimizer_->at(lambdas[k]);
    const bool is_full =
        !models.empty() &&
        models.size() >= std::min<std::size_t>(128, lambdas_at_once(models.front().weights.size()));
    if (is_full ||
        (!models.empty() && counted->rules().set_aside != minimizer_->rows().rules().set_aside))
      score();
    counted = request_.is_bare ? minimizer_->rows() : minimizer_->counted_rows();
    Statistics statistics;
    statistics.lambda = minimum.lambda;
    if (!request_.is_bare)
      add_fit_statistics(statistics, minimizer_->estimator(), minimum.estimate,
                         minimizer_->singletons());
    solved.push_back({statistics, std::move(minimum.estimate)});
    models.push_back(std::move(minimum.model));
    progress.advance();
  }
  score();
}

std::optional<std::vector<PathPoint>> LossFit::points_at(const std::vector<double>& lambdas) {
  std::vector<PathPoint> points(lambdas.size());
  for (std::size_t k = 0; k < points.size(); ++k) points[k].statistics.lambda = lambdas[k];
  if (request_.is_bare) return points;
  add_validation(points);
  if (!request_.wants_paths && !request_.search.uses_likelihood()) return points;
  const Phase phase("solve");
  Accuracy accuracy;
  solve(lambdas, [&](std::size_t k, Solved& solved, Model& model) {
    Statistics& statistics = solved.statistics;
    if (!request_.loss->is_gaussian())
      set_loss_statistics(statistics, *request_.loss, solved.training, targets_,
                          solved.estimate.penalty, divisor());
    if (candidate_.test) {
      statistics.test_mse = solved.test.squares / solved.test.weight;
      statistics.test_loss = solved.test.loss / solved.test.weight;
    }
    copy_validation(points[k].statistics, statistics);
    points[k] = {statistics, std::move(solved.estimate.printed)};
    if (request_.wants_path_models) points[k].model = std::make_shared<Model>(std::move(model));
    accuracy.add(lambdas[k], solved.estimate.optimality, solved.estimate.rounding_error);
  });
  accuracy.review(spec_, "the fit");
  if (std::ranges::max(lambdas) > 0 && !std::exchange(reviewed_penalty_, true) &&
      !request_.wants_fit)
    review_penalty(*estimator_);
  return points;
}

BareFit LossFit::bare() {
  const std::vector<double> all = lambdas();
  BareFit bare{std::vector<BareFit::AtLambda>(all.size())};
  bare.losses.resize(all.size());
  solve(all, [&](std::size_t k, Solved& solved, Model& model) {
    bare.by_lambda[k] = {solved.test.squares, static_cast<float>(solved.estimate.optimality), 0};
    bare.losses[k] = solved.test.loss;
    bare.test_weight = static_cast<double>(solved.test.weight);
    if (k == 0 && request_.wants_fit) bare.model = std::make_shared<Model>(std::move(model));
  });
  // A level that the rows lack is no undetermined term: it counts as the average of the others.

  const std::vector<std::vector<std::size_t>> inputs = spec_.basis.inputs_by_term();
  const auto lacks_a_level = [&](std::size_t j) {
    return std::ranges::count(data_.schema.inputs[j].level_weights, 0) > 0;
  };
  for (const std::size_t term : estimator().dropped(std::ranges::min(all))) {
    if (term == 0 || std::ranges::none_of(inputs[term - 1], lacks_a_level))
      bare.dropped.push_back(spec_.names()[term]);
  }
  return bare;
}

Wide LossFit::null_deviance(const Dataset& rows, const TargetSums& targets) const {
  const Loss& loss = *request_.loss;
  const bool has_intercept = spec_.objective.intercept != Intercept::none;
  Model constant{data_.schema, Basis(), Intercept::free, {0}, {0}, {0, 0}, {}};
  if (has_intercept && loss.family != nullptr && !offset_input(data_.schema)) {
    constant.anchor.back() = link_of(loss.link(), static_cast<double>(targets.mean));
  } else if (has_intercept) {
    FitRequest request;
    request.loss = &loss;
    static const BasisRequest none;
    constant =
        *search({rows.without_folds(), {Basis()}, {&none, 1}}, request.bare({0}, true)).bare.model;
  }
  return sum_losses(rows, Role::training, {&constant, 1}).front().loss;
}

void LossFit::add_scores(Fit& fit, Wide penalty) {
  const Loss& loss = *request_.loss;
  Statistics& statistics = fit.statistics;
  const Dataset counted = minimizer_->counted_rows();
  const LossSums sums = sum_losses(counted, Role::training, {&fit.model, 1}).front();
  statistics.loss = sums.loss / sums.weight;
  if (!loss.is_gaussian()) {
    const TargetSums targets = sum_targets(counted);
    set_loss_statistics(statistics, loss, sums, targets, penalty, divisor());
    statistics.null_deviance = null_deviance(counted, targets);
  }
  if (candidate_.test) score_test_set(fit, data_.view->rows, request_.inference.interval);
  if (loss.link() != Link::logit) return;
  const Predictor predictor(fit.model, std::nullopt);
  const std::vector<const Predictor*> for_each_fold(candidate_.folds.rbegin()->first + 1,
                                                    &predictor);
  Ranking ranking;
  predict_held_out(counted, Role::training, for_each_fold, [&](const HeldOutRow& held) {
    ranking.add(held.prediction.fitted, held.batch.target(held.row), held.batch.weight(held.row));
  });
  statistics.auc = ranking.auc();
}

Fit LossFit::fit(PathPoint point) {
  const double lambda = point.statistics.lambda;
  std::optional<Wide> cv_auc, cv_mae;
  if (request_.inference.wants_scores && of_folds_ && of_folds_->advance(lambda)) {
    LossSums all;
    for (const LossSums& sums : of_folds_->held_out_sums()) all += sums;
    cv_mae = all.sizes / all.weight;
    if (request_.loss->link() == Link::logit) cv_auc = of_folds_->held_out_auc();
  }
  of_folds_.reset();
  minimizer_ = minimizer_for(*problem_);
  const Minimum minimum = minimizer_->at(lambda);
  Accuracy accuracy;
  if (request_.loss->family != nullptr) accuracy.add(lambda, minimum.estimate.optimality, 0);
  accuracy.review(spec_, "the fit");
  Fit fit = minimizer_->fit(minimum);
  copy_validation(point.statistics, fit.statistics);
  std::tie(fit.statistics.cv_auc, fit.statistics.cv_mae) = std::tie(cv_auc, cv_mae);
  if (request_.inference.is_conformal()) fit.model.conformal = conformal_errors(lambda);
  if (request_.inference.wants_scores) add_scores(fit, minimum.estimate.penalty);
  add_held_out(fit);
  return fit;
}

}  // namespace basisfit
