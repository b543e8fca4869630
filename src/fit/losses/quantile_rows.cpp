#include "fit/losses/quantile_rows.h"

#include "design/scan.h"

namespace basisfit {
namespace {

constexpr double kJoinsAbove = -1, kJoinsBelow = -2;

/// From 0 to 1, as if drawn at random for the row of this number.
double draw_for(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15;
  number = (number ^ number >> 32) * 0xD6E8FEB86659FD93;
  return static_cast<double>((number ^ number >> 32) >> 11) * 0x1p-53;
}

}  // namespace

QuantileRows::QuantileRows(const Dataset& rows, Estimator& plain, const arma::mat& columns,
                           const arma::vec& anchor)
    : rows_(rows), plain_(plain), columns_(columns), anchor_(converted<double>(anchor)) {
  constexpr double kFewestRows = 2000, kMostShare = 0.15;
  const auto count = static_cast<double>(plain.factor().totals.rows);
  const double share =
      std::max(kFewestRows, 0.5 * std::pow(count * static_cast<double>(columns.n_cols), 2.0 / 3)) /
      count;
  if (share < kMostShare) share_ = share;
  take_sample();
}

// A row is drawn the likelier the more leverage it has, so that no rare level is missed.
void QuantileRows::take_sample() {
  if (share_ == 1) {
    sample_ = gather([](const Anchored& rows) { return rows.block.weights; });
    return;
  }
  const Coordinates& coordinates = plain_.coordinates(0);
  directions_ = coordinates.working(plain_.axes(0).directions).t();
  directions_.col(0) +=
      directions_ * arma::vec(arma::vec(anchor_) - *coordinates.anchor()).head(directions_.n_cols);
  const double mean_leverage =
      static_cast<double>(directions_.n_rows) / static_cast<double>(plain_.factor().totals.rows);
  sample_ = gather([&](const Anchored& rows) {
    arma::vec weights = rows.block.weights;
    const arma::vec chances = share_ * (1 + weights % leverages(rows) / mean_leverage) / 2;
    for (arma::uword i = 0; i < weights.n_elem; ++i)
      weights[i] *=
          draw_for(rows.block.row_key(i).number) < chances[i] ? 1 / std::min(chances[i], 1.0) : 0;
    return weights;
  });
}

arma::vec QuantileRows::leverages(const Anchored& rows) const {
  return arma::sum(arma::square(rows.z.transposed_product(directions_))).t();
}

QuantileProblem QuantileRows::gather(const Choose& choose) const {
  const Basis& basis = plain_.spec().basis;
  const Anchoring anchored(basis, anchor_);
  const arma::uword width = basis.size() + 1;
  std::vector<double> kept;                          // Row by row: z, y and the weight.
  arma::mat sides(width + 1, 2, arma::fill::zeros);  // Σ v·(z, y)
  scan_blocks(rows_, basis, [&](const DesignBlock& block, const Batch&) -> Collect {
    const Anchored rows{block, anchored(block.terms), block.targets.col(0) - anchor_.back()};
    const arma::vec weights = choose(rows);
    const arma::uvec chosen = arma::find(weights > 0);
    const arma::mat full = rows.z.full();
    const arma::mat by_side = arma::join_rows(block.weights % (weights == kJoinsAbove),
                                              block.weights % (weights == kJoinsBelow));
    return
        [&,
         own = arma::mat(arma::join_rows(full.rows(chosen), rows.y(chosen), weights(chosen)).t()),
         sums = arma::mat(arma::join_cols(full.t() * by_side, rows.y.t() * by_side))] {
          kept.insert(kept.end(), own.begin(), own.end());
          sides += sums;
        };
  });
  for (arma::uword side = 0; side < sides.n_cols; ++side) {
    const double weight = sides(0, side);
    for (arma::uword j = 0; weight > 0 && j <= width + 1; ++j)
      kept.push_back(j <= width ? sides(j, side) / weight : weight);
  }
  const arma::mat all(kept.data(), width + 2, kept.size() / (width + 2), false, true);
  return {all.head_rows(width).t(),
          all.row(width).t(),
          all.row(width + 1).t(),
          arma::vec(all.n_cols).fill(rows_.schema().loss->quantile.value()),
          {}};
}

// The loss of a mean row is at most that of its rows, and equal to it if none has changed sides.
// So a solution that moves no such row across is that of all rows.
QuantileSolution QuantileRows::minimize(const Solve& solve) {
  const auto solve_in_columns = [&](QuantileProblem problem) {
    problem.a *= columns_;
    return solve(std::move(problem));
  };
  QuantileSolution solution = solve_in_columns(sample_);
  if (share_ == 1) return solution;
  const arma::vec pilot = columns_ * solution.weights;
  // The pilot's error in a row grows as the root of its leverage.
  const auto distances = [&](const Anchored& rows) -> arma::vec {
    return (rows.y - rows.z.times(pilot.memptr())) /
           arma::sqrt(leverages(rows) + std::numeric_limits<double>::min());
  };
  const arma::vec sampled =
      arma::sort(arma::abs(sample_.b - sample_.a * pilot) /
                 arma::sqrt(arma::sum(arma::square(sample_.a * directions_.t()), 1) +
                            std::numeric_limits<double>::min()));
  std::vector<arma::vec> later;
  const auto choose = [&](const Anchored& rows, double reach) {
    const arma::vec from_pilot = distances(rows);
    arma::uvec is_kept = arma::abs(from_pilot) <= reach;
    for (const arma::vec& weights : later)
      is_kept = is_kept || (rows.y - rows.z.times(weights.memptr())) % from_pilot < 0;
    arma::vec choices = rows.block.weights;
    for (arma::uword i = 0; i < choices.n_elem; ++i) {
      if (is_kept[i] == 0) choices[i] = from_pilot[i] > 0 ? kJoinsAbove : kJoinsBelow;
    }
    return choices;
  };
  arma::uword count = 0;
  for (double share = 2 * share_;;) {
    const double reach =
        share < 1 ? sampled[static_cast<arma::uword>(share * static_cast<double>(sampled.n_elem))]
                  : HUGE_VAL;
    QuantileProblem near = gather([&](const Anchored& rows) { return choose(rows, reach); });
    if (near.b.n_elem == count) return solution;
    if (count > 0 && near.b.n_elem > 2 * count) {  // The band was far too narrow.
      share *= 2;
      later.clear();
      count = 0;
      continue;
    }
    count = near.b.n_elem;
    solution = solve_in_columns(std::move(near));
    later.emplace_back(columns_ * solution.weights);
  }
}

}  // namespace basisfit
