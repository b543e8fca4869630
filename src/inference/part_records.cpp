#include "inference/part_records.h"

#include <algorithm>

#include "linalg/triangle.h"
#include "model/contributions.h"
#include "model/part_tests.h"

namespace basisfit {
namespace {

/// Each term's share of the trace of the hat matrix. NaN where only the sum is known.
arma::vec df_by_term(const Model& model, Estimator& estimator, double lambda, double df) {
  arma::vec shares(model.weights.size(), arma::fill::zeros);
  const bool plain = estimator.is_least_squares(lambda);
  const Elimination& free =
      plain ? estimator.least_squares().elimination() : estimator.penalized().reduction().free();
  for (const std::size_t term : free.kept()) shares[term] = 1;
  if (plain) return shares;

  Penalized& fit = estimator.penalized();
  const arma::uvec& penalized = fit.reduction().terms();
  const Objective& objective = estimator.spec().objective;
  if (objective.penalty->is_linear_smoother() && !objective.nonnegative) {
    const Spectrum& svd = fit.spectrum();
    const arma::vec kept =
        1 / (1 + lambda * fit.scaling().conversion.lambda_factor / svd.s / svd.s);
    if (!kept.is_empty()) shares(penalized) = arma::square(svd.v) * kept;
    return shares;
  }
  for (const arma::uword term : penalized) shares[term] = model.weights[term] != 0 ? 1 : 0;
  if (std::abs(arma::accu(shares) - df) < 1e-9) return shares;
  for (const arma::uword term : penalized) shares[term] = shares[term] > 0 ? NAN : 0;
  return shares;
}

/// If a dropped term could stand in for terms of another part, leaving that part out would not lose
/// all of it. Its test would be of the order of the terms, and not of the data.
void mark_untestable(Model& model, const Elimination& elimination) {
  if (elimination.dependent().empty()) return;
  const Contributions contributions(model);
  const std::vector<Contributions::Part>& parts = contributions.parts();
  const auto part_of = [&](std::size_t term) -> std::size_t {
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

}  // namespace

void record_parts(Model& model, Estimator& estimator, double lambda, double df) {
  const Factor& factor = estimator.factor();
  const double root_weight = std::sqrt(factor.totals.weight);
  model.term_means.assign(model.weights.size(), 1);
  for (std::size_t j = 1; j < model.term_means.size(); ++j) {
    model.term_means[j] =
        (factor.shift[j] - model.anchor[j]) + factor.r.first_row()[j] / factor.root_weight();
  }
  record_importances(model, df_by_term(model, estimator, lambda, df), [&](const TermSum& sum) {
    arma::vec column(factor.r.n_rows, arma::fill::zeros);
    for (const auto& [term, value] : sum) {
      if (value != 0) column += static_cast<double>(value) * factor.r.col(term);
    }
    return length(column.memptr() + 1, column.n_elem - 1) / root_weight;
  });
  if (estimator.is_least_squares(lambda))
    mark_untestable(model, estimator.least_squares().elimination());
}

void record_importances(Model& model, const arma::vec& df_by_term,
                        const std::function<double(const TermSum&)>& sd_of) {
  const Contributions contributions(model);
  for (std::size_t part = 0; part < contributions.parts().size(); ++part) {
    const PartTerms& terms = contributions.parts()[part].terms;
    model.parts.push_back({arma::accu(df_by_term.subvec(terms.first, arma::size(terms.count, 1))),
                           sd_of(contributions.sum_of(part))});
  }
}

}  // namespace basisfit
