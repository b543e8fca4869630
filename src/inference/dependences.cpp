#include "inference/dependences.h"

#include <span>

#include "linalg/triangle.h"

namespace basisfit {
namespace {

/// The relation that a sum of dependent columns is a combination of the kept ones.
Dependence relation_of(const Coordinates& coordinates, const Elimination& elimination,
                       std::span<const Dependent> dependents) {
  const Factor& factor = coordinates.factor();
  const double root_weight = std::sqrt(factor.totals.weight);
  arma::vec u(factor.target(), arma::fill::zeros);
  arma::vec sum(factor.r.n_rows, arma::fill::zeros);
  for (const Dependent& dependent : dependents) {
    // Scaled alike but irregularly, so that breaking several does not cancel.
    const double size = factor.size(dependent.column) / root_weight;
    u(dependent.column) = (2 + std::sin(dependent.column)) / (size > 0 ? size : 1);
    sum += u(dependent.column) * factor.r.col(dependent.column);
  }
  elimination.reflect(sum);
  u(arma::conv_to<arma::uvec>::from(elimination.kept())) =
      -solve_upper(elimination.r(), sum.head(elimination.rank()));

  // Rounding gives other terms a tiny part, which would grow without bound far from the data.
  const arma::vec parts = arma::abs(u) % factor.mean_magnitude.head(u.n_elem);
  const double noise = 1e-12 * parts.max();
  for (const std::size_t j : elimination.kept()) u(j) = parts(j) < noise ? 0 : u(j);

  // Far above what rounding leaves in a training row, also where its cells had only 15 digits.
  double tolerance = 0;
  for (arma::uword j = 0; j < u.n_elem; ++j) {
    tolerance += std::abs(u(j)) *
                 (1e-6 * factor.variation(j) + 1e-11 * (factor.size(j) + factor.mean_magnitude(j)));
  }
  std::vector<double> weights = converted<double>(coordinates.working(u));
  while (!weights.empty() && weights.back() == 0) weights.pop_back();
  return {dependents.front().column, std::move(weights), tolerance / root_weight};
}

}  // namespace

std::vector<Dependence> dependences_of(Estimator& estimator, double lambda) {
  const Coordinates& coordinates = estimator.coordinates(lambda);
  const Elimination& elimination = estimator.elimination(lambda);
  std::vector<Dependence> dependences;
  if (estimator.spec().has_priors) {
    std::ranges::copy_if(estimator.priors().dependences(), std::back_inserter(dependences),
                         [&](const Dependence& one) {
                           return estimator.is_quadratic(lambda) ||
                                  estimator.spec().is_free(one.term);
                         });
  }
  for (std::span left = elimination.dependent(); !left.empty();) {
    const std::size_t count = dependences.size() < kMostNamedDependences ? 1 : left.size();
    Dependence found = relation_of(coordinates, elimination, left.first(count));
    const bool is_finite = std::isfinite(found.tolerance) && arma::vec(found.weights).is_finite();
    if (is_finite) dependences.push_back(std::move(found));
    left = left.subspan(count);
  }
  return dependences;
}

const Dependence* first_broken(const Model& model, const Summary& rows) {
  for (const Dependence& dependence : model.dependences) {
    arma::vec weights(dependence.weights);
    weights.resize(rows.width());
    const Wide squares = rows.sums_of_squares(arma::vec(model.anchor), weights).front();
    if (std::sqrt(squares / rows.totals().weight) > dependence.tolerance) return &dependence;
  }
  return nullptr;
}

}  // namespace basisfit
