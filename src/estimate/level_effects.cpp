#include "estimate/level_effects.h"

#include <algorithm>
#include <cmath>

#include "linalg/triangle.h"
#include "model/covariance_root.h"

namespace basisfit {

LevelEffects::LevelEffects(const Specification& spec, const Factor& factor, double lambda)
    : seen_(factor.levels),
      means_(seen_->means()),
      links_(factor.links),
      lambda_(lambda),
      shares_(seen_->weights() / (seen_->weights() + lambda)),
      levels_(arma::conv_to<arma::uvec>::from(seen_->levels())),
      input_(spec.basis.demeaned().value().input()),
      terms_{1, 0, spec.basis.demeaned()->place} {
  const DemeanedPart& demeaned = *spec.basis.demeaned();
  const bool takes_baseline =
      spec.objective.unseen == Unseen::baseline && !demeaned.spec.is_shrunk();
  for (const std::size_t count : demeaned.level_counts()) {
    stand_ins_.push_back(takes_baseline
                             ? seen_->place_of(arma::min(levels_(arma::find(levels_ >= count_))))
                             : levels_.n_elem);
    layout_.categories.push_back(
        {std::exchange(count_, count_ + count), count, demeaned.spec.whole("first") == 1});
    terms_.count += layout_.categories.back().terms();
  }
  for (const PartTerms& part : spec.basis.boundaries())
    terms_.first += part.spec < demeaned.place ? part.count : 0;
  layout_.first = terms_.first;
}

arma::vec LevelEffects::by_level(const arma::vec& by_place) const {
  arma::vec values(count_, arma::fill::zeros);
  values(levels_) = by_place;
  return values;
}

arma::vec LevelEffects::of(const std::vector<double>& working, double share_of_target) const {
  arma::vec residual = -arma::vec(working);
  residual.resize(means_.height());
  residual.back() = share_of_target;
  const arma::vec effects = shares_ % means_.transposed_times(residual);
  arma::vec values(count_, arma::fill::zeros);
  for (std::size_t c = 0; c < stand_ins_.size(); ++c) {
    if (stand_ins_[c] < effects.n_elem)
      values(layout_.categories[c].levels()).fill(effects[stand_ins_[c]]);
  }
  values(levels_) = effects;
  return values;
}

Summary LevelEffects::taken_from(const Summary& rows) const {
  const LevelMeans& theirs = *rows.levels();
  const arma::vec roots = arma::sqrt(theirs.weights());
  const auto take_off = [&](arma::mat left, arma::uword first) {
    for (arma::uword k = 0; k < left.n_cols; ++k) {
      std::uint64_t cell = theirs.levels()[first + k];
      for (std::size_t c = 0; c < stand_ins_.size(); ++c) {
        const LevelTerms::Category& category = layout_.categories[c];
        const std::size_t level = take_level(cell, category.count);
        std::size_t place =
            level < category.count ? seen_->place_of(category.first + level) : shares_.n_elem;
        if (place == shares_.n_elem) place = stand_ins_[c];
        if (place < shares_.n_elem) means_.add_column(place, -shares_[place], left.colptr(k));
      }
      left.col(k) *= roots[first + k];
    }
    return left;
  };
  return rows.within_levels_and(theirs.means().changed(means_.height(), take_off));
}

arma::rowvec LevelEffects::take_from(MixedMatrix& z, const DesignBlock& block) const {
  const arma::vec weights = seen_->weights();
  const std::vector<double> levels = block.inputs.column(input_);
  arma::mat left = z.transposed();
  arma::rowvec leverages(levels.size());
  for (arma::uword i = 0; i < left.n_cols; ++i) {
    const std::size_t place = seen_->place_of(static_cast<std::uint32_t>(levels[i]));
    means_.add_column(place, -std::sqrt(block.weights[i]) * shares_[place], left.colptr(i));
    leverages[i] = block.weights[i] / (weights[place] + lambda_);
  }
  z = MixedMatrix(left.t());
  return leverages;
}

void LevelEffects::complete(Model& model) const {
  const std::size_t others = model.weights.size();
  const arma::vec effects = of(model.working_weights);
  spell_out_prior(model);
  model.basis = model.basis.whole(model.schema);
  model.weights = layout_.completed(std::move(model.weights), effects);
  model.working_weights = layout_.completed(std::move(model.working_weights), effects);
  model.anchor = layout_.inserted(std::move(model.anchor), arma::zeros(count_));
  for (Dependence& dependence : model.dependences) {
    dependence.weights = demeaned(dependence.weights);
    if (dependence.term >= terms_.first) dependence.term += terms_.count;
  }

  for (std::size_t k = 0; links_ && k < links_->relations.size(); ++k) {
    const auto& [values, level, count] = links_->relations[k];
    const auto baselines =
        std::ranges::upper_bound(layout_.categories, level, {}, &LevelTerms::Category::first) -
        layout_.categories.begin();
    // The values are whole numbers.
    model.dependences.push_back(
        {terms_.first + level - baselines, layout_.completed({}, values), 0.5, count});
  }
  if (model.uncertainty) complete(*model.uncertainty, others);
}

void LevelEffects::complete(Uncertainty& uncertainty, std::size_t others) const {
  LevelDirections directions{std::exchange(uncertainty.root_columns, {}), layout_, levels_, shares_,
                             seen_->means()};
  if (lambda_ > 0 || !uncertainty.new_levels.empty()) {
    const double variance = lambda_ > 0 ? 1 / lambda_ : 0;
    uncertainty.new_levels.resize(others);
    uncertainty.new_levels =
        layout_.inserted(std::move(uncertainty.new_levels), arma::vec(count_).fill(-variance));
    uncertainty.new_levels[0] += variance;
  }
  if (links_) {
    // Crossed effects do not vary on their own, and their covariance would be a square of levels.
    uncertainty.is_of_weights_only = true;
  } else {
    // Given the other weights, each effect varies on its own, by σ²/(n + λ).
    const arma::vec precisions = weights() + lambda_;
    arma::vec sizes = 1 / arma::sqrt(precisions);
    sizes(arma::find(precisions == 0)).zeros();
    uncertainty.independent = layout_.inserted(std::vector(others, 0.0), sizes);
    if (terms_.count < count_) {
      // The first direction was the mean of all rows, of which free levels leave nothing.
      directions.of_others.erase(directions.of_others.begin());
      sizes.tail(terms_.count).zeros();
      uncertainty.root_columns.push_back(layout_.completed({}, sizes));
    }
  }
  const bool stays_short = !links_ && directions.means.is_sparse();
  uncertainty.of_levels = std::make_shared<LevelDirections>(std::move(directions));
  if (!stays_short) spell_out_levels(uncertainty);
}

double LevelEffects::variation(const arma::vec& of_others, const arma::vec& by_term) const {
  const double* next = by_term.memptr();
  for (const LevelTerms::Category& category : layout_.categories) {
    arma::vec values(category.count, arma::fill::zeros);
    std::copy_n(std::exchange(next, next + category.terms()), category.terms(),
                values.end() - category.terms());
    if (links_ && values.is_zero()) continue;
    if (!links_) values += by_level(means_.transposed_times(of_others));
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
  for (const LevelTerms::Category& category :
       std::span(layout_.categories).first(layout_.categories.size() - 1))
    df[category.levels().b] = static_cast<double>(arma::accu(all(category.levels()) > 0)) - 1;
  df.back() = of_all - arma::accu(df);
  return df;
}

}  // namespace basisfit
