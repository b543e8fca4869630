#include "estimate/level_effects.h"

#include <algorithm>
#include <cmath>

#include "linalg/triangle.h"
#include "model/covariance_root.h"
#include "support/parallel.h"

namespace basisfit {

LevelEffects::LevelEffects(const Specification& spec, std::shared_ptr<const LevelMeans> means,
                           double lambda)
    : means_(std::move(means)),
      lambda_(lambda),
      shares_(means_->weights() / (means_->weights() + lambda)),
      levels_(arma::conv_to<arma::uvec>::from(means_->levels())),
      input_(spec.basis.demeaned().value().input()),
      count_(spec.schema.inputs[input_].levels.size()) {
  const DemeanedPart& demeaned = *spec.basis.demeaned();
  if (spec.objective.unseen == Unseen::baseline && !demeaned.spec.is_shrunk())
    baseline_ = levels_.index_min();
  terms_ = {1, count_ - demeaned.spec.whole("first"), demeaned.place};
  for (const PartTerms& part : spec.basis.boundaries())
    terms_.first += part.spec < demeaned.place ? part.count : 0;
}

arma::vec LevelEffects::by_level(const arma::vec& by_place) const {
  arma::vec values(count_, arma::fill::zeros);
  values(levels_) = by_place;
  return values;
}

arma::vec LevelEffects::of(const std::vector<double>& working, double share_of_target) const {
  const arma::mat means = means_->means();
  arma::vec residual = -arma::vec(working);
  residual.resize(means.n_rows);
  residual.back() = share_of_target;
  const arma::vec effects = shares_ % (means.t() * residual);
  arma::vec values(count_, arma::fill::value(baseline_ ? effects[*baseline_] : 0));
  values(levels_) = effects;
  return values;
}

Summary LevelEffects::taken_from(const Summary& rows) const {
  const LevelMeans& theirs = *rows.levels();
  const arma::mat ours = means_->means();
  arma::mat left = theirs.copy_of_means();
  for (arma::uword k = 0; k < left.n_cols; ++k) {
    std::size_t place = means_->place_of(theirs.levels()[k]);
    if (place == shares_.n_elem) place = baseline_.value_or(place);
    if (place < shares_.n_elem) left.col(k) -= shares_[place] * ours.col(place);
  }
  left.each_row() %= arma::sqrt(theirs.weights()).t();
  return rows.within_levels_and(left.t());
}

arma::rowvec LevelEffects::take_from(MixedMatrix& z, const DesignBlock& block) const {
  const arma::mat means = means_->means();
  const arma::vec weights = means_->weights();
  const std::vector<double> levels = block.inputs.column(input_);
  arma::mat left = z.transposed();
  arma::rowvec leverages(levels.size());
  for (arma::uword i = 0; i < left.n_cols; ++i) {
    const std::size_t place = means_->place_of(static_cast<std::uint32_t>(levels[i]));
    left.col(i) -= std::sqrt(block.weights[i]) * shares_[place] * means.col(place);
    leverages[i] = block.weights[i] / (weights[place] + lambda_);
  }
  z = MixedMatrix(left.t());
  return leverages;
}

std::vector<double> LevelEffects::inserted(std::vector<double> others,
                                           const arma::vec& by_level) const {
  others.resize(std::max(others.size(), terms_.first));
  others.insert(others.begin() + static_cast<std::ptrdiff_t>(terms_.first),
                by_level.end() - terms_.count, by_level.end());
  return others;
}

// A baseline's effect goes into the intercept, and is taken off the others.
std::vector<double> LevelEffects::completed(std::vector<double> weights,
                                            const arma::vec& effects) const {
  const double baseline = terms_.count < count_ ? effects[0] : 0;
  weights = inserted(std::move(weights), effects - baseline);
  weights[0] += baseline;
  return weights;
}

void LevelEffects::complete(Model& model) const {
  const std::size_t others = model.weights.size();
  const arma::vec effects = of(model.working_weights);
  spell_out_prior(model);
  model.basis = model.basis.whole(model.schema);
  model.weights = completed(std::move(model.weights), effects);
  model.working_weights = completed(std::move(model.working_weights), effects);
  model.anchor = inserted(std::move(model.anchor), arma::zeros(count_));
  for (Dependence& dependence : model.dependences) {
    dependence.weights = completed(dependence.weights, of(dependence.weights, 0));
    if (dependence.term >= terms_.first) dependence.term += terms_.count;
  }

  if (model.uncertainty) complete(*model.uncertainty, others);
}

// Given the other weights, each effect varies on its own, by σ²/(n + λ).
void LevelEffects::complete(Uncertainty& uncertainty, std::size_t others) const {
  // A few at a time, so that the means are seldom read, and little is held twice.
  constexpr std::size_t kAtOnce = 8;
  std::vector<std::vector<double>>& directions = uncertainty.root_columns;
  const arma::mat means = means_->means();
  const std::size_t groups = (directions.size() + kAtOnce - 1) / kAtOnce;
  in_stretches(groups, means.n_elem, [&](std::size_t group, std::size_t end) {
    for (; group < end; ++group) {
      const auto first = directions.begin() + std::ptrdiff_t(group * kAtOnce);
      const auto last = first + std::min<std::ptrdiff_t>(kAtOnce, directions.end() - first);
      const arma::mat changes = -padded_rows({first, last}, means.n_rows) * means;
      for (auto direction = first; direction != last; ++direction)
        *direction = completed(*direction, by_level(shares_ % changes.row(direction - first).t()));
    }
  });
  const arma::vec precisions = weights() + lambda_;
  arma::vec sizes = 1 / arma::sqrt(precisions);
  sizes(arma::find(precisions == 0)).zeros();
  uncertainty.independent = inserted(std::vector(others, 0.0), sizes);
  if (terms_.count < count_) {
    // The first direction was the mean of all rows, of which free levels leave nothing.
    sizes.tail(terms_.count).zeros();
    uncertainty.root_columns.front() = completed({}, sizes);
  }
  if (lambda_ == 0 && uncertainty.new_levels.empty()) return;
  const double variance = lambda_ > 0 ? 1 / lambda_ : 0;
  uncertainty.new_levels.resize(others);
  uncertainty.new_levels =
      inserted(std::move(uncertainty.new_levels), arma::vec(count_).fill(-variance));
  uncertainty.new_levels[0] += variance;
}

double LevelEffects::variation(const arma::vec& of_others, const arma::vec& by_level) const {
  const arma::vec weights = means_->weights();
  arma::vec values = means_->means().t() * of_others + by_level(levels_);
  values -= arma::dot(values, weights) / arma::accu(weights);
  return length(arma::vec(values % arma::sqrt(weights)));
}

}  // namespace basisfit
