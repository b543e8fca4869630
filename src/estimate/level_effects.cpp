#include "estimate/level_effects.h"

#include <algorithm>
#include <cmath>

#include "linalg/mostly_zeros.h"
#include "linalg/triangle.h"
#include "model/covariance_root.h"
#include "support/parallel.h"

namespace basisfit {

LevelEffects::LevelEffects(const Specification& spec, const Factor& factor, double lambda)
    : means_(factor.levels),
      links_(factor.links),
      lambda_(lambda),
      shares_(means_->weights() / (means_->weights() + lambda)),
      levels_(arma::conv_to<arma::uvec>::from(means_->levels())),
      input_(spec.basis.demeaned().value().input()),
      terms_{1, 0, spec.basis.demeaned()->place} {
  const DemeanedPart& demeaned = *spec.basis.demeaned();
  const bool takes_baseline =
      spec.objective.unseen == Unseen::baseline && !demeaned.spec.is_shrunk();
  for (const std::size_t count : demeaned.level_counts()) {
    const std::size_t stand_in =
        takes_baseline ? means_->place_of(arma::min(levels_(arma::find(levels_ >= count_))))
                       : levels_.n_elem;
    categories_.push_back({std::exchange(count_, count_ + count), count,
                           demeaned.spec.whole("first") == 1, stand_in});
    terms_.count += categories_.back().terms();
  }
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
  arma::vec values(count_, arma::fill::zeros);
  for (const Category& category : categories_) {
    if (category.stand_in < effects.n_elem)
      values(category.levels()).fill(effects[category.stand_in]);
  }
  values(levels_) = effects;
  return values;
}

Summary LevelEffects::taken_from(const Summary& rows) const {
  const LevelMeans& theirs = *rows.levels();
  const arma::mat ours = means_->means();
  arma::mat left = theirs.copy_of_means();
  for (arma::uword k = 0; k < left.n_cols; ++k) {
    std::uint64_t cell = theirs.levels()[k];
    for (const Category& category : categories_) {
      const std::size_t level = take_level(cell, category.count);
      std::size_t place =
          level < category.count ? means_->place_of(category.first + level) : shares_.n_elem;
      if (place == shares_.n_elem) place = category.stand_in;
      if (place < shares_.n_elem) left.col(k) -= shares_[place] * ours.col(place);
    }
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
  const auto rest = others.begin() + static_cast<std::ptrdiff_t>(terms_.first);
  std::vector<double> all;
  all.reserve(others.size() + terms_.count);
  all.assign(others.begin(), rest);
  for (const Category& category : categories_) {
    const double* const end = by_level.memptr() + category.first + category.count;
    all.insert(all.end(), end - category.terms(), end);
  }
  all.insert(all.end(), rest, others.end());
  return all;
}

// A baseline's effect goes into the intercept, and is taken off the others.
std::vector<double> LevelEffects::completed(std::vector<double> weights,
                                            const arma::vec& effects) const {
  weights = inserted(std::move(weights), effects);
  double* next = weights.data() + terms_.first;
  for (const Category& category : categories_) {
    const double baseline = category.has_baseline ? effects[category.first] : 0;
    for (std::size_t k = 0; k < category.terms(); ++k) *next++ -= baseline;
    weights[0] += baseline;
  }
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
    dependence.weights = demeaned(dependence.weights);
    if (dependence.term >= terms_.first) dependence.term += terms_.count;
  }

  for (std::size_t k = 0; links_ && k < links_->relations.size(); ++k) {
    const auto& [values, level, count] = links_->relations[k];
    const auto baselines =
        std::ranges::upper_bound(categories_, level, {}, &Category::first) - categories_.begin();
    // The values are whole numbers.
    model.dependences.push_back(
        {terms_.first + level - baselines, completed({}, values), 0.5, count});
  }
  if (model.uncertainty) complete(*model.uncertainty, others);
}

// Given the other weights, each effect varies on its own, by σ²/(n + λ).
void LevelEffects::complete(Uncertainty& uncertainty, std::size_t others) const {
  // A few at a time, so that the means are seldom read, and little is held twice.
  std::vector<std::vector<double>>& directions = uncertainty.root_columns;
  const std::size_t at_once = 8 + directions.size() / 16;
  const arma::mat means = means_->means();
  const std::size_t groups = (directions.size() + at_once - 1) / at_once;
  const MostlyZeros sparse_means(means);
  in_stretches(groups, means.n_elem, [&](std::size_t group, std::size_t end) {
    for (; group < end; ++group) {
      const auto first = directions.begin() + std::ptrdiff_t(group * at_once);
      const auto last = first + std::min<std::ptrdiff_t>(at_once, directions.end() - first);
      const arma::mat changes =
          sparse_means.premultiplied(-padded_rows(std::span(first, last), means.n_rows));
      for (auto direction = first; direction != last; ++direction)
        *direction = completed(*direction, by_level(shares_ % changes.row(direction - first).t()));
    }
  });
  if (lambda_ > 0 || !uncertainty.new_levels.empty()) {
    const double variance = lambda_ > 0 ? 1 / lambda_ : 0;
    uncertainty.new_levels.resize(others);
    uncertainty.new_levels =
        inserted(std::move(uncertainty.new_levels), arma::vec(count_).fill(-variance));
    uncertainty.new_levels[0] += variance;
  }
  // Crossed effects do not vary on their own, and their covariance would be a square of levels.
  if (links_) {
    uncertainty.is_of_weights_only = true;
    return;
  }
  const arma::vec precisions = weights() + lambda_;
  arma::vec sizes = 1 / arma::sqrt(precisions);
  sizes(arma::find(precisions == 0)).zeros();
  uncertainty.independent = inserted(std::vector(others, 0.0), sizes);
  if (terms_.count < count_) {
    // The first direction was the mean of all rows, of which free levels leave nothing.
    sizes.tail(terms_.count).zeros();
    uncertainty.root_columns.front() = completed({}, sizes);
  }
}

double LevelEffects::variation(const arma::vec& of_others, const arma::vec& by_term) const {
  const double* next = by_term.memptr();
  for (const Category& category : categories_) {
    arma::vec values(category.count, arma::fill::zeros);
    std::copy_n(std::exchange(next, next + category.terms()), category.terms(),
                values.end() - category.terms());
    if (links_ && values.is_zero()) continue;
    if (!links_) values += by_level(means_->means().t() * of_others);
    const arma::vec own = weights()(category.levels());
    values -= arma::dot(values, own) / arma::accu(own);
    return length(arma::vec(values % arma::sqrt(own)));
  }
  return 0;
}

// What crossed levels determine of each other is taken off the last category.
arma::vec LevelEffects::df_by_level(double of_all) const {
  arma::vec df(count_, arma::fill::zeros);
  const arma::vec all = weights();
  for (const Category& category : std::span(categories_).first(categories_.size() - 1))
    df[category.levels().b] = static_cast<double>(arma::accu(all(category.levels()) > 0)) - 1;
  df.back() = of_all - arma::accu(df);
  return df;
}

}  // namespace basisfit
