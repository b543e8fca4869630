#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <random>

#include "fit/data/prepared_data.h"
#include "fit/fit.h"
#include "formula/parser.h"
#include "harness/heard.h"
#include "harness/scratch.h"
#include "linalg/matrix.h"

namespace basisfit {

/// Rows as matrices, with the flags to fit them by.
struct Case {
  arma::mat x;
  arma::vec y;
  arma::vec v = {};     ///< Row weights, if any.
  arma::vec fold = {};  ///< A fold column, if any.
  DataRequest data = {};
  FitRequest request = {};

  [[nodiscard]] arma::vec weights() const { return v.is_empty() ? arma::ones(y.n_elem) : v; }
  Objective& objective() { return request.objective; }

  [[nodiscard]] Case rows(const arma::uvec& which) const {
    return {x.rows(which), y(which), v.is_empty() ? v : arma::vec(v(which)), {}, data, request};
  }
  Case& basis(const std::string& kind, Settings settings) {
    data.bases = {{{{kind, {}, std::move(settings)}}}};
    return *this;
  }
  Case& penalty(std::string_view kind, std::vector<double> lambdas,
                const PenaltySettings& settings = {}) {
    request.objective.penalty = make_penalty(kind, settings);
    request.search.lambdas = std::move(lambdas);
    return *this;
  }
  Case& select(Criterion criterion) {
    request.search.criterion = criterion;
    request.search.cross_validate = criterion == Criterion::cv || criterion == Criterion::cv1se;
    if (request.search.cross_validate && fold.is_empty()) data.rules.folds = 5;
    return *this;
  }

  [[nodiscard]] std::string csv() const {
    std::string text;
    for (arma::uword j = 0; j < x.n_cols; ++j) text += fmt::format("x{},", j + 1);
    text += fmt::format("y{}{}\n", v.is_empty() ? "" : ",v", fold.is_empty() ? "" : ",fold");
    arma::mat cells = x.t();
    for (const arma::vec* column : {&y, &v, &fold}) {
      if (!column->is_empty()) cells.insert_rows(cells.n_rows, column->t());
    }
    for (arma::uword i = 0; i < cells.n_cols; ++i) {
      text += fmt::format("{}\n", fmt::join(cells.begin_col(i), cells.end_col(i), ","));
    }
    return text;
  }

  [[nodiscard]] FitResults run(bool wants_fit, bool wants_paths) const {
    Scratch scratch;
    DataRequest asked = data;
    if (!v.is_empty()) asked.rules.weight_column = "v";
    if (!fold.is_empty()) asked.rules.fold_column = "fold";
    FitRequest wanted = request;
    wanted.wants_fit = wants_fit;
    wanted.wants_paths = wants_paths;
    FitResults results = basisfit::fit(
        PreparedData({std::make_shared<Source>(scratch.write("d.csv", csv()))}, asked).view(),
        wanted);
    results.messages.tell();
    return results;
  }
  [[nodiscard]] Fit fit() const { return *run(true, false).fit; }
  [[nodiscard]] std::vector<PathPoint> path() const {
    return run(false, true).paths.by_basis[0].points;
  }
};

inline arma::mat normal_draws(arma::uword rows, arma::uword columns, std::mt19937_64& random) {
  std::normal_distribution<double> normal;
  return arma::mat(rows, columns).imbue([&] { return normal(random); });
}

/// Correlated inputs of unequal spread and mean, of which the first two matter.
inline Case random_case(arma::uword rows, arma::uword inputs, std::uint64_t seed,
                        bool weighted = false) {
  std::mt19937_64 random(seed);
  arma::mat x = normal_draws(rows, inputs, random);
  x.each_col() += 0.7 * normal_draws(rows, 1, random);
  x.each_row() %= arma::exp(0.5 * normal_draws(1, inputs, random));
  x.each_row() += normal_draws(1, inputs, random);
  Case made{x, 3 + 2 * x.col(0) - x.col(inputs > 1 ? 1 : 0) + normal_draws(rows, 1, random)};
  if (weighted) made.v = arma::exp(0.5 * normal_draws(rows, 1, random));
  return made;
}

inline arma::mat with_ones(const arma::mat& x) { return arma::join_rows(arma::ones(x.n_rows), x); }

/// With divisor N.
inline double weighted_sd(const arma::vec& values, const arma::vec& v) {
  const double mean = arma::dot(values, v) / arma::sum(v);
  return std::sqrt(arma::dot(arma::square(values - mean), v) / arma::sum(v));
}

inline void expect_close(Wide actual, Wide expected, double tolerance) {
  EXPECT_LE(std::abs(actual - expected), tolerance * std::abs(expected))
      << static_cast<double>(actual) << " is not " << static_cast<double>(expected);
}

}  // namespace basisfit
