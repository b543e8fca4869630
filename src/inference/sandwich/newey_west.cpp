#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "design/scan.h"
#include "inference/sandwich/meat.h"
#include "inference/time_order.h"

namespace basisfit {
namespace {

/// Bartlett's weights 1 − j/(L + 1) count how often two rows that are j apart share a window of
/// L + 1 rows. So M = Σ m·mᵀ/(L + 1), over the sums m of the scores in every such window.
class MovingSums {
 public:
  MovingSums(arma::uword width, arma::uword lag)
      : window_(width, lag + 1, arma::fill::zeros),
        sum_(width, arma::fill::zeros),
        products_(width, width, arma::fill::zeros) {}

  /// The scores of the next rows, with a column for each.
  void slide_over(arma::mat scores) {
    for (arma::uword i = 0; i < scores.n_cols; ++i) {
      sum_ += scores.col(i) - window_.col(oldest_);
      window_.col(oldest_) = scores.col(i);
      oldest_ = (oldest_ + 1) % window_.n_cols;
      scores.col(i) = sum_;
    }
    products_ += scores * scores.t();
  }

  /// Slides the window past the last row.
  arma::mat finish() {
    slide_over(arma::zeros(arma::size(window_)));
    return products_ / window_.n_cols;
  }

 private:
  arma::mat window_;  ///< The last scores, as a ring.
  arma::uword oldest_ = 0;
  arma::vec sum_;
  arma::mat products_;
};

}  // namespace

Meat newey_west_meat(const Sandwich& fit, std::optional<std::uint64_t> lag) {
  const double times =
      fit.dataset.field_map().time ? residual_series(fit.dataset, fit.model).times : fit.rows;
  const auto usual = static_cast<std::uint64_t>(4 * std::pow(times / 100, 2.0 / 9));
  const std::uint64_t reach = lag.value_or(usual);
  if (static_cast<double>(reach) >= times) {
    throw Error(fmt::format("{} hac:{} needs more {} than that lag, and there are {}", option::kSe,
                            reach, times < fit.rows ? "times" : "rows", times),
                "give a shorter lag, or none");
  }
  double freedom = std::min(fit.rows - fit.df, times - 1);
  if (reach > usual && static_cast<double>(reach) > times / 4) {
    // Such a t has the 5% points of Kiefer and Vogelsang (2005), to within 5%.
    freedom = std::min(freedom, times / static_cast<double>(reach + 1) + 0.7);
    note(fmt::format(
        "errors that may be correlated up to a lag of {} leave the tests {:.1f} degrees of freedom",
        reach, freedom));
  }
  MovingSums sums(fit.directions.n_rows, reach);
  arma::mat open(fit.directions.n_rows, 0);  // The sum for the latest time, which may go on.
  double latest = NAN;
  const auto add = [&](const arma::mat& scores, std::span<const double> own_times) {
    arma::mat by_time = arma::resize(open, open.n_rows, open.n_cols + scores.n_cols);
    arma::uword count = open.n_cols;
    for (arma::uword i = 0; i < scores.n_cols; ++i) {
      count += std::exchange(latest, own_times[i]) == own_times[i] ? 0 : 1;
      by_time.col(count - 1) += scores.col(i);
    }
    open = by_time.col(count - 1);
    sums.slide_over(by_time.head_cols(count - 1));
  };
  in_time_order(
      fit.dataset, fit.model.basis,
      [&](const DesignBlock& block) { return fit.rows_of(block).scores(); }, add);
  sums.slide_over(open);
  return {sums.finish() * (fit.rows / (fit.rows - fit.df)), freedom,
          fmt::format("{}, to lag {}", times < fit.rows ? "Driscoll–Kraay" : "Newey–West", reach)};
}

}  // namespace basisfit
