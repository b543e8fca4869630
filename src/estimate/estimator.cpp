#include "estimate/estimator.h"

#include <algorithm>
#include <map>

#include "estimate/rounding.h"

namespace basisfit {

Estimator::Estimator(const Specification& spec, Factor factor, ScalingRule rule,
                     std::shared_ptr<const Summary> source)
    : spec_(spec),
      rule_(std::move(rule)),
      factor_(std::make_shared<Factor>(std::move(factor))),
      source_(std::move(source)) {}

bool serves_as_gram_matrix(const Specification& spec, const Summary& summary) {
  constexpr std::size_t kFewestTerms = 500;
  const std::optional<ElasticMix> mix = spec.objective.penalty->mix();
  return mix && mix->l1 > 0 && spec.size() > kFewestTerms && spec.is_free(0) && !spec.has_priors &&
         !summary.levels() && summary.factorization() == Factorization::cholesky &&
         !summary.square().is_empty();
}

LeastSquares& Estimator::least_squares() {
  if (!least_squares_) least_squares_.emplace(spec_, factor_with_priors(), free_terms(0));
  return *least_squares_;
}

const std::shared_ptr<const Factor>& Estimator::factor_with_priors() {
  if (!with_priors_)
    with_priors_ =
        spec_.has_priors ? std::make_shared<Factor>(priors().added_to_factor()) : factor_;
  return with_priors_;
}

std::vector<std::size_t> Estimator::dropped_by_priors(double lambda) {
  if (!spec_.has_priors) return {};
  std::vector<std::size_t> terms = priors().dropped();
  if (!is_quadratic(lambda))
    std::erase_if(terms, [&](std::size_t term) { return !spec_.is_free(term); });
  return terms;
}

Eliminated Estimator::free_terms(double lambda) {
  std::vector<std::size_t> terms;
  std::ranges::set_difference(is_quadratic(lambda) ? spec_.all_terms() : terms_where(spec_, true),
                              dropped_by_priors(lambda), std::back_inserter(terms));
  return eliminate(spec_,
                   is_quadratic(lambda) ? spec_.unpenalized_columns : spec_.penalized_columns,
                   factor_with_priors(), terms);
}

void Estimator::complete(Estimate& estimate, Outputs outputs) {
  estimate.df += level_df();
  if (spec_.has_priors) priors().discount(estimate, outputs);
}

Penalized& Estimator::penalized() {
  if (!penalized_)
    penalized_.emplace(spec_, free_terms(HUGE_VAL), rule_, source_ ? &source_->square() : nullptr);
  return *penalized_;
}

const Priors& Estimator::priors() {
  if (!priors_) priors_.emplace(spec_, factor_, rule_.priors);
  return *priors_;
}

const LevelEffects* Estimator::level_effects() {
  if (factor_->levels && !level_effects_)
    level_effects_.emplace(spec_, *factor_,
                           spec_.has_priors ? priors().solution().level_lambda : 0);
  return level_effects_ ? &*level_effects_ : nullptr;
}

std::optional<Summary> Estimator::without_levels(const Summary* held_out) {
  if (held_out == nullptr || !factor_->levels) return {};
  return level_effects()->taken_from(*held_out);
}

double Estimator::level_df() {
  if (!factor_->levels) return 0;
  if (spec_.basis.demeaned()->spec.is_shrunk()) return priors().solution().level_df;
  return static_cast<double>(factor_->level_rank() - 1);
}

const Coordinates& Estimator::coordinates(double lambda) {
  return is_quadratic(lambda) ? least_squares().coordinates() : penalized().coordinates();
}

Axes Estimator::axes(double lambda) {
  return is_quadratic(lambda) ? least_squares().axes() : penalized().axes();
}

const Elimination& Estimator::elimination(double lambda) {
  return is_quadratic(lambda) ? least_squares().elimination() : penalized().reduction().free();
}

Model Estimator::model_of(const Estimate& estimate, std::optional<Uncertainty> uncertainty,
                          std::vector<Dependence> dependences) {
  Model model{spec_.schema,           spec_.basis,           spec_.objective.intercept,
              estimate.printed,       estimate.working,      converted<double>(*estimate.anchor),
              std::move(uncertainty), std::move(dependences)};
  if (const LevelEffects* levels = level_effects()) levels->complete(model);
  return model;
}

Solver::Range Estimator::range(double depth) {
  if (!solver_ || least_solved_ < HUGE_VAL) solver_ = penalized().new_solver();
  least_solved_ = HUGE_VAL;
  const Solver::Range range = penalized().range(*solver_, depth);
  if (static_cast<double>(factor_->r.n_rows * factor_->r.n_cols) > kMostNumbersOfKeptSolver)
    solver_.reset();
  return range;
}

std::vector<std::size_t> Estimator::dropped(double lambda) {
  std::vector<std::size_t> terms = dropped_by_priors(lambda);
  if (!is_quadratic(lambda)) std::ranges::copy(penalized().flattened(), std::back_inserter(terms));
  for (const Dependent& dependent : elimination(lambda).dependent())
    terms.push_back(dependent.column);
  return terms;
}

std::size_t lambdas_at_once(std::size_t terms) {
  // A solver on wide data checks them eight at a time.
  const std::size_t most = std::clamp<std::size_t>((1 << 19) / (terms + 1), 1, 1024);
  return most < 8 ? most : most - most % 8;
}

void Estimator::solve(const std::vector<double>& lambdas, Outputs outputs, TestRows held_out,
                      const Visit& visit) {
  std::map<double, std::vector<std::size_t>, std::greater<>> positions;
  for (std::size_t k = 0; k < lambdas.size(); ++k) positions[lambdas[k]].push_back(k);
  const auto deliver = [&](double lambda, Estimate& estimate) {
    complete(estimate, outputs);
    for (const std::size_t k : positions.at(lambda)) visit(k, estimate);
  };
  const std::optional<Summary> within = without_levels(held_out.summary);
  if (within) held_out.summary = &*within;
  const FittedRows rows{spec_, *factor_, held_out, outputs};

  for (auto next = positions.begin(); next != positions.end() && !is_quadratic(next->first);) {
    std::vector<double> some;
    while (next != positions.end() && !is_quadratic(next->first) &&
           some.size() < lambdas_at_once(spec_.size())) {
      some.push_back((next++)->first);
    }
    if (least_solved_ < HUGE_VAL && some.front() >= least_solved_) solver_.reset();
    if (!solver_) solver_ = penalized().new_solver();
    least_solved_ = some.back();
    std::vector<Estimate> estimates = penalized().solve(*solver_, some, outputs);
    score_on(held_out, estimates);
    measure_rounding(penalized(), rows, some, estimates);
    if (spec_.objective.is_relaxed && !(relaxed_terms_ && relaxed_terms_->empty()))
      relax(estimates, rows);
    for (std::size_t k = 0; k < some.size(); ++k) deliver(some[k], estimates[k]);
  }
  if (!positions.contains(0) || !is_quadratic(0)) return;
  Estimate estimate = least_squares().estimate(outputs);
  score_on(held_out, {&estimate, 1});
  if (!spec_.has_priors) measure_rounding(least_squares(), rows, estimate);
  estimate.objective /= spec_.objective.conversion(factor_->totals.weight, 1, 1).divisor;
  deliver(0, estimate);
}

void Estimator::relax(std::vector<Estimate>& estimates, const FittedRows& rows) {
  std::optional<Estimate> plain;
  for (Estimate& estimate : estimates) {
    if (relaxed_terms_) estimate.kept = *relaxed_terms_;
    if (!plain || plain->kept != estimate.kept) {
      const LeastSquares fit(spec_, factor_with_priors(),
                             Eliminated(penalized().coordinates(), estimate.kept));
      plain = fit.estimate(rows.outputs);
      score_on(rows.held_out, {&*plain, 1});
      measure_rounding(fit, rows, *plain);
      plain->objective /= penalized().scaling().conversion.divisor;
      plain->kept = estimate.kept;
    }
    const double of_selection = estimate.optimality;
    estimate = *plain;
    estimate.optimality = std::max(estimate.optimality, of_selection);
  }
}

void Estimator::solve_at_knots(TestRows held_out,
                               const std::function<void(double, const Estimate&)>& visit) {
  const std::optional<Summary> within = without_levels(held_out.summary);
  if (within) held_out.summary = &*within;
  std::vector<double> lambdas;
  std::vector<Estimate> estimates = penalized().knots(lambdas);
  for (Estimate& estimate : estimates) complete(estimate, Outputs::everything);
  score_on(held_out, estimates);
  // The last knot is λ = 0, where the solver that would check it needs a constraint.
  measure_rounding(penalized(), {spec_, *factor_, held_out, Outputs::everything},
                   {lambdas.begin(), lambdas.end() - 1}, estimates);
  for (std::size_t k = 0; k < lambdas.size(); ++k) visit(lambdas[k], estimates[k]);
}

}  // namespace basisfit
