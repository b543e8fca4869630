#include "fit/losses/path_follower.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include "fit/losses/newton_rounds.h"
#include "support/memory.h"

namespace basisfit {

bool PathFollower::suits(const LossProblem& problem, std::size_t lambdas) {
  constexpr double kMostBytes = 2e9;
  constexpr std::size_t kFewestLambdas = 5, kMostTermsOfRidge = 1500, kMostTracks = 50;
  const Specification& spec = problem.spec;
  const Objective& objective = spec.objective;
  const double bytes = static_cast<double>(problem.plain.factor().totals.rows) *
                       static_cast<double>((spec.size() + 3) * sizeof(double));
  return problem.request.loss->family != nullptr && lambdas >= kFewestLambdas &&
         objective.is_penalized() && objective.penalty->mix() && !objective.is_constrained() &&
         !objective.is_relaxed && !spec.has_priors && !spec.basis.demeaned() &&
         (objective.penalty->selects_terms() || spec.size() <= kMostTermsOfRidge) &&
         problem.data.candidates[problem.basis].folds.size() <= kMostTracks &&
         bytes <= std::min(kMostBytes, memory_limit() / 4);
}

PathFollower::PathFollower(const LossProblem& problem, bool of_folds, double tolerance)
    : problem_(problem), tolerance_(tolerance), design_(problem) {
  if (!of_folds) {
    tracks_.push_back(track_of(problem.plain, kTestKey));
    return;
  }
  const Summaries& folds = problem.data.candidates[problem.basis].folds;
  for (const auto& entry : folds) {
    Summaries others = folds;
    others.erase(entry.first);
    std::optional<Factor> factor = factorize(sum_of(others));
    has_failed_ = has_failed_ || !factor;
    if (has_failed_) return;
    const ScalingRule rule{factor->totals.weight / problem.plain.factor().totals.weight};
    Estimator plain(problem.spec, std::move(*factor), rule);
    tracks_.push_back(track_of(plain, entry.first));
    // What stands in for a level is worked out in the working terms.
    has_failed_ = !tracks_.back().absent->is_empty() &&
                  plain.penalized().coordinates().columns().from_working;
  }
}

PathFollower::Track PathFollower::track_of(Estimator& estimator, Key held_out) const {
  const Specification& spec = problem_.spec;
  const Totals& totals = estimator.factor().totals;
  const Conversion conversion =
      held_out == kTestKey
          ? problem_.scaling.fixed->conversion
          : spec.objective.conversion(totals.weight,
                                      totals.weight / problem_.plain.factor().totals.weight, 1);
  const Reduction& reduction = estimator.penalized().reduction();
  const ElasticMix mix = spec.objective.penalty->mix().value();
  Track track{held_out, arma::vec(spec.size()).fill(HUGE_VAL), arma::zeros(spec.size())};
  for (const std::size_t term : reduction.free().kept()) track.l1[term] = 0;
  for (arma::uword k = 0; k < reduction.terms().n_elem; ++k) {
    const arma::uword term = reduction.terms()[k];
    const double scale = estimator.penalized().scaling().scales[term] / conversion.weight_unit *
                         design_.units()[term];
    if (scale == 0) continue;
    track.l1[term] = conversion.lambda_factor * mix.l1_of(reduction.problem(), k) * scale / 2;
    track.l2[term] = conversion.lambda_factor * mix.l2 * scale * scale;
  }
  track.absent.emplace(spec, estimator.factor());
  track.dropped = estimator.dropped(1);
  track.weights.zeros(spec.size());
  if (spec.is_free(0)) track.weights[0] = constant_start(problem_) / design_.units()[0];
  return track;
}

// Along the parabola through the last three solutions, where their signs agree.
void PathFollower::start(Track& track) const {
  track.last_step = NAN;
  const auto& earlier = track.earlier;
  if (earlier.size() < 2 || lambda_ < earlier.back().first / 2 || lambda_ > earlier.back().first)
    return;
  const arma::vec& last = earlier.back().second;
  const auto through = [&](std::size_t first) {
    arma::vec sum(last.n_elem, arma::fill::zeros);
    for (std::size_t k = first; k < earlier.size(); ++k) {
      double factor = 1;
      for (std::size_t other = first; other < earlier.size(); ++other)
        factor *= other == k ? 1
                             : (lambda_ - earlier[other].first) /
                                   (earlier[k].first - earlier[other].first);
      sum += factor * earlier[k].second;
    }
    return sum;
  };
  const bool is_smooth = arma::all((earlier.front().second == 0) == (last == 0));
  track.weights = through(is_smooth ? 0 : earlier.size() - 2);
  track.weights(arma::find(track.l1 > 0 && track.weights % last <= 0)).zeros();
}

void PathFollower::renew_hessian(Track& track, const arma::vec& gradient) const {
  constexpr arma::uword kFewestSpare = 24;
  arma::vec nearness = arma::abs(gradient) / track.l1;
  nearness(arma::find(track.weights != 0 || track.l1 == 0)).fill(HUGE_VAL);
  const arma::uword active = arma::accu(nearness == HUGE_VAL);
  const arma::uvec order = arma::stable_sort_index(nearness, "descend");
  track.columns = arma::sort(order.head(
      std::min(arma::accu(track.l1 < HUGE_VAL), active + std::max(kFewestSpare, active / 2))));
  track.hessian = design_.hessian(track.weights, track.held_out, track.columns);
  track.solver_lambda = track.last_step = NAN;
  track.wasted = 0;
  track.last_weights.reset();
}

// By BFGS, so that it fits how the gradient has changed. The solver must then factor it again,
// which is worth it where that costs little beside a pass.
void PathFollower::correct_hessian(Track& track, const arma::vec& gradient) const {
  const arma::vec before = std::exchange(track.last_weights, track.weights(track.columns));
  const arma::vec fall = std::exchange(track.last_gradient, gradient(track.columns));
  const double pass = static_cast<double>(problem_.plain.factor().totals.rows) *
                      static_cast<double>(gradient.n_elem);
  if (before.is_empty() || std::pow(before.n_elem, 3) > pass) return;
  const arma::vec move = track.last_weights - before, seen = fall - track.last_gradient,
                  foreseen = track.hessian * move;
  const double curvature = arma::dot(move, seen), expected = arma::dot(move, foreseen);
  if (!(expected > 1e-18 * track.hessian(0, 0) && curvature > expected / 4)) return;
  track.hessian += seen * seen.t() / curvature - foreseen * foreseen.t() / expected;
  track.solver_lambda = NAN;
}

PathFollower::Outcome PathFollower::step(Track& track, const arma::vec& gradient) const {
  constexpr double kLongestStep = 0.5, kSlowRate = 0.6, kUsualRate = 0.02;
  arma::vec excess = arma::abs(gradient) - lambda_ * track.l1;
  excess(track.columns).zeros();
  // A Hessian costs about a step for every four columns, if it has all that a step reads.
  const auto size = static_cast<double>(track.columns.n_elem);
  const double cost = 1 + size * size / 4 / static_cast<double>(gradient.n_elem);
  if (track.hessian.is_empty() || excess.max() > 0 || track.wasted > cost)
    renew_hessian(track, gradient);
  const arma::uvec& columns = track.columns;
  if (columns.is_empty()) return Outcome::settled;
  excess(columns).zeros();
  correct_hessian(track, gradient);

  const arma::vec l2 = lambda_ * track.l2(columns), before = track.weights(columns);
  if (std::isnan(track.solver_lambda) || (track.solver_lambda != lambda_ && arma::any(l2))) {
    // A little more curvature changes no minimum, and lets terms depend on each other.
    track.solver =
        WarmLasso(track.hessian + arma::diagmat(l2 + 1e-8 * track.hessian.diag() + 1e-200));
    track.solver_lambda = lambda_;
  }
  const std::optional<arma::vec> after =
      track.solver.minimize(before, gradient(columns) - l2 % before, lambda_ * track.l1(columns));
  if (!after) return Outcome::failed;
  const arma::vec change = *after - before;
  const double weight = track.hessian(0, 0);
  // The second part sees a weight that runs off with rows whose curvature vanishes.
  const double size_of_step =
      std::max(std::sqrt(arma::dot(change, track.solver.hessian() * change) / weight),
               0.01 * arma::norm(change, "inf"));
  if (!std::isfinite(size_of_step)) return Outcome::failed;
  track.weights(columns) =
      size_of_step > kLongestStep ? before + kLongestStep / size_of_step * change : *after;

  if (const double rate = size_of_step / std::exchange(track.last_step, size_of_step);
      !std::isnan(rate)) {
    track.rate = std::clamp(rate, 1e-3, 0.9);
    track.wasted += rate > kSlowRate
                        ? cost / 2
                        : std::max(1 - std::log(track.rate) / std::log(kUsualRate), 0.0);
  }
  const double left = size_of_step * std::min(2 * track.rate / (1 - track.rate), 10.0);
  return left <= tolerance_ && !(excess.max() > 0) ? Outcome::settled : Outcome::moved;
}

bool PathFollower::advance(double lambda) {
  constexpr int kMostSteps = 80;
  if (has_failed_ || !(lambda > 0 && lambda < HUGE_VAL)) return false;
  if (std::exchange(lambda_, lambda) == lambda) return true;
  std::vector<Track*> moving;
  for (Track& track : tracks_) start(*moving.emplace_back(&track));
  for (int count = 0; !moving.empty(); ++count) {
    arma::mat weights(problem_.spec.size(), moving.size());
    std::vector<Key> held_out(moving.size());
    for (std::size_t k = 0; k < moving.size(); ++k) {
      weights.col(k) = moving[k]->weights;
      held_out[k] = moving[k]->held_out;
    }
    const arma::mat gradients = design_.gradients(weights, held_out);
    has_failed_ = count == kMostSteps || !gradients.is_finite();
    if (has_failed_) return false;
    std::vector<Outcome> outcomes(moving.size());
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(std::size_t{0}, moving.size(),
                        [&](std::size_t k) { outcomes[k] = step(*moving[k], gradients.col(k)); });
    });
    has_failed_ = std::ranges::count(outcomes, Outcome::failed) > 0;
    if (has_failed_) return false;
    for (std::size_t k = 0; k < moving.size(); ++k)
      moving[k] = outcomes[k] == Outcome::moved ? moving[k] : nullptr;
    std::erase(moving, nullptr);
  }
  for (Track& track : tracks_) {
    track.earlier.emplace_back(lambda, track.weights);
    if (track.earlier.size() > 3) track.earlier.pop_front();
  }
  return true;
}

Minimum PathFollower::minimum() {
  const Track& track = tracks_.front();
  const Coordinates& coordinates = problem_.plain.penalized().coordinates();
  const arma::uvec active = arma::find(track.weights != 0 || track.l1 == 0);
  const arma::vec own = track.weights(active), l2 = lambda_ * track.l2(active);
  arma::vec u = track.weights % design_.units();
  u[0] -= coordinates.anchor()->back();
  Estimate estimate;
  estimate.anchor = coordinates.anchor();
  estimate.working = converted<double>(coordinates.working(u));
  estimate.printed = converted<double>(coordinates.printed(u));
  estimate.penalty =
      2 * lambda_ * arma::dot(track.l1(active), arma::abs(own)) + arma::dot(l2, arma::square(own));
  estimate.df = static_cast<double>(active.n_elem);
  if (arma::any(l2) && !problem_.request.is_bare) {  // The trace of H·(H + ridge)⁻¹.
    arma::mat inverse;
    estimate.df -= arma::inv_sympd(inverse, design_.hessian(track.weights, kTestKey, active) +
                                                arma::diagmat(l2))
                       ? arma::dot(inverse.diag(), l2)
                       : NAN;
  }
  Model model = problem_.plain.model_of(estimate);
  return {lambda_, std::move(estimate), std::move(model)};
}

arma::vec PathFollower::scoring_weights(const Track& track) const {
  std::vector<double> u = converted<double>(arma::vec(track.weights % design_.units()));
  track.absent->fill_in(u, *problem_.plain.penalized().coordinates().anchor());
  return arma::vec(u) / design_.units();
}

std::vector<LossSums> PathFollower::held_out_sums() const {
  std::vector<LossSums> sums(tracks_.size());
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, tracks_.size(), [&](std::size_t k) {
      sums[k] = design_.sums_of_fold(scoring_weights(tracks_[k]), tracks_[k].held_out);
    });
  });
  return sums;
}

Wide PathFollower::held_out_auc() const {
  Ranking ranking;
  for (const Track& track : tracks_)
    design_.rank_fold(scoring_weights(track), track.held_out, ranking);
  return ranking.auc();
}

void PathFollower::add_gaps(SplitScores& scores) const {
  for (const Track& track : tracks_) {
    scores.lack_levels = scores.lack_levels || !track.absent->is_empty();
    for (const std::size_t term : track.dropped) {
      if (!track.absent->concern(term)) scores.dropped.insert(problem_.spec.names()[term]);
    }
  }
}

}  // namespace basisfit
