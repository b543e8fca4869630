#include "model/level_directions.h"

#include <algorithm>

#include "model/covariance_root.h"
#include "support/parallel.h"

namespace basisfit {

std::vector<double> LevelTerms::inserted(std::vector<double> others,
                                         const arma::vec& by_level) const {
  others.resize(std::max(others.size(), first));
  const auto rest = others.begin() + static_cast<std::ptrdiff_t>(first);
  std::vector<double> all;
  all.reserve(others.size() + levels());
  all.assign(others.begin(), rest);
  for (const Category& category : categories) {
    const double* const end = by_level.memptr() + category.first + category.count;
    all.insert(all.end(), end - category.terms(), end);
  }
  all.insert(all.end(), rest, others.end());
  return all;
}

std::vector<double> LevelTerms::completed(std::vector<double> weights,
                                          const arma::vec& effects) const {
  weights = inserted(std::move(weights), effects);
  double* next = weights.data() + first;
  for (const Category& category : categories) {
    const double baseline = category.has_baseline ? effects[category.first] : 0;
    for (std::size_t k = 0; k < category.terms(); ++k) *next++ -= baseline;
    weights[0] += baseline;
  }
  return weights;
}

LevelDirections::Directions LevelDirections::spelled_out(Directions some) const {
  // A few at a time, so that the means are seldom read, and little is held twice.
  const std::size_t at_once = means.is_sparse() ? 16 : 8 + some.size() / 16;
  const std::size_t groups = (some.size() + at_once - 1) / at_once;
  in_stretches(groups, means.height() * means.size(), [&](std::size_t group, std::size_t end) {
    arma::vec effects(terms.levels(), arma::fill::zeros);
    for (; group < end; ++group) {
      const auto own = std::span(some).subspan(group * at_once,
                                               std::min(at_once, some.size() - group * at_once));
      const arma::mat changes = means.premultiplied(-padded_rows(own, means.height()));
      for (std::size_t k = 0; k < own.size(); ++k) {
        for (arma::uword place = 0; place < levels.n_elem; ++place)
          effects[levels[place]] = shares[place] * changes.at(k, place);
        own[k] = terms.completed(std::move(own[k]), effects);
      }
    }
  });
  return some;
}

std::size_t count_directions(const Uncertainty& uncertainty) {
  return uncertainty.root_columns.size() +
         (uncertainty.of_levels ? uncertainty.of_levels->of_others.size() : 0);
}

void for_some_directions(
    const Uncertainty& uncertainty,
    const std::function<void(std::size_t, std::span<const std::vector<double>>)>& visit) {
  constexpr std::size_t kAtOnce = 32;
  visit(0, uncertainty.root_columns);
  if (!uncertainty.of_levels) return;
  const std::span all(uncertainty.of_levels->of_others);
  for (std::size_t first = 0; first < all.size(); first += kAtOnce) {
    const auto some = all.subspan(first, std::min(kAtOnce, all.size() - first));
    visit(uncertainty.root_columns.size() + first,
          uncertainty.of_levels->spelled_out({some.begin(), some.end()}));
  }
}

void spell_out_levels(Uncertainty& uncertainty) {
  if (const auto levels = std::exchange(uncertainty.of_levels, nullptr))
    std::ranges::move(levels->spelled_out(levels->of_others),
                      std::back_inserter(uncertainty.root_columns));
}

}  // namespace basisfit
