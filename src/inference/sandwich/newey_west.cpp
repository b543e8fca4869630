#include <fmt/format.h>

#include <array>
#include <cmath>

#include "design/scan.h"
#include "inference/sandwich/meat.h"
#include "support/machine.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// Bartlett's weights 1 − j/(L + 1) count how often two rows that are j apart share a window of
/// L + 1 rows. So M = Σ m·mᵀ/(L + 1), over the sums m of the scores in every such window.
class MovingSums : public Accumulator {
 public:
  MovingSums(const Sandwich& fit, arma::uword lag)
      : fit_(fit),
        window_(fit.directions.n_rows, lag + 1, arma::fill::zeros),
        sum_(window_.n_rows, arma::fill::zeros),
        products_(window_.n_rows, window_.n_rows, arma::fill::zeros) {}

  [[nodiscard]] const Basis& basis() const override { return fit_.model.basis; }

  Collect add(const DesignChunk& chunk) override {
    std::vector<arma::mat> all;
    chunk.for_each_block([&](const DesignBlock& block) {
      const WeightedResiduals rows(fit_.model, block, fit_.anchored);
      all.push_back(fit_.orthonormal(rows));
      all.back().each_row() %= fit_.scaled_residuals(rows);
    });
    return [this, all = std::move(all)]() mutable {
      for (arma::mat& scores : all) slide_over(std::move(scores));
    };
  }

  /// Slides the window past the last row.
  arma::mat finish() {
    slide_over(arma::zeros(arma::size(window_)));
    return products_ / window_.n_cols;
  }

 private:
  void slide_over(arma::mat scores) {
    for (arma::uword i = 0; i < scores.n_cols; ++i) {
      sum_ += scores.col(i) - window_.col(oldest_);
      window_.col(oldest_) = scores.col(i);
      oldest_ = (oldest_ + 1) % window_.n_cols;
      scores.col(i) = sum_;
    }
    products_ += scores * scores.t();
  }

  const Sandwich& fit_;
  arma::mat window_;  ///< The last scores, as a ring.
  arma::uword oldest_ = 0;
  arma::vec sum_;
  arma::mat products_;
};

/// Also counts the rows that share their time with the one before.
void require_time_order(const Batch& batch, double& latest, double& ties) {
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (batch.keys[row].role != Role::training) continue;
    if (batch.time(row) < latest) {
      throw Error(
          fmt::format("{}: column {}: --se hac needs the rows in time order, and this one "
                      "is earlier than the one before",
                      batch.block->place(row),
                      in_quotes(batch.field_map->names[batch.field_map->time.value()])),
          "for several series in one file, use --cluster; for one, sort the rows by that column");
    }
    ties += batch.time(row) == latest ? 1 : 0;
    latest = batch.time(row);
  }
}

}  // namespace

Meat newey_west_meat(const Sandwich& fit, std::optional<std::uint64_t> lag) {
  const auto usual = static_cast<std::uint64_t>(4 * std::pow(fit.rows / 100, 2.0 / 9));
  const std::uint64_t reach = lag.value_or(usual);
  if (static_cast<double>(reach) >= fit.rows) {
    throw Error(
        fmt::format("--se hac:{} needs more rows than that lag, and there are {}", reach, fit.rows),
        "give a shorter lag, or none");
  }
  if (reach > usual && static_cast<double>(reach) > fit.rows / 4) {
    fit.messages.warn(fmt::format(
        "--se hac:{}: with a lag of more than a quarter of the rows, the errors are too small",
        reach));
  }
  require_memory(2.0 * sizeof(double) * reach * fit.directions.n_rows, "--se hac",
                 "give a shorter lag");
  MovingSums sums(fit, reach);
  double latest = -HUGE_VAL, ties = 0;
  const auto check_order = [&](const Batch& batch) -> Collect {
    if (!batch.field_map->time) return {};
    return [&, batch] { require_time_order(batch, latest, ties); };
  };
  scan_design(fit.dataset, sums, {.work = check_order});
  if (3 * ties > fit.rows) {
    fit.messages.warn(
        "--se hac: many rows share their time, and its lags count rows and not times; for several "
        "series in one file, use --cluster");
  }
  return {sums.finish() * (fit.rows / (fit.rows - fit.df)), fit.rows - fit.df,
          fmt::format("Newey–West, to lag {}", reach)};
}

}  // namespace basisfit
