#include "fit/losses/newton_rounds.h"

#include <set>
#include "fit/side_by_side.h"
#include "inference/loss_sums.h"

namespace basisfit {
namespace {

Dataset without_rows(const Dataset& rows, const std::vector<std::uint64_t>& numbers) {
  RowRules rules = rows.rules();
  std::vector<bool> marks = rules.set_aside ? *rules.set_aside : std::vector<bool>();
  marks.resize(std::max<std::size_t>(marks.size(), std::ranges::max(numbers) + 1));
  for (const std::uint64_t number : numbers) marks[number] = true;
  rules.set_aside = std::make_shared<std::vector<bool>>(std::move(marks));
  const Dataset others = rows.with(std::move(rules));
  return rows.test_file() != nullptr ? others.with_test_file(*rows.test_file()) : others;
}

[[noreturn]] void refuse_unsettled(const LossProblem& problem) {
  throw Error(
      fmt::format("the weights of the {} model do not settle", problem.data.schema.loss->name),
      offset_input(problem.data.schema)
          ? "an offset is on the link's scale, so an exposure is written offset(log(COLUMN))"
          : fmt::format("look for far outliers, or use {} ridge", option::kSolver));
}

double mean_target(const LossProblem& problem) {
  const Schema& schema = problem.data.schema;
  const Factor& plain = problem.plain.factor();
  // The plain rows have the target less its offset, from which a sum gives back only some digits.
  double mean = plain.mean(plain.target()) +
                (offset_input(schema) ? schema.inputs.back().mean.value_or(NAN) : 0);
  if (offset_input(schema) &&
      !(problem.data.has_inner_targets &&
        std::abs(mean) > 1e-6 * plain.size(plain.target()) / plain.root_weight()))
    mean = static_cast<double>(sum_targets(problem.view.rows).mean);
  if (schema.loss->family->end_of(mean) == 0) return mean;
  throw Error(
      fmt::format("{} is the same in all {}, so a {} model has nothing to fit",
                  in_quotes(schema.target),
                  problem.spec.objective.is_of_split ? "the training rows of a fold" : "rows",
                  schema.loss->name),
      "it needs rows with another outcome");
}

}  // namespace

std::optional<Model> NewtonRounds::fit_of_sample(double lambda) {
  constexpr double kFewestRows = 30'000, kRowsPerTerm = 400, kLeastStep = 4, kMostStep = 10,
                   kNearEnough = 0.3;
  constexpr int kMostRounds = 5;
  const Factor& plain = problem_.plain.factor();
  const auto terms = static_cast<double>(plain.target() + (plain.levels ? plain.level_rank() : 0));
  const auto count = static_cast<double>(plain.totals.rows);
  const double step =
      std::min(kMostStep, std::floor(count / std::max(kFewestRows, kRowsPerTerm * terms)));
  if (step < kLeastStep || !separations_.empty()) return {};
  const Dataset all = rows();
  RowRules rules = all.rules();
  rules.block_step = static_cast<std::size_t>(step);
  set_rows(all.with(std::move(rules)));
  std::optional<Model> model;
  Attempt().run([&] {
    start_round(with_first_working_rows(rows(), mean_target(problem_)));
    const double its_lambda =
        lambda * static_cast<double>(estimator().factor().totals.rows) / count;
    for (int round = 0; round < kMostRounds && !model; ++round) {
      if (step_to(solve_round(its_lambda).model).longest < kNearEnough)
        model = solve_round(its_lambda).model;
    }
  });
  set_rows(all);
  at_.reset();
  return model;
}

void NewtonRounds::start(double lambda) {
  at_.reset();
  // The first working rows are too rough to tell the scales of any priors.
  scaling_.priors = {HUGE_VAL};
  const std::optional<Model> rough = fit_of_sample(lambda);
  if (rough) {
    scaling_.priors = {};
    step_to(*rough);
  } else {
    start_round(with_first_working_rows(rows(), mean_target(problem_)));
  }
  has_searched_ = rough.has_value();
  has_started_ = true;
}

Minimum NewtonRounds::at(double lambda) {
  if (!problem_.spec.objective.is_relaxed || lambda == 0) return settle(lambda, {});
  // What the terms of one λ separate, those of the next may not.
  if (!separations_.empty()) has_started_ = false;
  separations_.clear();
  set_rows(problem_.view.rows);
  return settle(lambda, settle(lambda, {}).estimate.kept);
}

Minimum NewtonRounds::settle(double lambda, const std::vector<std::size_t>& relaxed) {
  constexpr int kMostRounds = 100, kRoundsToSearch = 12, kRoundsToChoose = 2;
  constexpr double kQuadraticReach = 0.007;
  const Specification& spec = problem_.spec;
  const bool is_convex = spec.objective.penalty->caveat().empty();
  // A Gaussian prior's scale is found anew in each round, and only to a few digits.
  const bool is_rough = spec.objective.has_gaussian_prior();
  const double tolerance = is_rough ? 1e-7 : 1e-11, noise = is_rough ? 1e-5 : 1e-7;
  const bool is_quadratic =
      !is_rough && !spec.has_priors && problem_.request.loss->family->is_canonical;
  scaling_.fixed = problem_.scaling.fixed;
  if (!has_started_) start(lambda);
  if (held_ && at_) start_round(with_working_rows(rows(), *at_));
  held_.reset();
  std::optional<Minimum> before;
  double change = 0;
  bool has_settled = false;
  for (int round = 0;; ++round) {
    estimator().relax_to(relaxed);
    Minimum minimum = solve_round(lambda);
    // The priors' scales start where the last round left them. They stay there once moving gains
    // little, and at the latest after some rounds, since the search could go round in circles.
    if (spec.has_priors) {
      scaling_.priors =
          std::exchange(has_searched_, true)
              ? ScaleSearchRule{has_settled || round >= kRoundsToSearch ? HUGE_VAL : 1e-6,
                                estimator().priors().log_scales()}
              : ScaleSearchRule();
    }
    if (!has_settled && round == kMostRounds) {
      if (change > 0.01 && !problem_.request.is_bare) refuse_unsettled(problem_);
      minimum.estimate.optimality = std::max(minimum.estimate.optimality, change);
    }
    if (has_settled || round == kMostRounds) return minimum;
    if (!is_convex && round >= kRoundsToChoose && std::isfinite(lambda))
      hold_zeros(minimum.estimate);
    const bool is_from_targets = !at_;  // Its length then says nothing of what is left.
    const NewtonStep step = step_to(minimum.model);
    if (before && step.outward > 0.3 && step.other < noise &&
        moves_freely(*before, minimum, noise) && set_aside(before->model, minimum))
      return settle(lambda, relaxed);
    // A step is 0 exactly where the optimality conditions hold. Newton's method squares its length,
    // twice before the next solution. Otherwise two steps show how much each leaves.
    const double rate = before ? std::clamp(step.change / change, 0.3, 1.0) : 1;
    has_settled = (is_quadratic && step.longest <= kQuadraticReach) ||
                  step.change * rate * rate <= tolerance ||
                  (before && rate == 1 && step.change < 10 * noise);
    if (is_from_targets) has_settled = false;
    change = step.change;
    before = std::move(minimum);
  }
}

// Rounds could go from one local minimum of a concave penalty to another for ever. Its slope at 0
// is infinite, so a minimum with some terms held there is a local minimum of all.
void NewtonRounds::hold_zeros(const Estimate& estimate) {
  constexpr double kProhibitive = 1e30;
  if (problem_.scaling.fixed == nullptr) return;
  if (!held_) held_ = *problem_.scaling.fixed;
  for (std::size_t j = 1; j < problem_.spec.size(); ++j) {
    if (estimate.printed[j] == 0)
      held_->scales[j] = kProhibitive * problem_.scaling.fixed->scales[j];
  }
  scaling_.fixed = &*held_;
}

// With any convex penalty, a share t of a round's step lowers the objective if the remainder is
// less than 2/t of what the round foresaw.
NewtonStep NewtonRounds::step_to(const Model& solution) {
  constexpr double kMostRemainder = 1.5, kSafeMove = 3, kFarMove = 30;
  const bool is_first = !at_;
  if (is_first) {  // The first round is not checked, unless it has flung some row far away.
    at_ = solution;
    std::ranges::fill(at_->working_weights, 0);
    at_->anchor.back() = constant_start(problem_);
  }
  const arma::vec from = weights_about(*at_, solution.anchor), to(solution.working_weights);
  Model trial = solution;
  for (double share = 1;;) {
    if (share < 1) trial.working_weights = converted<double>(arma::vec(from + share * (to - from)));
    StepMeter meter(*at_, trial);
    const Dataset working = meter.working_rows(rows());
    const Summary summary = summary_of(working);
    NewtonStep step = meter.measured();
    if (step.change < 1e-7 || (is_first && step.longest < kFarMove) ||
        step.remainder * share <= kMostRemainder * step.foreseen) {
      start_round(working, summary);
      at_ = std::move(trial);
      step.change /= share;
      step.longest /= share;
      return step;
    }
    share *= std::clamp(kSafeMove / step.longest, 0.01, 0.5);
  }
}

bool NewtonRounds::moves_freely(const Minimum& before, const Minimum& after, double noise) const {
  const Specification& spec = problem_.spec;
  if (after.estimate.penalty >
      before.estimate.penalty * (1 + 10 * noise) + 1e-12 * after.estimate.rss)
    return false;
  for (std::size_t j = 1; spec.objective.is_constrained() && j < spec.size(); ++j) {
    const double weight = after.estimate.printed[j], move = weight - before.estimate.printed[j];
    const double limit = spec.lower.is_empty() ? (move < 0 && !spec.is_free(j) ? 0 : HUGE_VAL)
                                               : (move < 0 ? spec.lower : spec.upper)[j];
    if (std::isfinite(limit) && std::abs(move) > 1e-3 * std::abs(weight)) return false;
  }
  return true;
}

// After k rounds, such a weight still grows by about 1/k of itself.
std::vector<std::size_t> NewtonRounds::moving_terms(const Model& before, const Model& after) const {
  const Factor& plain = problem_.plain.factor();
  std::vector<double> sizes = converted<double>(named_sizes(problem_.spec, plain));
  if (plain.levels) {
    const LevelEffects levels(problem_.spec, plain, 0);
    sizes = levels.layout().inserted(std::move(sizes),
                                     arma::vec(levels.count()).fill(plain.root_weight()));
  }
  std::vector<std::size_t> terms;
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    const double move = std::abs(after.weights[j] - before.weights[j]);
    if (move > 2e-3 * std::abs(after.weights[j]) && move * sizes[j] > 1e-5 * plain.root_weight())
      terms.push_back(j);
  }
  return terms;
}

double NewtonRounds::undetermined(double lambda) {
  const Factor& factor = estimator().factor();
  return static_cast<double>(estimator().dropped(lambda).size()) -
         static_cast<double>(factor.levels ? factor.level_rank() : 0);
}

bool NewtonRounds::set_aside(const Model& before, const Minimum& after) {
  const StepMeter meter(before, after.model);
  const std::vector<std::uint64_t> separated = meter.rows_moving_outward(rows(), kLeastSeparation);
  if (separated.empty() || separated == far_rows_) return false;
  Separation found{moving_terms(before, after.model), meter.direction()};
  found.direction[0] -=
      arma::dot(found.direction, arma::vec(after.model.anchor).head(found.direction.n_elem));
  if (separated.size() == estimator().factor().totals.rows) {
    std::set<std::size_t> terms(found.terms.begin(), found.terms.end());
    for (const Separation& earlier : separations_)
      terms.insert(earlier.terms.begin(), earlier.terms.end());
    throw Error(
        fmt::format("{} can be told from {} in every {}, so the weights would be infinite",
                    in_quotes(after.model.schema.target),
                    names_of_infinite(after.model, {terms.begin(), terms.end()}),
                    problem_.spec.objective.is_of_split ? "training row of a fold" : "row"),
        fmt::format("check that no input gives the outcome away; {} ridge keeps the weights finite",
                    option::kSolver));
  }

  const Dataset all = rows();
  const Model reached = at_.value();
  const double with_them = undetermined(after.lambda);
  set_rows(without_rows(all, separated));
  separations_.push_back(std::move(found));
  start(after.lambda);
  // Priors and a relaxed penalty determine their terms whatever the rows.
  if (!problem_.spec.has_priors && !problem_.spec.objective.is_relaxed &&
      undetermined(after.lambda) <= with_them) {
    separations_.pop_back();
    far_rows_ = separated;
    set_rows(all);
    start_round(with_working_rows(all, at_.emplace(reached)));
    return false;
  }
  if (!problem_.request.is_bare) {
    Separation& latest = separations_.back();
    name_separation(latest, after.model, rows());
    warn(
        fmt::format("an infinite weight on {} would predict {} perfectly; such rows are set aside, "
                    "and such terms get no weight and no test{}",
                    latest.names, counted(separated.size(), "row"), latest.advice));
  }
  return true;
}

Fit NewtonRounds::fit(const Minimum& minimum) {
  const Specification& spec = problem_.spec;
  // Parts are centred on the rows that remain.
  std::optional<Factor> remaining;
  if (!separations_.empty()) remaining = factor_of(rows());
  Reweighted reweighted{remaining ? *remaining : problem_.plain.factor(), singletons()};
  if (spec.objective.is_relaxed) reweighted.solution = &minimum.estimate;
  // How far the last round moves η, in the root mean square, is how far from optimal it started.
  const auto measure = [&](Fit& fit, Estimator& last, const Estimate& estimate) {
    const Factor& factor = last.factor();
    const auto fitted = [&](const Estimate& one) {
      arma::vec weights = arma::join_cols(arma::vec(one.working), arma::vec{-1});
      weights[0] += arma::dot(factor.shift - *one.anchor, weights);
      weights.back() = 0;
      return factor.r.times(weights);
    };
    Statistics& statistics = fit.statistics;
    statistics.optimality = std::max(
        {statistics.optimality, minimum.estimate.optimality,
         length(arma::vec(fitted(estimate) - fitted(minimum.estimate))) / factor.root_weight()});
    statistics.dispersion =
        std::pow(spec.known_noise_sd() ? Wide{*spec.known_noise_sd()}
                                       : statistics.noise_sd.value_or(statistics.sigma),
                 2);
    statistics.noise_sd.reset();
    statistics.log_evidence.reset();
  };
  infinite_.clear();
  const std::vector<std::string> names =
      separations_.empty() ? infinite_ : minimum.model.basis.names(minimum.model.schema);
  for (const Separation& separation : separations_) {
    for (const std::size_t term : separation.terms) {
      if (term > 0) infinite_.push_back(names[term - 1]);
    }
  }
  Fit fit =
      last_round(with_working_rows(rows(), minimum.model), reweighted, minimum.lambda, measure);
  for (const Separation& separation : separations_) record_separation(separation, fit);
  return fit;
}

double constant_start(const LossProblem& problem) {
  const Schema& schema = problem.data.schema;
  return link_of(schema.loss->link(), mean_target(problem)) -
         (offset_input(schema) ? schema.inputs.back().mean.value_or(0) : 0);
}

}  // namespace basisfit
