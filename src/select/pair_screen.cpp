#include "select/pair_screen.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace basisfit {
namespace {

constexpr std::array<std::size_t, 3> kBinCounts{3, 8, 24};

/// Ties share a bin, which is that of their middle rank.
std::vector<std::uint8_t> quantile_bins(const std::vector<double>& values,
                                        const std::vector<double>& sorted, std::size_t count) {
  std::vector<double> distinct = sorted;
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  const std::vector<double>& ranked = distinct.size() <= count ? distinct : sorted;
  std::vector<std::uint8_t> bins(values.size());
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const auto [low, high] = std::equal_range(ranked.begin(), ranked.end(), values[i]);
    bins[i] = ((low - ranked.begin()) + (high - ranked.begin())) * count / (2 * ranked.size());
  }
  return bins;
}

/// The commonest levels have a bin each, and the others share the last.
std::vector<std::uint8_t> level_bins(const std::vector<double>& values, const Input& input,
                                     std::size_t count) {
  std::vector<std::size_t> order(input.levels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t level) { return input.level_weights[level]; });
  std::vector<std::uint8_t> of_level(order.size()), bins(values.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank)
    of_level[order[rank]] = std::min(rank, count - 1);
  for (std::size_t i = 0; i < bins.size(); ++i)
    bins[i] = of_level[static_cast<std::size_t>(values[i])];
  return bins;
}

/// Cuts outliers back, since they alone would make a pair of any two inputs, and scales to 1.
void standardize_robustly(std::vector<double>& residuals) {
  std::vector<double> sizes = residuals;
  for (double& size : sizes) size = std::abs(size);
  const auto place = sizes.begin() + std::ssize(sizes) * 97 / 100;
  std::ranges::nth_element(sizes, place);
  double squares = 0;
  for (double& residual : residuals) {
    residual = *place > 0 ? std::clamp(residual / *place, -1.0, 1.0) : 0;
    squares += residual * residual;
  }
  for (double& residual : residuals)
    residual *= squares > 0 ? std::sqrt(static_cast<double>(residuals.size()) / squares) : 0;
}

/// A cell of n rows whose residuals sum to s gains (s²·τ/(1 + n·τ) − ln(1 + n·τ))/2, at the best τ.
double gain_of_cells(const std::vector<double>& counts, const std::vector<double>& sums) {
  double best = 0;
  for (const double variance : {0.003, 0.012, 0.05, 0.2, 0.8}) {
    double gain = 0;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      if (counts[cell] == 0) continue;
      const double spread = 1 + counts[cell] * variance;
      gain += (sums[cell] * sums[cell] * variance / spread - std::log(spread)) / 2;
    }
    best = std::max(best, gain);
  }
  return best;
}

}  // namespace

PairScreen::PairScreen(const Schema& schema, const std::vector<std::size_t>& inputs,
                       const std::vector<std::vector<double>>& values)
    : inputs_(inputs), bins_(inputs.size()) {
  tbb::parallel_for(std::size_t{0}, inputs.size(), [&](std::size_t k) {
    const Input& input = schema.inputs[inputs[k]];
    std::vector<double> sorted = values[k];
    std::ranges::sort(sorted);
    for (const std::size_t count : kBinCounts) {
      bins_[k].push_back({count, input.is_category() ? level_bins(values[k], input, count)
                                                     : quantile_bins(values[k], sorted, count)});
    }
  });
}

std::vector<PairScreen::Pair> PairScreen::best(std::vector<double> residuals) const {
  standardize_robustly(residuals);
  std::vector<Pair> pairs;
  for (std::size_t a = 0; a < inputs_.size(); ++a) {
    for (std::size_t b = a + 1; b < inputs_.size(); ++b) pairs.push_back({a, b, 0});
  }
  tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t k) {
    Pair& pair = pairs[k];
    for (std::size_t fineness = 0; fineness < kBinCounts.size(); ++fineness) {
      const Bins &a = bins_[pair.first][fineness], &b = bins_[pair.second][fineness];
      std::vector<double> counts(a.count * b.count), sums(counts.size());
      for (std::size_t i = 0; i < residuals.size(); ++i) {
        const std::size_t cell = a.of_row[i] * b.count + b.of_row[i];
        counts[cell] += 1;
        sums[cell] += residuals[i];
      }
      pair.gain = std::max(pair.gain, gain_of_cells(counts, sums));
    }
    pair = {inputs_[pair.first], inputs_[pair.second], pair.gain};
  });
  const double by_chance = std::log(static_cast<double>(pairs.size()) + 1) / 2;
  std::erase_if(pairs, [&](const Pair& pair) { return pair.gain <= by_chance; });
  std::ranges::stable_sort(pairs, std::greater(), &Pair::gain);
  return pairs;
}

}  // namespace basisfit
