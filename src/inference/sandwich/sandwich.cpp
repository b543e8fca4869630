#include "inference/sandwich/sandwich.h"

#include <fmt/format.h>

#include <cmath>

#include "inference/sandwich/meat.h"
#include "model/covariance_root.h"

namespace basisfit {
namespace {

Meat meat_of(const Sandwich& fit, const SandwichRequest& request) {
  switch (request.kind) {
    case SandwichRequest::Kind::white:
      return white_meat(fit, request.variant);
    case SandwichRequest::Kind::newey_west:
      return newey_west_meat(fit, request.lag);
    case SandwichRequest::Kind::clusters:
      break;
  }
  return cluster_meat(fit);
}

}  // namespace

// With M = Q·diag(m)·Qᵀ, the new directions are the rows of diag(√|m|)·Qᵀ·D.
Uncertainty sandwich_uncertainty(const Dataset& dataset, const Model& model,
                                 const Statistics& statistics, const SandwichRequest& request,
                                 Messages& messages) {
  constexpr double kRoundingError = 1e-14;
  const Phase phase("robust standard errors");
  Uncertainty uncertainty = model.uncertainty.value();
  if (model.basis.absorbs()) {
    // The printed weights have no part in the directions of the absorbed levels, which come first.
    std::erase_if(uncertainty.directions,
                  [&](const auto& direction) { return direction.size() <= model.first_printed(); });
    uncertainty.independent.clear();
    uncertainty.is_of_weights_only = true;
  }
  const Sandwich fit{dataset,
                     model,
                     padded_rows(uncertainty.directions, model.working_weights.size()),
                     static_cast<double>(statistics.rows),
                     statistics.df,
                     messages};
  const Meat meat = meat_of(fit, request);
  arma::vec values;  // Ascending, so the negative ones come first.
  arma::mat vectors;
  if (!arma::eig_sym(values, vectors, arma::symmatu(meat.matrix))) {
    throw Error("the robust covariance is beyond the range of double precision",
                "rescale the data");
  }
  const arma::mat directions = fit.directions.t() * vectors;
  uncertainty.name = meat.name;
  uncertainty.freedom = meat.freedom;
  uncertainty.directions.clear();
  // Classical errors would give values of 1, so even the largest may be noise.
  const double noise = kRoundingError * std::max(arma::norm(values, "inf"), 1e-10);
  for (arma::uword k = 0; k < values.n_elem; ++k) {
    if (std::abs(values[k]) <= noise) continue;
    if (values[k] < 0) ++uncertainty.subtracted;
    const arma::vec direction = std::sqrt(std::abs(values[k])) * directions.col(k);
    uncertainty.directions.emplace_back(direction.begin(), direction.end());
  }
  // For White's errors, white.cpp has already warned of the rows with leverage 1.
  if (uncertainty.directions.size() < values.n_elem && uncertainty.sigma > 0 &&
      request.kind != SandwichRequest::Kind::white) {
    messages.warn(fmt::format(
        "the residuals show the variance of only {} combinations of the {} weights; the standard "
        "error of a term that rests on a single {} is too small",
        uncertainty.directions.size(), values.n_elem,
        request.kind == SandwichRequest::Kind::clusters ? "cluster" : "row"));
  }
  return uncertainty;
}

}  // namespace basisfit
