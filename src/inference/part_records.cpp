#include "inference/part_records.h"

#include <algorithm>

#include "basis/kinds/list.h"
#include "linalg/triangle.h"
#include "model/explain/contributions.h"
#include "model/explain/input_parts.h"
#include "model/explain/part_tests.h"

namespace basisfit {
namespace {

/// Each term's share of the trace of the hat matrix. NaN where only the sum is known.
arma::vec df_by_term(Estimator& estimator, const Estimate& estimate, double lambda) {
  arma::vec shares(estimator.spec().size(), arma::fill::zeros);
  for (const std::size_t term : estimator.elimination(lambda).kept()) shares[term] = 1;

  for (const PartPrior& prior : estimator.spec().priors)
    shares(prior.terms()) = estimator.priors().df_by_term()(prior.terms());
  if (estimator.is_quadratic(lambda)) return shares;
  Penalized& fit = estimator.penalized();
  const arma::uvec& penalized = fit.reduction().terms();
  const Objective& objective = estimator.spec().objective;
  if (objective.penalty->is_linear_smoother() && !objective.is_constrained() &&
      !estimator.spec().schema.loss->quantile) {
    const Spectrum& svd = fit.spectrum();
    const arma::vec kept =
        1 / (1 + lambda * fit.scaling().conversion.lambda_factor / svd.s / svd.s);
    if (!kept.is_empty()) shares(penalized) = arma::square(svd.v) * kept;
    return shares;
  }
  for (const arma::uword term : penalized) shares[term] = estimate.printed[term] != 0 ? 1 : 0;
  if (std::abs(arma::accu(shares) + estimator.level_df() - estimate.df) < 1e-9) return shares;
  for (const arma::uword term : penalized) shares[term] = shares[term] > 0 ? NAN : 0;
  return shares;
}

/// If a dropped term could stand in for terms of another part, leaving that part out would not lose
/// all of it. Its test would be of the order of the terms, and not of the data.
void mark_untestable(Model& model, const Elimination& elimination, const PartTerms& demeaned) {
  if (elimination.dependent().empty()) return;
  const Contributions contributions(model);
  const std::vector<Contributions::Part>& parts = contributions.parts();
  const auto part_of = [&](std::size_t term) -> std::size_t {
    if (term >= demeaned.first) term += demeaned.count;
    const auto first_term = [](const Contributions::Part& part) { return part.terms.first; };
    return std::ranges::upper_bound(parts, term, {}, first_term) - parts.begin() - 1;
  };
  for (const Dependent& dependent : elimination.dependent()) {
    if (dependent.column == 0) continue;
    const std::size_t own = part_of(dependent.column);
    for (const std::size_t term : dependent.on) {
      if (term == 0 || part_of(term) == own ||
          contains_part(parts[own].spec, parts[part_of(term)].spec))
        continue;
      model.parts[part_of(term)].is_testable = false;
    }
  }
}

/// In the unit of the printed weights. A part with a prior of its own has several scales.
double prior_sd_of(const PartSpec& spec, Estimator& estimator, std::size_t first_term,
                   bool is_demeaned) {
  if (!spec.is_shrunk()) return NAN;
  const Priors& priors = estimator.priors();
  if (is_demeaned) return priors.noise_sd() / std::sqrt(priors.solution().level_lambda);
  const auto prior = std::ranges::find(estimator.spec().priors, first_term, &PartPrior::first);
  if (prior == estimator.spec().priors.end() || prior->precisions.n_cols > 1) return NAN;
  double sd = priors.noise_sd() * std::sqrt(priors.prior_variance(first_term));
  for (const PartSpec& factor : spec.leaves()) {
    if (const auto frame = factor.frame())
      sd /= find_kind(factor.kind)->build(factor)->size() == 1 ? frame->unit.front() : NAN;
  }
  return sd;
}

/// √Σ v·(s − mean)² for a sum s of the whole basis's terms.
double variation_of(std::span<const std::pair<std::size_t, double>> sum, const Factor& factor,
                    const LevelEffects* levels) {
  const PartTerms demeaned = levels != nullptr ? levels->terms() : PartTerms{1, 0};
  arma::vec column(factor.r.n_rows, arma::fill::zeros),
      of_others(levels != nullptr ? factor.r.n_cols : 0), of_levels;
  for (const auto& [term, value] : sum) {
    if (term >= demeaned.first && term < demeaned.first + demeaned.count) {
      of_levels.resize(demeaned.count);
      of_levels[term - demeaned.first] += value;
    } else if (value != 0) {
      const std::size_t own = term < demeaned.first ? term : term - demeaned.count;
      column += value * factor.r.col(own);
      if (levels != nullptr) of_others[own] += value;
    }
  }
  const double within = length(column.memptr() + 1, column.n_elem - 1);
  if (levels == nullptr) return within;
  return std::hypot(within, of_levels.is_empty() ? length(factor.between->times(of_others))
                                                 : levels->variation(of_others, of_levels));
}

}  // namespace

void record_parts(Model& model, Estimator& estimator, const Estimate& estimate, double lambda,
                  const Factor& plain) {
  std::optional<LevelEffects> of_plain;
  if (plain.levels && &plain != &estimator.factor()) of_plain.emplace(estimator.spec(), plain, 0);
  const LevelEffects* levels = of_plain ? &*of_plain : estimator.level_effects();
  model.term_means.assign(estimator.spec().size(), 1);
  for (std::size_t j = 1; j < model.term_means.size(); ++j) {
    model.term_means[j] =
        (plain.shift[j] - (*estimate.anchor)[j]) + plain.r.first_row()[j] / plain.root_weight();
  }
  arma::vec df = df_by_term(estimator, estimate, lambda);
  if (levels != nullptr) {
    model.term_means = levels->layout().inserted(std::move(model.term_means),
                                                 levels->weights() / plain.totals.weight);
    df =
        levels->layout().inserted(converted<double>(df), levels->df_by_level(estimator.level_df()));
  }
  // Only products move anything between parts.
  std::optional<Contributions> contributions;
  if (!std::ranges::all_of(model.basis.specs(),
                           [](const PartSpec& spec) { return spec.factors.empty(); }))
    contributions.emplace(model);
  const std::vector<PartTerms> parts = model.basis.boundaries();
  const auto importance = [&](std::span<const std::size_t> some,
                              std::span<const std::size_t> left_out = {}) {
    std::vector<std::pair<std::size_t, double>> sum;
    for (const std::size_t part : some) {
      for (const auto& [term, value] : contributions ? contributions->sum_of(part) : TermSum())
        sum.emplace_back(term, static_cast<double>(value));
      for (std::size_t j = parts[part].first;
           !contributions && j < parts[part].first + parts[part].count; ++j)
        sum.emplace_back(j, model.working_weights[j]);
    }
    std::erase_if(
        sum, [&](const auto& entry) { return std::ranges::binary_search(left_out, entry.first); });
    return variation_of(sum, plain, levels) / std::sqrt(plain.totals.weight);
  };
  const PartTerms demeaned = levels != nullptr ? levels->terms() : PartTerms{0, 0};
  model.parts.reserve(parts.size());
  for (const PartTerms& terms : parts) {
    model.parts.push_back(
        {.df = arma::accu(df.subvec(terms.first, arma::size(terms.count, 1))),
         .importance = importance(std::array{model.parts.size()}),
         .prior_sd = prior_sd_of(model.basis.specs()[terms.spec], estimator,
                                 terms.first - (terms.first > demeaned.first ? demeaned.count : 0),
                                 terms.first == demeaned.first)});
  }
  const bool has_only_lines =
      model.basis.specs().size() == 1 && model.basis.specs().front().is_linear();
  for (const InputParts& input :
       has_only_lines ? std::vector<InputParts>() : parts_by_input(model)) {
    if (!input.is_one_part())
      model.joint_importance.push_back(importance(input.parts, input.foreign_terms));
  }
  if (estimator.is_least_squares(lambda))
    mark_untestable(model, estimator.elimination(lambda), demeaned);
}

}  // namespace basisfit
