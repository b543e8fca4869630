#include "inference/time_order.h"

#include <algorithm>
#include <utility>

#include "dataset/tally.h"
#include "inference/residuals.h"

namespace basisfit {
namespace {

bool is_in_time_order(const Dataset& dataset) {
  if (!dataset.field_map().time) return true;
  Trend trend;
  const auto work = [&](const Batch& batch) -> Collect {
    Trend own;
    for (const std::uint32_t row : batch.training_rows()) own.add(batch.time(row));
    return [&trend, own] { trend.add(own); };
  };
  dataset.scan({.work = work, .cells = Pass::Cells::as_read});
  return !trend.has_turned();
}

}  // namespace

void in_time_order(const Dataset& dataset, const Basis& basis, const RowValues& values,
                   const TimedVisit& visit) {
  constexpr arma::uword kRowsAtOnce = 512;
  std::vector<double> held, held_times;
  const auto hold = [&](const arma::mat& some, std::span<const double> times) {
    held.insert(held.end(), some.begin(), some.end());
    held_times.insert(held_times.end(), times.begin(), times.end());
  };
  const TimedVisit take = is_in_time_order(dataset) ? visit : hold;
  scan_blocks(dataset, basis, [&](const DesignBlock& block, const Batch& batch) -> Collect {
    std::vector<double> times(block.inputs.size());
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = batch.time(block.inputs.rows[i]);
    return [&take, some = values(block), times = std::move(times)] { take(some, times); };
  });
  if (held_times.empty()) return;
  const arma::mat all(held.data(), held.size() / held_times.size(), held_times.size(), false, true);
  const arma::uvec order = arma::stable_sort_index(arma::vec(held_times));
  std::ranges::sort(held_times);
  for (arma::uword first = 0; first < order.n_elem; first += kRowsAtOnce) {
    const arma::uword count = std::min(kRowsAtOnce, order.n_elem - first);
    visit(all.cols(order.subvec(first, first + count - 1)),
          std::span(held_times).subspan(first, count));
  }
}

ResidualSeries residual_series(const Dataset& dataset, const Model& model) {
  const Anchoring anchored(model.basis, model.anchor);
  Wide products = 0, squares = 0, of_rows = 0, last = 0, sum = 0;
  double rows = 0, count = 0, in_sum = 0, last_time = NAN;
  const auto close_time = [&] {
    if (in_sum == 0) return;
    const Wide residual = std::exchange(sum, 0) / std::sqrt(std::exchange(in_sum, 0));
    products += residual * std::exchange(last, residual);
    squares += residual * residual;
    ++count;
  };
  in_time_order(
      dataset, model.basis,
      [&](const DesignBlock& block) -> arma::mat {
        return WeightedResiduals(model, block, anchored).residuals.t();
      },
      [&](const arma::mat& residuals, std::span<const double> times) {
        for (arma::uword i = 0; i < residuals.n_elem; ++i) {
          if (std::exchange(last_time, times[i]) != times[i]) close_time();
          sum += residuals[i];
          of_rows += Wide{residuals[i]} * residuals[i];
          ++in_sum;
          ++rows;
        }
      });
  close_time();
  return {static_cast<double>(products / squares), count,
          static_cast<double>(squares / count / (of_rows / rows))};
}

}  // namespace basisfit
