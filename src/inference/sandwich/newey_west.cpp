#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "dataset/tally.h"
#include "design/scan.h"
#include "inference/sandwich/meat.h"
#include "support/machine.h"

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

/// Shows the training rows' scores and times, block by block in the order of the file.
class TimedScores : public Accumulator {
 public:
  using Visit = std::function<void(const arma::mat& scores, const std::vector<double>& times)>;

  TimedScores(const Sandwich& fit, Visit visit) : fit_(fit), visit_(std::move(visit)) {}

  [[nodiscard]] const Basis& basis() const override { return fit_.model.basis; }

  Collect add(const DesignChunk& chunk) override {
    std::deque<std::pair<arma::mat, std::vector<double>>> all;
    chunk.for_each_block([&](const DesignBlock& block) {
      std::vector<double>& times =
          all.emplace_back(fit_.scores(block), std::vector<double>()).second;
      for (const std::uint32_t row : block.inputs.rows) times.push_back(chunk.batch().time(row));
    });
    return [this, all = std::move(all)] {
      for (const auto& [scores, times] : all) visit_(scores, times);
    };
  }

 private:
  const Sandwich& fit_;
  Visit visit_;
};

struct SeriesSums {
  MovingSums sums;
  Trend trend = {};
  double ties = 0;  ///< Rows that share their time with the one before.

  void add(const arma::mat& scores, const std::vector<double>& times) {
    sums.slide_over(scores);
    for (const double time : times) {
      ties += time == trend.last ? 1 : 0;
      trend.add(time);
    }
  }
};

/// Takes another pass, and holds all scores.
SeriesSums sorted_by_time(const Sandwich& fit, arma::uword lag) {
  const arma::uword width = fit.directions.n_rows;
  require_memory(3.0 * sizeof(double) * fit.rows * static_cast<double>(width + 1),
                 fmt::format("{} hac on rows that are not in time order", option::kSe),
                 "sort the rows by time");
  arma::mat all(width, static_cast<arma::uword>(fit.rows));
  std::vector<double> all_times;
  TimedScores keeper(fit, [&](const arma::mat& scores, const std::vector<double>& times) {
    all.submat(0, all_times.size(), arma::size(scores)) = scores;
    all_times.insert(all_times.end(), times.begin(), times.end());
  });
  scan_design(fit.dataset, keeper);
  const arma::uvec order = arma::stable_sort_index(arma::vec(all_times));
  std::ranges::sort(all_times);
  SeriesSums series{{width, lag}};
  series.add(all.cols(order), all_times);
  return series;
}

}  // namespace

Meat newey_west_meat(const Sandwich& fit, std::optional<std::uint64_t> lag) {
  const auto usual = static_cast<std::uint64_t>(4 * std::pow(fit.rows / 100, 2.0 / 9));
  const std::uint64_t reach = lag.value_or(usual);
  if (static_cast<double>(reach) >= fit.rows) {
    throw Error(fmt::format("{} hac:{} needs more rows than that lag, and there are {}",
                            option::kSe, reach, fit.rows),
                "give a shorter lag, or none");
  }
  if (reach > usual && static_cast<double>(reach) > fit.rows / 4) {
    warn(fmt::format(
        "{} hac:{}: with a lag of more than a quarter of the rows, the errors are too small",
        option::kSe, reach));
  }
  require_memory(2.0 * sizeof(double) * reach * fit.directions.n_rows,
                 fmt::format("{} hac", option::kSe), "give a shorter lag");
  SeriesSums series{{fit.directions.n_rows, reach}};
  TimedScores in_file_order(
      fit, [&](const auto& scores, const auto& times) { series.add(scores, times); });
  scan_design(fit.dataset, in_file_order);
  if (series.trend.has_turned()) series = sorted_by_time(fit, reach);
  if (3 * series.ties > fit.rows) {
    warn(
        fmt::format("{} hac: many rows share their time, and its lags count rows and not times; "
                    "for several series in one file, use {}",
                    option::kSe, option::kCluster));
  }
  return {series.sums.finish() * (fit.rows / (fit.rows - fit.df)), fit.rows - fit.df,
          fmt::format("Newey–West, to lag {}", reach)};
}

}  // namespace basisfit
