#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "basis/learned.h"
#include "linalg/matrix.h"
#include "summary/factor.h"
#include "summary/summarize.h"
#include "support/random.h"

namespace basisfit {

/// Uniform in [−1, 1).
inline arma::mat noise(std::size_t rows, std::size_t columns, std::uint64_t seed = 1) {
  Random draws(seed, Random::Purpose::sample);
  arma::mat values(rows, columns);
  for (double& value : values) value = 2 * draws.fraction() - 1;
  return values;
}

inline std::string csv_of(const std::string& header, const arma::mat& values) {
  return csv_of(header, static_cast<int>(values.n_rows), [&](int i) {
    const arma::rowvec row = values.row(i);
    return fmt::format("{}", fmt::join(row.begin(), row.end(), ","));
  });
}

/// [1, columns]
inline arma::mat with_ones(arma::mat columns) {
  columns.insert_cols(0, arma::ones(columns.n_rows));
  return columns;
}

/// Of all the folds of a shard together.
inline Summary sum_of(const std::vector<Summary>& folds) {
  Summary sum = folds.front().blank();
  for (const Summary& fold : folds) sum.add(fold);
  sum.finish();
  return sum;
}

inline Factor factor_of(const Summary& summary) { return factorize(summary).value(); }

/// How far the factor is from that of the rows [1, Φ, y]: the largest error of a mean or a centred
/// cross product, relative to the spread of its columns. The rows are summed directly, in Wide.
inline double error_against(const Factor& factor, const arma::mat& rows, arma::vec weights = {}) {
  if (weights.is_empty()) weights.ones(rows.n_rows);
  const Wide total = arma::accu(weights);
  std::vector<Wide> means(rows.n_cols);
  for (std::size_t j = 0; j < rows.n_cols; ++j) {
    for (std::size_t i = 0; i < rows.n_rows; ++i) {
      means[j] += weights(i) * (Wide{rows(i, j)} - rows(0, j)) / total;
    }
  }
  const auto centred = [&](std::size_t i, std::size_t j) {
    return Wide{rows(i, j)} - rows(0, j) - means[j];
  };
  const auto product = [&](std::size_t j, std::size_t k) {
    Wide sum = 0;
    for (std::size_t i = 0; i < rows.n_rows; ++i) sum += weights(i) * centred(i, j) * centred(i, k);
    return sum;
  };
  const arma::mat& r = factor.r.whole();
  Wide worst = std::abs(r(0, 0) / std::sqrt(total) - 1);
  const auto record = [&](Wide error, Wide scale) {
    if (error != 0 && !(std::abs(error) / scale <= worst)) worst = std::abs(error) / scale;
    if (std::isnan(worst)) worst = INFINITY;
  };
  for (std::size_t j = 1; j < rows.n_cols; ++j) {
    const Wide squares = product(j, j);
    record(Wide{factor.shift(j)} - rows(0, j) + r(0, j) / r(0, 0) - means[j],
           std::sqrt(squares / total));
    for (std::size_t k = 1; k <= j; ++k) {
      Wide sum = 0;
      for (std::size_t i = 1; i < r.n_rows; ++i) sum += Wide{r(i, j)} * r(i, k);
      record(sum - product(j, k), std::sqrt(squares * product(k, k)));
    }
  }
  return static_cast<double>(worst);
}

}  // namespace basisfit
