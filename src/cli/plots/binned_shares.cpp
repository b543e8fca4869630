#include "cli/plots/binned_shares.h"

#include <algorithm>
#include <cmath>

namespace basisfit {

void BinnedShares::Bin::operator+=(const Bin& more) {
  rows += more.rows;
  weight += more.weight;
  values += more.values;
  events += more.events;
}

void BinnedShares::add(std::size_t group, double place, double value, double target,
                       double weight) {
  constexpr double kCells = 4096;
  cells_[group][std::round(kCells * std::clamp(place, -1.0, 2.0))] +=
      {1, weight, weight * value, weight * target};
}

std::vector<Scatter::Point> BinnedShares::points(bool levels) const {
  constexpr double kFewestBins = 5, kMostBins = 40;
  std::vector<Scatter::Point> all;
  for (const auto& [group, cells] : cells_) {
    Bin total, bin;
    for (const auto& entry : cells) total += entry.second;
    const double bins = std::clamp(std::sqrt(total.rows) / 2, kFewestBins, kMostBins);
    const bool are_few = levels || static_cast<double>(cells.size()) <=
                                       std::min(kMostBins, std::max(bins, total.weight / 5));
    double left = total.weight;
    for (const auto& [place, cell] : cells) {
      bin += cell;
      left -= cell.weight;
      const bool is_last = place == cells.rbegin()->first;
      if (!are_few && !is_last &&
          (bin.weight < total.weight / bins || left < total.weight / bins / 2))
        continue;
      all.push_back({.x = bin.values / bin.weight, .y = bin.events / bin.weight, .group = group});
      bin = {};
    }
  }
  return all;
}

}  // namespace basisfit
