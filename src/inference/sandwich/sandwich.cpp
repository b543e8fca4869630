#include "inference/sandwich/sandwich.h"

#include <fmt/format.h>

#include <cmath>

#include "design/scan.h"
#include "inference/covariance.h"
#include "inference/sandwich/meat.h"
#include "linalg/add_scaled.h"
#include "model/covariance_root.h"
#include "support/parallel.h"

namespace basisfit {
namespace {

Meat meat_of(const Sandwich& fit, const SandwichRequest& request) {
  switch (request.kind) {
    case SandwichRequest::Kind::white:
      return white_meat(fit, request.variant);
    case SandwichRequest::Kind::newey_west:
      return newey_west_meat(fit, request.lag);
    case SandwichRequest::Kind::autoregressive:
      return autoregressive_meat(fit, request.autocorrelation);
    case SandwichRequest::Kind::quantile:
      return quantile_meat(fit);
    case SandwichRequest::Kind::clusters:
    case SandwichRequest::Kind::cr1:
      break;
  }
  return cluster_meat(fit, request.kind == SandwichRequest::Kind::cr1);
}

using Directions = std::vector<std::vector<double>>;

/// The directions of a classical uncertainty, apart from those of the absorbed levels and those
/// that only a level of its own has. The printed weights have no part in these.
struct DividedDirections {
  std::vector<std::span<const double>> others;
  Uncertainty levels;

  explicit DividedDirections(const Model& model) {
    levels.independent = model.uncertainty.value().independent;
    for (const std::vector<double>& direction : model.uncertainty->root_columns) {
      if (model.basis.absorbs() && direction.size() <= model.first_printed()) {
        levels.root_columns.push_back(direction);
      } else {
        others.emplace_back(direction);
      }
    }
  }
};

/// All directions of the levels, if a sandwich of them takes next to no time. Otherwise none.
Directions affordable_directions(const Uncertainty& levels, double others, double rows) {
  constexpr double kMostProducts = 2e8;
  const arma::uvec own = arma::find(arma::vec(levels.independent));
  if (rows * std::pow(others + static_cast<double>(levels.root_columns.size() + own.n_elem), 2) >
      kMostProducts)
    return {};
  Directions all = levels.root_columns;
  for (const arma::uword term : own) all.emplace_back(term + 1).back() = levels.independent[term];
  return all;
}

/// For each column of `shares`, that sum of the rows of `directions`. Those may be very long.
Directions combined(const arma::mat& directions, const arma::mat& shares) {
  constexpr std::size_t kAtOnce = 1024;
  const std::size_t length = directions.n_cols;
  Directions sums(shares.n_cols);
  in_stretches(sums.size(), length, [&](std::size_t k, std::size_t end) {
    for (; k < end; ++k) sums[k].resize(length);
  });
  in_stretches((length + kAtOnce - 1) / kAtOnce, kAtOnce * sums.size(),
               [&](std::size_t piece, std::size_t end) {
                 for (std::size_t first = piece * kAtOnce; first < std::min(end * kAtOnce, length);
                      first += kAtOnce) {
                   const arma::mat some =
                       directions.cols(first, std::min(first + kAtOnce, length) - 1).t() * shares;
                   for (std::size_t k = 0; k < sums.size(); ++k)
                     std::copy_n(some.colptr(k), some.n_rows, &sums[k][first]);
                 }
               });
  return sums;
}

/// Σ v·g·gᵀ over the rows: with the weights of the last round, and with the loss's curvature.
struct Information {
  arma::mat weighted, curved;

  void operator+=(const Information& more) {
    weighted += more.weighted;
    curved += more.curved;
  }
};

Information information_of(const Sandwich& fit) {
  const arma::mat zero(fit.directions.n_rows, fit.directions.n_rows, arma::fill::zeros);
  return sum_over_rows(fit.dataset, fit.model.basis, Information{zero, zero},
                       [&](Information& sums, const DesignBlock& block) {
                         const ScoredRows rows = fit.rows_of(block);
                         sums.weighted += (rows.g.each_row() % rows.weights) * rows.g.t();
                         if (fit.loss != nullptr)
                           sums.curved += (rows.g.each_row() % rows.curvatures) * rows.g.t();
                       });
}

// What the rows leave of I is the priors' precision P. The Hessian is P plus the rows' curvature.
// P joins the meat too, where it stands for the bias of shrinking, as in the posterior.
void allow_for_priors_and_loss(Meat& meat, const Sandwich& fit) {
  const Information rows = information_of(fit);
  arma::mat priors(arma::size(rows.weighted), arma::fill::zeros), bread;
  if (fit.has_priors) priors = arma::eye(arma::size(priors)) - rows.weighted;
  meat.matrix += priors;
  if (fit.loss == nullptr) return;
  // Where every row of some direction lies past the corner, their weights stand for the curvature.
  constexpr double kLeastCurvature = 1e-8;
  arma::vec values;
  arma::eig_sym(values, bread, arma::symmatu(priors + rows.curved));
  values.transform([](double value) { return value > kLeastCurvature ? value : 1; });
  bread = bread * arma::diagmat(1 / values) * bread.t();
  meat.matrix = bread * meat.matrix * bread;
}

// The residuals of a level that lies within one cluster sum to nearly 0 there, and say nothing of
// its error. So the directions in which only such weights change keep the posterior's variance.
void keep_posterior_of_nested(Meat& meat, const Sandwich& fit) {
  arma::uvec is_nested(fit.directions.n_cols, arma::fill::zeros);
  for (const PartTerms& part : meat.nested) {
    if (!fit.model.basis.specs()[part.spec].is_absorbed())
      is_nested.subvec(part.first, arma::size(part.count, 1)).ones();
  }
  if (!arma::any(is_nested)) return;
  const arma::mat others =
      arma::orth(arma::normalise(fit.directions.cols(arma::find(is_nested == 0))));
  const arma::mat projection = others * others.t();
  meat.matrix =
      projection * meat.matrix * projection + arma::eye(arma::size(projection)) - projection;
}

struct Spectral {
  arma::vec values;  ///< Ascending, so the negative ones come first. 0 if they are noise.
  arma::mat vectors;

  explicit Spectral(const arma::mat& meat) {
    constexpr double kRoundingError = 1e-14;
    if (!arma::eig_sym(values, vectors, arma::symmatu(meat))) {
      throw Error("the robust covariance is beyond the range of double precision",
                  "rescale the data");
    }
    // Classical errors would give values of 1, so even the largest may be noise.
    values.clean(kRoundingError * std::max(arma::norm(values, "inf"), 1e-10));
  }
};

/// The meat's blind directions as orthonormal columns. Those of absorbed levels alone are left out,
/// as a prediction interval counts their classical variance anyway.
arma::mat blind_directions(const Meat& meat, const Sandwich& fit) {
  if (fit.of_terms == 0 || !(fit.model.uncertainty->sigma > 0)) return {};
  arma::mat blind = meat.blind.value_or(arma::mat()), axes, unused;
  if (!meat.blind) {
    const Spectral own(meat.matrix.submat(0, 0, fit.of_terms - 1, fit.of_terms - 1));
    blind = own.vectors.cols(arma::find(own.values == 0));
  }
  if (blind.is_empty()) return {};
  arma::vec sizes;
  arma::svd_econ(axes, sizes, unused, blind.head_rows(fit.of_terms), "left");
  return arma::resize(axes.cols(arma::find(sizes > kBlindShare)), fit.directions.n_rows,
                      arma::accu(sizes > kBlindShare));
}

// With U = the levels' sizes times their products with the other directions, the levels add
// U·D + Dᵀ·Uᵀ to the covariance. For each axis q of M, that completes the square of
// Dᵀ·q·√m + U·q/√m, less that of U·q/√m.
void add_printed_levels(Uncertainty& uncertainty, const Meat& meat, const Spectral& others,
                        const arma::vec& sizes) {
  constexpr double kRoundingError = 1e-14;
  const arma::uvec positive = arma::find(others.values > 0);
  arma::mat shared = meat.with_levels.t() * others.vectors.cols(positive);
  shared.each_col() %= sizes;
  shared.each_row() /= arma::sqrt(others.values(positive)).t();
  Directions& columns = uncertainty.root_columns;
  for (arma::uword k = 0; k < shared.n_cols; ++k)
    add_scaled(columns[columns.size() - shared.n_cols + k].data(), 1, shared.colptr(k),
               shared.n_rows);
  const Directions subtracted = columns_of(shared, false);
  columns.insert(columns.begin(), subtracted.begin(), subtracted.end());
  uncertainty.subtracted += subtracted.size();
  uncertainty.independent.resize(sizes.n_elem);
  for (arma::uword j = 0; j < sizes.n_elem; ++j)
    uncertainty.independent[j] =
        sizes[j] == 0
            ? 0
            : sizes[j] * (meat.of_levels[j] > kRoundingError ? std::sqrt(meat.of_levels[j]) : -1);
}

}  // namespace

// With M = Q·diag(m)·Qᵀ, the new directions are the rows of diag(√|m|)·Qᵀ·D.
Uncertainty sandwich_uncertainty(const SandwichedFit& fitted, const SandwichRequest& request) {
  const Phase phase("robust standard errors");
  const Model& model = fitted.model;
  const auto rows = static_cast<double>(fitted.statistics.rows);
  Uncertainty uncertainty = model.uncertainty.value().without_directions();
  auto [directions, levels] = DividedDirections(model);
  const std::size_t others = directions.size();
  const bool are_printed = !fitted.has_priors && !model.basis.absorbs();
  const Directions of_levels =
      are_printed ? Directions() : affordable_directions(levels, static_cast<double>(others), rows);
  directions.insert(directions.end(), of_levels.begin(), of_levels.end());

  const Sandwich fit{fitted.rows,
                     model,
                     fitted.reweighted != nullptr ? fitted.reweighted->weights : nullptr,
                     padded_rows(directions, model.working_weights.size()),
                     others,
                     rows,
                     fitted.statistics.df,
                     fitted.has_priors,
                     fitted.first_stages};
  Meat meat = meat_of(fit, request);
  if (fit.has_priors || fit.loss != nullptr) allow_for_priors_and_loss(meat, fit);
  keep_posterior_of_nested(meat, fit);
  const arma::mat blind = blind_directions(meat, fit);
  if (fit.loss != nullptr && model.schema.loss->is_gaussian() && uncertainty.sigma > 0) {
    // A new row varies as it does without the sandwich.
    const double sigma = fitted.reweighted->uncertainty_of(model, fit.df).sigma;
    meat.matrix *= std::pow(std::exchange(uncertainty.sigma, sigma) / sigma, 2);
  }
  const Spectral whole(meat.matrix);
  uncertainty.name = meat.name;
  uncertainty.sigma *= std::sqrt(meat.noise_factor);
  const bool stays_normal = !uncertainty.freedom && model.schema.loss->family != nullptr &&
                            request.kind == SandwichRequest::Kind::white;
  if (!stays_normal) uncertainty.freedom = std::max(meat.freedom, 1.0);
  uncertainty.freedoms = meat.freedoms;
  uncertainty.subtracted = arma::accu(whole.values < 0);
  uncertainty.blind = blind.n_cols;
  const arma::mat scaled = whole.vectors.each_row() % arma::sqrt(arma::abs(whole.values)).t();
  uncertainty.root_columns =
      combined(fit.directions, arma::join_rows(scaled.head_cols(uncertainty.subtracted), blind,
                                               scaled.cols(arma::find(whole.values > 0))));
  if (!meat.heavy.empty()) {
    const arma::mat of_terms = fit.directions.head_rows(fit.of_terms);
    uncertainty.information = {columns_of(of_terms.t(), false)};
    for (const arma::mat& own : meat.heavy)
      uncertainty.information.push_back(combined(of_terms, own));
  }
  if (fit.prints_demeaned_levels()) {
    add_printed_levels(uncertainty, meat, whole, arma::vec(levels.independent));
    return uncertainty;
  }
  const auto is_absorbed = [&](const PartTerms& part) {
    return model.basis.specs()[part.spec].is_absorbed();
  };
  if (of_levels.empty() || std::ranges::any_of(meat.nested, is_absorbed)) {
    std::ranges::move(levels.root_columns, std::back_inserter(uncertainty.root_columns));
    uncertainty.independent = levels.independent;
    uncertainty.is_of_weights_only = model.basis.absorbs();
  }
  return uncertainty;
}

}  // namespace basisfit
