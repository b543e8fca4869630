#include "summary/level_sums.h"

#include <algorithm>
#include <cmath>

namespace basisfit {

SparseColumns LevelSums::join(const SparseColumns& rows, const arma::vec& weights,
                              std::span<const std::uint64_t> levels) {
  SparseColumns distances(rows.height());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const std::size_t place = places_.add(levels[i]);
    if (place == weights_.size()) {
      weights_.push_back(weights[i]);
      sums_.emplace_back();
      for (const auto& [term, value] : rows[i]) firsts_.add(term, value);
      firsts_.end_column();
      continue;
    }
    weights_[place] += weights[i];
    const double root = std::sqrt(weights[i]);
    std::vector<SparseColumns::Entry>& sums = sums_[place];
    auto next = sums.begin();
    for_each_in_either(rows[i], firsts_[place], [&](arma::uword term, double own, double first) {
      if (own == first) return;
      distances.add(term, root * (own - first));
      next = std::ranges::lower_bound(next, sums.end(), term, {}, &SparseColumns::Entry::row);
      if (next == sums.end() || next->row != term) next = sums.insert(next, {term, 0});
      next->value += weights[i] * (own - first);
    });
    distances.end_column();
  }
  return distances;
}

SparseColumns LevelSums::excess() const {
  SparseColumns all(firsts_.height());
  for (std::size_t place = 0; place < sums_.size(); ++place) {
    const double root = std::sqrt(weights_[place]);
    for (const auto& [term, sum] : sums_[place]) all.add(term, sum / root);
    all.end_column();
  }
  return all;
}

LevelMeans LevelSums::means() && {
  SparseColumns all(firsts_.height());
  for (std::size_t place = 0; place < sums_.size(); ++place) {
    for_each_in_either(firsts_[place], sums_[place],
                       [&](arma::uword term, double first, double sum) {
                         all.add(term, first + sum / weights_[place]);
                       });
    all.end_column();
  }
  return {std::move(places_), std::move(weights_), std::move(all)};
}

}  // namespace basisfit
