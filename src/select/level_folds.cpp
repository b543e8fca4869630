#include "select/level_folds.h"

#include "estimate/absent_levels.h"
#include "estimate/penalized.h"

namespace basisfit {

std::optional<LevelFolds> LevelFolds::of(const Specification& spec,
                                         std::span<const Summary* const> folds) {
  constexpr std::size_t kFewestLevels = 100, kLevelsPerOtherTerm = 8, kMostFoldsToSum = 100;
  const Objective& objective = spec.objective;
  if (!objective.is_penalized() || !objective.penalty->mix() || objective.is_constrained() ||
      objective.is_relaxed || !objective.factors.empty() || !spec.is_free(0) || spec.has_priors ||
      spec.basis.demeaned() || spec.penalized_columns.from_working ||
      folds.size() > kMostFoldsToSum || folds.front()->factorization() != Factorization::cholesky)
    return {};
  for (const PartTerms& part : spec.basis.boundaries()) {
    if (spec.basis.specs()[part.spec].is_category() && part.count >= kFewestLevels &&
        part.count >= kLevelsPerOtherTerm * (spec.size() - part.count) &&
        folds.front()->shift().subvec(part.first, arma::size(part.count, 1)).is_zero())
      return LevelFolds(spec, part, folds);
  }
  return {};
}

LevelFolds::LevelFolds(const Specification& spec, const PartTerms& category,
                       std::span<const Summary* const> folds)
    : spec_(&spec),
      levels_(arma::regspace<arma::uvec>(category.first, category.first + category.count - 1)),
      others_(arma::join_cols(
          arma::regspace<arma::uvec>(0, category.first - 1),
          arma::regspace<arma::uvec>(category.first + category.count, spec.size()))),
      shift_(folds.front()->shift()) {
  folds_.reserve(folds.size());
  for (const Summary* fold : folds) {
    const arma::mat products = fold->products_with(others_);
    folds_.push_back({products.cols(others_), products.cols(levels_)});
    weight_ += fold->totals().weight;
  }
}

Factor LevelFolds::margins_of(const LevelProducts& products) const {
  const double weight = products.head(0, 0);
  arma::rowvec sums(shift_.n_elem), squares(shift_.n_elem);
  sums(others_) = products.head.row(0);
  squares(others_) = products.head.diag();
  sums(levels_) = products.border.row(0);
  squares(levels_) = products.border.row(0);
  sums /= std::sqrt(weight);
  squares = arma::clamp(squares - arma::square(sums), 0, HUGE_VAL);
  return {arma::mat(arma::join_cols(sums, arma::sqrt(squares))),
          false,
          shift_,
          {.weight = weight},
          {},
          {}};
}

std::optional<LevelFolds::Scored> LevelFolds::score(std::size_t fold,
                                                    const std::vector<double>& lambdas,
                                                    bool with_model) const {
  const Specification& spec = *spec_;
  const LevelProducts& held = folds_[fold];
  LevelProducts training{arma::zeros(arma::size(held.head)), arma::zeros(arma::size(held.border))};
  for (const LevelProducts& other : folds_) {
    if (&other != &held) training += other;
  }
  LevelLasso solver(training);
  if (!solver.is_well_conditioned()) return {};

  const Factor margins = margins_of(training);
  const AbsentLevels absent(spec, margins);
  const Scaling scaling = scaling_of(spec, margins, margins.totals.weight / weight_);
  arma::vec scales = scaling.scales / scaling.conversion.weight_unit;
  for (std::size_t term = 0; term < spec.size(); ++term) scales[term] *= spec.is_free(term) ? 0 : 1;
  const arma::uvec terms = others_.head(others_.n_elem - 1);
  if (arma::any(scaling.scales(terms) == 0)) return {};
  const ElasticMix mix = spec.objective.penalty->mix().value();

  Scored scored{{std::vector<BareFit::AtLambda>(lambdas.size()), held.head(0, 0)},
                !absent.is_empty()};
  for (std::size_t k = 0; k < lambdas.size(); ++k) {
    const double lambda = lambdas[k] * scaling.conversion.lambda_factor;
    const auto penalties = [&](const arma::uvec& some) -> LevelLasso::Penalties {
      return {lambda * mix.l1 / 2 * scales(some), lambda * mix.l2 * arma::square(scales(some))};
    };
    if (!(lambda > 0 && lambda < 1e100) || !solver.minimize(penalties(terms), penalties(levels_)))
      return {};
    std::vector<double> working(spec.size());
    arma::vec all(working.data(), working.size(), false, true);
    all(terms) = solver.weights();
    all(levels_) = solver.level_weights();
    absent.fill_in(working, shift_);
    scored.fit.by_lambda[k] = {held.squares(all(terms), all(levels_)),
                               static_cast<float>(solver.optimality()), 0};
    if (with_model && k == 0)
      scored.fit.keep_model({spec.schema,
                             spec.basis,
                             spec.objective.intercept,
                             {},
                             working,
                             converted<double>(shift_),
                             {}});
  }
  return scored;
}

}  // namespace basisfit
